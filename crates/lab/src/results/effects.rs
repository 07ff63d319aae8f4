//! What a setting changes: paired differences between arms that differ in it alone, with bootstrap intervals.

use super::score::{Decisions, quantile, sorted};
use crate::{Arm, Item, db::SetInfo};
use goldtrace_grade::{Rng, screening::Confusion};
use goldtrace_model::Decision;
use goldtrace_model::stats::summary::mean;
use indexmap::IndexMap;
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use std::collections::BTreeMap;

const METRICS: [&str; 4] = ["balanced_accuracy", "mcc", "recall", "kappa"];
pub const RESAMPLES: usize = 1000;
/// Resampling fewer reviews than this gives intervals that are much too narrow.
pub const ENOUGH_REVIEWS: usize = 10;

type Four = [Option<f64>; 4];
/// A record's two decisions in each pair and repeat, where both arms decided it.
type Pattern = Vec<Option<(Decision, Decision)>>;

#[derive(Debug, Serialize)]
pub struct Effect {
    pub run: String,
    pub setting: String,
    pub from: String,
    pub to: String,
    pub pairs: usize,
    /// Those with a record that both arms of a pair decided.
    pub reviews: usize,
    /// The results that both arms of a pair decided, of `expected`.
    pub compared: u64,
    pub expected: u64,
    /// `reviews` or `records`.
    pub resampled: &'static str,
    pub metrics: IndexMap<&'static str, Difference>,
}

/// `to` less `from`, with its 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    pub difference: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// How many reviews it is defined on.
    pub reviews: usize,
}

/// One review's records of one label. Records with the same pattern are alike to a resample, so they are counted.
struct Stratum {
    gold: Decision,
    patterns: Vec<(Pattern, u64)>,
}

/// One change of one setting, and the evidence on it so far.
pub struct Contrast {
    /// The setting, and its two values.
    pub change: [String; 3],
    pairs: Vec<(usize, usize)>,
    reviews: Vec<Vec<Stratum>>,
    compared: u64,
    expected: u64,
}

/// Each goes from the value that the grid has first to a later one.
pub fn contrasts(arms: &[Arm]) -> Vec<Contrast> {
    let mut all: IndexMap<[String; 3], Vec<(usize, usize)>> = IndexMap::new();
    for (a, one) in arms.iter().enumerate() {
        for (b, two) in arms.iter().enumerate().filter(|(_, two)| two.varied.keys().eq(one.varied.keys())) {
            let mut differing = one.varied.iter().zip(two.varied.values()).filter(|((_, from), to)| from != to);
            if let (Some(((setting, from), to)), None) = (differing.next(), differing.next()) {
                let first = |value| arms.iter().position(|arm| arm.varied.get(setting) == Some(value));
                if first(from) < first(to) {
                    all.entry([setting, from, to].map(String::clone)).or_default().push((a, b));
                }
            }
        }
    }
    all.into_iter()
        .map(|(change, pairs)| Contrast { change, pairs, reviews: Vec::new(), compared: 0, expected: 0 })
        .collect()
}

impl Contrast {
    /// Whether its setting is a feature, and each pair of arms got the same prompts for a set. Their replies then differ
    /// by chance alone.
    pub fn is_idle(&self, arms: &[Arm], set: &SetInfo) -> bool {
        let is_same = |&(a, b): &(usize, usize)| {
            let prompts = [a, b].map(|arm| set.prompts.get(arm).copied().flatten());
            arms[a].features.contains_key(&self.change[0]) && prompts[0].is_some() && prompts[0] == prompts[1]
        };
        self.pairs.iter().all(is_same)
    }

    /// Takes one review's decisions, by arm.
    pub fn add(&mut self, items: &[Item], arms: &[Decisions]) {
        let cells: Vec<_> = self.pairs.iter().flat_map(|&(a, b)| arms[a].iter().zip(&arms[b])).collect();
        self.expected += (cells.len() * items.len()) as u64;
        let mut strata = Vec::new();
        for &gold in Decision::ALL {
            let mut patterns: BTreeMap<Pattern, u64> = BTreeMap::new();
            for item in (0..items.len()).filter(|&item| items[item].gold == gold) {
                let pattern: Pattern = cells.iter().map(|(a, b)| a[item].zip(b[item])).collect();
                let compared = pattern.iter().flatten().count() as u64;
                self.compared += compared;
                if compared > 0 {
                    *patterns.entry(pattern).or_default() += 1;
                }
            }
            strata.extend((!patterns.is_empty()).then(|| Stratum { gold, patterns: patterns.into_iter().collect() }));
        }
        self.reviews.extend((!strata.is_empty()).then_some(strata));
    }

    pub fn effect(self, run: &str, seed: u64, fn_weight: f64) -> Effect {
        let mut rng = Rng::seed_from_u64(seed);
        let seen: Vec<Four> = self.reviews.iter().map(|strata| difference(strata, fn_weight, None)).collect();
        let by_review = seen.len() >= ENOUGH_REVIEWS;
        let mut draw = |strata: &Vec<Stratum>| {
            if by_review {
                seen[rng.random_range(0..seen.len())]
            } else {
                difference(strata, fn_weight, Some(&mut rng))
            }
        };
        let draws: Vec<Four> =
            (0..RESAMPLES).map(|_| means(&self.reviews.iter().map(&mut draw).collect::<Vec<_>>())).collect();
        let summary = |(at, name)| {
            let reviews = seen.iter().filter_map(|it: &Four| it[at]).count();
            // A metric may be defined on too few of the reviews to resample them.
            let sound = reviews >= if by_review { ENOUGH_REVIEWS } else { 1 };
            let draws = sorted(draws.iter().filter_map(|it| it[at]).filter(|_| sound));
            let (low, high) = (quantile(&draws, 0.025), quantile(&draws, 0.975));
            (name, Difference { difference: means(&seen)[at], low, high, reviews })
        };
        let metrics =
            METRICS.into_iter().enumerate().map::<(&str, Difference), _>(|it: (usize, &str)| summary(it)).collect();
        let Self { change: [setting, from, to], pairs, compared, expected, .. } = self;
        let (run, resampled) = (run.to_owned(), if by_review { "reviews" } else { "records" });
        Effect {
            run,
            setting,
            from,
            to,
            pairs: pairs.len(),
            reviews: seen.len(),
            compared,
            expected,
            resampled,
            metrics,
        }
    }
}

fn means(all: &[Four]) -> Four {
    std::array::from_fn(|at| mean(all.iter().filter_map(|it| it[at])))
}

/// One review's mean difference over pairs and repeats. With `rng`, that of a resample of each label's records.
fn difference(strata: &[Stratum], fn_weight: f64, mut rng: Option<&mut Rng>) -> Four {
    let mut cells = vec![[Confusion::default(); 2]; strata[0].patterns[0].0.len()];
    for Stratum { gold, patterns } in strata {
        let mut pool: u64 = patterns.iter().map(|it| it.1).sum();
        let mut left = pool;
        for (pattern, count) in patterns {
            let drawn = rng.as_mut().map_or(*count, |rng| binomial(left, *count as f64 / pool as f64, rng));
            (left, pool) = (left - drawn, pool - count);
            for ([from, to], (a, b)) in cells.iter_mut().zip(pattern).filter_map(|(cell, it)| Some((cell, (*it)?))) {
                from.add(*gold, a, drawn as f64);
                to.add(*gold, b, drawn as f64);
            }
        }
    }
    let change = |cell: &[Confusion; 2]| {
        let [from, to] = cell.map(|confusion| confusion.metrics(fn_weight));
        METRICS.map(|name| from.iter().position(|it| it.0 == name).and_then(|at| Some(to[at].1? - from[at].1?)))
    };
    means(&cells.iter().map(change).collect::<Vec<_>>())
}

/// An exact binomial draw, by inversion outwards from the mode. It spares a draw for each of many thousand records.
pub fn binomial(trials: u64, chance: f64, rng: &mut Rng) -> u64 {
    if trials == 0 || chance >= 1.0 {
        return trials;
    }
    let (n, odds) = (trials as f64, chance / (1.0 - chance));
    let mode = ((n + 1.0) * chance).floor().min(n);
    let ways = libm::lgamma(n + 1.0) - libm::lgamma(mode + 1.0) - libm::lgamma(n - mode + 1.0);
    let peak = libm::exp(ways + mode * libm::log(chance) + (n - mode) * libm::log1p(-chance));
    let mut rest = rng.random::<f64>() - peak;
    let (mut low, mut high, mut below, mut above) = (mode, mode, peak, peak);
    while rest > 0.0 && below + above > 1e-18 {
        below *= low.max(0.0) / (n - low + 1.0) / odds;
        above *= (n - high).max(0.0) / (high + 1.0) * odds;
        (low, high) = (low - 1.0, high + 1.0);
        if rest <= below + above {
            return if rest <= below { low } else { high } as u64;
        }
        rest -= below + above;
    }
    mode as u64
}
