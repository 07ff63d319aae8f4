//! A forest plot. It is a table with a small drawing in each row, so that its text wraps and its links are links.

use super::axis::{Axis, Interval};
use super::{ReviewData, fact_link, inputs, near};
use crate::site::{facts::stored, words::number};
use goldtrace_gold::{AnyFact, analysis};
use goldtrace_model::stats::dist::normal_quantile;
use goldtrace_model::{AnalysisFact, ArmInput, Better, EffectInput, Measure, Model, Positive, Reported, Task};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// With more rows, the pooled result and the axis stay at the foot of the screen.
const SHORT_ROWS: usize = 12;

fn pooled(fact: &AnalysisFact) -> Interval {
    let it = &fact.pooled;
    Interval { low: it.ci_low.to_f64(), mid: it.estimate.to_f64(), high: it.ci_high.to_f64() }
}

pub fn prediction(fact: &AnalysisFact) -> Option<[f64; 2]> {
    Some([fact.pooled.pi_low?.to_f64(), fact.pooled.pi_high?.to_f64()])
}

/// On the scale that people read, with enough decimals to tell the pooled limits apart.
pub fn shown(fact: &AnalysisFact, number: f64) -> String {
    let (measure, Interval { low, high, .. }) = (fact.method.measure, pooled(fact));
    let decimals = (-libm::log10(measure.shown(high) - measure.shown(low))).ceil().clamp(1.0, 5.0) as usize + 1;
    format!("{:.decimals$}", measure.shown(number)).replace('-', "−")
}

fn worded(fact: &AnalysisFact, it: Interval) -> String {
    format!("{} [{}, {}]", shown(fact, it.mid), shown(fact, it.low), shown(fact, it.high))
}

pub fn result(fact: &AnalysisFact) -> String {
    format!("{} {}", fact.method.measure, worded(fact, pooled(fact)))
}

/// What the right side stands for: as declared, or else as all the arms' outcomes agree.
fn positive(data: &ReviewData<'_>, fact: &AnalysisFact) -> Option<Positive> {
    fact.positive.or_else(|| {
        let arms = fact.calc.inputs.iter().map(|input| Some(input.experimental.as_ref()?.id.as_str()));
        let arms: BTreeSet<&str> = arms.collect::<Option<_>>()?;
        let ways = data.trails.iter().filter_map(|trail| match &trail.fact {
            Some(AnyFact::Arm(arm)) if arms.contains(arm.id.as_str()) => Some(arm.better),
            _ => None,
        });
        match Vec::from_iter(ways.collect::<BTreeSet<_>>())[..] {
            [Some(Better::Higher)] => Some(Positive::Benefit),
            [Some(Better::Lower)] => Some(Positive::Harm),
            _ => None,
        }
    })
}

fn drawing(axis: &Axis, marks: &Markup) -> Markup {
    html! { td.plot { svg aria-hidden="true" { line.null x1=(axis.x(0.0)) x2=(axis.x(0.0)) y2="100%" {} (marks) } } }
}

fn line(axis: &Axis, [low, high]: [f64; 2]) -> Markup {
    html! {
        line x1=(axis.x(low)) x2=(axis.x(high)) y1="50%" y2="50%" {}
        @if !axis.holds(low.min(0.0)) { svg.cut x=(axis.x(low)) y="50%" { path d="M-2 0l8-4v8z" {} } }
        @if !axis.holds(high.max(0.0)) { svg.cut x=(axis.x(high)) y="50%" { path d="M2 0l-8-4v8z" {} } }
    }
}

/// `size` is the weight as a share of the largest, to which the square's area is proportional above a least size.
fn effect(axis: &Axis, it: Interval, size: f64) -> Markup {
    let half = (6.0 * size.max(0.0).sqrt()).max(2.0);
    html! {
        (line(axis, [it.low, it.high]))
        @if axis.holds(it.mid) {
            svg x=(axis.x(it.mid)) y="50%" { path d=(format!("M-{half:.1}-{half:.1}H{half:.1}V{half:.1}H-{half:.1}z")) {} }
        }
    }
}

fn diamond(axis: &Axis, it: Interval) -> Markup {
    let [left, mid, right] = [it.low, it.mid, it.high].map(|number| axis.place(number));
    html! {
        svg viewBox="0 0 100 10" preserveAspectRatio="none" {
            path.diamond d=(format!("M{left:.2} 5L{mid:.2} 2L{right:.2} 5L{mid:.2} 8z")) {}
        }
    }
}

fn arm(arm: &ArmInput) -> Markup {
    html! {
        a href=(fact_link(Task::Extraction, &arm.id)) {
            @match arm.reported() {
                Some(Reported::Counts { events, n }) => { (number(events)) "/" (number(n)) }
                Some(Reported::Scores { mean, sd, n } | Reported::Change { mean, sd, n }) => { (number(mean)) " (" (number(sd)) "), n " (number(n)) }
                Some(Reported::Contrast { .. } | Reported::LogRank { .. }) | None => {}
            }
        }
    }
}

fn label(data: &ReviewData<'_>, fact: &AnalysisFact, input: &EffectInput) -> Markup {
    html! {
        @match input.experimental.as_ref().zip(input.control.as_ref()) {
            Some((one, two)) => {
                a.study href=(fact_link(Task::Extraction, &one.id)) { (input.study) } " "
                small { (input.label) ": " (arm(one)) " vs " (arm(two)) }
            },
            None => {
                @let cells = stored::link(data, (fact, input)).unwrap_or_else(|| inputs::link(fact, input));
                a.study href=(near(&cells)) { (input.study) } " " small { (input.label) }
            },
        }
    }
}

fn caption(fact: &AnalysisFact) -> Markup {
    let method = &fact.method;
    html! {
        "Each row is one effect with its " (method.percent()) " interval, and links to its source. An arrow marks an interval that is cut."
        @if method.measure.is_ratio() { " The axis is logarithmic." }
        @if fact.calc.inputs.iter().any(|it| it.experimental.is_some()) && matches!(method.measure, Measure::Md | Measure::Smd) {
            " Arms are given as mean (SD), n."
        }
        @if method.rho.is_some() {
            " A weight is the effect's share of the estimate. Correlated effects split their study's, so one can be negative."
        }
        @if method.rho.is_some() && method.model != Model::Che { " k counts a study's combined effects once." }
        @if fact.calc.inputs.iter().any(|it| it.reversed) { " Signs are reversed where needed, so that all point the same way." }
    }
}

pub fn plot(data: &ReviewData<'_>, fact: &AnalysisFact) -> Markup {
    let upper = fact.method.level.map_or(0.975, |level| f64::midpoint(level, 1.0));
    let interval = |input: &EffectInput| {
        let (mid, reach) = (input.yi.to_f64(), normal_quantile(upper) * input.vi.to_f64().sqrt());
        Interval { low: mid - reach, mid, high: mid + reach }
    };
    let effects: Vec<Interval> = fact.calc.inputs.iter().map(interval).collect();
    let axis = &Axis::new(&effects, pooled(fact), fact.method.measure.is_ratio());
    let shares = analysis::shares(fact).unwrap_or_default();
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let decimals = if effects.len() > 100 { 2 } else { 1 };
    let sides = positive(data, fact).map(|it| match it {
        Positive::Benefit => ["control", "experimental"],
        Positive::Harm => ["experimental", "control"],
    });
    html! {
        table.forest.long[effects.len() > SHORT_ROWS] {
            caption { (caption(fact)) }
            thead { tr { th { "Study" } td.plot {} th.n { (fact.method.measure) " [" (fact.method.percent()) " CI]" } th.n { "Weight" } } }
            tbody {
                @for (at, (input, it)) in fact.calc.inputs.iter().zip(&effects).enumerate() {
                    tr {
                        th scope="row" { (label(data, fact, input)) }
                        (drawing(axis, &effect(axis, *it, shares.get(at).map_or(0.0, |share| share / largest))))
                        td.n { (worded(fact, *it)) }
                        td.n { @if let Some(share) = shares.get(at) { (format!("{:.decimals$}%", 100.0 * share)) } }
                    }
                }
            }
            tfoot {
                tr {
                    th scope="row" { "Pooled (" (fact.method.model) ", k = " (fact.pooled.k) ")" }
                    (drawing(axis, &diamond(axis, pooled(fact))))
                    td.n { (worded(fact, pooled(fact))) }
                    td.n { @if !shares.is_empty() { "100%" } }
                }
                @if let Some([low, high]) = prediction(fact) {
                    tr.prediction {
                        th scope="row" { "Prediction interval" }
                        (drawing(axis, &line(axis, [low, high])))
                        td.n { "[" (shown(fact, low)) ", " (shown(fact, high)) "]" }
                        td {}
                    }
                }
                tr.axis {
                    td {}
                    td.plot {
                        svg aria-hidden="true" {
                            line x1=(axis.x(f64::NEG_INFINITY)) x2=(axis.x(f64::INFINITY)) y1="1" y2="1" {}
                            @for (at, text) in axis.ticks() {
                                line x1=(axis.x(at)) x2=(axis.x(at)) y2="6" {}
                                text x=(axis.x(at)) y="20" { (text.replace('-', "−")) }
                            }
                        }
                        @if let Some([left, right]) = sides {
                            div.favours { span { "← favours " (left) } span { "favours " (right) " →" } }
                        }
                    }
                    td colspan="2" {}
                }
            }
        }
    }
}
