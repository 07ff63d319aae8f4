//! A release's notes: what it holds, what has changed since the last one, and why.

use super::release::Release;
use super::{Benchmark, noun};
use goldtrace_grade::Subject;
use goldtrace_grade::instance::{Instance, Question};
use goldtrace_model::Split;
use goldtrace_sources::workspace::Ledger;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

pub const MARK: &str = "Written by `goldtrace release`";

/// How many instances are added, removed and changed, and why.
type Changes = ([usize; 3], BTreeSet<String>);

/// The ids of the facts that an instance asks for or draws on.
fn facts(instance: &Instance) -> Vec<String> {
    match &instance.question {
        Question::Record(it) => vec![format!("{}/{}/{}", instance.review, instance.task, it.record)],
        Question::Judgements(all) => all.iter().map(|it| it.fact.to_string()).collect(),
        Question::Slots(it) => it.arms.iter().map(|arm| arm.id.to_string()).collect(),
        Question::Review(it) => it.arms.iter().map(|arm| arm.id.to_string()).collect(),
        Question::Analysis(_) => Vec::new(),
    }
}

/// `ledgers` give the reasons for which facts were retired or changed.
pub fn write(
    now: &Release,
    benchmark: &Benchmark,
    last: Option<&Release>,
    ledgers: &BTreeMap<String, Ledger>,
) -> String {
    let mut text = format!("# Release {}\n\n{MARK}.\n\n", now.header.version);
    text.push_str("| task | instances | items | documents | reviews | items in test | in dev | in train |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
    for (task, it) in benchmark.counts() {
        let splits: String =
            Split::ALL.iter().map(|split| format!(" {} |", it.splits.get(split).unwrap_or(&0))).collect();
        let _ =
            writeln!(text, "| {task} | {} | {} | {} | {} |{splits}", it.instances, it.items, it.documents, it.reviews);
    }
    let Some(last) = last else { return text + "\nThis is the first release.\n" };
    let _ = writeln!(text, "\n## Since {}\n", last.header.version);
    let [before, after] = [last, now].map(|it| it.instances.iter().map(|it| (&it.id, it)).collect::<HashMap<_, _>>());
    let mut changes: BTreeMap<(&String, Subject), Changes> = BTreeMap::new();
    for instance in last.instances.iter().chain(now.instances.iter().filter(|it| !before.contains_key(&it.id))) {
        let (old, new) = (before.get(&instance.id), after.get(&instance.id));
        if old == new
            && last.header.reviews.get(&instance.review).map(|it| &it.protocol)
                == now.header.reviews.get(&instance.review).map(|it| &it.protocol)
        {
            continue;
        }
        let (counts, reasons) = changes.entry((&instance.review, instance.task)).or_default();
        counts[if old.is_none() { 0 } else { 1 + usize::from(new.is_some()) }] += 1;
        let entries = ledgers.get(&instance.review).map(|ledger| &ledger.entries);
        reasons.extend(
            facts(instance)
                .iter()
                .filter_map(|id| Some(format!("the ledger says: {}", entries?.get(id)?.reason.as_ref()?))),
        );
        if let Some((old, new)) = old.zip(new) {
            let differences = [
                (old.documents != new.documents, "other documents are recorded"),
                (old.split != new.split, "the config names another split"),
                (old.worst() != new.worst(), "the base rates, and so the weights, have changed"),
            ];
            reasons.extend(differences.iter().filter(|(holds, _)| *holds).map(|(_, why)| (*why).to_owned()));
        }
    }
    if changes.is_empty() {
        text.push_str("No instance has changed.\n");
    }
    for ((review, task), ([added, removed, changed], mut reasons)) in changes {
        match (last.header.reviews.get(review), now.header.reviews.get(review)) {
            (None, _) => _ = reasons.insert("the review is new to the benchmark".to_owned()),
            (Some(_), None) => _ = reasons.insert("the review is gone, or has nothing ready".to_owned()),
            (Some(old), Some(new)) => {
                reasons.extend(
                    (old.source != new.source)
                        .then(|| format!("its source moved from {} to {}", old.source, new.source)),
                );
                reasons.extend((old.protocol != new.protocol).then(|| "its protocol has changed".to_owned()));
                reasons.extend((old.gold != new.gold && reasons.is_empty()).then(|| "its gold has changed".to_owned()));
            }
        }
        let withheld =
            benchmark.withheld.iter().filter(|((own, of, _), _)| removed > 0 && own == review && *of == task);
        reasons.extend(
            withheld
                .map(|((.., why), count)| format!("{count} {} not ready, as {}", noun(task, *count), why.meaning())),
        );
        let _ = writeln!(text, "- `{review}`, {task}: {added} added, {removed} removed, {changed} changed");
        reasons.iter().for_each(|reason| _ = writeln!(text, "  - {reason}"));
    }
    text
}
