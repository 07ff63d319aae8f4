//! Copies of one arm's result that disagree.

use super::Observation;
use goldtrace_model::{Code, Finding, Value, quote_all};
use std::collections::BTreeSet;

pub fn conflicts(copies: &[Observation]) -> Vec<Finding> {
    let [first, _, ..] = copies else { return Vec::new() };
    let (id, mut findings) = (&first.fact.id, Vec::new());
    let cells = |values: &[&Value]| values.iter().flat_map(|value| value.all_cells()).cloned().collect::<Vec<_>>();
    let firsts = || cells(&copies.iter().filter_map(|copy| copy.fact.values.values().next()).collect::<Vec<_>>());
    let spellings: BTreeSet<String> = copies
        .iter()
        .map(|copy| format!("{}, {}, {}", copy.fact.arm, copy.fact.outcome, copy.fact.time).to_lowercase())
        .collect();
    if spellings.len() > 1 {
        findings.push(
            Finding::gate(Code::AmbiguousIdentity, format!("the labels {} give one id, {id}", quote_all(&spellings)))
                .at_all(firsts())
                .fix("under [aliases], give them one label if they mean the same, and clearly different ones if not"),
        );
    }
    if copies.iter().filter_map(|copy| copy.fact.better).collect::<BTreeSet<_>>().len() > 1 {
        findings.push(
            Finding::gate(Code::AmbiguousValue, format!("the config gives {id} both directions"))
                .in_config("extraction.direction")
                .at_all(firsts())
                .fix("select each direction's rows by their outcome"),
        );
    }
    for name in first.fact.values.keys() {
        let values: Vec<&Value> = copies.iter().filter_map(|copy| copy.fact.values.get(name)).collect();
        let numbers: BTreeSet<_> = values.iter().map(|value| value.number()).collect();
        if numbers.len() > 1 {
            let numbers = numbers.iter().map(|it| it.normalised().to_string()).collect::<Vec<_>>().join(" and ");
            findings.push(
                Finding::gate(Code::AmbiguousValue, format!("the rows disagree on the {name} of {id}: {numbers}"))
                    .at_all(cells(&values))
                    .fix("if they are different results, add the column that tells them apart to [keys]; else check the paper and add a [[correction]]"),
            );
        }
    }
    findings
}
