//! Writes the report site, for `rebuild` and `report`.

mod evidence;
mod folder;
mod receipt;

pub use receipt::receipts;

use super::{benchmark::counts, explain, rebuild, search::replay, selftest};
use folder::{Folder, Stamp};
use goldtrace_gold::Context;
use goldtrace_gold::pipeline::{
    Graph,
    cache::{Mode, Stages},
    queue,
};
use goldtrace_model::{Code, Digest, Finding, Outcome, Recorded, Released, Result, Task, failed, links};
use goldtrace_publish::benchmark::Counts;
use goldtrace_publish::site::{self, Curation, Evidence, Population, ReviewData, Sink, Summary};
use goldtrace_sources::store;
use goldtrace_sources::workspace::{Workspace, config_path, ledger_path, papers, pin_path, searches};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const STAGE: &str = "site";

#[derive(Default, Serialize)]
pub struct Site {
    /// The front page.
    pub report: PathBuf,
    pub local: bool,
    pub ready: Option<Counts>,
}

/// A review's part of the site, as it was left on disk.
#[derive(Serialize, Deserialize)]
struct Written {
    /// `None` for a private review.
    summary: Option<Summary>,
    files: Vec<Stamp>,
}

/// `report`. A local site has the papers' pages and the private reviews, and is kept out of `reports/`.
pub fn report(context: &Context<'_>, reviews: &[String], local: bool) -> Result<Outcome<Site>> {
    let _lock = context.lock()?;
    let (gold, names) = (goldtrace_gold::released(context.workspace)?, context.workspace.reviews(reviews)?);
    write(context, &gold, &names, local)
}

/// Refuses to start where a user's file has the name of one that every site needs.
pub(super) fn claim(workspace: &Workspace) -> Result<()> {
    site::own::SHARED.iter().try_for_each(|name| site::own::mark(name).claim(&workspace.path("reports").join(name)))
}

/// Brings the pages of `names` up to date. Other reviews stay in the site if theirs are. The caller holds the lock.
pub(super) fn write(
    context: &Context<'_>,
    gold: &Released<'_>,
    names: &[String],
    local: bool,
) -> Result<Outcome<Site>> {
    let workspace = context.workspace;
    let folder = Folder::new(workspace, local);
    let mut all = if local { names.to_vec() } else { gold.reviews().into_iter().map(str::to_owned).collect() };
    all.extend_from_slice(names);
    all.sort();
    all.dedup();
    let one = |name: &String| match local {
        true => render(context, gold, &folder, name, true).map(Some),
        false => cached(context, gold, &folder, name, names.contains(name)),
    };
    let parts = queue::each(workspace, &all, one);
    let mut outcome = Outcome::from(Site { report: folder.path.join(links::OVERVIEW), local, ready: None });
    let (mut summaries, mut lacking) = (Vec::new(), 0);
    for part in parts {
        match part {
            Ok(Some(written)) => summaries.extend(written.summary),
            Ok(None) => lacking += 1,
            Err(error) => {
                lacking += 1;
                outcome.findings.push(error);
            }
        }
    }
    let kept: Vec<String> = summaries.iter().map(|it| links::folder(&it.manifest.review)).collect();
    folder.keep_reviews(&kept)?;
    if !local {
        goldtrace_gold::private::reviews(workspace)?.keys().try_for_each(|review| folder.remove_receipts(review))?;
    }
    // Another review's broken files must not fail this build.
    let ready = counts::cached(context, gold).map(Some).unwrap_or_else(|error| {
        outcome.findings.push(error.into_warning().note("so what is ready is not counted"));
        None
    });
    folder.write(&site::shared(&summaries, ready.as_ref(), lacking, local))?;
    outcome.result.ready = ready.map(|ready| ready.tasks);
    Ok(outcome)
}

/// `None` if the review's pages are out of date and are not to be made.
fn cached(
    context: &Context<'_>,
    gold: &Released<'_>,
    folder: &Folder,
    name: &str,
    make: bool,
) -> Result<Option<Written>> {
    let workspace = context.workspace;
    let mut inputs = context.inputs().value("gold", &gold.sums_of(name));
    for file in
        [config_path(name), ledger_path(name), pin_path(name), papers::path(name), searches::path(name, Recorded::FILE)]
    {
        inputs = inputs.value(&file, &store::read_if_present(&workspace.path(&file))?.map(Digest::of));
    }
    let cache = workspace.private("cache").join(name);
    let run = || render(context, gold, folder, name, false);
    let plan = Stages::new(cache.clone(), Mode::Plan, &|_| {});
    let found = plan.node(STAGE, inputs.clone(), run)?.into_cached().filter(|it| folder.holds(&it.files));
    if found.is_some() || !make {
        return Ok(found);
    }
    store::remove(&cache.join(STAGE))?;
    let stages = Stages::new(cache, Mode::Run, &|_| {});
    Ok(stages.node(STAGE, inputs, run)?.into_cached())
}

fn render(context: &Context<'_>, gold: &Released<'_>, folder: &Folder, name: &str, local: bool) -> Result<Written> {
    let Outcome { result, findings } = context.with_review(name, Task::ALL, Mode::Run, |graph| {
        if graph.facts.review.config.is_unpublished() && !local {
            return Ok(Written { summary: None, files: Vec::new() }.into());
        }
        let papers = evidence::Papers::new(context, graph.facts.review);
        let mut files = Vec::new();
        let summary = pages(context, gold, graph, local.then_some(&papers), &mut |(path, bytes)| {
            files.push(folder.write_page(&path, &bytes)?);
            Ok(())
        })?;
        folder.keep_pages(&links::folder(name), &files)?;
        Ok(Written { summary: Some(summary), files }.into())
    });
    context.progress.done(name);
    let error = || findings.into_iter().find(Finding::is_error);
    result.ok_or_else(|| error().unwrap_or_else(|| Finding::error(Code::Io, format!("cannot report on {name}"))))
}

fn pages(
    context: &Context<'_>,
    gold: &Released<'_>,
    graph: &Graph<'_>,
    evidence: Option<&dyn Evidence>,
    sink: Sink<'_>,
) -> Result<Summary> {
    let (review, findings) = (graph.facts.review, graph.findings()?);
    let name = &review.name;
    if failed(&findings) || !rebuild::stale_files(context, graph)?.is_empty() {
        return Err(Finding::error(
            Code::GoldDiffers,
            "its gold is not what its config gives, so it is not in the report",
        )
        .fix(format!("run `goldtrace rebuild {name}`")));
    }
    context.progress.step(name, STAGE);
    let tested = selftest::test_all(gold, &[name], false)?.result.populations.into_iter();
    let selftest = tested.map(|it| Population {
        task: it.task.to_owned(),
        size: it.size,
        flaw: it.reason,
        shortcuts: it.shortcuts.len(),
    });
    let query = review.config.search.as_ref().map(|_| replay::prepare(context, review)).transpose()?;
    let data = ReviewData {
        review,
        manifest: &gold.manifest(name)?,
        trails: &explain::trails(graph)?,
        findings: &goldtrace_gold::gates::merge(findings),
        incomplete: Task::ALL.iter().map(|task| Ok((*task, graph.facts.incomplete(*task)?))).collect::<Result<_>>()?,
        curation: Curation::of(&review.config_text),
        table: graph.facts.table.get()?,
        stages: graph.stages.iter().map(|run| run.stage).collect(),
        selftest: selftest.collect(),
        query: query.map(|(_, text)| text),
        recorded: graph.facts.searches.recorded,
        papers: &context.workspace.papers(name)?,
        evidence,
    };
    site::review(&data, sink)
}
