//! Sets the ledger against what the last build wrote, which shows what the ledger itself cannot: lines that it has
//! lost, and the meaning of the facts that were accepted under format 1.

use super::Graph;
use crate::accounting::{self, LISTS_FOLDER};
use crate::gates::{self, Status, Verdict};
use crate::{AnyFact, folder::Gold};
use goldtrace_model::{Code, FactId, Finding, Result, Task};
use goldtrace_sources::store;
use goldtrace_sources::workspace::{Entry, ledger_path};
use std::collections::HashMap;

/// What the last build says against one task's part of the ledger.
#[derive(Default)]
pub struct Testimony {
    /// The ids that were in gold or retired, and that the ledger does not list.
    pub unlisted: Vec<String>,
    /// The candidates whose standing differs from the last build's with no line of the ledger to show it.
    pub changed: Vec<String>,
    pub findings: Vec<Finding>,
}

pub fn hear(graph: &Graph<'_>, task: Task) -> Result<Testimony> {
    let (built, retired) = (built(graph, task)?, retired(graph, task)?);
    let mut out = Testimony::default();
    if built.is_empty() && retired.is_empty() {
        return Ok(out);
    }
    let (ledger, verdicts) = (graph.facts.ledger()?, graph.facts.judge(task)?.verdicts);
    let now: HashMap<&str, &Verdict> = verdicts.iter().map(|verdict| (verdict.id.as_str(), verdict)).collect();
    for fact in &built {
        let (id, was, verdict) = (fact.id(), fact.meaning(), now.get(fact.id()));
        let same_values = verdict.is_some_and(|it| it.hash == Some(fact.value_hash()));
        let other_meaning = verdict.filter(|it| !ledger.still_holds(id, &was, &it.meaning));
        match (ledger.entries.get(id), other_meaning) {
            (None, _) => {
                out.unlisted.push(id.to_owned());
                out.changed.extend((!same_values || other_meaning.is_some()).then(|| id.to_owned()));
            }
            (Some(Entry { meaning, .. }), Some(verdict))
                if meaning.is_empty() && verdict.status == Status::Accepted =>
            {
                out.changed.push(id.to_owned());
                out.findings.push(gates::meaning_changed(id, &was, &verdict.meaning));
            }
            _ => {}
        }
    }
    out.changed.extend(retired.iter().cloned());
    out.unlisted.extend(retired);
    out.findings.extend(lost(&graph.facts.review.name, &out.unlisted));
    Ok(out)
}

/// The facts in `gold/`, unless this build gives the very same.
fn built(graph: &Graph<'_>, task: Task) -> Result<Vec<AnyFact>> {
    let (gold, file) = (Gold::new(graph.facts.workspace), task.files()[0]);
    let path = format!("{}/{file}", graph.facts.review.name);
    let gated = graph.gates.iter().find(|(own, _)| *own == task).map(|(_, node)| node.get()).transpose()?;
    if gated.and_then(|it| it.files.get(file)).map(|digest| gold.lists(&path, *digest)).transpose()? == Some(true) {
        return Ok(Vec::new());
    }
    if gold.was_built_without(&graph.facts.review.name, task)? {
        return Ok(Vec::new());
    }
    // A line that somebody edited is no witness, and `rebuild` writes it again. What git has committed stands in.
    let (on_disk, listed) = (gold.read(&path)?.unwrap_or_default(), gold.sums()?.get(&path).copied());
    let is_whole = listed == Some(goldtrace_model::Digest::of(&on_disk));
    let committed = (!is_whole).then(|| graph.facts.workspace.committed(&format!("gold/{path}"))).flatten();
    let (sound, bytes) = (is_whole || committed.is_some(), committed.unwrap_or(on_disk));
    let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| AnyFact::parse(task, line).ok());
    let ledger = graph.facts.ledger()?;
    let own = |fact: &AnyFact| goldtrace_model::id::review_of(fact.id()) == graph.facts.review.name;
    Ok(lines.filter(own).filter(|fact| sound || !ledger.entries.contains_key(fact.id())).collect())
}

/// The ids that the accounting has as retired, and that the ledger does not list.
fn retired(graph: &Graph<'_>, task: Task) -> Result<Vec<String>> {
    let (workspace, review) = (graph.facts.workspace, graph.facts.review);
    let list = format!("{LISTS_FOLDER}/{}", accounting::list_name(&review.name, task));
    let path = if review.config.is_unpublished() { workspace.private(list) } else { workspace.path(list) };
    let list = store::read_if_present(&path)?.unwrap_or_default();
    let list = String::from_utf8_lossy(&list);
    let unlisted = accounting::retired(&list).filter(|id| !review.ledger_text.contains(&format!("{id}\t")));
    Ok(unlisted.map(str::to_owned).collect())
}

fn lost(review: &str, ids: &[String]) -> Option<Finding> {
    let message = format!("the ledger has lost the lines of {} facts that were accepted or retired", ids.len());
    let finding =
        Finding::error(Code::FactLost, message).in_file(ledger_path(review), None).about(ids.iter().map(FactId::new));
    (!ids.is_empty()).then(|| {
        finding.fix(format!(
            "restore the lines from version control; or enter the facts again with `goldtrace accept {review} --all`, \
             and `goldtrace retire ID --reason TEXT` for any that should be out of gold"
        ))
    })
}
