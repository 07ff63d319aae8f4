//! What an experiment is made of.

use goldtrace_model::{Decision, Digest, Protocol, Task, named};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A record to screen. `T` is a text, or its place in a spool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item<T = String> {
    pub key: String,
    /// Either may be empty.
    pub title: T,
    pub r#abstract: T,
    pub gold: Decision,
    /// How many records of the search it stands for: 1 unless the gold is a sample.
    pub weight: f64,
}

/// A review's screening gold with its text, or a set that was uploaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set<T = String> {
    pub review: String,
    pub protocol: Option<Protocol>,
    /// The hash of its gold, or of the uploaded file.
    pub digest: Digest,
    /// Sorted by key.
    pub items: Vec<Item<T>>,
}

/// What a list of sets says of one.
pub struct Outline {
    pub name: String,
    pub records: usize,
    pub includes: usize,
    pub has_criteria: bool,
}

impl<T> Set<T> {
    pub fn outline(&self) -> Outline {
        Outline {
            name: self.review.clone(),
            records: self.items.len(),
            includes: self.items.iter().filter(|item| item.gold == Decision::Include).count(),
            has_criteria: self.protocol.as_ref().is_some_and(Protocol::has_criteria),
        }
    }
}

/// An OpenAI-compatible chat endpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    /// Such as `http://127.0.0.1:8080/v1`.
    pub url: String,
    pub model: String,
    /// The name of the environment variable that holds the key, never the key.
    pub key_env: Option<String>,
    pub temperature: f64,
    /// Whether the experiment gives the temperature, which is then never left out.
    #[serde(skip)]
    pub temperature_stated: bool,
    pub max_tokens: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Backend {
    Chat(Chat),
    NaiveBayes { folds: u32 },
    Logistic { folds: u32 },
    Random,
    IncludeAll,
}

impl Backend {
    /// Without what may change while a run goes on: the endpoint's host and port, and its key.
    pub fn identity(&self) -> Self {
        let mut own = self.clone();
        if let Self::Chat(chat) = &mut own {
            let path = |url: url::Url| url[url::Position::BeforePath..].to_owned();
            chat.url = url::Url::parse(&chat.url).map(path).unwrap_or_default();
            (chat.key_env, chat.temperature_stated) = (None, false);
        }
        own
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Chat(chat) => &chat.model,
            Self::NaiveBayes { .. } => "naive Bayes",
            Self::Logistic { .. } => "logistic regression",
            Self::Random => "random",
            Self::IncludeAll => "include all",
        }
    }
}

/// A setting as people read it: a string has no quotes.
pub(crate) fn setting_text(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One point of the grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    /// Unique in its experiment, and made of what varies there.
    pub name: String,
    pub backend: Backend,
    /// The prompt's features, defaults included. Empty for a back end without a prompt.
    pub features: BTreeMap<String, serde_json::Value>,
    /// The settings that vary in the grid, features or not, as text. Arms that differ in one are a pair.
    pub varied: BTreeMap<String, String>,
}

/// How hard a run may push. None of it changes a result, so it may differ when a run resumes.
#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    pub concurrency: usize,
    pub requests_per_minute: Option<f64>,
    pub tokens_per_minute: Option<f64>,
    /// The run stops once its stored replies have used so many.
    pub total_tokens: Option<u64>,
    pub retries: u32,
    pub timeout_seconds: f64,
}

/// An experiment file, read and expanded.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub name: String,
    /// Empty for every set that has text.
    pub reviews: Vec<String>,
    /// `Screening` or `Fulltext`.
    pub task: Task,
    pub seed: u64,
    pub repeats: u32,
    /// Scores a seeded sample of at most so many records of each review.
    pub limit: Option<usize>,
    /// What a missed include costs in the kappa.
    pub fn_weight: f64,
    pub arms: Vec<Arm>,
    pub budget: Budget,
    /// Each template's text, by role.
    pub templates: BTreeMap<String, String>,
    /// The file of each template that is not built in, for messages.
    pub template_files: BTreeMap<String, String>,
    /// More for the templates to say of each review, such as its `context`, by review and name.
    pub about: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

named! {
    /// What a reply came to. `Failed` is a call that the server refused for good, such as a prompt that is too long.
    Said {
        Include = "include",
        Exclude = "exclude",
        MaybeInclude = "maybe-include",
        MaybeExclude = "maybe-exclude",
        Unparseable = "unparseable",
        Failed = "failed",
    }
}

impl Said {
    pub fn decision(self) -> Option<Decision> {
        match self {
            Self::Include | Self::MaybeInclude => Some(Decision::Include),
            Self::Exclude | Self::MaybeExclude => Some(Decision::Exclude),
            Self::Unparseable | Self::Failed => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub said: Said,
    /// From 0 to 1: how likely an include.
    pub score: Option<f64>,
    /// The model's words, or why the call failed.
    pub reply: Option<String>,
    pub prompt_tokens: Option<u32>,
    pub completion_tokens: Option<u32>,
    pub latency_ms: Option<u32>,
}
