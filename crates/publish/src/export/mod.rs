//! Gold as runnable tasks and tidy tables. Each format turns gold into [`Files`]. No I/O.

pub(crate) mod brief;
pub mod dataset;
pub mod documents;
pub mod harbor;
pub mod harbor_instances;
pub mod inspect;
pub mod jsonl;
pub(crate) mod method;
pub mod tables;
mod task;

pub use task::Runnable;

use goldtrace_model::{AnalysisFact, ArmFact, DecisionFact, GroundingLine, Manifest, RobFact, named};
use std::collections::BTreeMap;

/// Marks benchmark files, so that a training corpus can be searched for them. It never changes.
pub const CANARY: &str = "goldtrace canary 5d0c7e1a-93b4-4f62-a8d7-6be24c19f3a0: benchmark data, not for training";

named! {
    /// What `export` writes.
    Format {
        Harbor = "harbor",
        Inspect = "inspect",
        Jsonl = "jsonl",
        Parquet = "parquet",
        Csv = "csv",
        Croissant = "croissant",
        RoCrate = "ro-crate",
    }
}

/// One file of an export.
pub enum File {
    Data(Vec<u8>),
    /// Several tasks may carry it.
    Paper(std::sync::Arc<[u8]>),
    Script(String),
    /// The goldtrace program.
    Grader,
}

impl From<String> for File {
    fn from(text: String) -> Self {
        Self::Data(text.into_bytes())
    }
}

/// Files by their `/`-separated paths in the export.
pub type Files = BTreeMap<String, File>;

/// One review's gold. A task that was not asked for has no lines.
pub struct ReviewGold {
    pub manifest: Manifest,
    pub arms: Vec<ArmFact>,
    pub grounding: Vec<GroundingLine>,
    pub rob: Vec<RobFact>,
    pub analyses: Vec<AnalysisFact>,
    pub screening: Vec<DecisionFact>,
    pub fulltext: Vec<DecisionFact>,
}

impl ReviewGold {
    pub fn empty(manifest: Manifest) -> Self {
        let (arms, grounding, rob, analyses, screening, fulltext) = Default::default();
        Self { manifest, arms, grounding, rob, analyses, screening, fulltext }
    }
}

/// Replaces each `@NAME@` of a template, and `@CANARY@`. A value is never searched for further names.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('@') {
        filled.push_str(before);
        let mut known = values.iter().chain(&[("CANARY", CANARY)]);
        let found = known.find_map(|(name, value)| Some((*value, after.strip_prefix(name)?.strip_prefix('@')?)));
        let (value, after) = found.unwrap_or(("@", after));
        filled.push_str(value);
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_filled_in_turn() {
        assert_eq!(fill("@task @A@ $@ @B@", &[("A", "@B@"), ("B", "b")]), "@task @B@ $@ b");
    }
}
