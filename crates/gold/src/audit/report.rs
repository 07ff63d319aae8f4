//! `audit report`: error rates, for each audit, task and kind of checker apart.

use super::facts;
use super::record::{self, Check, Kind, Record, Verdict};
use goldtrace_model::stats::survey::{self, Proportion};
use goldtrace_model::{Outcome, Result, Task};
use goldtrace_sources::workspace::Workspace;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
pub struct Report {
    pub audits: Vec<Audit>,
}

#[derive(Serialize)]
pub struct Audit {
    pub audit: String,
    pub seed: u64,
    /// Whether its facts were chosen because models dispute them. Its rates are then of those facts alone.
    pub chosen: bool,
    pub checkers: Vec<Checker>,
    pub rates: Vec<Rate>,
    /// The facts that someone doubts, that checkers disagree on, or whose verdicts are stale.
    pub facts: Vec<Noted>,
}

#[derive(Serialize)]
pub struct Checker {
    pub name: String,
    pub kind: Kind,
    pub verdicts: usize,
}

/// `drawn = correct + alternative + wrong + disputed + cannot_tell + unchecked`.
#[derive(Default, Serialize)]
pub struct Counts {
    pub drawn: usize,
    pub correct: usize,
    pub alternative: usize,
    pub wrong: usize,
    /// Wrong to one checker of this kind, and not to another.
    pub disputed: usize,
    pub cannot_tell: usize,
    pub unchecked: usize,
}

#[derive(Serialize)]
pub struct Rate {
    pub task: Task,
    pub checked_by: Kind,
    /// The accepted facts at the draw, and those of them in strata that have a verdict, which the rate is about.
    pub population: usize,
    pub covered: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// Disputed facts count as errors.
    pub error_rate: Option<Proportion>,
    /// The rate if the disputed facts are right. `None` if there are none.
    pub error_rate_without_disputed: Option<Proportion>,
}

#[derive(Serialize)]
pub struct Noted {
    pub id: String,
    pub values: String,
    pub disagreement: bool,
    /// The fact has changed or left gold since the draw.
    pub stale: bool,
    pub verdicts: Vec<Check>,
}

/// Whether two of the checkers who could tell say different things.
pub fn disagree(checks: &[&Check]) -> bool {
    let decided = || checks.iter().filter(|it| it.verdict != Verdict::CannotTell);
    decided().any(|one| decided().any(|other| !one.agrees_with(other)))
}

pub fn run(workspace: &Workspace, named: &[String]) -> Result<Outcome<Report>> {
    let records = record::load(workspace, named)?;
    if records.is_empty() {
        return Ok(Report { audits: Vec::new() }.into());
    }
    let now = facts::current(&crate::released(workspace)?, records.values())?;
    let audit = |(name, record): (&String, &Record)| {
        let mut checkers: BTreeMap<(Kind, &String), usize> = BTreeMap::new();
        record.verdicts.iter().for_each(|it| *checkers.entry((it.kind, &it.checker)).or_default() += 1);
        // Persons always have a line, so that models' verdicts alone do not pass for an audit by people.
        let kinds: BTreeSet<Kind> = checkers.keys().map(|(kind, _)| *kind).chain([Kind::Person]).collect();
        let tasks: BTreeSet<Task> = record.design.strata.iter().map(|it| it.task).collect();
        let checks = record.by_fact();
        let noted = record.design.sample.iter().filter_map(|it| {
            let checks = checks.get(it.id.as_str())?;
            let stale = now.get(&it.id).is_none_or(|fact| facts::hash(fact) != it.hash);
            let doubted = checks.iter().any(|it| matches!(it.verdict, Verdict::Wrong | Verdict::Alternative));
            (stale || doubted).then(|| Noted {
                id: it.id.clone(),
                values: it.values.clone(),
                disagreement: disagree(checks),
                stale,
                verdicts: checks.iter().copied().cloned().collect(),
            })
        });
        let mut facts: Vec<Noted> = noted.collect();
        facts.sort_by(|a, b| a.id.cmp(&b.id));
        let checker =
            |((kind, name), verdicts): ((Kind, &String), usize)| Checker { name: name.clone(), kind, verdicts };
        Audit {
            audit: name.clone(),
            seed: record.design.seed,
            chosen: record.design.strata.iter().any(|it| it.basis == record::Basis::Disputed),
            checkers: checkers.into_iter().map(checker).collect(),
            rates: tasks.iter().flat_map(|&task| kinds.iter().map(move |&kind| rate(record, task, kind))).collect(),
            facts,
        }
    };
    Ok(Report { audits: records.iter().map(audit).collect() }.into())
}

/// It is the rate of gold as it was drawn. Without the stale verdicts, correcting the errors found would hide the rest.
fn rate(record: &Record, task: Task, kind: Kind) -> Rate {
    let (checks, mut counts) = (record.by_fact(), Counts::default());
    let (mut strict, mut lenient) = (Vec::new(), Vec::new());
    for stratum in record.design.strata.iter().filter(|it| it.task == task) {
        let (mut checked, mut wrong, mut disputed) = (0, 0, 0);
        for fact in record.design.sample.iter().filter(|it| (it.task, it.basis) == (task, stratum.basis)) {
            let own = checks.get(fact.id.as_str()).into_iter().flatten().filter(|it| it.kind == kind);
            let said = |verdict: Verdict| own.clone().any(|it| it.verdict == verdict);
            let (is_wrong, stands) = (said(Verdict::Wrong), said(Verdict::Correct) || said(Verdict::Alternative));
            counts.drawn += 1;
            checked += usize::from(is_wrong || stands);
            *match (is_wrong, stands) {
                (true, true) => &mut disputed,
                (true, false) => &mut wrong,
                _ if said(Verdict::Alternative) => &mut counts.alternative,
                (_, true) => &mut counts.correct,
                _ if said(Verdict::CannotTell) => &mut counts.cannot_tell,
                _ => &mut counts.unchecked,
            } += 1;
        }
        counts.wrong += wrong;
        counts.disputed += disputed;
        strict.push(survey::Stratum { size: stratum.size(), checked, found: wrong + disputed });
        lenient.push(survey::Stratum { size: stratum.size(), checked, found: wrong });
    }
    Rate {
        task,
        checked_by: kind,
        population: strict.iter().map(|it| it.size).sum(),
        covered: strict.iter().filter(|it| it.checked > 0).map(|it| it.size).sum(),
        error_rate: survey::proportion(&strict),
        error_rate_without_disputed: survey::proportion(&lenient).filter(|_| counts.disputed > 0),
        counts,
    }
}
