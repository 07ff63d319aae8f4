//! Calculations as people write them.

use super::source;
use crate::site::{Curation, words::number};
use goldtrace_model::{Calc, Value};
use maud::{Markup, html};

/// Inputs stand in braces. `z(p)` and `t(p, df)` are quantiles.
fn expression(formula: &str) -> Option<String> {
    let pooled_sd = "√((({n1} − 1) × {sd1}² + ({n2} − 1) × {sd2}²) / ({n1} + {n2} − 2))";
    let d = format!("({{mean1}} − {{mean2}}) / {pooled_sd}");
    let text = match formula {
        "sd-from-se" => "{se} × √{n}",
        "sd-from-ci" => "√{n} × ({upper} − {lower}) / (2 × z((1 + {level}) / 2))",
        "sd-from-ci-t" => "√{n} × ({upper} − {lower}) / (2 × t((1 + {level}) / 2, {n} − 1))",
        "sd-from-ci-lower" => "√{n} × ({mean} − {lower}) / z((1 + {level}) / 2)",
        "sd-from-ci-upper" => "√{n} × ({upper} − {mean}) / z((1 + {level}) / 2)",
        "sd-from-t" => "|({mean1} − {mean2}) / {t}| / √(1/{n1} + 1/{n2})",
        "sd-from-p" => "|({mean1} − {mean2}) / t({p} / 2, {n1} + {n2} − 2)| / √(1/{n1} + 1/{n2})",
        "sd-from-iqr" => "({q3} − {q1}) / 1.35",
        "sd-from-iqr-wan" => "({q3} − {q1}) / (2 × z((0.75 × {n} − 0.125) / ({n} + 0.25)))",
        "sd-from-range" => "({max} − {min}) / (2 × z(({n} − 0.375) / ({n} + 0.25)))",
        "mean-from-iqr" => "({q1} + {median} + {q3}) / 3",
        "mean-from-range" => "({min} + 2 × {median} + {max}) / 4",
        "combine-mean" => "({mean1} × {n1} + {mean2} × {n2}) / ({n1} + {n2})",
        "combine-sd" => {
            "√((({n1} − 1) × {sd1}² + ({n2} − 1) × {sd2}² + {n1} × {n2} / ({n1} + {n2}) × ({mean1} − {mean2})²) \
             / ({n1} + {n2} − 1))"
        }
        "sum" => "{a} + {b}",
        "events-from-percent" | "nearest-events-from-percent" => "round({percent} × {n} / 100)",
        "nearest-events-from-proportion" => "round({proportion} × {n})",
        "n-from-equal-groups" => "{total} / {groups}",
        "negate" => "−{value}",
        "hedges-g" => &format!("{d} × (1 − 3 / (4 × ({{n1}} + {{n2}}) − 9))"),
        "hedges-g-se" => &format!("√(({{n1}} + {{n2}}) / ({{n1}} × {{n2}}) + ({d})² / (2 × ({{n1}} + {{n2}})))"),
        "log-rr" => "ln((({events1} + {c}) / ({n1} + {c})) / (({events2} + {c}) / ({n2} + {c})))",
        "log-rr-se" => "√(1/({events1} + {c}) − 1/({n1} + {c}) + 1/({events2} + {c}) − 1/({n2} + {c}))",
        _ => return None,
    };
    Some(text.to_owned())
}

/// The formula in names, and then with `numbers`, which are named as its inputs.
pub fn written(formula: &str, numbers: &[(&str, String)], level: Option<f64>) -> [String; 2] {
    let call = || {
        let inputs: Vec<String> = numbers.iter().map(|(name, _)| format!("{{{name}}}")).collect();
        format!("{formula}({})", inputs.join(", "))
    };
    let no_events = |(name, number): &(&str, String)| name.starts_with("events") && number.parse() == Ok(0.0);
    let correction = if numbers.iter().any(no_events) { " + 0.5" } else { "" };
    let text = expression(formula).unwrap_or_else(call).replace(" + {c}", correction);
    let mut filled = text.replace("{level}", &level.unwrap_or(0.95).to_string());
    for (name, number) in numbers {
        let number = if number.starts_with('-') { format!("({number})") } else { number.clone() };
        filled = filled.replace(&format!("{{{name}}}"), &number);
    }
    [text, filled].map(|text| text.replace(['{', '}'], ""))
}

fn calculation(curation: &Curation, name: &str, value: &Value, calc: &Calc) -> Markup {
    let numbers: Vec<_> = calc.inputs.iter().map(|(name, it)| (name.as_str(), number(it.number()))).collect();
    let [names, filled] = written(&calc.formula, &numbers, calc.level);
    html! {
        "calculated by " code { (calc.formula) } ", version " (calc.version)
        pre { (name) " = " (names) "\n= " (filled) "\n= " (number(value.number())) }
        @if names.contains("z(") { "z(p) is the normal quantile." }
        @if names.contains("t(") { "t(p, df) is the quantile of Student's t." }
        ul { @for (name, input) in &calc.inputs { (item(curation, name, input)) } }
    }
}

/// A value with its cells, or with its calculation and so on down to cells.
pub fn item(curation: &Curation, name: &str, value: &Value) -> Markup {
    html! {
        li {
            (name) " " strong { (number(value.number())) } ": "
            @match value.calc() { Some(calc) => (calculation(curation, name, value, calc)), None => (source::inline(value.cells())) }
            @if let Some(reason) = value.correction() { ". Corrected in the config: " (curation.show(reason)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_formula_has_an_expression_of_exactly_its_inputs() {
        for formula in goldtrace_model::stats::formula::FORMULAS {
            let mut text = expression(formula.name).unwrap_or_else(|| panic!("{} has none", formula.name));
            assert_eq!(text.matches('(').count(), text.matches(')').count(), "{text}");
            assert_eq!(text.contains("{level}"), formula.reads_interval(), "{text}");
            for input in formula.inputs.iter().map(|input| format!("{{{input}}}")) {
                assert!(text.contains(&input), "{} lacks {input}", formula.name);
                text = text.replace(&input, "");
            }
            assert!(!text.replace("{level}", "").replace("{c}", "").contains('{'), "{text}");
        }
    }

    #[test]
    fn numbers_are_filled_in() {
        let numbers = [("lower", "-1.2".to_owned()), ("upper", "3.0".to_owned()), ("n", "58".to_owned())];
        assert_eq!(written("sd-from-ci", &numbers, Some(0.9))[1], "√58 × (3.0 − (-1.2)) / (2 × z((1 + 0.9) / 2))");
        let counts = [("events1", "0"), ("n1", "9"), ("events2", "2"), ("n2", "8")].map(|(a, b)| (a, b.to_owned()));
        assert_eq!(written("log-rr", &counts, None)[1], "ln(((0 + 0.5) / (9 + 0.5)) / ((2 + 0.5) / (8 + 0.5)))");
    }
}
