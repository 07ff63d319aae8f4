//! Box, scatter, line and radar plots of the arms.

use super::score::{Review, STEPS, quantile};
use super::{SHOWN, Scored, figure};
use goldtrace_model::stats::summary::mean;
use goldtrace_page::plot::*;
use indexmap::IndexSet;
use maud::{Markup, html};
use std::f64::consts::TAU;

fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() > most { text.chars().take(most - 1).chain(['…']).collect() } else { text.to_owned() }
}

/// `low` is the least that the metric can be.
fn boxes(arms: &[Scored], metric: &str, name: &str, low: f64) -> Markup {
    let step = (260.0 / arms.len().max(1) as f64).clamp(24.0, 52.0);
    let (bottom, x) = (TOP + step * arms.len() as f64, |value: f64| across((value - low) / (1.0 - low)));
    let drawing = html! {
        (x_axis(name, bottom, &steps(low)))
        @for (at, arm) in arms.iter().enumerate() {
            @let (y, values) = (TOP + step * (at as f64 + 0.5), arm.values(metric));
            (words((LEFT - 26.0, y + 4.0), "end", &(at + 1).to_string()))
            (series(at, &marker(at, (LEFT - 17.0, y), &arm.label)))
            @if let [Some(least), Some(lower), Some(middle), Some(upper), Some(most)] = QUARTERS.map(|it| quantile(&values, it).map(x)) {
                (series(at, &html! {
                    title { (arm.label) ": median " (figure(arm.median(metric))) }
                    path.trace d=(format!("M{least:.1} {:.1}v8m0-4H{lower:.1}M{upper:.1} {y:.1}H{most:.1}m0-4v8", y - 4.0)) {}
                    rect x=(px(lower)) y=(px(y - 8.0)) width=(px(upper - lower)) height="16" {}
                    path.median d=(format!("M{middle:.1} {:.1}v20", y - 10.0)) {}
                }))
            } @else { (words((across(0.5), y + 4.0), "middle", "undefined")) }
        }
    };
    let note = "Each arm's median, quartiles and range over the reviews.";
    plot("box", bottom + 42.0, &format!("{name} by arm"), note, &drawing)
}

fn scatter(arms: &[Scored]) -> Markup {
    let drawing = html! {
        (x_axis("Specificity", BOTTOM, &steps(0.0))) (y_axis("Recall", &steps(0.0))) (rule((LEFT, TOP), (RIGHT, BOTTOM)))
        @for (at, arm) in arms.iter().enumerate() {
            (series(at, &html! {
                @for review in &arm.reviews {
                    @if let Some((x, y)) = review.get("specificity").zip(review.get("recall")) {
                        (marker(at, (across(x), up(y)), &format!("{}, {}: recall {y:.3}, specificity {x:.3}", arm.label, review.review)))
                    }
                }
            }))
        }
    };
    let note = "A point for each arm and review. The diagonal is chance, and the top right is best.";
    plot("scatter", BOTTOM + 42.0, "Recall against specificity", note, &drawing)
}

fn line(arms: &[Scored]) -> Markup {
    let names: IndexSet<&str> = arms.iter().flat_map(|arm| &arm.reviews).map(|it| it.review.as_str()).collect();
    let x = |at: usize| across((at as f64 + 0.5) / names.len() as f64);
    let drawing = html! {
        (y_axis("Balanced accuracy", &steps(0.0)))
        @for (at, name) in names.iter().enumerate().step_by(names.len().div_ceil(20).max(1)) {
            g transform="rotate(-90)" { (words((-BOTTOM - 8.0, x(at) + 4.0), "end", &shortened(name, 15))) }
        }
        @for (at, arm) in arms.iter().enumerate() {
            @let value = |name: &str| arm.reviews.iter().find(|it| it.review == name)?.get("balanced_accuracy");
            @let points: Vec<_> = names.iter().enumerate().map(|(at, name)| Some((x(at), up(value(name)?)))).collect();
            (series(at, &html! {
                (trace(at, &points))
                @for (name, point) in names.iter().zip(&points) {
                    @if let Some(point) = point { (marker(at, *point, &format!("{}, {name}: {}", arm.label, figure(value(name))))) }
                }
            }))
        }
    };
    let longest = names.iter().map(|name| name.chars().count().min(15)).max().unwrap_or(0);
    plot("line", BOTTOM + 16.0 + 7.5 * longest as f64, "Balanced accuracy by review", "A gap is undefined.", &drawing)
}

fn recall_curves(arms: &[Scored]) -> Markup {
    let point = |arm: &Scored, step: usize| {
        let recall = |review: &Review| mean(review.curves.iter().map(|curve| curve[step]));
        Some((across(step as f64 / STEPS as f64), up(mean(arm.reviews.iter().filter_map(recall))?)))
    };
    let drawing = html! {
        (x_axis("Share of the decided records read", BOTTOM, &steps(0.0))) (y_axis("Recall", &steps(0.0))) (rule((LEFT, BOTTOM), (RIGHT, TOP)))
        @for (at, arm) in arms.iter().enumerate() {
            @let points: Vec<_> = (0..=STEPS).map(|step| point(arm, step)).collect();
            (series(at, &html! {
                (trace(at, &points))
                @for point in points.iter().flatten().skip(1 + at % 4).step_by(4) { (marker(at, *point, &arm.label)) }
            }))
        }
    };
    let note = "The mean over reviews, reading by score, or else the arm's includes first. The diagonal is chance.";
    plot("line", BOTTOM + 42.0, "Recall against the share read", note, &drawing)
}

fn radar(arms: &[Scored]) -> Markup {
    let spokes = &SHOWN[..9];
    let place = |spoke: usize, value: f64| {
        let (sin, cos) = (TAU * spoke as f64 / spokes.len() as f64).sin_cos();
        (WIDTH / 2.0 + 125.0 * value.max(0.0) * sin, 158.0 - 125.0 * value.max(0.0) * cos)
    };
    let drawing = html! {
        @for (at, (_, _, name)) in spokes.iter().enumerate() {
            (rule(place(at, 0.0), place(at, 1.0)))
            @for share in &QUARTERS[1..] { (rule(place(at, *share), place(at + 1, *share))) }
            @let (x, y) = place(at, 1.18);
            (words((x, y + 6.0), "middle", name))
        }
        @for (at, arm) in arms.iter().enumerate() {
            @let points: Vec<_> = spokes.iter().enumerate().map(|(at, it)| Some(place(at, arm.median(it.0)?))).collect();
            (series(at, &html! {
                (trace(at, &[&points[..], &points[..1]].concat()))
                @for ((metric, name, _), point) in spokes.iter().zip(&points) {
                    @if let Some(point) = point { (marker(at, *point, &format!("{}, {name}: {}", arm.label, figure(arm.median(metric))))) }
                }
            }))
        }
    };
    let note = "The centre is 0 or less, and the rim is 1. A gap is undefined. BAcc is balanced accuracy.";
    plot("radar", 314.0, "Medians of the metrics", note, &drawing)
}

pub fn plots(arms: &[Scored]) -> Markup {
    html! {
        ul.legend aria-label="Arms" {
            @for (at, arm) in arms.iter().enumerate() {
                li { (key(at)) (arm.label) @if arm.thin { " " span.badge.warn { (arm.counts.decided) " of " (arm.counts.expected) " decided" } } }
            }
        }
        .plots {
            (boxes(arms, "balanced_accuracy", "Balanced accuracy", 0.0)) (boxes(arms, "mcc", "MCC", -1.0))
            (scatter(arms)) (recall_curves(arms))
            @if arms.iter().any(|arm| arm.reviews.len() > 1) { (line(arms)) }
            (radar(arms))
        }
    }
}
