//! The mean reward of the best rule that reads no document.

use super::{Document, Grader, Instance, Question, weights::choices};
use std::collections::BTreeMap;

/// A rule for fewer items than this would only learn them by heart.
const FEWEST: usize = 30;

/// What an instance shows without its documents being read: for each of its choices, the outcome that is named, the
/// kinds of file that come with it, and whether it has an abstract.
fn shown(instance: &Instance, has_abstract: &dyn Fn(&Instance) -> bool) -> Vec<String> {
    let kind =
        |document: &Document| if let Document::Paper(held) = document { held.extension.clone() } else { String::new() };
    let files: Vec<String> = instance.documents.iter().map(kind).collect();
    match &instance.question {
        Question::Record(_) => vec![format!("{files:?} {}", has_abstract(instance))],
        Question::Judgements(all) => all.iter().map(|it| format!("{files:?} {:?}", it.outcome)).collect(),
        Question::Slots(_) | Question::Analysis(_) | Question::Review(_) => Vec::new(),
    }
}

/// For one task's instances. The rule is fitted to their own gold, with one answer for each review, domain and kind of
/// instance. Numbers have no such rule but "nothing" and "no effect".
pub fn of(instances: &[&Instance], has_abstract: &dyn Fn(&Instance) -> bool) -> f64 {
    let (mut items, mut sizes, mut total) = (Vec::new(), BTreeMap::<_, usize>::new(), 0.0);
    for &instance in instances {
        let (mut copy, shown) = (instance.clone(), shown(instance, has_abstract));
        if shown.is_empty() {
            let grader = Grader::new(copy);
            let no_effect = |null: u8| format!("{{\"estimate\": {null}, \"ci_low\": {null}, \"ci_high\": {null}}}");
            total += grader.reward(&no_effect(0)).max(grader.reward(&no_effect(1)));
            continue;
        }
        let weight = (shown.len() as f64).recip();
        for ((stratum, right, wrong), shown) in choices(&mut copy).into_iter().zip(shown) {
            total += weight * *wrong;
            let cell = ((&instance.review, stratum), shown);
            *sizes.entry(cell.clone()).or_default() += 1;
            items.push((cell, right, weight * (1.0 - *wrong)));
        }
    }
    let mut gains: BTreeMap<_, BTreeMap<&str, f64>> = BTreeMap::new();
    for (cell, right, gain) in &items {
        let own = (sizes[cell] >= FEWEST).then_some(&cell.1);
        *gains.entry((&cell.0, own)).or_default().entry(right).or_default() += gain;
    }
    total += gains.values().map(|by_answer| by_answer.values().copied().fold(0.0, f64::max)).sum::<f64>();
    (total / instances.len() as f64).max(0.0)
}
