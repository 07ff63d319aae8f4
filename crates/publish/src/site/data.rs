//! What the pages are made from.

use super::Curation;
use super::findings::{self, Suspect};
use crate::benchmark::{Benchmark, Counts};
use goldtrace_gold::Trail;
use goldtrace_model::{Digest, Finding, Grounding, Manifest, Papers, Quotation, Recorded, Severity, Task};
use goldtrace_sources::{upstream::table::Table, workspace::Review};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One population's selftest.
#[derive(Clone, Serialize, Deserialize)]
pub struct Population {
    pub task: String,
    pub size: usize,
    /// Why it is not released.
    pub flaw: Option<String>,
    /// How many shortcuts scored 0.
    pub shortcuts: usize,
}

/// The papers themselves, which only a local report may show.
pub trait Evidence {
    /// One for each printed number, which is set in `«»`. `None` where the paper is not at hand.
    fn snippets(&self, grounding: &Grounding) -> Vec<Option<String>>;
    /// The same for each quotation.
    fn quoted(&self, quotations: &[Quotation]) -> Vec<Option<String>>;
    /// A page as PNG, with its width and height in points.
    fn page(&self, document: Digest, page: u32) -> Option<(Vec<u8>, [f32; 2])>;
}

pub struct ReviewData<'a> {
    pub review: &'a Review,
    pub manifest: &'a Manifest,
    /// Every candidate of every task, in gold or not.
    pub trails: &'a [Trail],
    pub findings: &'a [Finding],
    /// The source's entries that are no candidates, each with what it lacks.
    pub incomplete: BTreeMap<Task, &'a [String]>,
    pub curation: Curation,
    /// Empty for a labelled set. Only key columns and cited cells may be shown: others can hold abstracts.
    pub table: &'a Table,
    /// The names of the stages that this review has.
    pub stages: Vec<&'static str>,
    pub selftest: Vec<Population>,
    /// The search as it is run, with its date limits.
    pub query: Option<String>,
    pub recorded: Option<&'a Recorded>,
    pub papers: &'a Papers,
    /// Set in a local report.
    pub evidence: Option<&'a dyn Evidence>,
}

impl ReviewData<'_> {
    pub fn is_local(&self) -> bool {
        self.evidence.is_some()
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.severity == Severity::Warning)
    }
}

/// What people call a review.
pub(super) fn title(manifest: &Manifest) -> &str {
    manifest.protocol.as_ref().map_or(&manifest.review, |protocol| &protocol.title)
}

/// What a model can be asked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ready {
    pub tasks: Counts,
    /// Items, by review.
    pub reviews: BTreeMap<String, usize>,
}

impl Ready {
    pub fn of(benchmark: &Benchmark) -> Self {
        let mut reviews = BTreeMap::new();
        benchmark.instances.iter().for_each(|it| *reviews.entry(it.review.clone()).or_default() += it.items());
        Self { tasks: benchmark.counts(), reviews }
    }
}

/// What the shared pages say of a review. It is cached, so that they need not read the review again.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    /// Without its studies.
    pub manifest: Manifest,
    pub repo: Option<String>,
    pub selftest: Vec<Population>,
    pub warnings: usize,
    pub suspects: Vec<Suspect>,
    /// How many facts the search has of it, and the words in them.
    pub facts: usize,
    pub vocabulary: String,
}

impl Summary {
    pub(super) fn of(data: &ReviewData<'_>, vocabulary: String) -> Self {
        Self {
            manifest: Manifest { studies: Vec::new(), ..data.manifest.clone() },
            repo: data.review.pin.repo().map(str::to_owned),
            selftest: data.selftest.clone(),
            warnings: data.warnings().count(),
            facts: data.trails.len(),
            vocabulary,
            suspects: findings::suspects(data),
        }
    }
}
