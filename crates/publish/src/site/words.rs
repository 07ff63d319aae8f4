//! goldtrace's own words with their meanings, and how the pages write names and numbers.

use goldtrace_model::{ArmFact, Decimal, Judgement, RobFact, Task, Tool};
use maud::{Markup, html};

const MEANINGS: &[(&str, &str)] = &[
    ("candidates", "The possible reference answers that were read from a source."),
    ("accepted", "A reference answer (“gold”): it passed every check, and the maintainer took it."),
    ("pending", "It passed every check, and waits for the maintainer."),
    ("quarantined", "Kept out, because a check found it impossible, contradictory or unclear."),
    ("excluded", "Kept out on purpose, with a reason."),
    ("incomplete", "The source lacks a part of it, such as the SD, so it is no candidate."),
    ("ready", "A model can be asked it: the answer is accepted, and the documents that give it are at hand."),
    ("in the paper", "The trial's own paper was searched, and it gives the same numbers."),
    ("warnings", "Oddities that keep nothing out."),
    ("located", "The paper prints these numbers for this arm, outcome and time."),
    ("derived", "The paper prints numbers from which these follow."),
    ("unconfirmed", "The paper prints these numbers, but it is not clear that they are this result."),
    ("ambiguous", "The paper prints these numbers as something else, such as a median."),
    ("conflicting", "The paper says otherwise."),
    ("not-found", "The paper was searched, and these numbers were not found."),
    ("no-document", "The paper is not recorded, so nothing was checked against it."),
    ("not-checked", "The paper has not been searched since something changed."),
    ("model-labelled", "A language model made this decision, and no person has checked it."),
    ("pooled", "A meta-analysis uses it."),
];

/// A longer fraction is a spreadsheet's padding, or the noise of its arithmetic.
const MOST_DECIMALS: u32 = 6;

fn meaning(word: &str) -> Option<&'static str> {
    MEANINGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, meaning)| *meaning)
}

/// Those of the words that need explaining, with their meanings.
pub fn glossary<'a>(words: impl IntoIterator<Item = &'a str>) -> Markup {
    goldtrace_page::parts::glossary(words.into_iter().filter_map(|word| Some((word, meaning(word)?))))
}

/// A status or verdict. Its word carries the meaning, and its colour only repeats it.
pub fn badge(word: &str) -> Markup {
    let tone = match word {
        "accepted" | "located" | "derived" | "low" | "correct" | "include" => "good",
        "quarantined" | "conflicting" | "changed" | "high" | "not low" | "wrong" => "bad",
        "pending" | "unconfirmed" | "ambiguous" | "unclear" | "some concerns" | "not scored" | "warning" | "pooled" => {
            "warn"
        }
        _ => "plain",
    };
    html! { span class={ "badge " (tone) } title=[meaning(word)] { (word) } }
}

pub fn task_name(task: Task) -> &'static str {
    match task {
        Task::Extraction => "Extraction",
        Task::Rob => "Risk of bias",
        Task::Analysis => "Analyses",
        Task::Screening => "Screening",
        Task::Fulltext => "Full-text screening",
    }
}

/// In the words of its own tool.
pub fn rating(fact: &RobFact) -> &'static str {
    match (fact.judgement, fact.tool) {
        (Judgement::Unclear, Tool::Rob2) => "some concerns",
        (Judgement::High, _) if fact.levels == 2 => "not low",
        (judgement, _) => judgement.name(),
    }
}

/// As the source writes it, or to seven digits if it has too many to read.
pub fn number(number: Decimal) -> String {
    match format!("{:.6e}", number.to_f64()).parse::<f64>() {
        Ok(short) if number.decimals() > MOST_DECIMALS => short.to_string(),
        _ => number.to_string(),
    }
}

pub fn values(fact: &ArmFact) -> String {
    fact.values.iter().map(|(name, value)| format!("{name} {}", number(value.number()))).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_number_keeps_its_digits_unless_they_are_noise() {
    let shown = ["12.40", "33.8000000000000", "-0.30000000000000004", "0.00000012"]
        .map(|it| number(Decimal::parse(it).unwrap()));
    assert_eq!(shown, ["12.40", "33.8", "-0.3", "0.00000012"]);
}
