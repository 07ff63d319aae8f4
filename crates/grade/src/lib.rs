//! Graders and probes. A score is a function of the gold, the answer and the options. Only `verifier` reads files.

pub mod analysis;
pub mod answer;
pub mod asked;
pub mod compare;
pub mod extraction;
pub mod instance;
pub mod metadata;
pub mod population;
pub mod receipt;
pub mod review;
pub mod rob;
pub mod screening;
pub mod soundness;
#[cfg(test)]
mod testing;
pub mod verifier;

use goldtrace_model::{Task, Tool, named};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Goes up whenever the same gold, answer and options could get another score.
pub const VERSION: u32 = 3;

/// Seeded, and the same on every machine. Its methods come from `rand::RngExt`.
pub type Rng = rand_chacha::ChaCha8Rng;

named! {
    /// How extraction verdicts make a score.
    Policy { F1 = "f1", Recall = "recall" }
}

/// What is graded: one task, or a whole review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Subject {
    Task(Task),
    Review,
}

impl From<Subject> for &str {
    fn from(subject: Subject) -> Self {
        subject.name()
    }
}

impl TryFrom<String> for Subject {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Task> for Subject {
    fn from(task: Task) -> Self {
        Self::Task(task)
    }
}

impl PartialEq<Task> for Subject {
    fn eq(&self, task: &Task) -> bool {
        *self == Self::Task(*task)
    }
}

impl Subject {
    pub fn all() -> impl Iterator<Item = Self> {
        Task::ALL.iter().copied().map(Self::Task).chain([Self::Review])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Task(task) => task.name(),
            Self::Review => "review",
        }
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(self.name())
    }
}

impl std::str::FromStr for Subject {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        if text == "review" { Ok(Self::Review) } else { text.parse().map(Self::Task).map_err(|why| why + ", review") }
    }
}

/// Everything beside the gold and the answer that decides a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Screening: how many false includes one missed include costs.
    pub fn_weight: f64,
    /// Extraction.
    pub policy: Policy,
    /// Risk of bias: the one tool to grade, where a review has two.
    pub tool: Option<Tool>,
    /// Risk of bias: 2 or 3, in place of the levels that the gold has.
    pub levels: Option<u8>,
    /// Analysis: replaces the tolerance of each analysis.
    pub tolerance: Option<f64>,
    /// Extraction: only the grounded slots are scored.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub grounded: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { fn_weight: 10.0, policy: Policy::F1, tool: None, levels: None, tolerance: None, grounded: false }
    }
}

/// One review's gold for one task, ready to mark answers.
pub trait Population: Send + Sync {
    fn task(&self) -> Task;

    /// How many units are scored.
    fn size(&self) -> usize;

    /// Marks the bytes of an answer file. A malformed one scores 0 with its reason.
    fn grade(&self, answer: &[u8], options: &Options) -> Graded;

    /// The right answer, which must score exactly 1.
    fn oracle(&self) -> Vec<u8>;

    fn probes(&self) -> Vec<Probe>;

    /// A well-formed answer made by guessing.
    fn random(&self, rng: &mut Rng) -> Vec<u8>;

    /// Answers that use only what the task shows beside its documents. The best of them is its floor.
    fn blind(&self) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// Why no answer can be scored, if that is so.
    fn undefined(&self, _options: &Options) -> Option<String> {
        None
    }

    /// Why chance would too often rank a worse answer above a better one, if that is so.
    fn too_small(&self, _options: &Options) -> Option<String> {
        None
    }

    /// What sets this gold apart from the rest of its task, such as `inferred`. Scores are averaged only within one.
    fn basis(&self) -> Option<&'static str> {
        None
    }
}

/// The name of a task's answer file.
pub fn answer_file(task: Task) -> &'static str {
    match task {
        Task::Screening | Task::Fulltext => "decisions.json",
        Task::Extraction => "extractions.json",
        Task::Rob => "judgements.json",
        Task::Analysis => "analyses.json",
    }
}

/// `None` where it is undefined.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator != 0.0).then(|| numerator / denominator)
}

/// The bytes of an answer file. Maps with string keys always serialise.
fn to_json(answer: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(answer).unwrap_or_default()
}

/// What a grader made of one answer.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Graded {
    /// From 0 to 1.
    pub score: f64,
    /// Why the answer scores 0 without being marked, as when it is malformed.
    pub reason: Option<String>,
    /// Other figures. One that is undefined is `None`.
    pub metrics: IndexMap<String, Option<f64>>,
    pub items: Vec<Item>,
}

impl Graded {
    pub fn refused(reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::default() }
    }
}

/// The verdict on one unit of gold, or on one part of an answer that matches none.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    pub id: String,
    pub verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// An answer that needs no reading of any paper, as the bytes of an answer file. It must score 0.
pub struct Probe {
    pub name: &'static str,
    pub answer: Vec<u8>,
}

#[test]
fn a_ratio_over_0_is_undefined() {
    assert_eq!([ratio(3.0, 4.0), ratio(0.0, 0.0), ratio(1.0, 0.0)], [Some(0.75), None, None]);
}

#[test]
fn an_answer_is_written_as_json() {
    assert_eq!(serde_json::from_slice::<Vec<u8>>(&to_json(&[1, 2])).unwrap(), [1, 2]);
}
