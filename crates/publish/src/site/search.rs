//! The search page, and each review's part of its index. A page on `file://` cannot fetch, so the index is scripts.

use super::shell::Page;
use super::{ReviewData, Summary, data::title, words};
use goldtrace_gold::{AnyFact, Trail, gates::Status};
use goldtrace_model::{Task, Verdict, links};
use goldtrace_page::parts::scrolling;
use maud::html;
use serde_json::json;
use std::collections::BTreeSet;

/// Says which words each review has, so that a search loads only the parts that can match.
pub const CATALOGUE: &str = "assets/catalogue.js";

fn index_path(review: &str) -> String {
    format!("{}/facts.js", links::folder(review))
}

/// What the fact is about, and what it says.
fn described(trail: &Trail) -> (String, String) {
    match &trail.fact {
        Some(AnyFact::Arm(it)) => {
            let labels = [&it.study, &it.arm, &it.outcome, &it.time].map(String::as_str);
            (labels.join(" · ").trim_end_matches([' ', '·']).to_owned(), words::values(it))
        }
        Some(AnyFact::Rob(it)) => {
            (format!("{} · {} · {}", it.study, it.outcome, it.domain), words::rating(it).to_owned())
        }
        Some(AnyFact::Analysis(it)) => {
            let estimate = it.method.measure.shown(it.pooled.estimate.to_f64());
            (it.description.clone(), format!("{} {estimate:.2}, k {}", it.method.measure, it.pooled.k))
        }
        Some(AnyFact::Decision(it)) => {
            let study = it.study.as_ref().map(|study| format!(" · {study}")).unwrap_or_default();
            (format!("{}{study}", it.record), it.decision.to_string())
        }
        None => (trail.id.to_string(), String::new()),
    }
}

/// The review's part of the index, and the different words in it.
pub fn index(data: &ReviewData<'_>) -> ((String, Vec<u8>), String) {
    let (review, folder) = (&data.review.name, links::folder(&data.review.name) + "/");
    let mut vocabulary = BTreeSet::new();
    let row = |trail: &Trail| {
        let ((about, says), link) = (described(trail), links::fact(trail.task, &trail.id));
        let anchor = link.split_once('#').map_or("", |(_, anchor)| anchor);
        for text in [&about, &says, review, anchor] {
            for word in text.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()) {
                if !vocabulary.contains(word) {
                    vocabulary.insert(word.to_owned());
                }
            }
        }
        let verdict = trail.grounding.as_ref().map_or("", |it| it.verdict.name());
        json!([trail.task, trail.status, verdict, about, says, link.strip_prefix(&folder)]).to_string()
    };
    let rows = data.trails.iter().map(row).collect::<Vec<_>>().join(",");
    let script = format!("goldtrace.add({}, [{rows}]);\n", json!(folder));
    ((index_path(review), ascii(&script)), Vec::from_iter(vocabulary).join(" "))
}

/// Escaped so, a script means the same in any encoding and could even stand inside a page.
fn ascii(script: &str) -> Vec<u8> {
    let escaped = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>();
    let mut text = String::with_capacity(script.len());
    script.chars().for_each(|c| if c.is_ascii() && c != '<' { text.push(c) } else { text.push_str(&escaped(c)) });
    text.into_bytes()
}

pub fn catalogue(summaries: &[Summary]) -> (String, Vec<u8>) {
    let part = |Summary { manifest, facts, vocabulary, .. }: &Summary| {
        let (review, tasks) = (&manifest.review, Vec::from_iter(manifest.tasks.keys()));
        let folder = links::folder(review) + "/";
        json!({"review": review, "title": title(manifest), "folder": folder, "tasks": tasks, "size": facts, "words": vocabulary})
    };
    (CATALOGUE.to_owned(), ascii(&format!("goldtrace.start({});\n", json!(Vec::from_iter(summaries.iter().map(part))))))
}

pub fn page(summaries: &[Summary], local: bool) -> (String, Vec<u8>) {
    let filters: [(&str, &str, Vec<&str>); 4] = [
        ("review", "Review", summaries.iter().map(|it| it.manifest.review.as_str()).collect()),
        ("task", "Task", Task::ALL.iter().map(|it| it.name()).collect()),
        ("status", "Status", Status::ALL.iter().filter(|it| **it != Status::Changed).map(|it| it.name()).collect()),
        ("verdict", "Paper", ["grounded"].into_iter().chain(Verdict::ALL.iter().map(|it| it.name())).collect()),
    ];
    let results = html! {
        table {
            thead { tr { th { "Fact" } th { "Says" } th { "Review" } th { "Task" } th { "Status" } th { "Paper" } } }
            tbody #results {}
        }
    };
    let content = html! {
        noscript { p { "Searching needs JavaScript. Every fact can also be reached from its review's page." } }
        form.filters #filters role="search" {
            label { "Words or numbers" input name="q" type="search" autocomplete="off" placeholder="a study, an outcome, a number or an id"; }
            @for (name, label, choices) in filters {
                label { (label) select name=(name) { option value="" { "any" } @for choice in choices { option { (choice) } } } }
            }
        }
        details {
            summary { "What the statuses and the paper's verdicts mean" }
            (words::glossary(Status::ALL.iter().map(|it| it.name()).chain(Verdict::ALL.iter().map(|it| it.name()))))
            p.muted { "“Grounded” is located or derived." }
        }
        p #count role="status" { "Loading…" }
        (scrolling("Results", &results))
        button #more type="button" hidden { "Show more" }
        script src="assets/search.js" {}
        script src=(CATALOGUE) {}
    };
    Page { path: links::SEARCH, title: "Search the facts", review: None, local }.render(content)
}
