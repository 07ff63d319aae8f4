//! Screening and full-text gold, from what a replay or an import recorded.

use super::{Candidate, Compiled, Origin};
use goldtrace_model::{
    Basis, Cell, Code, Decision, DecisionFact, FactId, Finding, POOL_FILE, RecordLine, Recorded, Task,
};
use std::collections::{BTreeMap, BTreeSet};

/// One task's candidates. `folder` is where the records are kept, for findings.
pub fn compile(
    review: &str,
    task: Task,
    recorded: &Recorded,
    lines: &[RecordLine],
    origin: &Origin,
    folder: &str,
) -> Compiled<DecisionFact> {
    let mut out = Compiled { candidates: Vec::new(), findings: Vec::new(), incomplete: Vec::new() };
    let Some(labelling) = recorded.tasks.get(&task) else { return out };
    let mut unresolved: BTreeMap<&str, Finding> = BTreeMap::new();
    for line in lines {
        let Some(label) = (if task == Task::Screening { &line.screening } else { &line.fulltext }) else {
            out.incomplete.extend((task == Task::Screening).then(|| format!("{} has no decision", line.record)));
            continue;
        };
        // A record's key is an identifier already, and a slug could join two DOIs.
        let id = FactId::new(format!("{review}/{task}/{}", line.record));
        let cell = |(row, raw): &(u32, String)| Cell {
            path: labelling.path.clone(),
            sheet: labelling.sheet.clone(),
            row: *row,
            column: labelling.column.clone(),
            node: None,
            raw: raw.clone(),
        };
        let cells: Vec<Cell> = label.rows.iter().map(cell).collect();
        let decision = label.decision.filter(|_| label.doubt.is_none());
        if decision.is_none() {
            let why = label.doubt.as_deref().unwrap_or("the record has no decision");
            let gate = |code| {
                Finding::gate(code, why)
                    .in_file(folder, None)
                    .fix("it stays out of gold until its source or the config settles it")
            };
            if cells.is_empty() {
                unresolved.entry(why).or_insert_with(|| gate(Code::AmbiguousIdentity)).facts.push(id.clone());
            } else {
                out.findings.push(gate(Code::AmbiguousValue).at_all(cells.iter().cloned()).about([id.clone()]));
            }
        }
        let sampled = task == Task::Screening;
        let fact = decision.map(|decision| DecisionFact {
            id: id.clone(),
            record: line.record.clone(),
            pmid: line.pmid,
            doi: line.doi.clone(),
            study: line.study.clone(),
            decision,
            basis: if decision == Decision::Include { Basis::Recorded } else { recorded.basis },
            stage: labelling.stage,
            level: line.level.clone().filter(|_| sampled),
            weight: line.weight.filter(|_| sampled),
            commit: origin.commit.clone(),
            sha256: origin.sha256,
            pool: recorded.files.get(POOL_FILE).copied().filter(|_| cells.is_empty()),
            cells,
            reason: None,
        });
        let excluded = recorded.unreleased.get(&task).map(|why| format!("not released: {why}"));
        out.candidates.push(Candidate { id, fact, rows: Default::default(), excluded });
    }
    out.findings.extend(unresolved.into_values());
    out.candidates.sort_by(|a, b| a.id.cmp(&b.id));
    for group in recorded.twins().filter(|group| disagree(group, task, lines)) {
        let twins: Vec<_> = group.iter().filter_map(|key| out.get(&format!("{review}/{task}/{key}"))).collect();
        let message = format!("the records {} have one title or identifier, and opposite labels", group.join(" and "));
        let finding = Finding::gate(Code::AmbiguousValue, message)
            .in_file(folder, None)
            .at_all(twins.iter().filter_map(|it| it.fact.as_ref()).flat_map(|fact| fact.cells.clone()))
            .about(twins.iter().map(|it| it.id.clone()))
            .fix("they stay out of gold until their source settles it");
        out.findings.extend((!finding.facts.is_empty()).then_some(finding));
    }
    for [one, _] in out.candidates.array_windows().filter(|[one, next]| one.id == next.id) {
        let finding = Finding::error(Code::AmbiguousIdentity, format!("{} is recorded twice", one.id));
        out.findings.push(finding.in_file(folder, None).fix("record the search or the set again"));
    }
    out
}

/// Whether the records that seem to be one paper met different fates by the end of a task's stage.
fn disagree(keys: &[&str], task: Task, lines: &[RecordLine]) -> bool {
    let fate = |key: &&str| {
        // Only excludes are left out of a sample.
        let Some(line) = lines.iter().find(|line| line.record == *key) else { return Some(Decision::Exclude) };
        match line.screening.as_ref()?.decision? {
            Decision::Include if task == Task::Fulltext => line.fulltext.as_ref()?.decision,
            decision => Some(decision),
        }
    };
    keys.iter().filter_map(fate).collect::<BTreeSet<_>>().len() > 1
}

/// The remarks of a replay or an import, as warnings. That on twins is a gate instead.
pub fn remarks(recorded: &Recorded, manifest: &str) -> Vec<Finding> {
    let warn = |remark: &goldtrace_model::Remark| {
        let shown = remark.items.iter().take(8).map(String::as_str).collect::<Vec<_>>().join(", ");
        let finding =
            Finding::warning(Code::Curation, format!("{}: {}", remark.about, remark.message)).in_file(manifest, None);
        if shown.is_empty() {
            finding
        } else {
            finding.note(format!("{shown}{}", if remark.items.len() > 8 { ", and more in the manifest" } else { "" }))
        }
    };
    recorded.remarks.iter().filter(|remark| remark.about != Recorded::TWINS).map(warn).collect()
}
