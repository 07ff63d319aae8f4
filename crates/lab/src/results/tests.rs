//! Invented records, and figures that can be worked out on paper.

use super::*;
use crate::{Arm, Backend, db::SetInfo};
use goldtrace_grade::{Options, Population, Rng, screening::Screening};
use goldtrace_model::{Decision, Digest, Task};
use rand::SeedableRng;
use serde_json::json;

/// `1` is an include, and `0` an exclude.
fn items(gold: &str) -> Vec<Item> {
    let item = |(at, label)| Item {
        key: format!("r{at:03}"),
        title: format!("<b>Invented {at}</b>"),
        r#abstract: String::new(),
        gold: if label == '1' { Decision::Include } else { Decision::Exclude },
        weight: 1.0,
    };
    gold.chars().enumerate().map(item).collect()
}

/// A word for each repeat. `?` is unparseable, `!` failed, `m` maybe include and `.` not run.
fn answers(said: &str) -> Vec<(Job, Answer)> {
    let mut all = Vec::new();
    for (repeat, word) in (0..).zip(said.split(' ')) {
        for (item, letter) in (0..).zip(word.chars()) {
            let Some(at) = "10m?!".find(letter) else { continue };
            let said = [Said::Include, Said::Exclude, Said::MaybeInclude, Said::Unparseable, Said::Failed][at];
            let reply = Some("<script>reply</script>".to_owned());
            let answer = Answer {
                said,
                score: None,
                reply,
                prompt_tokens: Some(3),
                completion_tokens: Some(1),
                latency_ms: None,
            };
            all.push((Job { arm: 0, set: 0, repeat, item }, answer));
        }
    }
    all
}

/// From words such as `a=0 b=1`.
fn arm(name: &str) -> Arm {
    let varied =
        name.split(' ').filter_map(|it| it.split_once('=')).map(|(a, b)| (a.to_owned(), b.to_owned())).collect();
    Arm { name: name.to_owned(), backend: Backend::Random, features: BTreeMap::new(), varied }
}

fn run(id: &str, arms: &[&str], reviews: usize, repeats: u32) -> Run {
    let set = |at| SetInfo {
        told: Default::default(),
        review: format!("review-{at}"),
        digest: Digest::of(b""),
        records: 0,
        shots: 0,
        prompts: Vec::new(),
    };
    let (arms, sets) = (arms.iter().map(|name| arm(name)).collect(), (0..reviews).map(set).collect());
    Run { id: id.to_owned(), name: id.to_owned(), seed: 1, repeats, fn_weight: 2.0, arms, sets, started: None }
}

/// Each review is its gold, and then what each arm said.
fn results(arms: &[&str], reviews: &[&[&str]]) -> Results {
    let run = run("run", arms, reviews.len(), reviews[0][1].split(' ').count() as u32);
    let said = |_: &Run, arm: u32, set: u32, _| Ok(answers(reviews[set as usize][arm as usize + 1]));
    Results::gather(&[run], |_, set| Ok(items(reviews[set as usize][0])), said).unwrap()
}

#[track_caller]
fn near(found: Option<f64>, wanted: f64) {
    assert!(found.is_some_and(|found| (found - wanted).abs() < 1e-9), "{found:?} is not {wanted}");
}

#[test]
fn undecided_results_are_counted_and_left_out_of_the_metrics() {
    // 3 true includes, 1 missed, 4 true excludes and 2 false includes.
    let results = results(&["a"], &[&["1111000000110", "11m0000011?!."]]);
    let arm = &results.arms[0];
    let counts = Counts {
        expected: 13,
        decided: 10,
        unparseable: 1,
        failed: 1,
        pending: 1,
        uncertain: 1,
        scored: 0,
        tokens: 48,
    };
    assert_eq!(arm.counts, counts);
    let wanted = [17.0 / 24.0, 10.0 / 600_f64.sqrt(), 3.0 / 7.0, 0.75, 4.0 / 6.0, 0.6, 0.8, 0.7, 6.0 / 9.0];
    SHOWN.iter().zip(wanted).for_each(|(metric, wanted)| near(arm.median(metric.0), wanted));
    assert_eq!((arm.median("wss95"), arm.median("agreement")), (None, None));
    assert!(results.text().contains("only 10 of 13 results (1 unparseable, 1 failed, 1 not run)"));
}

#[test]
fn a_median_leaves_out_what_is_undefined_and_says_so() {
    let results =
        results(&["a", "b"], &[&["1100", "1100", "????"], &["1100", "1010", "...."], &["1100", "1111", "!!!!"]]);
    near(results.arms[0].median("mcc"), 0.5);
    near(results.arms[0].median("balanced_accuracy"), 0.5);
    assert_eq!(results.arms[0].partly("mcc"), Some(2));
    assert!(results.arms[1].medians.values().all(Option::is_none));
    assert!(!results.html().0.contains("NaN"));
}

#[test]
fn repeats_are_averaged_and_their_spread_is_measured() {
    let results = results(&["a"], &[&["11000", "1100? 10000 ....."]]);
    near(results.arms[0].median("balanced_accuracy"), 0.875);
    near(results.arms[0].median("balanced_accuracy_sd"), 0.25 / 2_f64.sqrt());
    near(self::results(&["a"], &[&["11000", "1100? 10000"]]).arms[0].median("agreement"), 0.75);
}

#[test]
fn a_sample_gets_the_graders_plain_and_weighted_figures() {
    let mut items = items("1000");
    items[3].weight = 8.0;
    let (review, _) = score::review("sample", &items, &answers("1100"), 1, 2.0);
    near(review.get("specificity"), 2.0 / 3.0);
    near(review.get("weighted_specificity"), 0.9);

    let fact = |item: &Item| {
        let Item { key, gold, weight, .. } = item;
        let mut fact = json!({"id": key, "record": key, "decision": gold, "weight": *weight as u32, "cells": []});
        (fact["basis"], fact["stage"]) = (json!("recorded"), json!("abstract"));
        serde_json::from_str(&fact.to_string()).unwrap()
    };
    let gold = Screening::new(Task::Screening, items.iter().map(fact).collect(), &Default::default()).unwrap();
    let answer = br#"{"r000": "include", "r001": "include", "r002": "exclude", "r003": "exclude"}"#;
    let mut theirs = gold.grade(answer, &Options { fn_weight: 2.0, ..Options::default() }).metrics;
    theirs.retain(|name, _| name != "weighted_score" && name != "missing");
    assert_eq!(theirs.len(), 26);
    theirs.iter().for_each(|(name, value)| assert_eq!(review.get(name), *value, "{name}"));
}

#[test]
fn work_saved_reads_tied_records_together() {
    let saved = |gold: &str, scores: &[f64]| {
        score::work_saved(items(gold).iter().zip(scores).map(|(item, score)| (*score, item.gold, 1.0)).collect())
    };
    near(saved("10100", &[0.9, 0.8, 0.7, 0.2, 0.1]), 0.35);
    near(saved("11000", &[0.9, 0.5, 0.5, 0.5, 0.1]), 0.15);
    near(saved("10010", &[0.9, 0.5, 0.5, 0.5, 0.1]), 0.15);
    // 19 of 20 includes are enough.
    let scores: Vec<f64> = (0..40).map(|at| -f64::from(at)).collect();
    near(saved(&format!("{}{}1", "1".repeat(19), "0".repeat(20)), &scores), 0.95 - 19.0 / 40.0);
    assert_eq!(saved("00", &[0.9, 0.1]), None);
}

#[test]
fn an_effect_is_the_mean_over_pairs_on_what_both_decided() {
    let arms = ["a=0 b=0", "a=0 b=1", "a=1 b=0", "a=1 b=1", "other=1"];
    let results = results(&arms, &[&["111000", "100000", "100000", "11?000", "111000", "000000"]]);
    let [b, a] = &results.effects[..] else { panic!("two settings vary") };
    assert_eq!((&*a.setting, &*a.from, &*a.to, a.pairs, a.compared, a.expected), ("a", "0", "1", 2, 11, 12));
    near(a.metrics["recall"].difference, f64::midpoint(0.5, 2.0 / 3.0));
    assert_eq!([b.metrics["recall"].low, b.metrics["recall"].high], [Some(0.0); 2]);
}

#[test]
fn a_records_interval_is_the_binomial_one_and_is_seeded() {
    let said = |found: usize| "1".repeat(found) + &"0".repeat(200 - found);
    let recall = || results(&["a=0", "a=1"], &[&[&said(100), &said(20), &said(70)]]).effects.remove(0);
    let (effect, again) = (recall(), recall());
    let it = effect.metrics["recall"];
    // Half of 100 includes are gained, and the binomial's 2.5% and 97.5% points are 40 and 60.
    near(it.difference, 0.5);
    assert!((it.low.unwrap() - 0.4).abs() < 0.015 && (it.high.unwrap() - 0.6).abs() < 0.015, "{it:?}");
    assert_eq!((effect.resampled, effect.metrics["mcc"].low), ("records", again.metrics["mcc"].low));
}

#[test]
fn ten_reviews_are_resampled_whole() {
    let reviews: [&[&str]; 2] = [&["10", "00", "10"], &["10", "00", "00"]];
    let effect = results(&["a=0", "a=1"], &reviews.repeat(5)).effects.remove(0);
    let it = effect.metrics["recall"];
    assert_eq!((effect.resampled, effect.metrics["mcc"].difference), ("reviews", None));
    [(it.difference, 0.5), (it.low, 0.2), (it.high, 0.8)].into_iter().for_each(|(found, wanted)| near(found, wanted));
}

#[test]
fn binomial_draws_have_the_right_mean_and_variance() {
    let mut rng = Rng::seed_from_u64(1);
    for (trials, chance) in [(1, 0.5), (7, 0.95), (45_000, 0.3), (45_000, 1.0 / 45_000.0)] {
        let draws: Vec<f64> = (0..20_000).map(|_| effects::binomial(trials, chance, &mut rng) as f64).collect();
        let (centre, variance) = (trials as f64 * chance, trials as f64 * chance * (1.0 - chance));
        assert!(
            (goldtrace_model::stats::summary::mean(draws.iter().copied()).unwrap() - centre).abs()
                < 0.03 * variance.sqrt()
        );
        assert!(
            (goldtrace_model::stats::summary::mean(draws.iter().map(|it| (it - centre).powi(2))).unwrap() / variance
                - 1.0)
                .abs()
                < 0.06
        );
    }
}

#[test]
fn runs_on_different_records_are_flagged() {
    let differ = |other: &str| {
        let runs = [run("one", &["a"], 1, 1), run("two", &["a"], 1, 1), run("one", &["a"], 1, 1)];
        let gold = |run: &Run, _| Ok(items(if run.id == "one" { "10" } else { other }));
        let results = Results::gather(&runs, gold, |_, _, _, _| Ok(answers("10"))).unwrap();
        assert_eq!(results.arms.iter().map(|arm| &*arm.label).collect::<Vec<_>>(), ["one: a", "two: a"]);
        results.text().contains("different records")
    };
    assert_eq!([differ("10"), differ("11"), differ("100")], [false, true, true]);
}

#[test]
fn the_page_has_every_plot_and_keeps_text_as_text() {
    let page = results(&["<i>a</i>"], &[&[&"10".repeat(50), &"0?".repeat(50)]]).html().0;
    for kind in ["box", "scatter", "line", "radar"] {
        assert!(page.contains(&format!("<figure class=\"plot {kind}\">")), "{kind}");
    }
    assert!(["<script>", "<b>", "<i>"].iter().all(|tag| !page.contains(tag)));
    assert_eq!(page.matches("&lt;script&gt;reply").count(), 2 * LISTED);
    assert!(page.contains("missed include 50, unparseable 50"));
}

#[test]
fn the_recall_curve_crosses_ties_in_a_straight_line() {
    // The first quarter holds one of two includes, and the other is somewhere in the rest.
    let curve = &results(&["a"], &[&["1100", "1000"]]).arms[0].reviews[0].curves[0];
    [(0, 0.0), (5, 0.5), (11, 0.7), (20, 1.0)].into_iter().for_each(|(step, recall)| near(Some(curve[step]), recall));
}
