//! One task's scores, with intervals that allow for a review's instances being alike.

use super::{Attempts, logs::Tokens};
use goldtrace_grade::instance::failure::Failure;
use goldtrace_model::stats::summary::{clustered, deviation, mean};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Standing {
    pub model: String,
    pub effort: Option<String>,
    /// The mean reward of the instances that have a reply, each averaged over its repeats. `None` if there is none.
    pub score: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub instances: usize,
    pub reviews: usize,
    /// The number of runs, and the standard deviation of their scores on the instances that all of them answered.
    pub repeats: usize,
    pub repeat_sd: Option<f64>,
    /// Samples with no reply. They are in no score.
    pub harness_errors: usize,
    pub unreadable: usize,
    pub tokens: Option<Tokens>,
    pub cost: Option<f64>,
    /// The cost of one reply, on average.
    pub cost_per_reply: Option<f64>,
    /// Over all its replies.
    pub failures: BTreeMap<Failure, usize>,
    /// The whole reviews that came without the tools' log, so that unread papers could not be counted.
    pub unlogged: usize,
    /// From each other system, on the instances that both answered.
    pub differences: BTreeMap<String, Difference>,
}

#[derive(Serialize)]
pub struct Difference {
    pub mean: f64,
    pub interval: Option<[f64; 2]>,
    pub instances: usize,
}

fn average(rewards: &[f64]) -> Option<f64> {
    mean(rewards.iter().copied())
}

fn difference(one: &Attempts, other: &Attempts) -> Option<Difference> {
    let shared =
        one.rewards.iter().filter_map(|(key, own)| Some((&*key.0, average(own)? - average(other.rewards.get(key)?)?)));
    let shared: Vec<_> = shared.collect();
    clustered(&shared).map(|(mean, interval)| Difference { mean, interval, instances: shared.len() })
}

pub(super) fn all(systems: &BTreeMap<&String, Attempts>) -> Vec<(String, Standing)> {
    let one = |(&name, own): (&&String, &Attempts)| {
        let values: Vec<_> =
            own.rewards.iter().filter_map(|((review, _), it)| Some((&**review, average(it)?))).collect();
        let (score, interval) = clustered(&values).unzip();
        let repeats = own.rewards.values().map(Vec::len).max().unwrap_or(0);
        let in_every_run = || own.rewards.values().filter(|it| it.len() == repeats);
        let runs: Vec<f64> = (0..repeats).filter_map(|at| mean(in_every_run().map(|it| it[at]))).collect();
        let (cost, replies) =
            ((!own.is_unpriced).then_some(own.cost), own.rewards.values().map(Vec::len).sum::<usize>());
        let others = systems.iter().filter(|(other, _)| **other != name);
        let standing = Standing {
            model: own.model.clone(),
            effort: own.effort.clone(),
            score,
            interval: interval.flatten().map(|[low, high]| [low, high.min(1.0)]),
            instances: values.len(),
            reviews: values.chunk_by(|a, b| a.0 == b.0).count(),
            repeats,
            repeat_sd: deviation(&runs),
            harness_errors: own.harness_errors,
            unreadable: own.failures.get(&Failure::Unreadable).copied().unwrap_or(0),
            tokens: own.tokens,
            cost,
            cost_per_reply: cost.filter(|_| replies > 0).map(|cost| cost / replies as f64),
            failures: own.failures.clone(),
            unlogged: own.unlogged,
            differences: others
                .filter_map(|(other, theirs)| Some(((*other).clone(), difference(own, theirs)?)))
                .collect(),
        };
        (name.clone(), standing)
    };
    systems.iter().map(one).collect()
}
