//! `papers ground`: finds each fact in its study's documents, and records the verdicts.

use goldtrace_gold::pipeline::{Graph, cache::Mode};
use goldtrace_gold::{Compiled, Context, grounding};
use goldtrace_model::{
    ArmFact, Checked, Digest, Figure, Finding, Grounding, Outcome, Papers, Quotation, Quoted, Reading, Result, RobFact,
    StudyFigures, Task, Verdict,
};
use goldtrace_papers::ground::{self, Claim};
use goldtrace_papers::{Document, Options, Source, held, quotation::Letters};
use goldtrace_sources::workspace::Review;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
pub struct Line {
    pub id: String,
    pub study: String,
    pub verdict: Verdict,
    pub grounding: Grounding,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub review: String,
    /// Every candidate that has one reading and is in scope, whether or not it is accepted yet.
    pub verdicts: BTreeMap<Verdict, usize>,
    /// Those whose study has a document.
    pub facts: Vec<Line>,
    pub support: Support,
    pub ocr_runs: usize,
}

/// How the judgements' support fares, in the studies that have a document.
#[derive(Default, Serialize)]
pub struct Support {
    pub judgements: usize,
    pub studies: usize,
    /// Those with a quotation that is found.
    pub located: usize,
    pub confirmed_studies: usize,
}

/// What is looked for in one study's documents.
#[derive(Default)]
pub struct Wanted<'a> {
    pub arms: Vec<&'a ArmFact>,
    /// Each with the words of its support.
    pub judgements: Vec<(&'a RobFact, &'a str)>,
}

/// One study, read and searched.
pub struct Searched {
    pub readings: Vec<(Digest, Reading)>,
    /// In the order of its facts.
    pub groundings: Vec<Grounding>,
    pub quotations: Vec<Vec<Quotation>>,
    pub figures: Vec<Figure>,
    pub warnings: Vec<Finding>,
    pub ocr_runs: usize,
}

/// The candidates in scope, by study. Those outside gold are searched too: a conflict must keep a fact from being
/// accepted, and stay on record once it is retired.
pub fn facts_by_study<'a>(graph: &'a Graph<'_>) -> Result<BTreeMap<&'a str, Wanted<'a>>> {
    fn in_scope<F>(compiled: &Compiled<F>) -> impl Iterator<Item = &F> {
        compiled.candidates.iter().filter(|it| it.excluded.is_none()).filter_map(|it| it.fact.as_ref())
    }
    let mut studies: BTreeMap<&str, Wanted<'_>> = BTreeMap::new();
    if let Some(node) = graph.facts.extraction {
        for fact in in_scope(&node.get()?.compiled).filter(|fact| fact.kind.is_of_one_arm()) {
            studies.entry(&fact.study).or_default().arms.push(fact);
        }
    }
    if let Some(node) = graph.facts.rob {
        for (fact, support) in in_scope(node.get()?).filter_map(|fact| Some((fact, fact.support.as_ref()?))) {
            let words = graph.facts.table.get()?.text_at(&support.at).unwrap_or_default();
            studies.entry(&fact.study).or_default().judgements.push((fact, words));
        }
    }
    Ok(studies)
}

fn reading(document: &Document) -> Reading {
    let pages = |source| document.pages.iter().filter(move |page| page.source == source);
    let words = pages(Source::Ocr).flat_map(|page| &page.words).map(|word| format!("{} {:?}\n", word.text, word.rect));
    Reading {
        pages: document.pages.len() as u32,
        unread_pages: pages(Source::Unread).map(|page| page.number).collect(),
        ocr_pages: pages(Source::Ocr).map(|page| page.number).collect(),
        engine: document.engine.clone(),
        is_plan: document.is_plan(),
        ocr_text: document.engine.as_ref().map(|_| Digest::of(words.collect::<String>())),
    }
}

pub fn search(
    context: &Context<'_>,
    review: &Review,
    papers: &Papers,
    study: &str,
    wanted: &Wanted<'_>,
    tessdata: Option<&std::path::Path>,
) -> Result<Searched> {
    let (mut documents, mut warnings) = (Vec::new(), Vec::new());
    for held in papers.of(study).filter(|held| held.is_searched()) {
        let options = Options { tessdata: tessdata.map(Into::into), ..held::options(context, review, held) };
        let document = held::read(context, review, held, &options)?;
        warnings.extend(held::unread(review, held, &document)?);
        documents.push((held.sha256, document));
    }
    let claims: Vec<Claim> = wanted.arms.iter().map(|fact| Claim::of(fact, &review.config.papers.names)).collect();
    let reports = (!claims.is_empty()).then(|| ground::Reports::new(&documents));
    let quotable = documents.iter().filter(|_| !wanted.judgements.is_empty());
    let letters: Vec<_> = quotable.map(|(digest, document)| Letters::new(*digest, document)).collect();
    let locate = |(_, support): &(&RobFact, &str)| letters.iter().flat_map(|it| it.locate(support)).collect();
    Ok(Searched {
        readings: documents.iter().map(|(digest, document)| (*digest, reading(document))).collect(),
        groundings: reports.as_ref().map(|it| it.ground(&claims)).unwrap_or_default(),
        quotations: wanted.judgements.iter().map(locate).collect(),
        figures: reports.as_ref().map(|it| it.figures()).unwrap_or_default(),
        warnings,
        ocr_runs: documents.iter().map(|(_, document)| document.ocr_runs).sum(),
    })
}

pub fn ground(context: &Context<'_>, review: &str, tessdata: Option<&std::path::Path>) -> Result<Outcome<Report>> {
    let _lock = context.lock()?;
    context.workspace.reviews(&[review.to_owned()])?;
    let Outcome { result, findings } =
        context
            .with_review(review, &[Task::Extraction, Task::Rob], Mode::Run, |graph| record(context, graph, tessdata));
    Ok(Outcome { result: result.unwrap_or_default(), findings })
}

fn record(context: &Context<'_>, graph: &Graph<'_>, tessdata: Option<&std::path::Path>) -> Result<Outcome<Report>> {
    let (review, studies) = (graph.facts.review, facts_by_study(graph)?);
    let mut papers = context.workspace.papers(&review.name)?;
    let documented: Vec<_> =
        studies.iter().filter_map(|(study, facts)| Some((*study, facts, papers.documents_hash(study)?))).collect();
    context.progress.begin(documented.len());
    let one = |(study, facts, _): &(&str, &Wanted<'_>, String)| {
        context.progress.step(study, "reading");
        let searched = search(context, review, &papers, study, facts, tessdata);
        context.progress.done(study);
        searched
    };
    let searched: Vec<Result<Searched>> = documented.par_iter().with_max_len(1).map(one).collect();

    let mut outcome = Outcome::from(Report { review: review.name.clone(), ..Report::default() });
    let earlier = std::mem::take(&mut papers.verdicts);
    let earlier_printed = std::mem::take(&mut papers.printed);
    let earlier_quoted = std::mem::take(&mut papers.quoted);
    for ((study, Wanted { arms: facts, judgements }, documents_hash), searched) in documented.iter().zip(searched) {
        match searched {
            Ok(searched) => {
                for held in papers.documents.iter_mut().filter(|held| held.study == *study) {
                    held.reading = searched.readings.iter().find(|it| it.0 == held.sha256).map(|it| it.1.clone());
                }
                papers.verdicts.extend(facts.iter().zip(searched.groundings).map(|(fact, grounding)| Checked {
                    id: fact.id.clone(),
                    value_hash: fact.numbers_hash(),
                    documents_hash: documents_hash.clone(),
                    rules: Checked::RULES,
                    grounding,
                }));
                let (study, documents_hash) = ((*study).to_owned(), documents_hash.clone());
                let found = judgements.iter().zip(searched.quotations).filter(|(_, found)| !found.is_empty());
                papers.quoted.extend(found.filter_map(|((fact, _), quotations)| {
                    let (id, support) = (fact.id.clone(), fact.support.as_ref()?.sha256);
                    Some(Quoted {
                        id,
                        study: study.clone(),
                        support,
                        documents_hash: documents_hash.clone(),
                        quotations,
                    })
                }));
                let figures = StudyFigures { study, documents_hash, figures: searched.figures };
                papers.printed.extend((!facts.is_empty()).then_some(figures));
                outcome.result.ocr_runs += searched.ocr_runs;
                outcome.findings.extend(searched.warnings);
            }
            Err(error) => {
                papers.verdicts.extend(earlier.iter().filter(|it| facts.iter().any(|fact| fact.id == it.id)).cloned());
                papers.printed.extend(earlier_printed.iter().filter(|it| it.study == *study).cloned());
                papers.quoted.extend(earlier_quoted.iter().filter(|it| it.study == *study).cloned());
                outcome.findings.push(error);
            }
        }
    }
    if !papers.documents.is_empty() || !earlier.is_empty() {
        context.workspace.save_papers(&review.name, &mut papers)?;
    }
    summarise(graph, &studies, &papers, &mut outcome);
    Ok(outcome)
}

fn summarise(
    graph: &Graph<'_>,
    studies: &BTreeMap<&str, Wanted<'_>>,
    papers: &Papers,
    Outcome { result, findings }: &mut Outcome<Report>,
) {
    let supported = studies.iter().filter(|(study, it)| !it.judgements.is_empty() && papers.of(study).next().is_some());
    result.support = Support {
        judgements: supported.clone().map(|(_, it)| it.judgements.len()).sum(),
        studies: supported.count(),
        located: papers.quoted.len(),
        confirmed_studies: papers.quoted.iter().map(|it| &it.study).collect::<BTreeSet<_>>().len(),
    };
    let facts = || studies.values().flat_map(|it| &it.arms).copied();
    let mut current = grounding::current(facts(), papers);
    for fact in facts() {
        let grounding = current.remove(&fact.id);
        let verdict = grounding.as_ref().map_or(Verdict::NoDocument, |it| it.verdict);
        *result.verdicts.entry(verdict).or_default() += 1;
        if let Some(grounding) = grounding {
            let overruled = graph.facts.review.config.papers.overrule.iter().any(|entry| entry.id == *fact.id);
            if verdict == Verdict::Conflicting && !overruled {
                findings.push(grounding::conflict(fact, &grounding));
            }
            result.facts.push(Line { id: fact.id.to_string(), study: fact.study.clone(), verdict, grounding });
        }
    }
}
