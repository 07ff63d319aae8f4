//! `[search]`: where a review's strategy is, how it is mended, and its date limits. It cites places, never the text.

use goldtrace_model::{Date, DateField, Window, named};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

named! {
    /// The language that a strategy is written in.
    Syntax { Pubmed = "pubmed", Ovid = "ovid" }
}

/// Lines of a file, from 1: `7` or `"3-59"`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "super::Text")]
pub struct Lines {
    pub first: usize,
    pub last: usize,
}

impl TryFrom<super::Text> for Lines {
    type Error = String;

    fn try_from(text: super::Text) -> Result<Self, String> {
        let (first, last) = text.0.split_once('-').unwrap_or((&text.0, &text.0));
        let lines = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| Self { first, last });
        lines
            .filter(|it| 0 < it.first && it.first <= it.last)
            .ok_or_else(|| format!("{:?} is no line or range of lines, such as \"3-59\"", text.0))
    }
}

/// Replaces `delete` characters at a place in the file, counted before any repair.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repair {
    pub line: usize,
    pub column: usize,
    #[serde(default)]
    pub delete: usize,
    #[serde(default)]
    pub insert: String,
    /// Why. It is kept with the decision.
    pub reason: String,
}

/// How the steps make one search, where the file only says so in words.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Combination {
    /// PubMed syntax, in which `#1` is the first step.
    pub query: String,
    /// Why. It is kept with the decision.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// A pinned file.
    pub file: String,
    pub syntax: Option<Syntax>,
    /// Left out, the whole file is one step.
    #[serde(default)]
    pub steps: Vec<Lines>,
    pub combine: Option<Combination>,
    /// The start of the hash of the steps' lines. Places are stale once it differs.
    pub lines_sha256: Option<String>,
    /// Reads curly quotes as straight ones.
    #[serde(default)]
    pub straighten_quotes: bool,
    /// Small mends of the strategy's slips.
    #[serde(default)]
    pub repair: Vec<Repair>,
    /// The search's last day, such as "2023-05-01".
    #[serde(deserialize_with = "date")]
    pub until: Date,
    pub from: Option<Date>,
    /// The date that the limits apply to.
    pub date_field: Option<DateField>,
}

/// A date as text, or as TOML's own.
fn date<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Date, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse().map_err(serde::de::Error::custom)
}

impl Search {
    /// A repair mends a slip. More than this would be a new strategy.
    const LONGEST_REPAIR: usize = 40;

    pub fn window(&self) -> Window {
        Window { field: self.date_field.unwrap_or(DateField::Crdt), from: self.from, until: self.until }
    }

    pub(super) fn problem(&self) -> Option<String> {
        let reasons = self.repair.iter().map(|it| &it.reason).chain(self.combine.iter().map(|it| &it.reason));
        let small = |it: &Repair| (1..=Self::LONGEST_REPAIR).contains(&it.delete.max(it.insert.chars().count()));
        let rules = [
            (self.steps.len() < 2 || self.combine.is_some(), "several `steps` need a `combine`"),
            (reasons.into_iter().all(|reason| !reason.trim().is_empty()), "each repair, and `combine`, needs a reason"),
            (self.repair.iter().all(small), "a repair deletes or inserts 1 to 40 characters"),
            (self.from.is_none_or(|from| from <= self.until), "`from` is after `until`"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, message)| message.to_owned())
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    /// The PMIDs and DOIs of the review itself, its protocol and its earlier versions.
    #[serde(default)]
    pub block: Vec<super::Text>,
}
