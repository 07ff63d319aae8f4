//! Sets a task's candidates against the findings and the ledger.

use super::{Compiled, studies::Doubt, trace::Traced};
use goldtrace_model::{Code, Fact, FactId, Finding, Meaning, Reason, Severity, Tally, Task, id, named};
use goldtrace_sources::workspace::{Ledger, State, ledger_path};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

named! {
    /// Where a candidate stands. `Changed` is accepted with other values or another meaning, and fails the build.
    Status { Accepted = "accepted", Pending = "pending", Changed = "changed", Quarantined = "quarantined", Excluded = "excluded" }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub id: FactId,
    pub status: Status,
    /// The hash of its values, if it has one reading and no gate or scope rule keeps it out.
    pub hash: Option<String>,
    pub meaning: Meaning,
    /// The gate's code, or the reason of the exclusion.
    pub reason: String,
    /// The first finding's message.
    pub detail: String,
}

pub struct Judged {
    /// One for each candidate, in their order.
    pub verdicts: Vec<Verdict>,
    pub findings: Vec<Finding>,
    pub tally: Tally,
}

pub fn judge<F: Fact + Traced>(task: Task, compiled: &Compiled<F>, doubts: &[Doubt], ledger: &Ledger) -> Judged {
    let state = |id: &str| ledger.entries.get(id).map(|entry| entry.state);
    let mut findings = open_findings(compiled, doubts);
    let mut blocked: BTreeMap<&str, &Finding> = BTreeMap::new();
    for finding in findings.iter().rev().filter(|finding| finding.severity != Severity::Warning) {
        blocked.extend(finding.facts.iter().map(|id| (id.as_str(), finding)));
    }
    let (mut verdicts, mut changed) = (Vec::new(), Vec::new());
    let cells = |fact: &F| fact.cells().into_iter().cloned().collect::<Vec<_>>();
    let mut tally =
        Tally { candidates: compiled.candidates.len(), incomplete: compiled.incomplete.len(), ..Tally::default() };
    for candidate in &compiled.candidates {
        let (entry, gate) = (ledger.entries.get(candidate.id.as_str()), blocked.get(candidate.id.as_str()));
        let fact = candidate.fact.as_ref().filter(|_| gate.is_none() && candidate.excluded.is_none());
        let (hash, meaning) = (fact.map(Fact::value_hash), fact.map(Fact::meaning).unwrap_or_default());
        let (status, reason) = match (entry, &candidate.excluded, fact) {
            (Some(entry), ..) if entry.state == State::Retired => {
                (Status::Excluded, format!("retired: {}", entry.reason.as_deref().unwrap_or_default()))
            }
            (_, Some(reason), _) => (Status::Excluded, id::tidy(reason)),
            (.., None) => (Status::Quarantined, gate.map_or(Code::Untraceable, |finding| finding.code).to_string()),
            (None, ..) => (Status::Pending, "not in the ledger".to_owned()),
            (Some(entry), _, Some(fact)) if hash.as_ref() != Some(&entry.hash) => {
                changed
                    .push(values_changed(fact.id()).note(format!("now: {}", fact.values_text())).at_all(cells(fact)));
                (Status::Changed, Code::FactChanged.to_string())
            }
            (Some(entry), _, Some(fact)) if !ledger.still_holds(&candidate.id, &entry.meaning, &meaning) => {
                changed.push(meaning_changed(fact.id(), &entry.meaning, &meaning).at_all(cells(fact)));
                (Status::Changed, Code::FactChanged.to_string())
            }
            (.., Some(fact)) => {
                tally.accepted_values += fact.value_count();
                (Status::Accepted, String::new())
            }
        };
        let detail = gate
            .filter(|_| status == Status::Quarantined)
            .map(|finding| id::tidy(&finding.message))
            .unwrap_or_default();
        verdicts.push(Verdict { id: candidate.id.clone(), status, hash, meaning, reason, detail });
    }
    count(&verdicts, &mut tally);

    // A retired fact's gates are known above, so that it cannot be accepted again, but are no longer reported.
    findings.retain_mut(|finding| {
        let concerned = finding.facts.len();
        finding.facts.retain(|id| state(id) != Some(State::Retired));
        if finding.severity == Severity::Quarantine && finding.facts.iter().any(|id| state(id) == Some(State::Accepted))
        {
            finding.severity = Severity::Error;
            finding.notes.push(
                "the ledger has accepted a fact that this concerns: resolve it, or `goldtrace retire` the fact"
                    .to_owned(),
            );
        }
        concerned == 0 || !finding.facts.is_empty()
    });
    findings.extend(changed);
    let accepted = ledger.entries.iter().filter(|(_, entry)| entry.task == task && entry.state == State::Accepted);
    let lost =
        accepted.map(|(id, _)| id).filter(|id| compiled.get(id).is_none_or(|candidate| candidate.excluded.is_some()));
    findings.extend(facts_lost(lost.cloned().collect()));
    Judged { verdicts, findings, tally }
}

/// The task's findings and the doubts about its rows, each with the candidates in scope that it concerns.
fn open_findings<F>(compiled: &Compiled<F>, doubts: &[Doubt]) -> Vec<Finding> {
    let mut by_row: BTreeMap<usize, Vec<&FactId>> = BTreeMap::new();
    if !doubts.is_empty() {
        compiled
            .candidates
            .iter()
            .for_each(|it| it.rows.iter().for_each(|row| by_row.entry(*row).or_default().push(&it.id)));
    }
    let doubted = doubts.iter().map(|doubt| {
        let ids: BTreeSet<&FactId> = doubt.rows.iter().filter_map(|row| by_row.get(row)).flatten().copied().collect();
        let mut finding = doubt.finding.clone().about(ids.into_iter().cloned());
        // A row too broken to offer any candidate must still be seen.
        if finding.facts.is_empty() {
            finding.severity = Severity::Warning;
        }
        finding
    });
    let mut findings = merge(doubted.chain(compiled.findings.iter().cloned()));
    findings.retain_mut(|finding| {
        let concerned = finding.facts.len();
        finding.facts.retain(|id| compiled.get(id).is_none_or(|candidate| candidate.excluded.is_none()));
        concerned == 0 || !finding.facts.is_empty()
    });
    findings
}

/// Joins findings that say the same about the same places, and keeps their order.
pub fn merge(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: indexmap::IndexMap<_, Finding> = indexmap::IndexMap::new();
    for finding in findings {
        let key =
            (finding.code, finding.message.clone(), finding.places.iter().map(ToString::to_string).collect::<Vec<_>>());
        match merged.get_mut(&key) {
            Some(first) => {
                if finding.severity < first.severity {
                    (first.severity, first.notes) = (finding.severity, finding.notes.clone());
                }
                first.facts.extend(finding.facts.iter().cloned());
            }
            None => drop(merged.insert(key, finding)),
        }
    }
    for finding in merged.values_mut() {
        finding.facts.sort();
        finding.facts.dedup();
    }
    merged.into_values().collect()
}

fn count(verdicts: &[Verdict], tally: &mut Tally) {
    let mut reasons: BTreeMap<(Status, &str), usize> = BTreeMap::new();
    for verdict in verdicts {
        *match verdict.status {
            Status::Accepted => &mut tally.accepted,
            Status::Pending | Status::Changed => &mut tally.pending,
            Status::Quarantined => &mut tally.quarantined,
            Status::Excluded => &mut tally.excluded,
        } += 1;
        if verdict.status != Status::Accepted {
            *reasons.entry((verdict.status, &verdict.reason)).or_default() += 1;
        }
    }
    tally.reasons = reasons
        .into_iter()
        .map(|((status, reason), count)| Reason { status: status.to_string(), reason: reason.to_owned(), count })
        .collect();
}

fn fact_changed(id: &str, how: &str) -> Finding {
    let review = id::review_of(id);
    Finding::error(Code::FactChanged, format!("{id} has {how} than the ledger accepted")).about([FactId::new(id)]).fix(
        format!(
            "if the change is right, run `goldtrace accept {review} --changed --reason TEXT`; else correct or retire it"
        ),
    )
}

fn values_changed(id: &str) -> Finding {
    fact_changed(id, "other values")
}

pub fn meaning_changed(id: &str, was: &Meaning, now: &Meaning) -> Finding {
    fact_changed(id, "another meaning").note(format!("was: {was}")).note(format!("now: {now}"))
}

fn facts_lost(ids: Vec<String>) -> Option<Finding> {
    let path = ledger_path(id::review_of(ids.first()?));
    Some(
        Finding::error(
            Code::FactLost,
            format!("the sources and the config no longer give {} of the accepted facts", ids.len()),
        )
        .in_file(path, None)
        .about(ids.into_iter().map(FactId::new))
        .fix("if a label changed, add an alias; if the fact is rightly gone, run `goldtrace retire ID --reason TEXT`"),
    )
}
