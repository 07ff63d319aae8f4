//! What is ready to run. Every command and page asks [`ready`].

pub mod abstracts;
pub mod against;
pub mod counts;
pub mod grade;
pub mod release;
pub mod results;

use super::in_order;
use goldtrace_gold::{Context, private::is_private};
use goldtrace_grade::Subject;
use goldtrace_grade::instance::{Document, Instance};
use goldtrace_model::{Code, Finding, Result, Split};
use goldtrace_papers::held;
use goldtrace_publish::benchmark::{self, Benchmark, Counts, Source, Why, release as frozen};
use serde::Serialize;
use std::collections::BTreeSet;

/// An error names so many missing documents, and counts the rest.
const NAMED: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    /// All, if none is named. So too the tasks.
    pub reviews: &'a [String],
    pub tasks: &'a [Subject],
    pub split: Option<Split>,
    /// In place of the workspace's gold.
    pub release: Option<&'a str>,
    /// A private review that is named is always taken.
    pub include_private: bool,
}

/// Some of a review's items that are not ready.
#[derive(Serialize)]
pub struct NotReady {
    pub review: String,
    pub task: Subject,
    pub why: Why,
    pub items: usize,
}

#[derive(Default, Serialize)]
pub struct Tasks {
    pub release: Option<String>,
    pub partial: bool,
    pub tasks: Counts,
    pub not_ready: Vec<NotReady>,
}

impl Tasks {
    pub fn of(benchmark: &Benchmark) -> Self {
        let withheld = benchmark.withheld.clone().into_iter();
        Self {
            release: benchmark.release.clone(),
            partial: benchmark.is_partial(),
            tasks: benchmark.counts(),
            not_ready: withheld.map(|((review, task, why), items)| NotReady { review, task, why, items }).collect(),
        }
    }
}

/// The instances whose documents are at hand. Of a release, only those of revised abstracts may be lacking.
pub fn ready(context: &Context<'_>, selection: &Selection<'_>) -> Result<Benchmark> {
    let mut benchmark = askable(context, selection)?;
    let (mut texts, mut failure) = (std::mem::take(&mut benchmark.abstracts), None);
    let lacking = benchmark.keep_at_hand(|document| match document {
        Document::Paper(paper) => (!held::is_at_hand(context, paper.sha256)).then_some(Why::NotAtHand),
        Document::Abstract(digest) if texts.contains_key(digest) => None,
        Document::Abstract(digest) => {
            match abstracts::stored(context, *digest).map_err(|error| failure = Some(error)) {
                Ok(Some(text)) => texts.insert(*digest, text).and(None),
                _ if abstracts::is_revised(context.workspace, *digest) => Some(Why::Revised),
                _ => Some(Why::NotAtHand),
            }
        }
    });
    failure.map_or(Ok(()), Err)?;
    if let Some(version) = selection.release {
        let away = lacking.iter().filter(|(_, why)| *why == Why::NotAtHand);
        let missing: BTreeSet<String> = away.flat_map(|(instance, _)| missing_documents(context, instance)).collect();
        if !missing.is_empty() {
            return Err(not_at_hand(version, missing));
        }
    }
    Ok(Benchmark { abstracts: texts, ..benchmark })
}

/// For an instance that is known to lack some.
fn missing_documents(context: &Context<'_>, instance: &Instance) -> Vec<String> {
    let review = &instance.review;
    let papers = instance.papers().filter(|paper| !held::is_at_hand(context, paper.sha256));
    let papers = papers.map(|paper| format!("{review}: the {} of {}, {}", paper.part, paper.study, paper.sha256));
    let record = instance.abstract_sha256().and(instance.record());
    papers.chain(record.map(|record| format!("{review}: the abstract of {record}"))).collect()
}

fn not_at_hand(version: &str, missing: BTreeSet<String>) -> Finding {
    let finding = Finding::error(
        Code::Unreachable,
        format!("release {version} needs {} documents that are not here", missing.len()),
    );
    let more = (missing.len() > NAMED).then(|| format!("and {} more", missing.len() - NAMED));
    let fix = format!("run `goldtrace fetch --release {version}`, or name a mirror");
    missing.into_iter().take(NAMED).chain(more).fold(finding, Finding::note).fix(fix)
}

/// The notice for a release that lacks some instances.
pub fn partial(benchmark: &Benchmark) -> Option<Finding> {
    let message = format!(
        "{} instances are dropped, as PubMed has revised their abstracts",
        benchmark.withheld.values().sum::<usize>()
    );
    let finding = Finding::warning(Code::PinMismatch, message).note("scores are marked as partial");
    benchmark.is_partial().then(|| {
        finding.fix("compare them only with scores on the same instances, or name a mirror that has the old text")
    })
}

/// The instances that have recorded documents, whether or not those are at hand.
pub fn askable(context: &Context<'_>, selection: &Selection<'_>) -> Result<Benchmark> {
    let is_chosen = |review: &String, task: &Subject| {
        (selection.reviews.is_empty() || selection.reviews.contains(review))
            && (selection.tasks.is_empty() || selection.tasks.contains(task))
    };
    let mut benchmark = match selection.release {
        Some(version) => of_release(context, version, selection.reviews)?,
        None => of_gold(context, selection)?,
    };
    benchmark
        .instances
        .retain(|it| is_chosen(&it.review, &it.task) && selection.split.is_none_or(|split| split == it.split));
    benchmark.withheld.retain(|(review, task, _), _| is_chosen(review, task));
    Ok(benchmark)
}

fn of_release(context: &Context<'_>, version: &str, named: &[String]) -> Result<Benchmark> {
    let (release, gold) =
        (frozen::Release::open(context.workspace, version)?, goldtrace_gold::released(context.workspace)?);
    let reviews = || release.header.reviews.keys();
    if let Some(name) = named.iter().find(|name| !release.header.reviews.contains_key(*name)) {
        let finding = Finding::error(Code::Usage, format!("release {version} has no review {name:?}"));
        return Err(finding
            .suggest(name, reviews().map(String::as_str))
            .fix(format!("name one in releases/{version}.json")));
    }
    let mut texts = Vec::new();
    for review in reviews().filter(|review| gold.reviews().contains(&review.as_str())) {
        let own = abstracts::in_source(context, &gold, &gold.manifest(review)?)?;
        texts.extend(own.into_iter().flatten().map(|(_, text)| abstracts::hashed(text)));
    }
    Ok(Benchmark { abstracts: texts.into_iter().collect(), ..release.into_benchmark() })
}

/// Every review takes part, since which split a trial is in must not depend on which reviews are asked for.
fn of_gold(context: &Context<'_>, selection: &Selection<'_>) -> Result<Benchmark> {
    let (workspace, gold) = (context.workspace, goldtrace_gold::released(context.workspace)?);
    selection.reviews.iter().try_for_each(|review| gold.manifest(review).map(drop))?;
    let (mut reviews, mut texts, mut hidden) = (Vec::new(), Vec::new(), BTreeSet::new());
    for review in gold.reviews() {
        let (manifest, Some(config)) = (gold.manifest(review)?, workspace.config(review)?) else { continue };
        if !selection.include_private
            && !selection.reviews.contains(&manifest.review)
            && is_private(workspace, &manifest)?
        {
            hidden.insert(manifest.review.clone());
        }
        let shown = abstracts::in_source(context, &gold, &manifest)?;
        texts.extend(shown.iter().flat_map(|all| all.values().cloned()).map(abstracts::hashed));
        reviews.push((manifest, config, workspace.papers(review)?, shown));
    }
    let offers = in_order(&reviews, |(manifest, config, papers, shown)| {
        let lines = |recorded| workspace.recorded_lines(&manifest.review, &recorded);
        let records = || workspace.recorded(&manifest.review)?.map_or(Ok(Vec::new()), lines);
        benchmark::offer(&Source {
            gold: &gold,
            manifest,
            config,
            papers,
            abstracts: shown.as_ref(),
            records: &records,
        })
    })?;
    let released: Vec<_> = frozen::headers(workspace)?.into_iter().map(|it| it.reviews.into_keys().collect()).collect();
    let mut benchmark = Benchmark { abstracts: texts.into_iter().collect(), ..benchmark::assemble(offers, &released) };
    benchmark.instances.retain(|it| !hidden.contains(&it.review));
    benchmark.withheld.retain(|(review, ..), _| !hidden.contains(review));
    Ok(benchmark)
}
