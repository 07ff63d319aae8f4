//! One arm's figures on one review. The metrics are the grader's own.

use crate::{Answer, Item, Said, db::Job};
use goldtrace_grade::screening::Confusion;
use goldtrace_model::Decision;
use goldtrace_model::stats::summary::{deviation, mean};
use indexmap::IndexMap;
use serde::Serialize;

/// By name. `None` is undefined.
pub type Metrics = IndexMap<String, Option<f64>>;

/// Figures that rest on less than this share of the results are flagged.
const MOST: f64 = 0.9;
/// So are figures that rest on fewer decisions than this.
const FEW: u64 = 30;
/// A recall curve has a point at every 5% of the records.
pub const STEPS: usize = 20;

/// What became of the results: one is expected for each record and repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    pub expected: u64,
    pub decided: u64,
    pub unparseable: u64,
    pub failed: u64,
    pub pending: u64,
    /// Of the decided.
    pub uncertain: u64,
    /// Of the decided.
    pub scored: u64,
    pub tokens: u64,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.expected += other.expected;
        self.decided += other.decided;
        self.unparseable += other.unparseable;
        self.failed += other.failed;
        self.pending += other.pending;
        self.uncertain += other.uncertain;
        self.scored += other.scored;
        self.tokens += other.tokens;
    }

    pub fn thin(self) -> bool {
        self.decided < FEW || (self.decided as f64) < MOST * self.expected as f64
    }
}

#[derive(Debug, Serialize)]
pub struct Review {
    pub review: String,
    pub records: usize,
    pub includes: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// Whether its figures rest on few results.
    pub thin: bool,
    /// Means over the repeats.
    pub metrics: Metrics,
    /// For each repeat that decided an include.
    #[serde(skip)]
    pub curves: Vec<[f64; STEPS + 1]>,
}

impl Review {
    pub fn get(&self, metric: &str) -> Option<f64> {
        self.metrics.get(metric).copied().flatten()
    }
}

/// Each record's decision, by repeat and then by record.
pub type Decisions = Vec<Vec<Option<Decision>>>;

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// Interpolates, as R and NumPy do by default.
pub fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let at = sorted.len().checked_sub(1)? as f64 * share;
    let (low, high) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    Some(low + (high - low) * at.fract())
}

/// The share of records left unread at 95% recall, less 0.05, reading from the highest score down. Records with
/// the same score are read together, so their order cannot help.
pub fn work_saved(mut ranked: Vec<(f64, Decision, f64)>) -> Option<f64> {
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let all = |part: &[(f64, Decision, f64)]| part.iter().map(|it| it.2).sum::<f64>();
    let includes =
        |part: &[(f64, Decision, f64)]| part.iter().filter(|it| it.1 == Decision::Include).map(|it| it.2).sum::<f64>();
    let (total, wanted) = (all(&ranked), includes(&ranked));
    let (mut read, mut found) = (0.0, 0.0);
    ranked.chunk_by(|a, b| a.0 == b.0).find_map(|tied| {
        read += all(tied);
        found += includes(tied);
        (wanted > 0.0 && found * 20.0 >= wanted * 19.0).then(|| 0.95 - read / total)
    })
}

/// Recall against the share read, by score, or with the arm's includes first if a score is missing. Within a tie it
/// is the mean over all orders.
fn curve(decided: &[(&Item, Decision, Option<f64>)]) -> Option<[f64; STEPS + 1]> {
    let (scored, included) = (decided.iter().all(|it| it.2.is_some()), |it| f64::from(it == Decision::Include));
    let mut ranked: Vec<_> =
        decided.iter().map(|it| (it.2.filter(|_| scored).unwrap_or(included(it.1)), included(it.0.gold))).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut curve, mut read, all) = ([0.0; STEPS + 1], 0.0, ranked.iter().map(|it| it.1).sum::<f64>());
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let found: f64 = tied.iter().map(|it| it.1).sum();
        for (step, recall) in curve.iter_mut().enumerate().filter(|_| found > 0.0) {
            let reached = ((step * ranked.len()) as f64 / STEPS as f64 - read) / tied.len() as f64;
            *recall += reached.clamp(0.0, 1.0) * found / all;
        }
        read += tied.len() as f64;
    }
    (all > 0.0).then_some(curve)
}

/// The figures of one repeat. As in the grader, the plain ones count each record once, and a sample also gets
/// `weighted_` ones for the search that it stands for.
fn figures(decided: &[(&Item, Decision, Option<f64>)], sampled: bool, fn_weight: f64) -> Metrics {
    let mut metrics = Metrics::new();
    for (prefix, weighted) in [("", false), ("weighted_", true)].into_iter().filter(|it| sampled || !it.1) {
        let (mut confusion, mut ranked) = (Confusion::default(), Vec::new());
        for &(item, given, score) in decided {
            let weight = if weighted { item.weight } else { 1.0 };
            confusion.add(item.gold, given, weight);
            // A record without a score cannot be ranked, so a person has to read it.
            ranked.push((score.unwrap_or(f64::INFINITY), item.gold, weight));
        }
        let saved = decided.iter().any(|it| it.2.is_some()).then(|| work_saved(ranked)).flatten();
        let all = confusion.metrics(fn_weight).into_iter().chain([("wss95", saved)]);
        metrics.extend(all.map(|(name, value)| (format!("{prefix}{name}"), value.filter(|_| !decided.is_empty()))));
    }
    metrics
}

/// Of the records decided in every repeat, the share with one decision throughout.
fn agreement(decisions: &Decisions) -> Option<f64> {
    let first = decisions.first().filter(|_| decisions.len() > 1)?;
    let whole = (0..first.len()).filter(|&item| decisions.iter().all(|repeat| repeat[item].is_some()));
    mean(whole.map(|item| f64::from(decisions.iter().all(|repeat| repeat[item] == first[item]))))
}

pub fn review(
    name: &str,
    items: &[Item],
    results: &[(Job, Answer)],
    repeats: u32,
    fn_weight: f64,
) -> (Review, Decisions) {
    let expected = items.len() as u64 * u64::from(repeats);
    let mut counts = Counts { expected, pending: expected, ..Counts::default() };
    let mut decisions = vec![vec![None; items.len()]; repeats as usize];
    let mut decided = vec![Vec::new(); repeats as usize];
    for (job, answer) in results {
        let (repeat, item) = (job.repeat as usize, job.item as usize);
        counts.pending -= 1;
        counts.tokens +=
            [answer.prompt_tokens, answer.completion_tokens].into_iter().flatten().map(u64::from).sum::<u64>();
        counts.unparseable += u64::from(answer.said == Said::Unparseable);
        counts.failed += u64::from(answer.said == Said::Failed);
        counts.uncertain += u64::from(matches!(answer.said, Said::MaybeInclude | Said::MaybeExclude));
        if let Some(decision) = answer.said.decision() {
            counts.decided += 1;
            counts.scored += u64::from(answer.score.is_some());
            decisions[repeat][item] = Some(decision);
            decided[repeat].push((&items[item], decision, answer.score));
        }
    }
    let sampled = items.iter().any(|item| item.weight != 1.0);
    let each: Vec<Metrics> = decided.iter().map(|decided| figures(decided, sampled, fn_weight)).collect();
    let over = |metric: &str| each.iter().filter_map(|it| it[metric]).collect::<Vec<_>>();
    let names = each.first().into_iter().flat_map(Metrics::keys);
    let mut metrics: Metrics = names.map(|name| (name.clone(), mean(over(name)))).collect();
    metrics.insert("agreement".to_owned(), agreement(&decisions));
    metrics.insert("balanced_accuracy_sd".to_owned(), deviation(&over("balanced_accuracy")));
    let curves = decided.iter().filter_map(|decided| curve(decided)).collect();
    let includes = items.iter().filter(|item| item.gold == Decision::Include).count();
    (
        Review {
            review: name.to_owned(),
            records: items.len(),
            includes,
            counts,
            thin: counts.thin(),
            metrics,
            curves,
        },
        decisions,
    )
}
