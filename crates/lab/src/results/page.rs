//! Results as a page.

use super::effects::{ENOUGH_REVIEWS, RESAMPLES};
use super::score::{Counts, Review};
use super::{LISTED, Results, SHOWN, Scored, figure, plots, runs, text::signed};
use goldtrace_page::parts::scrolling;
use indexmap::IndexSet;
use maud::{Markup, html};

/// An end of an interval that is this near to 0 is 0, but for rounding.
const NOISE: f64 = 1e-9;
const COUNTS: [&str; 4] = ["Decided", "Unparseable", "Failed", "Not run"];
const VERDICTS: [(&str, &str); 4] = [
    ("missed-include", "missed include"),
    ("false-include", "false include"),
    ("unparseable", "unparseable"),
    ("failed", "failed"),
];

/// The first heading is the rows' own, and the rest head numbers.
fn table<'a>(label: &str, first: &str, rest: impl IntoIterator<Item = &'a str>, rows: &Markup) -> Markup {
    let head = html! { th scope="col" { (first) } @for name in rest { th.n scope="col" { (name) } } };
    scrolling(label, &html! { table.results { thead { tr { (head) } } tbody { (rows) } } })
}

fn counts(counts: Counts) -> Markup {
    html! {
        td.n { @if counts.thin() { span.badge.warn { "few" } " " } (counts.decided) small { "of " (counts.expected) } }
        @for count in [counts.unparseable, counts.failed, counts.pending] { td.n { (count) } }
    }
}

fn named(at: usize, arm: &Scored) -> Markup {
    html! { th scope="row" { (goldtrace_page::plot::key(at)) (arm.label) } }
}

fn medians(arms: &[Scored]) -> Markup {
    let costs: IndexSet<String> = arms.iter().map(|arm| arm.fn_weight.to_string()).collect();
    let rows = html! {
        @for (at, arm) in arms.iter().enumerate() {
            tr {
                (named(at, arm))
                @for (metric, ..) in SHOWN {
                    td.n {
                        (figure(arm.median(metric)))
                        @if let Some(count) = arm.partly(metric) { small { (count) " of " (arm.reviews.len()) " reviews" } }
                        @if metric == "wss95" && (1..arm.counts.decided).contains(&arm.counts.scored) {
                            small { (arm.counts.scored) " with a score" }
                        }
                    }
                }
                (counts(arm.counts))
            }
        }
    };
    html! {
        h2 { "Medians over reviews" }
        p {
            "The figures cover the decided results only. An unparseable reply or a failed call is no decision. "
            "Each review counts once, as the mean of its repeats. A dash is undefined."
        }
        (table("Medians", "Arm", SHOWN.map(|it| it.2).into_iter().chain(COUNTS), &rows))
        p.muted {
            "BAcc is balanced accuracy, MCC the Matthews correlation, Spec specificity, Prec precision, NPV the negative "
            "predictive value and Acc accuracy. WSS95 is the work saved at 95% recall, which needs scores: a record without one counts as read. "
            "In kappa, a missed include costs " (Vec::from_iter(costs).join(" or ")) " false includes."
        }
    }
}

fn effects(results: &Results) -> Markup {
    let rows = html! {
        @for effect in &results.effects {
            tr {
                th scope="row" { (results.change(effect)) }
                td.n { (effect.compared) " of " (effect.expected) }
                @for it in effect.metrics.values() {
                    td.n {
                        @if it.low > Some(NOISE) || it.high.is_some_and(|high| high < -NOISE) { strong { (signed(it.difference)) } }
                        @else { (signed(it.difference)) }
                        @if it.low.is_some() { small { (figure(it.low)) " to " (figure(it.high)) } }
                        @if (1..effect.reviews).contains(&it.reviews) { small { (it.reviews) " of " (effect.reviews) " reviews" } }
                    }
                }
                td.n { (effect.pairs) } td.n { (effect.resampled) }
            }
        }
    };
    let head = ["Compared", "Balanced accuracy", "MCC", "Recall", "Kappa", "Pairs", "Resampled"];
    html! {
        h2 { "Effects" }
        @if results.effects.is_empty() { p { "No two arms of a run differ in exactly one setting." } } @else {
            p {
                "The mean difference between arms that differ in one setting, on the results that both decided. "
                "Each 95% interval is from " (RESAMPLES) " paired resamples. Bold means that it leaves out 0. "
                "With " (ENOUGH_REVIEWS) " reviews or more, reviews are resampled. With fewer, records are resampled "
                "within each label, and the interval speaks of these reviews alone."
            }
            (table("Effects", "Change", head, &rows))
        }
    }
}

fn stability(arms: &[Scored]) -> Markup {
    let rows = html! {
        @for (at, arm) in arms.iter().enumerate().filter(|(_, arm)| arm.repeats > 1) {
            tr {
                (named(at, arm)) td.n { (arm.repeats) }
                @for metric in ["agreement", "balanced_accuracy_sd"] { td.n { (figure(arm.median(metric))) } }
                (counts(arm.counts))
            }
        }
    };
    let head = ["Repeats", "Same decision", "SD of balanced accuracy"].into_iter().chain(COUNTS);
    html! {
        @if arms.iter().any(|arm| arm.repeats > 1) {
            h2 { "Stability over repeats" }
            p { "Medians over reviews. “Same decision” is a share of the records that were decided in every repeat." }
            (table("Stability", "Arm", head, &rows))
        }
    }
}

fn reviews(arm: &Scored) -> Markup {
    let row = |review: &Review, prefix: &str, note: &str| {
        html! {
            tr {
                th scope="row" { (review.review) (note) }
                td.n { (review.includes) " of " (review.records) } (counts(review.counts))
                @for (metric, ..) in SHOWN { td.n { (figure(review.get(&format!("{prefix}{metric}")))) } }
            }
        }
    };
    let rows = html! {
        @for review in &arm.reviews {
            (row(review, "", ""))
            @if review.metrics.contains_key("weighted_kappa") { (row(review, "weighted_", ", weighted to its search")) }
        }
    };
    let head = ["Includes"].into_iter().chain(COUNTS).chain(SHOWN.map(|it| it.2));
    html! { details { summary { (arm.label) } (table(&format!("Reviews of {}", arm.label), "Review", head, &rows)) } }
}

fn mistakes(arm: &Scored) -> Markup {
    let kinds: Vec<_> = VERDICTS.iter().filter_map(|(key, words)| Some((words, arm.mistakes.get(key)?))).collect();
    let tally: Vec<_> = kinds.iter().map(|(words, it)| format!("{words} {}", it.count)).collect();
    let cards = html! {
        @for (words, mistakes) in &kinds { @for it in &mistakes.first {
            article.card.misclassified {
                h3 { span.badge.bad { (words) } " " (it.title) }
                p.muted { (it.review) ", record " (it.record) @if arm.repeats > 1 { ", repeat " (it.repeat) } ". Read as: " (it.said.name()) "." }
                dl {
                    dt { "Abstract" } dd.words { @if it.r#abstract.is_empty() { "none" } @else { (it.r#abstract) } }
                    @if !it.reply.is_empty() { dt { "Reply" } dd.words { (it.reply) } }
                }
            }
        } }
    };
    html! {
        @if kinds.is_empty() { p { (arm.label) ": none." } } @else {
            details {
                summary { (arm.label) " " span.muted { "(" (tally.join(", ")) ")" } }
                (cards)
            }
        }
    }
}

pub fn page(results: &Results) -> Markup {
    let arms = &results.arms;
    html! {
        (runs::table(&results.described))
        @if !results.cautions.is_empty() {
            h2 { "Cautions" }
            ul.cautions { @for caution in &results.cautions { li { (caution) } } }
        }
        (medians(arms))
        (effects(results))
        (stability(arms))
        h2 { "Plots" }
        (plots::plots(arms))
        h2 { "By review" }
        @for arm in arms { (reviews(arm)) }
        h2 { "Misclassified and undecided records" }
        p { "The first " (LISTED) " records of each kind. The misclassified CSV table has them all." }
        @for arm in arms { (mistakes(arm)) }
    }
}
