//! The three invented reviews of `init --demo`.

use super::ledger::{self, Wanted};
use super::papers::{add::entry, ground, studies::Study};
use super::search::replay::{self, Engine};
use super::{add::keep_files, records::import};
use goldtrace_gold::Context;
use goldtrace_model::{Digest, Finding, Held, Papers, Result};
use goldtrace_papers::{MOSS_ARTICLES, TEA_ARTICLES, fetch::Front};
use goldtrace_search::index;
use goldtrace_sources::store;
use goldtrace_sources::workspace::{config_path, papers};

pub const DEMO: &str = "demo";
const TEA: &str = "demo-tea";
const MOSS: &str = "demo-moss";

/// Gives any errors. The caller must not hold the lock.
pub fn add(context: &Context<'_>) -> Result<Vec<Finding>> {
    let mut findings = clouds(context)?;
    if !context.workspace.path(config_path(TEA)).exists() {
        findings.extend(tea(context)?.into_iter().filter(Finding::is_error));
    }
    if !context.workspace.path(config_path(MOSS)).exists() {
        findings.extend(moss(context)?.into_iter().filter(Finding::is_error));
    }
    Ok(findings)
}

/// It has a scanned paper, and a search that is replayed on a few invented records.
fn clouds(context: &Context<'_>) -> Result<Vec<Finding>> {
    let (workspace, lock) = (context.workspace, context.lock()?);
    let (table, strategy) = (include_bytes!("../demo/trials.csv"), include_bytes!("../demo/strategy.txt"));
    keep_files(workspace, DEMO, &[("trials.csv", table), ("strategy.txt", strategy)])?;
    store::write_atomic(&workspace.path(config_path(DEMO)), include_bytes!("../demo/demo.toml"))?;
    store::write_atomic(&workspace.path(papers::path(DEMO)), include_bytes!("../demo/papers.json"))?;
    drop(lock);
    replayed(context, DEMO, "demo", include_bytes!("../demo/records.nbib"))
}

/// Indexes invented records in a private folder, replays the review's search on them, and accepts all its facts.
fn replayed(context: &Context<'_>, review: &str, folder: &str, records: &[u8]) -> Result<Vec<Finding>> {
    let [file, index] = ["records.nbib", "index"].map(|name| context.workspace.private(folder).join(name));
    store::write_scratch(&file, &[records])?;
    index::build_plain(&[file], &index)?;
    let options =
        replay::Options { reviews: &[review.to_owned()], engine: Engine::Index(&index), fresh: false, now: None };
    let errors = replay::replay(context, &options)?.findings.into_iter().filter(Finding::is_error);
    Ok(errors.chain(ledger::accept(context, review, &Wanted::Pending, None)?.findings).collect())
}

/// It has a search and open papers, so an agent can do all of it.
fn moss(context: &Context<'_>) -> Result<Vec<Finding>> {
    let (workspace, lock) = (context.workspace, context.lock()?);
    let (table, strategy) = (include_bytes!("../demo/moss-trials.csv"), include_bytes!("../demo/moss-strategy.txt"));
    keep_files(workspace, MOSS, &[("trials.csv", table), ("strategy.txt", strategy)])?;
    store::write_atomic(&workspace.path(config_path(MOSS)), include_bytes!("../demo/demo-moss.toml"))?;
    drop(lock);
    let findings = replayed(context, MOSS, MOSS, include_bytes!("../demo/moss-records.nbib"))?;
    Ok([findings, with_papers(context, MOSS, MOSS_ARTICLES)?].concat())
}

/// It has a labelled set, and all its papers.
fn tea(context: &Context<'_>) -> Result<Vec<Finding>> {
    let (workspace, lock) = (context.workspace, context.lock()?);
    let (table, records) = (include_bytes!("../demo/tea-trials.csv"), include_bytes!("../demo/tea-records.csv"));
    keep_files(workspace, TEA, &[("trials.csv", table), ("records.csv", records)])?;
    store::write_atomic(&workspace.path(config_path(TEA)), include_bytes!("../demo/demo-tea.toml"))?;
    drop(lock);
    let mut findings = import::import(context, &[TEA.to_owned()])?.findings;
    findings.extend(ledger::accept(context, TEA, &Wanted::Pending, None)?.findings);
    Ok([findings, with_papers(context, TEA, TEA_ARTICLES)?].concat())
}

/// Records each article as its trial's report and its record's full text, and grounds the facts in them.
fn with_papers(context: &Context<'_>, review: &str, articles: &[&[u8]]) -> Result<Vec<Finding>> {
    let (workspace, mut recorded, lock) = (context.workspace, Papers::default(), context.lock()?);
    let trials = super::papers::studies::all(context, &workspace.load(review)?)?;
    let records =
        workspace.recorded(review)?.map(|it| workspace.recorded_lines(review, &it)).transpose()?.unwrap_or_default();
    for bytes in articles {
        let nameless = Study { label: String::new(), ids: Default::default(), reference: None };
        let held = entry(&nameless, &Front::read(bytes, None)?, Digest::of(bytes), &Default::default());
        let named = |label: &String| Held { study: label.clone(), ..held.clone() };
        let by_doi = records.iter().find(|it| it.doi == held.doi).map(|it| &it.record);
        recorded.documents.extend(trials.iter().filter(|it| it.ids.doi == held.doi).map(|it| named(&it.label)));
        recorded.fulltexts.extend(held.pmid.as_ref().or(by_doi).map(named));
    }
    workspace.save_papers(review, &mut recorded)?;
    drop(lock);
    Ok(ground::ground(context, review, None)?.findings)
}
