//! Instances: the smallest self-contained questions, and their rewards.
//!
//! An [`Instance`] holds all that its reward depends on, and no document's text. A release and an export's keys are
//! lists of them.

pub mod draw;
pub mod failure;
pub mod floor;
mod reply;
mod reward;
pub mod scores;
#[cfg(test)]
mod tests;
pub mod weights;
pub mod whole;

pub use reward::Grader;

use crate::Subject;
use goldtrace_model::{
    ArmFact, Decimal, Decision, Digest, FactId, Held, Judgement, Kind, Method, PrintedLine, Split, Tool, id::slug,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// It tells nothing of the study or record.
    pub id: String,
    pub task: Subject,
    pub review: String,
    pub split: Split,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<Document>,
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Document {
    Paper(Box<Held>),
    /// A record's title and abstract, which stand in the prompt.
    Abstract(Digest),
}

impl Document {
    pub fn sha256(&self) -> Digest {
        match self {
            Self::Paper(held) => held.sha256,
            Self::Abstract(digest) => *digest,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Record(Screened),
    Judgements(Vec<Rated>),
    Slots(Slots),
    Analysis(Drawn),
    Review(Box<whole::Whole>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screened {
    /// Its key in gold.
    pub record: String,
    /// Whether gold only says which records ended up in the review.
    pub is_final: bool,
    pub decision: Decision,
    /// The reward of any other answer.
    pub wrong: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rated {
    pub fact: FactId,
    pub tool: Tool,
    pub domain: String,
    /// `None` for the whole study.
    pub outcome: Option<String>,
    pub levels: u8,
    pub judgement: Judgement,
    /// The reward of any other answer.
    pub wrong: f64,
}

impl Rated {
    /// Its key in an answer.
    pub fn name(&self) -> String {
        self.outcome
            .as_ref()
            .map_or_else(|| self.domain.clone(), |outcome| format!("{}/{}", self.domain, slug(outcome)))
    }
}

/// One paper's comparisons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slots {
    /// Each takes part only in the comparisons that are asked for.
    pub arms: Vec<ArmFact>,
    /// For each slot, in order: what the prompt calls its arm, comparator, outcome and time.
    pub names: Vec<[String; 4]>,
    /// The other derivations of their SDs.
    pub printed: Vec<PrintedLine>,
}

/// A meta-analysis that nobody has published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawn {
    pub method: Method,
    pub kind: Kind,
    pub trials: Vec<Trial>,
    /// The estimate and its limits. Ratios are not logs.
    pub result: [Decimal; 3],
    pub tolerance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The comparison in gold.
    pub slot: FactId,
    /// The experimental arm's values, then the control's.
    pub values: Vec<Decimal>,
}

impl Trial {
    /// As a slug.
    pub fn study(&self) -> &str {
        self.slot.split('/').nth(1).unwrap_or_default()
    }
}

impl Instance {
    /// `key` tells it from the review's other instances of the task. The id stays the same from release to release.
    pub fn new(
        review: &str,
        task: Subject,
        key: &str,
        split: Split,
        documents: Vec<Document>,
        question: Question,
    ) -> Self {
        let id = format!("i{}", Digest::of(format!("{review} {task} {key}")).short());
        Self { id, task, review: review.to_owned(), split, documents, question }
    }

    /// The key of the record that it asks about.
    pub fn record(&self) -> Option<&str> {
        if let Question::Record(it) = &self.question { Some(&it.record) } else { None }
    }

    pub fn whole(&self) -> Option<&whole::Whole> {
        if let Question::Review(it) = &self.question { Some(it) } else { None }
    }

    pub fn papers(&self) -> impl Iterator<Item = &Held> {
        self.documents.iter().filter_map(|it| if let Document::Paper(held) = it { Some(&**held) } else { None })
    }

    pub fn abstract_sha256(&self) -> Option<Digest> {
        self.documents.iter().find_map(|it| if let Document::Abstract(digest) = it { Some(*digest) } else { None })
    }

    /// How many slots, judgements, decisions, pooled results or reviews it asks for.
    pub fn items(&self) -> usize {
        match &self.question {
            Question::Record(_) | Question::Analysis(_) | Question::Review(_) => 1,
            Question::Judgements(all) => all.len(),
            Question::Slots(slots) => slots.names.len(),
        }
    }

    /// The least reward, which an unreadable reply gets. The greatest is 1.
    pub fn worst(&self) -> f64 {
        match &self.question {
            Question::Record(it) => it.wrong,
            Question::Judgements(all) => all.iter().map(|it| it.wrong).sum::<f64>() / all.len() as f64,
            Question::Slots(_) | Question::Analysis(_) | Question::Review(_) => 0.0,
        }
    }
}
