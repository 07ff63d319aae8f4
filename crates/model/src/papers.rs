//! `ocr-cache/REVIEW.json`: the documents of a review's studies, and what was found in them.

use super::{Digest, FactId, Figure, Grounding, named};
use crate::Doi;
use serde::{Deserialize, Serialize};

named! {
    /// What a document is to its study.
    Part { Report = "report", Further = "further-report", Supplement = "supplement", Protocol = "protocol" }
}

/// A file that the store holds, or held on the machine that recorded it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    /// The study's label in gold.
    pub study: String,
    pub part: Part,
    /// The file's ending: `pdf` or `xml`, or that of a supplement that goldtrace carries and cannot read.
    pub extension: String,
    pub sha256: Digest,
    pub doi: Option<Doi>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pmid: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pmcid: Option<String>,
    /// The open-access route, or `added` for the user's own copy.
    pub route: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub licence: Option<String>,
    /// Such as `published` or `accepted`.
    pub version: Option<String>,
    /// How `papers ground` read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
}

impl Held {
    pub fn is_readable(&self) -> bool {
        matches!(self.extension.as_str(), "pdf" | "xml")
    }

    pub fn reports_results(&self) -> bool {
        self.part == Part::Report && !self.reading.as_ref().is_some_and(|reading| reading.is_plan)
    }

    /// A protocol has no results, and the numbers that it plans with must not pass for some.
    pub fn is_searched(&self) -> bool {
        self.is_readable() && self.part != Part::Protocol
    }
}

/// All that OCR output depends on, besides the document and the processor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    /// Such as `tesseract 5.3.0`.
    pub version: String,
    pub language: String,
    pub language_data: Digest,
    pub settings: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub pages: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread_pages: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ocr_pages: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// The hash of the words that OCR gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ocr_text: Option<Digest>,
    /// Whether it says what will be done, as a protocol does, and not what was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_plan: bool,
}

/// A verdict with its key. It holds only while the fact and the study's documents are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub id: FactId,
    pub value_hash: String,
    /// From [`Papers::documents_hash`].
    pub documents_hash: String,
    /// The version of grounding's rules that gave it.
    #[serde(default)]
    pub rules: u32,
    pub grounding: Grounding,
}

impl Checked {
    /// Today's rules. A verdict of earlier ones counts as not checked.
    pub const RULES: u32 = 2;
}

/// The results that a study's documents print. It holds only while the documents are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyFigures {
    pub study: String,
    pub documents_hash: String,
    pub figures: Vec<Figure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Papers {
    pub documents: Vec<Held>,
    pub verdicts: Vec<Checked>,
    #[serde(default)]
    pub printed: Vec<StudyFigures>,
    /// The judgements that have a quotation which was found.
    #[serde(default)]
    pub quoted: Vec<crate::Quoted>,
    /// For records whose source has no text.
    #[serde(default)]
    pub abstracts: Vec<Abstract>,
    /// The papers of the records that were screened at full text, each with its record's key as `study`.
    #[serde(default)]
    pub fulltexts: Vec<Held>,
}

/// A record's title and abstract, as PubMed gave them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abstract {
    pub record: String,
    pub pmid: crate::Pmid,
    /// Of [`Abstract::text`].
    pub sha256: Digest,
}

impl Abstract {
    /// What a screener is shown.
    pub fn text(title: &str, summary: &str) -> String {
        let [title, summary] =
            [title, summary].map(|it| Some(it.trim()).filter(|it| !it.is_empty()).unwrap_or("(none)"));
        format!("Title: {title}\n\nAbstract: {summary}")
    }

    /// The title and the abstract of such a text.
    pub fn parts(text: &str) -> [&str; 2] {
        let (title, summary) = text.split_once("\n\nAbstract: ").unwrap_or((text, ""));
        [title.trim_start_matches("Title: "), summary].map(|it| if it == "(none)" { "" } else { it })
    }

    /// Whether such a text has a title alone.
    pub fn is_bare(text: &str) -> bool {
        text.ends_with("Abstract: (none)")
    }
}

impl Papers {
    pub const FORMAT: u32 = 1;

    /// The hash of each fetched title and abstract, by its record. It stands in place of the source's text.
    pub fn fetched_abstracts(&self) -> std::collections::HashMap<String, Digest> {
        self.abstracts.iter().map(|it| (it.record.clone(), it.sha256)).collect()
    }

    pub fn of<'a>(&'a self, study: &'a str) -> impl Iterator<Item = &'a Held> {
        self.documents.iter().filter(move |held| held.study == study)
    }

    /// The recorded quotations of a judgement, unless its support or its study's documents have changed since.
    pub fn quotations(&self, fact: &crate::RobFact) -> &[crate::Quotation] {
        let holds = |it: &&crate::Quoted| {
            it.id == fact.id
                && fact.support.as_ref().is_some_and(|support| support.sha256 == it.support)
                && self.documents_hash(&fact.study).as_ref() == Some(&it.documents_hash)
        };
        self.quoted.iter().find(holds).map_or(&[], |it| &it.quotations)
    }

    /// Stands for all of a study's searched documents. `None` if it has none.
    pub fn documents_hash(&self, study: &str) -> Option<String> {
        let mut hashes: Vec<String> =
            self.of(study).filter(|held| held.is_searched()).map(|held| held.sha256.to_string()).collect();
        hashes.sort();
        (!hashes.is_empty()).then(|| Digest::of(hashes.join("\n")).short())
    }
}
