//! One function for each command. Nothing here prints or reads the environment.

pub mod add;
pub mod benchmark;
pub mod check;
mod deep;
mod demo;
#[cfg(feature = "experiment")]
pub mod experiment;
pub mod explain;
pub mod export;
pub mod fetch;
pub mod grade;
pub mod grade_review;
pub mod init;
pub mod ledger;
mod outputs;
pub mod papers;
pub mod pool;
pub mod rebuild;
pub mod records;
pub mod search;
pub mod selftest;
pub mod site;
pub mod tools;
pub mod update;
pub mod upkeep;

use goldtrace_gold::{Context, Progress};
use goldtrace_model::Result;
use goldtrace_sources::workspace::Workspace;
use rayon::prelude::*;
use std::path::Path;

pub fn context<'a>(
    workspace: &'a Workspace,
    mirror: Option<&Path>,
    offline: bool,
    progress: &'a dyn Progress,
) -> Context<'a> {
    Context::new(workspace, mirror, offline, progress, env!("GOLDTRACE_SOURCE_HASH"))
}

/// Works in parallel. The error is always that of the first item to fail.
fn in_order<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Send + Sync) -> Result<Vec<R>> {
    items.par_iter().with_max_len(1).map(work).collect::<Vec<_>>().into_iter().collect()
}
