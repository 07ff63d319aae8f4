//! `tasks`, `fetch` and `release`.

use super::{given, papers::fetch::Services};
use crate::cli::{output::Show, session::Session, text};
use crate::ops::benchmark::{self, Selection, Tasks};
use crate::ops::fetch::{self, Fetched};
use crate::ops::papers;
use goldtrace_grade::Subject;
use goldtrace_model::{Outcome, Result, Split, failed};
use goldtrace_publish::benchmark::{Why, noun};
use goldtrace_search::eutils::{NCBI, Settings};
use std::collections::BTreeMap;
use std::fmt::Write;

/// A line names so many reviews, and counts the rest.
const NAMED: usize = 3;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Get the sources, papers and abstracts that the tasks need
    #[command(after_help = "An API key for PubMed is read from NCBI_API_KEY. It is never stored or printed.")]
    Fetch(Box<Fetch>),
    /// Count what is ready to run, and say why the rest is not
    Tasks {
        /// The reviews [default: all but private ones]
        reviews: Vec<String>,
        /// Only train, dev or test
        #[arg(long)]
        split: Option<Split>,
        /// Count this release's instances
        #[arg(long, value_name = "VERSION")]
        release: Option<String>,
    },
    /// Freeze the public reviews' ready instances under a name
    Release {
        /// Such as 1.0
        #[arg(id = "name", value_name = "VERSION")]
        version: String,
    },
}

#[derive(clap::Args)]
pub struct Fetch {
    /// The reviews [default: all]
    reviews: Vec<String>,
    /// Also look for what is not yet recorded, ground it and rebuild
    #[arg(long, conflicts_with = "release")]
    new: bool,
    /// Get this release's documents
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    #[command(flatten)]
    sources: Sources,
}

/// Where papers and records come from.
#[derive(clap::Args)]
pub struct Sources {
    #[command(flatten)]
    services: Services,
    /// NCBI's E-utilities
    #[arg(long, value_name = "URL", env = "GOLDTRACE_EUTILS_URL", default_value = NCBI)]
    eutils_url: String,
}

impl Sources {
    pub fn settings(&self) -> Result<(papers::fetch::Options<'_>, Settings)> {
        let (papers, variable) = (self.services.options(&[], false)?, |name| given(&std::env::var(name).ok()));
        let pubmed = Settings {
            base_url: self.eutils_url.clone(),
            email: papers.settings.email.clone().or_else(|| variable("NCBI_EMAIL")),
            api_key: variable("NCBI_API_KEY"),
            rate: papers.settings.rate.map(|rate| rate as usize),
        };
        Ok((papers, pubmed))
    }
}

pub fn run(command: &Command, session: &Session<'_>) -> Result<u8> {
    let (workspace, output) = (session.workspace()?, session.output);
    Ok(match command {
        Command::Tasks { reviews, split, release } => {
            let selection = Selection { reviews, split: *split, release: release.as_deref(), ..Selection::default() };
            let ready = benchmark::ready(&session.local_context(&workspace)?, &selection)?;
            let findings = benchmark::partial(&ready).into_iter().collect();
            output.finish(Outcome { result: Tasks::of(&ready), findings }, Show::All, tasks)
        }
        Command::Release { version } => {
            output.finish(benchmark::release::release(&session.context(&workspace)?, version)?, Show::All, |done| {
                format!(
                    "{}Wrote releases/{version}.json and its notes, releases/{version}.md. Commit both.\n",
                    tasks(done)
                )
            })
        }
        Command::Fetch(args) => {
            let (papers, pubmed) = args.sources.settings()?;
            let options = fetch::Options {
                reviews: &args.reviews,
                release: args.release.as_deref(),
                new: args.new,
                papers,
                pubmed,
            };
            let outcome = fetch::fetch(&session.context(&workspace)?, &options)?;
            // What did arrive is worth knowing.
            if failed(&outcome.findings) && !session.is_json() {
                output.bars.clear();
                output.part(&fetched(&outcome.result))?;
            }
            output.finish(outcome, Show::All, fetched)
        }
    })
}

fn fetched(Fetched { papers, abstracts, replay, ready }: &Fetched) -> String {
    let mut out = format!("Fetched {} and {}.\n", text::plural(*papers, "paper"), text::plural(*abstracts, "abstract"));
    out.extend((!ready.tasks.is_empty()).then(|| tasks(ready)));
    out.extend(
        (!replay.is_empty())
            .then(|| format!("For their records, run `goldtrace search replay {}`.\n", replay.join(" "))),
    );
    out
}

fn tasks(done: &Tasks) -> String {
    let header = ["task", "instances", "items", "documents", "reviews", "items in test", "in dev", "in train"];
    let rows = done.tasks.iter().map(|(task, it)| {
        let splits = Split::ALL.iter().map(|split| it.splits.get(split).copied().unwrap_or(0));
        let counts = [it.instances, it.items, it.documents, it.reviews].into_iter().chain(splits);
        [task.to_string()].into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    let mut out = text::table(&[header.map(str::to_owned).to_vec()].into_iter().chain(rows).collect::<Vec<_>>(), 1);
    let mut reasons: BTreeMap<(Subject, Why), (usize, Vec<String>)> = BTreeMap::new();
    for it in &done.not_ready {
        let (items, reviews) = reasons.entry((it.task, it.why)).or_default();
        *items += it.items;
        reviews.push(format!("{} ({})", it.review, it.items));
    }
    out.extend((!reasons.is_empty()).then_some("\nNot ready:\n"));
    for ((task, why), (items, reviews)) in reasons {
        let more = if reviews.len() > NAMED { format!(" and {} more", reviews.len() - NAMED) } else { String::new() };
        let named = reviews[..reviews.len().min(NAMED)].join(", ");
        let _ = writeln!(out, "{items:>7} {} of {named}{more}\n        {}", noun(task, items), why.meaning());
    }
    out
}
