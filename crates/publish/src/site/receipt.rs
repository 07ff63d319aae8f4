//! Score receipts as a page: each miss beside its gold and trail.

use super::facts::source;
use super::shell::Page;
use super::words::badge;
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_grade::compare::Score;
use goldtrace_model::{Digest, Fact, Value, links};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Deserialize)]
pub struct Item {
    id: String,
    verdict: String,
    detail: Option<String>,
}

/// A receipt as it is read back.
#[derive(Deserialize)]
pub struct Saved {
    pub format: u32,
    #[serde(flatten)]
    pub score: Score,
    answer_sha256: Option<Digest>,
    reason: Option<String>,
    items: Vec<Item>,
    #[serde(default)]
    given: HashMap<String, String>,
}

pub struct Answer {
    pub name: String,
    pub receipt: Saved,
    /// Whether the gold has changed since.
    pub stale: bool,
}

impl Item {
    fn is_unattempted(&self) -> bool {
        matches!(self.verdict.as_str(), "omitted" | "missing")
    }

    /// Whether it was answered, scored and wrong. Nothing else casts doubt on the gold.
    fn is_miss(&self) -> bool {
        let verdict = self.verdict.as_str();
        let is_right = matches!(verdict, "correct" | "included") || verdict.starts_with("true-");
        let is_unscored = matches!(verdict, "unscored" | "out-of-scope" | "not-asked" | "unknown");
        !(is_right || is_unscored || self.is_unattempted())
    }
}

impl Answer {
    /// What it gave, where the receipt holds all of that.
    fn gave<'a>(&'a self, item: &'a Item) -> Option<&'a str> {
        let rating = || item.detail.as_deref().filter(|_| self.receipt.score.task == "rob" && item.verdict == "wrong");
        let stated =
            || item.detail.as_deref().filter(|it| self.receipt.score.task == "analysis" && it.contains(", not "));
        let given = self.receipt.given.get(&item.id).map(String::as_str);
        given.or_else(|| item.verdict.strip_prefix("false-")).or_else(rating).or_else(stated)
    }
}

/// The facts behind each id that an item can have.
fn by_item(trails: &[Trail]) -> HashMap<String, Vec<&Trail>> {
    let mut found: HashMap<String, Vec<&Trail>> = HashMap::new();
    for trail in trails {
        let others = match &trail.fact {
            Some(AnyFact::Arm(fact)) => fact.comparisons.iter().map(|it| it.id.to_string()).collect(),
            Some(AnyFact::Decision(fact)) => vec![fact.record.clone(), format!("record/{}", fact.record)],
            Some(AnyFact::Analysis(fact)) => vec![format!("analysis/{}", fact.analysis)],
            _ => Vec::new(),
        };
        others.into_iter().chain([trail.id.to_string()]).for_each(|id| found.entry(id).or_default().push(trail));
    }
    found
}

fn gold(trail: &Trail) -> Markup {
    let (name, values, cells) = match &trail.fact {
        Some(AnyFact::Arm(it)) => (&it.arm, it.values_text(), it.values.values().flat_map(Value::all_cells).collect()),
        Some(AnyFact::Rob(it)) => (&it.domain, it.judgement.to_string(), it.cells.iter().collect()),
        Some(AnyFact::Decision(it)) => (&it.record, it.values_text(), it.cells.iter().collect()),
        Some(AnyFact::Analysis(it)) => {
            let scale = if it.method.measure.is_ratio() { " (log scale)" } else { "" };
            (&it.analysis, it.values_text() + scale, Vec::new())
        }
        None => (&trail.id.to_string(), "no single reading".to_owned(), Vec::new()),
    };
    html! {
        a href={ "../" (links::fact(trail.task, &trail.id)) } { (name) } ": " (values.replace(';', ", ").replace('=', " "))
        " " (badge(trail.status.name()))
        @if let Some(grounding) = &trail.grounding { " " (badge(grounding.verdict.name())) }
        @if !cells.is_empty() { br; (source::inline(cells)) }
    }
}

/// The misses of answers to one task, against one gold.
fn misses(answers: &[&Answer], trails: &[Trail]) -> Markup {
    let facts = by_item(trails);
    let facts_of = |id: &str| {
        let own = |it: &&Trail| ["review", it.task.name()].contains(&answers[0].receipt.score.task.as_str());
        facts.get(id).into_iter().flatten().copied().filter(own).collect::<Vec<_>>()
    };
    // A refused answer was never marked, and a copy of an answer is no second opinion.
    let marked = || answers.iter().filter(|it| it.receipt.reason.is_none());
    let opinions = marked().map(|it| it.receipt.answer_sha256.map(Digest::short)).collect::<BTreeSet<_>>().len();
    let mut missed: BTreeMap<&str, Vec<(&Answer, &Item)>> = BTreeMap::new();
    for answer in marked() {
        for item in answer.receipt.items.iter().filter(|item| item.is_miss()) {
            missed.entry(&item.id).or_default().push((answer, item));
        }
    }
    // 0 if all give the same wrong answer, 1 if all miss it, and else 2.
    let rank = |id: &str, own: &[(&Answer, &Item)]| {
        let given: BTreeSet<Option<&str>> = own.iter().map(|(answer, item)| answer.gave(item)).collect();
        let stray = id.starts_with("row ") || own.iter().any(|(_, it)| it.verdict == "extra");
        match opinions > 1 && own.len() == marked().count() && !stray {
            true => usize::from(given.len() > 1 || given.contains(&None)),
            false => 2,
        }
    };
    let mut ranked: Vec<_> = missed.iter().map(|(id, own)| (rank(id, own), *id, own)).collect();
    ranked.sort_by_key(|(rank, ..)| *rank);
    html! {
        @if marked().count() == 0 { p { "No answer was marked." } } @else {
            p {
                "Misses: " (ranked.len()) "."
                @if opinions > 1 { " Missed by every answer, and so suspect: " (ranked.iter().filter(|it| it.0 < 2).count()) "." }
            }
        }
        @if !ranked.is_empty() { ol.entries { @for (rank, id, own) in ranked { li {
            p {
                strong { (id) }
                @if rank == 0 { " " span.badge.bad { "suspect gold" } " Every answer gives the same other value." }
                @if rank == 1 { " " span.badge.warn { "suspect gold" } " Every answer misses it." }
            }
            dl {
                @for trail in facts_of(id) { dt { @if answers[0].stale { "Gold today" } @else { "Gold" } } dd { (gold(trail)) } }
                @for (answer, item) in own {
                    dt { (answer.name) }
                    dd {
                        (badge(&item.verdict))
                        @if let Some(given) = answer.receipt.given.get(id) { " " strong { (given) } }
                        @if let Some(detail) = &item.detail { " " (detail) }
                    }
                }
            }
        } } } }
    }
}

/// `trails` are by review. `path` is in a folder of the site's root.
pub fn page(path: &str, answers: &[Answer], trails: &BTreeMap<String, Vec<Trail>>, local: bool) -> (String, Vec<u8>) {
    let mut groups: BTreeMap<_, Vec<&Answer>> = BTreeMap::new();
    for answer in answers {
        let Score { review, task, gold_sha256, options, grader_version, .. } = &answer.receipt.score;
        let options = serde_json::to_string(options).unwrap_or_default();
        groups.entry((review, task, gold_sha256.short(), options, grader_version)).or_default().push(answer);
    }
    let content = html! {
        p { "Receipts are taken on trust. This page shows gold: keep it from the systems under test." }
        @for (at, ((review, task, hash, options, version), answers)) in groups.iter().enumerate() {
            h2 { (review.as_deref().unwrap_or("A reference file")) ": " (task) }
            p.muted { "Gold " code { (hash) } ", grader version " (version) ", options " code { (options) } }
            @if answers[0].stale { p.notice { "Stale: the gold has changed since this was graded. Grade the answer again." } }
            (scrolling(&format!("Scores {}", at + 1), &html! { table {
                thead { tr { th { "answer" } th.n { "score" } th.n { "not attempted" } th { "SHA-256" } } }
                tbody { @for Answer { name, receipt, .. } in answers { tr {
                    th { (name) @if let Some(reason) = &receipt.reason { ": " (reason) } }
                    td.n { (format!("{:.4}", receipt.score.score)) }
                    td.n { (receipt.items.iter().filter(|item| item.is_unattempted()).count()) }
                    td { code { (receipt.answer_sha256.map_or("none".to_owned(), Digest::short)) } }
                } } }
            } }))
            (misses(answers, review.as_ref().and_then(|it| trails.get(it)).map_or(&[], Vec::as_slice)))
        }
    };
    Page { path, title: "Score receipt", review: None, local }.render(content)
}
