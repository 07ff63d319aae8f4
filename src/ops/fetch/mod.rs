//! `fetch`: from a fresh clone to every document. All that arrives is kept at once, so a second run goes on from there.

mod abstracts;

use super::benchmark::{self, Selection, Tasks};
use super::papers::fetch::{self as papers, Status};
use super::papers::{ground, studies::Study};
use super::rebuild;
use goldtrace_gold::Context;
use goldtrace_grade::instance::Instance;
use goldtrace_model::{Code, DecisionFact, Held, Outcome, Result, Task, failed};
use goldtrace_papers::fetch::Ids;
use goldtrace_publish::benchmark::release::Release;
use goldtrace_search::eutils;
use serde::Serialize;

pub struct Options<'a> {
    pub reviews: &'a [String],
    pub release: Option<&'a str>,
    /// Also look for what is not yet recorded, and ground it.
    pub new: bool,
    pub papers: papers::Options<'a>,
    pub pubmed: eutils::Settings,
}

#[derive(Default, Serialize)]
pub struct Fetched {
    /// How many came in this run.
    pub papers: usize,
    pub abstracts: usize,
    /// The reviews whose search must be replayed before their records can be screened.
    pub replay: Vec<String>,
    #[serde(flatten)]
    pub ready: Tasks,
}

struct Run<'a> {
    context: &'a Context<'a>,
    options: &'a Options<'a>,
    out: Outcome<Fetched>,
}

/// A review that fails does not stop the others.
pub fn fetch(context: &Context<'_>, options: &Options<'_>) -> Result<Outcome<Fetched>> {
    let release = options.release.map(|version| Release::open(context.workspace, version)).transpose()?;
    let mut names = context.workspace.reviews(options.reviews)?;
    names.retain(|name| release.as_ref().is_none_or(|it| it.header.reviews.contains_key(name)));
    let mut run = Run { context, options, out: Fetched::default().into() };
    let mut with_papers = Vec::new();
    for name in &names {
        let own = release.as_ref().map(|it| it.instances.iter().filter(|it| it.review == *name).collect::<Vec<_>>());
        match run.review(name, own.as_deref()) {
            Ok(true) => with_papers.push(name.clone()),
            Ok(false) => {}
            Err(error) => run.out.findings.push(error),
        }
    }
    if options.new {
        for name in &with_papers {
            run.out
                .findings
                .extend(ground::ground(context, name, None).map_or_else(|error| vec![error], |it| it.findings));
        }
        let built = rebuild::rebuild(
            context,
            &rebuild::Options { reviews: options.reviews, only: &[], check: false, deep: false },
        )?;
        run.out.findings.extend(built.findings.into_iter().filter(|it| it.is_error()));
    }
    let selection = Selection { reviews: options.reviews, release: options.release, ..Selection::default() };
    match benchmark::ready(context, &selection) {
        Ok(ready) => {
            run.out.findings.extend(benchmark::partial(&ready));
            run.out.result.ready = Tasks::of(&ready);
        }
        Err(error) => run.out.findings.push(error),
    }
    Ok(run.out)
}

impl Run<'_> {
    /// `released` are its instances in the release that is wanted. `true` if it has reports to ground.
    fn review(&mut self, name: &str, released: Option<&[&Instance]>) -> Result<bool> {
        let (context, options) = (self.context, self.options);
        let (review, recorded) = (context.workspace.load_without_ledger(name)?, context.workspace.papers(name)?);
        let lock = context.lock()?;
        for file in review.pin.files.keys() {
            context.origins.read(name, &review.pin, file, "source", &drop)?;
        }
        drop(lock);
        let documents: Vec<Held> = match released {
            Some(instances) => instances.iter().flat_map(|it| it.papers()).cloned().collect(),
            None => [recorded.documents, recorded.fulltexts].concat(),
        };
        let is_whole = self.count(papers::recorded(context, name, documents, &options.papers)?);
        if options.new && is_whole && review.config.has_table() {
            self.count(papers::fetch(context, name, &options.papers)?);
        }
        let gold = goldtrace_gold::released(context.workspace)?;
        if gold.reviews().contains(&name) {
            let manifest = gold.manifest(name)?;
            let in_source = benchmark::abstracts::in_source(context, &gold, &manifest)?;
            let is_unreplayed = in_source.is_none() || context.workspace.recorded(name)?.is_none();
            let is_due = released.is_none() && review.config.search.is_some() && is_unreplayed;
            self.out.result.replay.extend(is_due.then(|| name.to_owned()));
            let facts = |task: Task| gold.lines::<DecisionFact>(name, task.files()[0]);
            if options.new {
                let record = |fact: DecisionFact| Study {
                    label: fact.record,
                    ids: Ids { doi: fact.doi, pmid: fact.pmid.map(|pmid| pmid.to_string()), pmcid: None },
                    reference: None,
                };
                let mut records = facts(Task::Fulltext)?;
                // A whole review's tools must have papers of excluded records too.
                if manifest.search.is_some() && !review.config.analysis.is_empty() {
                    records.extend(facts(Task::Screening)?.into_iter().filter(|it| it.study.is_none()));
                }
                let records = records.into_iter().map(record).collect();
                self.count(papers::fulltexts(context, name, records, &options.papers)?);
            }
            let wanted =
                abstracts::wanted(context, &review, &facts(Task::Screening)?, in_source, released, options.new)?;
            abstracts::fetch(context, name, wanted, options, &mut self.out.result.abstracts)?;
        }
        Ok(!context.workspace.papers(name)?.documents.is_empty())
    }

    /// `false` if something failed. What has no open copy is counted in the end, and needs no warning of its own.
    fn count(&mut self, Outcome { result, findings }: Outcome<papers::Fetched>) -> bool {
        self.out.result.papers += result.studies.iter().filter(|it| it.status == Status::Fetched).count();
        let is_whole = !failed(&findings);
        self.out.findings.extend(findings.into_iter().filter(|it| it.is_error() || it.code != Code::NoPaper));
        is_whole
    }
}
