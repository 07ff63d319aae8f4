//! What a wrong choice costs, so that no constant answer earns anything.
//!
//! A right choice earns 1. Among `k` choices, missing one that is right for a share `p` of the items earns
//! `1 - 1 / ((k - 1) p)`, and never more than 0. The best constant answer then averages exactly 0.

use super::{Instance, Question, Rated};
use goldtrace_model::Split;
use std::collections::BTreeMap;

/// The items that share their base rates, within a review and task.
type Stratum = (Split, String);

/// For each stratum and right choice, its items' weight in the mean reward.
type Shares = BTreeMap<Stratum, BTreeMap<&'static str, f64>>;

fn stratum(split: Split, rated: &Rated) -> Stratum {
    (split, format!("{} {} {}", rated.tool, rated.domain, rated.levels))
}

/// Each choice that an instance asks for: its stratum, the right answer, and the reward of a wrong one.
pub(super) fn choices(instance: &mut Instance) -> Vec<(Stratum, &'static str, &mut f64)> {
    let split = instance.split;
    match &mut instance.question {
        Question::Record(it) => vec![((split, String::new()), it.decision.name(), &mut it.wrong)],
        Question::Judgements(all) => {
            all.iter_mut().map(|it| (stratum(split, it), it.judgement.name(), &mut it.wrong)).collect()
        }
        Question::Slots(_) | Question::Analysis(_) | Question::Review(_) => Vec::new(),
    }
}

fn shares(instances: &mut [Instance]) -> Shares {
    let mut shares = Shares::new();
    for choices in instances.iter_mut().map(choices) {
        let weight = (choices.len() as f64).recip();
        for (stratum, right, _) in choices {
            *shares.entry(stratum).or_default().entry(right).or_default() += weight;
        }
    }
    shares
}

/// Sets the weights of one review's instances of one task. An item whose stratum has only one right answer cannot tell
/// reading from guessing, and is taken out. Gives how many are.
pub fn freeze(instances: &mut Vec<Instance>) -> usize {
    let count = |instances: &[Instance]| instances.iter().map(Instance::items).sum::<usize>();
    let (before, rough) = (count(instances), shares(instances));
    instances.retain_mut(|Instance { split, question, .. }| match question {
        Question::Record(_) => rough[&(*split, String::new())].len() > 1,
        Question::Judgements(all) => {
            all.retain(|it| rough[&stratum(*split, it)].len() > 1);
            !all.is_empty()
        }
        Question::Slots(_) | Question::Analysis(_) | Question::Review(_) => true,
    });
    let shares = shares(instances);
    for (stratum, right, wrong) in instances.iter_mut().flat_map(choices) {
        let own = &shares[&stratum];
        let share = own[right] / own.values().sum::<f64>();
        *wrong = ((1.0 - 1.0 / ((own.len() - 1) as f64 * share)).min(0.0) * 1e6).round() / 1e6;
    }
    before - count(instances)
}
