//! `selftest`: the oracle, the shortcuts and random answers, on every population.

use super::benchmark::{self, Selection};
use super::grade_review;
use goldtrace_gold::Context;
use goldtrace_grade::instance::{Grader, Instance, floor};
use goldtrace_grade::metadata::{self, Metadata};
use goldtrace_grade::{Options, Subject, population, soundness};
use goldtrace_model::{Abstract, Code, DecisionFact, Finding, Outcome, Released, Result, Severity, Task};
use goldtrace_publish::benchmark::Benchmark;
use goldtrace_sources::workspace::Workspace;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize)]
pub struct Selftest {
    pub populations: Vec<Tested>,
    /// For each task that has any.
    pub instances: BTreeMap<Subject, Rewards>,
}

#[derive(Serialize)]
pub struct Rewards {
    pub instances: usize,
    /// The least reward of any right answer, which must be 1.
    pub oracle: f64,
    /// The mean reward of the best rule that reads no document.
    pub floor: f64,
}

#[derive(Serialize)]
pub struct Tested {
    pub review: String,
    pub task: &'static str,
    /// How many units are scored.
    pub size: usize,
    pub released: bool,
    /// Why it is not released.
    pub reason: Option<String>,
    /// The right answer's score, which is 1 wherever it is released.
    pub oracle: Option<f64>,
    /// The shortcuts that scored 0.
    pub shortcuts: Vec<&'static str>,
    /// The mean score of seeded random answers.
    pub chance: Option<f64>,
    /// The best score of a rule that reads no document.
    pub floor: Option<f64>,
    /// For screening: what one piece of metadata alone could score. It never holds a population back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
}

/// Tests the reviews that are named, or else all.
pub fn run(context: &Context<'_>, named: &[String]) -> Result<Outcome<Selftest>> {
    let (workspace, gold) = (context.workspace, goldtrace_gold::released(context.workspace)?);
    let chosen = |review: &&str| named.is_empty() || named.iter().any(|name| name == review);
    named.iter().try_for_each(|review| gold.manifest(review).map(drop))?;
    let mut outcome = test_all(&gold, &gold.reviews().into_iter().filter(chosen).collect::<Vec<_>>(), true)?;
    for tested in outcome.result.populations.iter_mut().filter(|tested| tested.released) {
        let Some(task) = [Task::Screening, Task::Fulltext].into_iter().find(|task| task.name() == tested.task) else {
            continue;
        };
        tested.metadata = Some(by_metadata(workspace, &gold, &tested.review, task).unwrap_or_else(|finding| {
            outcome.findings.push(finding.into_warning());
            Metadata::default()
        }));
    }
    match benchmark::ready(context, &Selection { reviews: named, include_private: true, ..Selection::default() }) {
        Ok(ready) => test_instances(&ready, &mut outcome),
        Err(error) => outcome.findings.push(error.into_warning().note("so no instance is tested")),
    }
    Ok(outcome)
}

fn test_instances(ready: &Benchmark, outcome: &mut Outcome<Selftest>) {
    let has_abstract =
        |it: &Instance| it.abstract_sha256().is_some_and(|digest| !Abstract::is_bare(&ready.abstracts[&digest]));
    for task in Subject::all() {
        let own: Vec<&Instance> = ready.of(task).collect();
        let rewards = own.iter().map(|it| Grader::new((*it).clone())).map(|it| (it.reward(&it.oracle()), it.instance));
        let Some((oracle, worst)) = rewards.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        outcome.findings.extend((oracle != 1.0).then(|| {
            let message = format!("the right answer to {}, in {} {task}, earns {oracle}", worst.id, worst.review);
            Finding::error(Code::DegenerateReference, message).fix("retire the facts that it asks for, and report this")
        }));
        outcome
            .result
            .instances
            .insert(task, Rewards { instances: own.len(), oracle, floor: floor::of(&own, &has_abstract) });
    }
}

/// Gold holds no metadata, so it comes from `searches/`.
fn by_metadata(workspace: &Workspace, gold: &Released<'_>, review: &str, task: Task) -> Result<Metadata> {
    let Some(recorded) = workspace.recorded(review)? else { return Ok(Metadata::default()) };
    let lines = workspace.recorded_lines(review, &recorded)?;
    let lines: HashMap<_, _> = lines.iter().map(|line| (&line.record, line)).collect();
    let facts: Vec<DecisionFact> = gold.lines(review, task.files()[0])?;
    let records: Option<Vec<_>> = facts.iter().map(|fact| Some((*lines.get(&fact.record)?, fact.decision))).collect();
    let records = records.ok_or_else(|| {
        Finding::error(Code::GoldDiffers, format!("the {task} gold of {review} has records that searches/ lacks"))
            .fix("run `goldtrace rebuild`")
    })?;
    Ok(metadata::best(&records, Options::default().fn_weight))
}

/// A degenerate population is a warning, and one whose oracle fails an error.
/// Scoring `random` answers takes most of the time.
pub(super) fn test_all(gold: &Released<'_>, reviews: &[&str], random: bool) -> Result<Outcome<Selftest>> {
    let all: Vec<_> = reviews.iter().flat_map(|review| Subject::all().map(move |subject| (*review, subject))).collect();
    let tested: Vec<_> =
        all.par_iter().with_max_len(1).map(|(review, subject)| test(gold, review, *subject, random)).collect();
    let mut outcome = Outcome::from(Selftest { populations: Vec::new(), instances: BTreeMap::new() });
    for (tested, finding) in tested.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        outcome.result.populations.push(tested);
        outcome.findings.extend(finding);
    }
    Ok(outcome)
}

fn test(
    gold: &Released<'_>,
    review: &str,
    subject: Subject,
    random: bool,
) -> Result<Option<(Tested, Option<Finding>)>> {
    let (size, result) = match subject {
        Subject::Task(task) => {
            let Some(population) = population::load(gold, review, task)? else { return Ok(None) };
            let (population, options) = (&*population, &Options::default());
            let result = soundness::examine(population, options).map_err(|it| population::finding(it, review, task));
            (
                population.size(),
                result.map(|shortcuts| {
                    (
                        shortcuts,
                        random.then(|| {
                            (soundness::chance(population, options), Some(soundness::floor(population, options)))
                        }),
                    )
                }),
            )
        }
        Subject::Review if !grade_review::lacking(gold, review).is_empty() => return Ok(None),
        Subject::Review => match grade_review::load(gold, review) {
            Ok((whole, _)) => {
                let result = whole.examine().map_err(|flaw| population::flawed(flaw, review, subject));
                (whole.size(), result.map(|shortcuts| (shortcuts, random.then(|| (whole.chance(), None)))))
            }
            Err(finding) if finding.code == Code::DegenerateReference => (0, Err(finding)),
            Err(finding) => return Err(finding),
        },
    };
    let (shortcuts, chance, finding) = match result {
        Ok((shortcuts, chance)) => (shortcuts, chance, None),
        Err(mut finding) => {
            if finding.code == Code::DegenerateReference {
                finding.severity = Severity::Warning;
            }
            (Vec::new(), None, Some(finding))
        }
    };
    let (chance, floor) = chance.map_or((None, None), |(chance, floor)| (Some(chance), floor));
    let (released, reason) = (finding.is_none(), finding.as_ref().map(|finding| finding.message.clone()));
    let (review, task, oracle) = (review.to_owned(), subject.name(), released.then_some(1.0));
    Ok(Some((
        Tested { review, task, size, released, reason, oracle, shortcuts, chance, floor, metadata: None },
        finding,
    )))
}
