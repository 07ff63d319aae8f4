//! What a task's compiler hands to the gates.

use goldtrace_model::{Digest, FactId, Finding};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What a review's facts cite: a commit, or the hash of a table kept in the workspace.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    pub commit: Option<String>,
    pub sha256: Option<Digest>,
}

/// A fact that the sources offer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate<F> {
    pub id: FactId,
    /// `None` when its cells give no single reading. A finding then says why.
    pub fact: Option<F>,
    /// The table's rows that offer it, from 0.
    pub rows: BTreeSet<usize>,
    /// The reason of the scope rule that excludes it.
    pub excluded: Option<String>,
}

/// One task's candidates, sorted by id, with the findings about them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiled<F> {
    pub candidates: Vec<Candidate<F>>,
    pub findings: Vec<Finding>,
    /// For each entry of the source that is no candidate: which it is, and what it lacks.
    pub incomplete: Vec<String>,
}

impl<F> Compiled<F> {
    pub fn get(&self, id: &str) -> Option<&Candidate<F>> {
        self.candidates.binary_search_by(|candidate| candidate.id.as_str().cmp(id)).ok().map(|at| &self.candidates[at])
    }
}
