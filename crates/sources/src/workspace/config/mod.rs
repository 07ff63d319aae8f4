//! `pipelines/REVIEW.toml`. `docs/config.md` is its reference.

mod alternative;
mod analysis;
mod cochrane;
mod decisions;
mod extraction;
mod labels;
mod papers;
mod rob;
mod screening;
mod search;
mod selector;
mod table;

pub use alternative::Alternative;
pub use analysis::{Analysis, Basis};
pub use decisions::{Calculation, Combine, Correction, Identity, Input, Scope, Waiver};
pub use extraction::{ArmColumn, Direction, Extraction, Sign};
pub use labels::{Codes, Draw, Labels};
pub use papers::{Overrule, PaperRules, Repository};
pub use rob::{CheckRule, LongRob, OverallCheck, Rob};
pub use screening::{Sample, Screening};
pub use search::{Lines, Search, Syntax, Tools};
pub use selector::{Match, Selector, Text};
pub use table::{Aliases, Keys, Layout, Mark, TableSpec};

use super::document;
use goldtrace_model::{Code, Finding, Protocol, Result, Splitting, Task, id::slug};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format.
    #[serde(rename = "format")]
    #[schemars(range(min = 1, max = Config::FORMAT))]
    _format: u32,
    /// Keeps the review out of git and out of every public output.
    #[serde(default)]
    pub private: bool,
    /// Says that the git repository is private too, so that a private review's files may be committed.
    #[serde(default)]
    pub private_repository: bool,
    /// Says that the source may not be passed on. Only this config, the pin and the gold's checksums are committed.
    #[serde(default)]
    pub restricted: bool,
    /// Which split its instances are in: `train` by default. A collection gives the shares of its papers.
    #[serde(default)]
    pub split: Splitting,
    /// What a prompt calls an arm, outcome or time, by its label or a part of it.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// The review's question and rules.
    pub protocol: Option<Protocol>,
    /// Whose data these are.
    #[serde(default)]
    pub source: Source,
    /// Left out by a review that is only a labelled set.
    #[serde(default)]
    pub table: TableSpec,
    /// Which columns name a fact.
    #[serde(default)]
    pub keys: Keys,
    /// The search strategy to replay.
    pub search: Option<Search>,
    /// How a replayed search becomes screening gold.
    #[serde(default)]
    pub screening: Screening,
    /// What the tools of the whole-review task hide.
    #[serde(default)]
    pub tools: Tools,
    /// A labelled screening set.
    pub labels: Option<Labels>,
    /// What finding and reading the papers needs to know.
    #[serde(default)]
    pub papers: PaperRules,
    /// Renames, from the source's label to gold's.
    #[serde(default)]
    pub aliases: Aliases,
    /// Which columns hold each arm's results.
    pub extraction: Option<Extraction>,
    /// Sets of risk-of-bias columns that share one coding.
    #[serde(default)]
    pub rob: Vec<Rob>,
    /// Which report stands for a study.
    #[serde(default)]
    pub identity: Vec<Identity>,
    /// Cells to override.
    #[serde(default)]
    pub correction: Vec<Correction>,
    /// Stored effect sizes that are known to be wrong.
    #[serde(default)]
    pub waiver: Vec<Waiver>,
    /// Other numbers that graders accept for a fact.
    #[serde(default)]
    pub alternative: Vec<Alternative>,
    /// Columns derived from others in the same row.
    #[serde(default)]
    pub calculation: Vec<Calculation>,
    /// Arms that pool several arms of one study.
    #[serde(default)]
    pub combine: Vec<Combine>,
    /// Rows that are out of scope.
    #[serde(default)]
    pub exclude: Vec<Scope>,
    /// Rows that are in doubt.
    #[serde(default)]
    pub quarantine: Vec<Scope>,
    /// Meta-analyses.
    #[serde(default)]
    pub analysis: Vec<Analysis>,
}

/// Whose data these are, and the release's files about them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The data's licence, such as `CC-BY-4.0`.
    pub licence: Option<String>,
    /// Who made the data.
    pub credit: Option<String>,
    /// Why this release is pinned, where it is not the newest.
    pub why_this_release: Option<String>,
    /// A pinned JSON file of study label to reference.
    pub references: Option<String>,
    /// A pinned JSON file of column name to description.
    pub codebook: Option<String>,
    /// Why the review has no search that can be replayed.
    pub no_search: Option<String>,
}

impl Config {
    pub const FORMAT: u32 = 1;

    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let mut config: Self =
            document::parse(path, text, Self::FORMAT).map_err(|error| super::schema::explain(path, text, error))?;
        config.complete_for_cochrane().and_then(|()| config.validate()).map_err(|(key, message)| {
            Finding::error(Code::BadConfig, message)
                .in_file(path, document::line_of_key(text, &key))
                .fix("correct that entry; docs/config.md describes it")
        })?;
        Ok(config)
    }

    pub fn has_table(&self) -> bool {
        !self.table.file.is_empty()
    }

    pub fn is_cochrane(&self) -> bool {
        self.table.layout == Some(Layout::Cochrane)
    }

    /// Whether its gold stays out of what is published.
    pub fn is_unpublished(&self) -> bool {
        self.private || self.restricted
    }

    /// Whether the config alone gives a task candidates. Screening also needs its records.
    pub fn declares(&self, task: Task) -> bool {
        match task {
            Task::Extraction => self.extraction.is_some(),
            Task::Rob => !self.rob.is_empty(),
            Task::Analysis => !self.analysis.is_empty() || self.is_cochrane(),
            Task::Screening => false,
            Task::Fulltext => self.is_cochrane(),
        }
    }

    /// The rules that the types cannot state. `Err` holds a key and a message.
    fn validate(&self) -> std::result::Result<(), (String, String)> {
        fn each<T>(
            key: &str,
            items: &[T],
            check: impl Fn(&T) -> Option<String>,
        ) -> std::result::Result<(), (String, String)> {
            items
                .iter()
                .enumerate()
                .find_map(|(at, item)| Some((format!("{key}.{at}"), check(item)?)))
                .map_or(Ok(()), Err)
        }
        let reasoned = |reason: &str| reason.trim().is_empty().then(|| "a decision needs a reason".to_owned());
        let aimed = |rows: &Selector| rows.is_empty().then(|| "`where` must name at least one column".to_owned());
        let needs_table =
            self.labels.is_none() || self.extraction.is_some() || !self.rob.is_empty() || self.has_table();
        if needs_table && (!self.has_table() || self.keys.study.is_empty()) {
            return Err((
                "table".to_owned(),
                "the config needs a [table] with its `file`, and [keys] with `study`".to_owned(),
            ));
        }
        if self.labels.is_some() && self.search.is_some() {
            return Err((
                "labels".to_owned(),
                "screening gold comes from [labels] or from [search], not both".to_owned(),
            ));
        }
        if !self.split.is_sound() {
            return Err(("split".to_owned(), "`dev` and `test` are shares from 0, and add up to at most 1".to_owned()));
        }
        if let Some((study, _)) = self.papers.addresses.iter().find(|(_, address)| !address.has_commit()) {
            return Err(("papers.addresses".to_owned(), format!("{study:?} needs a `commit` of 40 hex digits")));
        }
        let about_table = self.correction.len() + self.waiver.len() + self.exclude.len() + self.quarantine.len();
        each("labels", self.labels.as_slice(), |it| {
            let idle = "corrections, waivers and scope rules apply to a [table]; narrow a labelled set with `where`";
            it.problem().or_else(|| (about_table > 0 && !self.has_table()).then(|| idle.to_owned()))
        })?;
        each("search", self.search.as_slice(), Search::problem)?;
        each("screening.include", &self.screening.include, |it| {
            let repeated =
                self.screening.include.iter().filter(|other| slug(&other.study) == slug(&it.study)).count() > 1;
            reasoned(&it.reason)
                .or_else(|| repeated.then(|| format!("{:?} has several entries; list its PMIDs in one", it.study)))
        })?;
        each("table", std::slice::from_ref(&self.table), TableSpec::problem)?;
        each("extraction", self.extraction.as_slice(), Extraction::problem)?;
        for Extraction { ranges, coincidence, .. } in self.extraction.as_slice() {
            each("extraction.coincidence", coincidence, |it| reasoned(&it.reason))?;
            if let Some((name, _)) =
                ranges.iter().find(|(_, [least, most])| !(most - least).is_normal() || least > most)
            {
                return Err((
                    "extraction.ranges".to_owned(),
                    format!("the range of {name:?} must be [least, greatest]"),
                ));
            }
        }
        each("papers.repository", self.papers.repository.as_slice(), Repository::problem)?;
        each("rob", &self.rob, |block| block.problem(&self.rob))?;
        each("identity", &self.identity, |it| {
            let repeated = self.identity.iter().filter(|other| other.study == it.study).count() > 1;
            reasoned(&it.reason)
                .or_else(|| repeated.then(|| format!("{:?} has several [[identity]] entries", it.study)))
        })?;
        each("correction", &self.correction, |it| reasoned(&it.reason).or_else(|| aimed(&it.rows)))?;
        each("alternative", &self.alternative, |it| {
            it.problem().or_else(|| {
                self.extraction
                    .is_none()
                    .then(|| "an alternative is about an arm result, and there is no [extraction]".to_owned())
            })
        })?;
        each("waiver", &self.waiver, |it| reasoned(&it.reason).or_else(|| aimed(&it.rows)))?;
        each("exclude", &self.exclude, |it| reasoned(&it.reason).or_else(|| aimed(&it.rows)))?;
        each("quarantine", &self.quarantine, |it| reasoned(&it.reason).or_else(|| aimed(&it.rows)))?;
        each("analysis", &self.analysis, |it| it.problem(&self.analysis, self.extraction.is_some()))?;
        each("papers.overrule", &self.papers.overrule, |it| reasoned(&it.reason))?;
        each("calculation", &self.calculation, Calculation::problem)?;
        each("combine", &self.combine, |it| reasoned(&it.reason).or_else(|| it.problem()))
    }
}
