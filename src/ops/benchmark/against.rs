//! The instances that answers are set against, from an export or a workspace, and their documents.

use super::{Selection, abstracts, askable, partial};
use goldtrace_gold::{Context, private};
use goldtrace_grade::instance::scores::{KEYS, Keys};
use goldtrace_grade::instance::{Document, Instance};
use goldtrace_model::{Digest, Finding, Held, Result};
use goldtrace_papers::held;
use goldtrace_publish::benchmark::{Why, prompt};
use goldtrace_publish::{export::jsonl, results::cases::Shelf};
use goldtrace_sources::store;
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub enum Against<'a> {
    /// The folder of `export jsonl`, and the reviews to take from it: all, if none is named.
    Export(&'a Path, &'a [String]),
    /// No document needs to be at hand.
    Workspace(&'a Context<'a>, Selection<'a>),
}

#[derive(Default)]
pub struct Opened {
    pub keys: Keys,
    /// That of a partial release.
    pub notice: Option<Finding>,
    /// The titles and abstracts that came with the keys.
    abstracts: HashMap<Digest, String>,
}

/// What is at hand of the instances' documents.
pub struct Documents<'a> {
    against: &'a Against<'a>,
    abstracts: HashMap<Digest, String>,
}

impl<'a> Against<'a> {
    pub fn open(&self) -> Result<Opened> {
        match self {
            Self::Export(folder, reviews) => {
                let mut keys = Keys::parse(KEYS, &store::read(&folder.join(KEYS))?)?;
                keys.instances.retain(|it| reviews.is_empty() || reviews.contains(&it.review));
                Ok(Opened { keys, notice: None, abstracts: HashMap::new() })
            }
            Self::Workspace(context, selection) => {
                let mut benchmark = askable(context, selection)?;
                let is_lost =
                    |digest| abstracts::is_revised(context.workspace, digest) && !held::is_at_hand(context, digest);
                benchmark.keep_at_hand(|it| {
                    matches!(it, Document::Abstract(digest) if is_lost(*digest)).then_some(Why::Revised)
                });
                let (notice, partial) = (partial(&benchmark), benchmark.is_partial());
                let keys = Keys { partial, release: benchmark.release, instances: benchmark.instances };
                Ok(Opened { keys, notice, abstracts: benchmark.abstracts })
            }
        }
    }

    pub fn context(&self) -> Option<&'a Context<'a>> {
        if let Self::Workspace(context, _) = self { Some(context) } else { None }
    }

    /// `None` if it is not at hand, or is damaged.
    pub fn paper(&self, paper: &Held) -> Option<Vec<u8>> {
        match self {
            Self::Export(folder, _) => [folder.to_path_buf(), folder.join("answers")]
                .iter()
                .find_map(|folder| store::read(&folder.join(jsonl::path(paper))).ok())
                .filter(|bytes| Digest::of(bytes) == paper.sha256),
            Self::Workspace(context, _) => held::bytes(context, paper).ok().flatten(),
        }
    }

    pub fn documents(&'a self, opened: &mut Opened) -> Result<Documents<'a>> {
        #[derive(Deserialize)]
        struct Asked {
            prompt: String,
        }
        let mut texts = std::mem::take(&mut opened.abstracts);
        match self {
            Self::Export(folder, _) => {
                let bytes = store::read_if_present(&folder.join("screening.jsonl"))?.unwrap_or_default();
                let lines = serde_json::Deserializer::from_slice(&bytes).into_iter::<Asked>().map_while(|it| it.ok());
                texts.extend(lines.filter_map(|it| Some(abstracts::hashed(prompt::record_in(&it.prompt)?.to_owned()))));
            }
            Self::Workspace(context, _) => {
                for digest in opened.keys.instances.iter().filter_map(Instance::abstract_sha256) {
                    if !texts.contains_key(&digest) {
                        texts.extend(abstracts::stored(context, digest)?.map(|text| (digest, text)));
                    }
                }
            }
        }
        Ok(Documents { against: self, abstracts: texts })
    }

    /// The private and restricted reviews.
    pub fn unpublished(&self) -> Result<BTreeSet<String>> {
        match self {
            Self::Export(folder, _) => crate::ops::export::unpublished(folder),
            Self::Workspace(context, _) => Ok(private::reviews(context.workspace)?.into_keys().collect()),
        }
    }
}

impl Shelf for Documents<'_> {
    fn paper(&self, held: &Held) -> Option<Vec<u8>> {
        self.against.paper(held)
    }

    fn record(&self, instance: &Instance) -> Option<&str> {
        self.abstracts.get(&instance.abstract_sha256()?).map(String::as_str)
    }
}
