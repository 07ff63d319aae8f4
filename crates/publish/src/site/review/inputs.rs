//! The effects that enter an analysis: each one's formula with its numbers, or its stored cells.

use super::{ReviewData, fact_link, forest, links, near};
use crate::site::{facts::stored, words::number};
use goldtrace_model::{AnalysisFact, ArmInput, EffectInput, Measure, Method, Model, Reported, Task, Value, Variant};
use maud::{Markup, html};

fn anchor(input: &EffectInput) -> String {
    format!("row-{}", input.row)
}

pub fn link(fact: &AnalysisFact, input: &EffectInput) -> String {
    format!("{}#{}", near(&links::page_of(Task::Analysis, &fact.id)), anchor(input))
}

/// The lines that lead to the effect `y` and its variance `v`, as `stats::effect` computes them.
fn steps(input: &EffectInput, method: &Method) -> (Vec<String>, [String; 2]) {
    match (input.reported(), input.experimental.as_ref().zip(input.control.as_ref())) {
        (Some(Reported::Scores { .. } | Reported::Change { .. }), Some((one, two))) => from_scores(one, two, method),
        (Some(Reported::Counts { .. }), Some((one, two))) => from_counts(one, two, method),
        (Some(Reported::LogRank { .. }), _) => {
            (Vec::new(), ["o_minus_e / variance", "1 / variance"].map(str::to_owned))
        }
        (Some(Reported::Contrast { .. }) | None, _) | (_, None) => (Vec::new(), ["estimate", "se²"].map(str::to_owned)),
    }
}

fn numbers(arms: [&ArmInput; 2], name: &str) -> [f64; 2] {
    arms.map(|arm| arm.values.get(name).map_or(f64::NAN, |it| it.to_f64()))
}

fn from_scores(one: &ArmInput, two: &ArmInput, method: &Method) -> (Vec<String>, [String; 2]) {
    let written = |name: &str| {
        [one, two].map(|arm| match arm.values.get(name) {
            Some(number) if number.to_f64() < 0.0 => format!("({number})"),
            number => number.map(ToString::to_string).unwrap_or_default(),
        })
    };
    let [n1, n2] = numbers([one, two], "n");
    let total = n1 + n2;
    let approximate = format!("(1 − 3/(4 × {total} − 9))");
    let ([m1, m2], [s1, s2]) = (written("mean"), written("sd"));
    let df = total - 2.0;
    let d = format!("d = ({m1} − {m2}) / √((({n1} − 1) × {s1}² + ({n2} − 1) × {s2}²) / {df})");
    let variance = |of: &str| format!("1/{n1} + 1/{n2} + {of}²/(2 × {total})");
    match (method.measure, method.variant) {
        (Measure::Md, _) => (Vec::new(), [format!("{m1} − {m2}"), format!("{s1}²/{n1} + {s2}²/{n2}")]),
        (_, Variant::Revman) => {
            (vec![d], [format!("d × {approximate}"), format!("1/{n1} + 1/{n2} + y²/(2 × ({total} − 3.94))")])
        }
        (_, Variant::Metapsy) => (vec![d], [format!("d × {approximate}"), variance("d")]),
        _ => (vec![d], [format!("d × Γ({df}/2) / (√({df}/2) × Γ(({df} − 1)/2))"), variance("y")]),
    }
}

fn from_counts(one: &ArmInput, two: &ArmInput, method: &Method) -> (Vec<String>, [String; 2]) {
    let [n1, n2] = numbers([one, two], "n");
    let [a, c] = numbers([one, two], "events");
    if method.model == Model::Peto {
        let (events, all) = (a + c, n1 + n2);
        let variance = format!("V = {n1} × {n2} × {events} × ({all} − {events}) / ({all}² × ({all} − 1))");
        return (vec![variance], [format!("({a} − {n1} × {events}/{all}) / V"), "1/V".to_owned()]);
    }
    let plain_difference = (method.variant == Variant::Revman).then(|| format!("{a}/{n1} − {c}/{n2}"));
    let by_events = (method.measure, method.variant) == (Measure::Rr, Variant::Metapsy);
    let corrected = a == 0.0 || c == 0.0 || (!by_events && (a == n1 || c == n2));
    let add = if corrected { 0.5 } else { 0.0 };
    let [b, d] = [n1 - a, n2 - c].map(|rest| if by_events { rest } else { rest + add });
    let (a, c) = (a + add, c + add);
    let (n1, n2) = (a + b, c + d);
    let (odds, spread) = (format!("ln(({a} × {d}) / ({b} × {c}))"), format!("1/{a} + 1/{b} + 1/{c} + 1/{d}"));
    let formulas = match method.measure {
        Measure::Rr => [format!("ln(({a}/{n1}) / ({c}/{n2}))"), format!("1/{a} − 1/{n1} + 1/{c} − 1/{n2}")],
        Measure::Or => [odds, spread],
        Measure::Rd => [
            plain_difference.unwrap_or_else(|| format!("{a}/{n1} − {c}/{n2}")),
            format!("{a} × {b}/{n1}³ + {c} × {d}/{n2}³"),
        ],
        _ => [format!("−{odds} × √3/π × (1 − 3/(4 × {} − 9))", n1 + n2), format!("({spread}) × 3/π²")],
    };
    let cells = if by_events { "each arm's events and total" } else { "each of the four cells" };
    (Vec::from_iter(corrected.then(|| format!("A count is zero, so 0.5 is added to {cells}."))), formulas)
}

fn stored_value(data: &ReviewData<'_>, name: &str, value: &Value) -> Markup {
    html! {
        div {
            (name) " = " (number(value.number()))
            @if let Some(calc) = value.calc() { ", by " (calc.formula) }
            @for cell in value.all_cells() { ", from " code { (cell) } }
            @if let Some(reason) = value.correction() { ", corrected: " (data.curation.show(reason)) }
        }
    }
}

fn calculation(data: &ReviewData<'_>, fact: &AnalysisFact, input: &EffectInput) -> Markup {
    let method = &fact.method;
    let (before, [y, v]) = steps(input, method);
    html! {
        @for (name, value) in &input.stored { (stored_value(data, name, value)) }
        @if input.non_events { div { "The analysis counts those without the event." } }
        @for line in before { div { (line) } }
        div { "y = " @if input.reversed { "−(" (y) ")" } @else { (y) } " = " b { (input.yi) } }
        div { "v = " (v) " = " b { (input.vi) } }
        @if method.measure.is_ratio() { div { (method.measure) " = exp(y) = " b { (forest::shown(fact, input.yi.to_f64())) } } }
    }
}

pub fn table(data: &ReviewData<'_>, fact: &AnalysisFact) -> Markup {
    html! {
        table.inputs {
            thead { tr { th { "Effect" } th { "Calculation" } } }
            tbody {
                @for input in &fact.calc.inputs {
                    tr id=(anchor(input)) {
                        th scope="row" {
                            (input.study) " "
                            small {
                                (input.label) "; row " (input.row)
                                @if input.reversed { "; reversed" }
                                @if let Some(cells) = stored::link(data, (fact, input)) { "; " a href=(near(&cells)) { "its cells" } }
                                @for (side, arm) in [("experimental", &input.experimental), ("control", &input.control)] {
                                    @if let Some(arm) = arm { "; " a href=(fact_link(Task::Extraction, &arm.id)) { (side) " arm" } }
                                }
                            }
                        }
                        td { (calculation(data, fact, input)) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use goldtrace_model::{Decimal, Model};

    fn counts(events: &str, n: &str) -> ArmInput {
        let values = [("events", events), ("n", n)].map(|(name, it)| (name.to_owned(), Decimal::parse(it).unwrap()));
        ArmInput { id: Default::default(), values: values.into(), alternatives: Vec::new() }
    }

    #[test]
    fn a_zero_cell_is_corrected_as_each_variant_does() {
        let shown = |variant, events| {
            let method = Method {
                measure: Measure::Rr,
                model: Model::Fe,
                knha: false,
                variant,
                rho: None,
                mean_variance: false,
                level: None,
            };
            from_counts(&counts(events, "10"), &counts("3", "12"), &method).1[0].clone()
        };
        assert_eq!(shown(Variant::Metafor, "0"), "ln((0.5/11) / (3.5/13))");
        assert_eq!(shown(Variant::Metapsy, "0"), "ln((0.5/10.5) / (3.5/12.5))");
        assert_eq!(shown(Variant::Metafor, "10"), "ln((10.5/11) / (3.5/13))");
        assert_eq!(shown(Variant::Metapsy, "10"), "ln((10/10) / (3/12))");
    }
}
