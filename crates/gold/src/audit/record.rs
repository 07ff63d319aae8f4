//! `audits/NAME.json`: how a sample was drawn, and who said what about it.

use goldtrace_model::{Code, Digest, Finding, Result, Task, check_format, named};
use goldtrace_sources::{store, workspace::Workspace};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT: u32 = 1;

named! {
    /// How a fact got its value. `any` joins the others in a sample that is too small to keep them apart.
    /// `disputed-by-models` is no random sample, and tells nothing of the rest of gold.
    Basis { Grounded = "grounded", Traced = "traced", Derived = "calculated-or-corrected", Any = "any", Disputed = "disputed-by-models" }
}
named! {
    /// What a checker is.
    Kind { Person = "person", Model = "model" }
}
named! {
    /// What a checker made of a fact.
    Verdict { Correct = "correct", Wrong = "wrong", Alternative = "alternative", CannotTell = "cannot tell" }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stratum {
    pub task: Task,
    pub basis: Basis,
    /// Its accepted facts, by review.
    pub facts: BTreeMap<String, usize>,
    pub drawn: usize,
}

impl Stratum {
    pub fn size(&self) -> usize {
        self.facts.values().sum()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampled {
    pub id: String,
    pub task: Task,
    pub basis: Basis,
    /// As the sheet shows them.
    pub values: String,
    pub hash: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    pub seed: u64,
    pub strata: Vec<Stratum>,
    /// In the sheet's order.
    pub sample: Vec<Sampled>,
}

impl Design {
    /// It follows from the design, so that a changed design is noticed and the same draw has the same name.
    pub fn name(&self) -> String {
        format!("audit-{}", &Digest::of(serde_json::to_vec(self).unwrap_or_default()).short()[..10])
    }
}

/// One checker's verdict on one fact.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub id: String,
    pub checker: String,
    pub kind: Kind,
    pub verdict: Verdict,
    /// The values that differ from the fact's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub right: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Check {
    /// The same verdict and values, however many zeros end them.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let same = |((name, one), (other, two)): ((&String, &String), (&String, &String))| {
            name == other && super::answer::same(one, two)
        };
        let unstated = self.right.is_empty() || other.right.is_empty();
        let equal = self.right.len() == other.right.len() && self.right.iter().zip(&other.right).all(same);
        self.verdict == other.verdict && (unstated || equal)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    format: u32,
    pub design: Design,
    /// Sorted by id and checker.
    pub verdicts: Vec<Check>,
}

pub fn path(name: &str) -> String {
    format!("audits/{name}.json")
}

/// The audits named, or all when none is.
pub fn load(workspace: &Workspace, named: &[String]) -> Result<BTreeMap<String, Record>> {
    let files = store::list_files(&workspace.path("audits"))?;
    let names = files.iter().filter(|file| file.starts_with("audit-")).filter_map(|file| file.strip_suffix(".json"));
    if let Some(unknown) = named.iter().find(|name| !names.clone().any(|known| known == *name)) {
        return Err(Finding::error(Code::Usage, format!("there is no audit {unknown:?} in audits/"))
            .suggest(unknown, names)
            .fix("restore its record from version control, or draw it again with the same options and gold"));
    }
    let wanted = names.filter(|name| named.is_empty() || named.iter().any(|own| own == name));
    wanted.map(|name| Ok((name.to_owned(), Record::read(workspace, name)?))).collect()
}

impl Record {
    pub fn new(design: Design) -> Self {
        Self { format: FORMAT, design, verdicts: Vec::new() }
    }

    fn read(workspace: &Workspace, name: &str) -> Result<Self> {
        let path = path(name);
        let damaged = |message: String| {
            Finding::error(Code::BadInput, message).in_file(&path, None).fix("restore it from version control")
        };
        let unreadable = |error: serde_json::Error| damaged(format!("not the record of an audit: {error}"));
        let text = goldtrace_sources::workspace::document::decode(&path, &store::read(&workspace.path(&path))?)?;
        let json: serde_json::Value = serde_json::from_str(&text).map_err(unreadable)?;
        check_format(&path, json["format"].as_i64().unwrap_or(0), FORMAT)?;
        let record: Self = serde_json::from_value(json).map_err(unreadable)?;
        if record.design.name() != name {
            return Err(damaged("the design was changed after the draw, or the file was renamed".to_owned()));
        }
        let ids: std::collections::HashSet<&String> = record.design.sample.iter().map(|it| &it.id).collect();
        match record.verdicts.iter().find(|check| !ids.contains(&check.id)) {
            Some(stray) => Err(damaged(format!("it has a verdict on {}, which was not drawn", stray.id))),
            None => Ok(record),
        }
    }

    pub fn save(&self, workspace: &Workspace) -> Result<()> {
        let json = serde_json::to_string_pretty(self).map_err(|error| Finding::error(Code::Io, error.to_string()))?;
        store::write_atomic(&workspace.path(path(&self.design.name())), (json + "\n").as_bytes())
    }

    /// The verdicts on each fact that has one.
    pub fn by_fact(&self) -> BTreeMap<&str, Vec<&Check>> {
        let mut checks: BTreeMap<&str, Vec<&Check>> = BTreeMap::new();
        self.verdicts.iter().for_each(|check| checks.entry(&check.id).or_default().push(check));
        checks
    }
}
