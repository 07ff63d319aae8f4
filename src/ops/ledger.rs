//! `accept` and `retire`, the only writers of a ledger.

use goldtrace_gold::Context;
use goldtrace_gold::gates::{Status, Verdict};
use goldtrace_gold::pipeline::{Graph, cache::Mode, witness};
use goldtrace_model::{Code, Finding, Outcome, Result, Severity, Task, failed, id};
use goldtrace_sources::workspace::{Entry, Ledger, State};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Which candidates to accept.
pub enum Wanted<'a> {
    Pending,
    Changed,
    Ids(&'a [String]),
}

#[derive(Default, Serialize)]
pub struct Accepted {
    pub accepted: Vec<String>,
    /// Candidates that were left because a gate keeps them out, or because their values have changed.
    pub quarantined: usize,
    pub changed: usize,
}

#[derive(Serialize)]
pub struct Retired {
    pub retired: Vec<String>,
}

/// Each candidate's verdict, by id, and the findings behind them.
fn verdicts(graph: &Graph<'_>) -> Result<Outcome<BTreeMap<String, (Task, Verdict)>>> {
    let mut all = Outcome { result: BTreeMap::new(), findings: graph.findings()? };
    for &task in Task::ALL {
        all.result.extend(
            graph.facts.judge(task)?.verdicts.into_iter().map(|verdict| (verdict.id.to_string(), (task, verdict))),
        );
        for id in witness::hear(graph, task)?.changed {
            if let Some((_, verdict)) = all.result.get_mut(id.as_str()).filter(|(_, verdict)| verdict.hash.is_some()) {
                verdict.status = Status::Changed;
            }
        }
    }
    Ok(all)
}

pub(super) fn no_such_id<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Finding {
    Finding::error(Code::Usage, format!("no fact has an id that starts with {wanted:?}"))
        .suggest(wanted, known)
        .fix("`goldtrace explain REVIEW STUDY` lists a study's ids")
}

fn needs_reason(why: String) -> Finding {
    Finding::error(Code::Usage, why).fix("say why with --reason TEXT")
}

pub fn accept(
    context: &Context<'_>,
    review: &str,
    wanted: &Wanted<'_>,
    reason: Option<&str>,
) -> Result<Outcome<Accepted>> {
    let reason = reason.map(id::tidy).filter(|reason| !reason.is_empty());
    if matches!(wanted, Wanted::Changed) && reason.is_none() {
        return Err(needs_reason("accepting changed values needs a reason".to_owned()));
    }
    let _lock = context.lock()?;
    context.workspace.reviews(&[review.to_owned()])?;
    let Outcome { result, findings } = context.with_review(review, Task::ALL, Mode::Run, |graph| {
        let Outcome { result: verdicts, findings } = verdicts(graph)?;
        // An error about no fact in particular, such as a stale correction, puts every value in doubt.
        let mut refusals: Vec<Finding> =
            findings.iter().filter(|finding| finding.is_error() && finding.facts.is_empty()).cloned().collect();
        let count = |status| verdicts.values().filter(|(_, verdict)| verdict.status == status).count();
        let mut done =
            Accepted { accepted: Vec::new(), quarantined: count(Status::Quarantined), changed: count(Status::Changed) };
        let mut ledger = graph.facts.ledger()?.clone();
        // An unchanged fact's terms are brought up to date: it may have gained some, or be from format 1.
        for (_, verdict) in verdicts.values().filter(|(_, verdict)| verdict.status == Status::Accepted) {
            ledger.entries.entry(verdict.id.to_string()).and_modify(|entry| entry.meaning = verdict.meaning.clone());
        }
        for (task, verdict) in
            choose(review, wanted, &verdicts)?.into_iter().filter(|(_, verdict)| verdict.status != Status::Accepted)
        {
            let Some(hash) = verdict.hash.clone() else {
                refusals.extend(refusal(verdict, &findings));
                continue;
            };
            if verdict.status != Status::Pending && reason.is_none() {
                return Err(needs_reason(format!(
                    "{} was retired or has changed, so accepting it needs a reason",
                    verdict.id
                )));
            }
            done.changed -= usize::from(verdict.status == Status::Changed);
            done.accepted.push(verdict.id.to_string());
            ledger.entries.insert(
                verdict.id.to_string(),
                Entry {
                    task: *task,
                    state: State::Accepted,
                    hash,
                    meaning: verdict.meaning.clone(),
                    reason: reason.clone(),
                },
            );
        }
        if failed(&refusals) {
            done.accepted.clear();
        } else {
            context.workspace.save_ledger(review, &ledger)?;
        }
        refusals.extend(super::check::lacks_a_task(graph)?);
        Ok(Outcome { result: done, findings: refusals })
    });
    Ok(Outcome { result: result.unwrap_or_default(), findings })
}

/// A prefix passes over what cannot be accepted, unless that is all it selects.
fn choose<'a>(
    review: &str,
    wanted: &Wanted<'_>,
    verdicts: &'a BTreeMap<String, (Task, Verdict)>,
) -> Result<Vec<&'a (Task, Verdict)>> {
    let having = |status| verdicts.values().filter(|(_, verdict)| verdict.status == status).collect();
    let ids = match wanted {
        Wanted::Pending => return Ok(having(Status::Pending)),
        Wanted::Changed => return Ok(having(Status::Changed)),
        Wanted::Ids(ids) => ids,
    };
    let mut chosen = BTreeSet::new();
    for wanted in ids.iter().map(|id| if id::review_of(id) == review { id.clone() } else { format!("{review}/{id}") }) {
        let known = || verdicts.keys().map(String::as_str);
        let selected = id::select(&wanted, known());
        if selected.is_empty() {
            return Err(no_such_id(&wanted, known()));
        }
        let open = |id: &&str| !matches!(verdicts[*id].1.status, Status::Quarantined | Status::Excluded);
        let any_open = selected.iter().any(open);
        chosen.extend(selected.into_iter().filter(|id| !any_open || open(id)));
    }
    Ok(chosen.into_iter().map(|id| &verdicts[id]).collect())
}

/// Why a candidate cannot be accepted, as errors.
fn refusal(verdict: &Verdict, findings: &[Finding]) -> Vec<Finding> {
    let gates =
        findings.iter().filter(|finding| finding.severity != Severity::Warning && finding.facts.contains(&verdict.id));
    let mut errors: Vec<Finding> = gates.cloned().collect();
    errors.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    if errors.is_empty() {
        let message = format!("{} is kept out by a gate or a scope rule ({})", verdict.id, verdict.reason);
        errors.push(Finding::error(Code::InDoubt, message).fix("change the config first"));
    }
    errors
}

/// Retires each accepted fact of these reviews that a gate now keeps out, with the gate's reason.
pub fn retire_caught(context: &Context<'_>, reviews: &[String]) -> Result<Outcome<Retired>> {
    let _lock = context.lock()?;
    let reviews = context.workspace.reviews(reviews)?;
    let Outcome { result, findings } = context.with_reviews(&reviews, Task::ALL, Mode::Run, |graph| {
        let (mut ledger, mut retired) = (graph.facts.ledger()?.clone(), Vec::new());
        // An analysis is left alone: it fails by its inputs, and the config says what to do without them.
        for &task in Task::ALL.iter().filter(|task| **task != Task::Analysis) {
            for verdict in graph.facts.judge(task)?.verdicts.into_iter().filter(|it| it.status == Status::Quarantined) {
                if let Some(entry) = ledger.entries.get_mut(&*verdict.id) {
                    entry.state = State::Retired;
                    entry.reason = Some(format!("{}: {}", verdict.reason, verdict.detail));
                    retired.push(verdict.id);
                }
            }
        }
        if !retired.is_empty() {
            context.workspace.save_ledger(&graph.facts.review.name, &ledger)?;
        }
        Ok(retired.into())
    });
    Ok(Outcome { result: Retired { retired: result.into_iter().flatten().map(String::from).collect() }, findings })
}

/// An entry for each fact that the sources offer or the last build had, as it would stand once retired.
fn retirable(graph: &Graph<'_>) -> Result<Vec<(String, Entry)>> {
    let entry = |task, hash: Option<String>| {
        let hash = hash.unwrap_or_else(|| "-".to_owned());
        Entry { task, state: State::Retired, hash, meaning: Default::default(), reason: None }
    };
    let mut entries = Vec::new();
    for &task in Task::ALL {
        entries.extend(witness::hear(graph, task)?.unlisted.into_iter().map(|id| (id, entry(task, None))));
        entries.extend(graph.facts.judge(task)?.verdicts.into_iter().map(|it| (it.id.into(), entry(task, it.hash))));
    }
    Ok(entries)
}

pub fn retire(context: &Context<'_>, ids: &[String], reason: &str) -> Result<Outcome<Retired>> {
    let reason = id::tidy(reason);
    if reason.is_empty() || ids.iter().any(String::is_empty) {
        return Err(needs_reason("retiring needs an id and a reason".to_owned()));
    }
    let _lock = context.lock()?;
    let reviews = context.workspace.reviews(&ids.iter().map(|id| id::review_of(id).to_owned()).collect::<Vec<_>>())?;
    let (mut retired, mut ledgers) = (BTreeSet::new(), Vec::<(String, Ledger)>::new());
    for review in reviews {
        let mut ledger = context.workspace.ledger(&review)?;
        // A fact that the ledger knows can be retired even when its review no longer builds.
        let compiled = context.with_review(&review, Task::ALL, Mode::Run, |graph| Ok(retirable(graph)?.into()));
        let broken = compiled.findings.into_iter().find(Finding::is_error);
        let offered = compiled.result.unwrap_or_default().into_iter();
        let known: BTreeMap<String, Entry> = offered.chain(ledger.entries.clone()).collect();
        for wanted in ids.iter().filter(|id| id::review_of(id) == review) {
            let selected = id::select(wanted, known.keys().map(String::as_str));
            if selected.is_empty() {
                return Err(broken.unwrap_or_else(|| no_such_id(wanted, known.keys().map(String::as_str))));
            }
            // A prefix leaves the reasons of earlier retirements as they are.
            let earlier =
                |id: &&str| *id != wanted && ledger.entries.get(*id).is_some_and(|entry| entry.state == State::Retired);
            for id in selected.into_iter().filter(|id| !earlier(id)).collect::<Vec<_>>() {
                ledger.entries.insert(
                    id.to_owned(),
                    Entry { state: State::Retired, reason: Some(reason.clone()), ..known[id].clone() },
                );
                retired.insert(id.to_owned());
            }
        }
        ledgers.push((review, ledger));
    }
    ledgers.iter().try_for_each(|(review, ledger)| context.workspace.save_ledger(review, ledger))?;
    Ok(Retired { retired: retired.into_iter().collect() }.into())
}
