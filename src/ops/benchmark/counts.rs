//! The ready counts for `rebuild` and the site, which are made again only when they may have changed.

use super::{Selection, abstracts::REVISED, ready};
use goldtrace_gold::Context;
use goldtrace_gold::pipeline::cache::{Inputs, Mode, Stages};
use goldtrace_model::{Digest, Recorded, Released, Result};
use goldtrace_publish::benchmark::release::FOLDER;
use goldtrace_publish::site::Ready;
use goldtrace_sources::store;
use goldtrace_sources::upstream::Mirror;
use goldtrace_sources::workspace::{config_path, papers, pin_path, searches};

pub fn cached(context: &Context<'_>, gold: &Released<'_>) -> Result<Ready> {
    let (workspace, origins) = (context.workspace, &context.origins);
    let (mirror, inputs) = rayon::join(|| origins.mirror.as_ref().map(Mirror::stamp), || in_workspace(context, gold));
    let stages = Stages::new(workspace.private("cache"), Mode::Run, &|_| {});
    let count = || Ok(Ready::of(&ready(context, &Selection::default())?));
    stages.node("ready.counts", inputs?.value("mirror", &mirror), count)?.get().cloned()
}

/// All of the workspace that the counts depend on.
fn in_workspace(context: &Context<'_>, gold: &Released<'_>) -> Result<Inputs> {
    let workspace = context.workspace;
    let mut inputs = context.inputs().value("store", &context.origins.store.list()?);
    for (name, folder) in [(FOLDER, workspace.path(FOLDER)), (REVISED, workspace.private(REVISED))] {
        inputs = inputs.value(name, &store::list_files(&folder)?);
    }
    for review in gold.reviews() {
        inputs = inputs.value(&format!("gold/{review}"), &gold.sums_of(review));
        for file in
            [config_path(review), pin_path(review), papers::path(review), searches::path(review, Recorded::FILE)]
        {
            inputs = inputs.value(&file, &store::read_if_present(&workspace.path(&file))?.map(Digest::of));
        }
        let snapshot = workspace.recorded(review)?.and_then(|recorded| recorded.search?.snapshot);
        let index = snapshot.map(|snapshot| crate::ops::search::indexed::open(workspace, snapshot)).transpose()?;
        inputs = inputs.value(&format!("index/{review}"), &index.flatten().is_some());
    }
    Ok(inputs)
}
