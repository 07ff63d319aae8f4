//! Finds a study's facts in its documents.

mod arm;
mod figures;
mod fit;
mod glossary;
mod grid;
mod index;
mod judge;
mod lexicon;
mod names;
pub mod numbers;
mod outcome;
mod place;
mod prose;
mod sizes;
#[cfg(test)]
mod tests;
mod time;
mod visits;
mod words;

use numbers::sentences;

use super::Document;
use goldtrace_model::{ArmFact, Decimal, Digest, Figure, Grounding, Kind, Role};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

/// One arm's result, as gold has it.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Claim {
    /// Each label, followed by any other names that the config gives it.
    pub arm: Vec<String>,
    pub outcome: Vec<String>,
    pub time: Vec<String>,
    /// The ids of its comparisons, with its side of each. Claims that share an id are set against each other.
    pub comparisons: Vec<(String, Role)>,
    /// `mean`, `sd` and `n`, or `events` and `n`.
    pub values: IndexMap<String, Decimal>,
}

impl Claim {
    /// `names` are the config's other names for its labels.
    pub fn of(fact: &ArmFact, names: &BTreeMap<String, Vec<String>>) -> Self {
        let names = |label: &String| -> Vec<String> {
            [label].into_iter().chain(names.get(label).into_iter().flatten()).cloned().collect()
        };
        Self {
            arm: names(&fact.arm),
            outcome: names(&fact.outcome),
            time: names(&fact.time)
                .into_iter()
                .chain((fact.kind == Kind::Change).then(|| "change".to_owned()))
                .collect(),
            comparisons: fact.comparisons.iter().map(|it| (it.id.to_string(), it.role)).collect(),
            values: fact.values.iter().map(|(name, value)| (name.clone(), value.number())).collect(),
        }
    }

    /// Its role, if the two are the arms of one comparison.
    fn role_against(&self, other: &Self) -> Option<Role> {
        let is_opposed = |(id, role): &&(String, Role)| other.comparisons.iter().any(|it| *id == it.0 && *role != it.1);
        self.comparisons.iter().find(is_opposed).map(|(_, role)| *role)
    }
}

/// A study's documents, ready to be searched.
pub struct Reports<'a>(index::Index<'a>);

impl<'a> Reports<'a> {
    pub fn new(documents: &'a [(Digest, Document)]) -> Self {
        Self(index::Index::new(documents))
    }

    /// One grounding for each of the study's claims, in their order.
    pub fn ground(&self, claims: &[Claim]) -> Vec<Grounding> {
        judge::judge(&self.0, claims)
    }

    /// Every result that the documents print, each once.
    pub fn figures(&self) -> Vec<Figure> {
        let figures: BTreeSet<Figure> = self.0.entries.iter().filter_map(index::Entry::numbers).collect();
        figures.into_iter().collect()
    }
}
