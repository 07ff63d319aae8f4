//! What a review's page says in words and tables: its tallies, search, protocol and sources.

use super::{ReviewData, links};
use crate::site::{
    facts::source::blob,
    words::{badge, glossary, task_name},
};
use goldtrace_model::{DateField, Verdict, Window};
use goldtrace_page::parts::{count, scrolling, sentence};
use maud::{Markup, html};

const COLUMNS: [&str; 6] = ["Candidates", "Accepted", "Pending", "Quarantined", "Excluded", "Incomplete"];

/// Every count opens its list: in the search, or further down the page.
pub fn tallies(data: &ReviewData<'_>) -> Markup {
    let (tasks, review) = (&data.manifest.tasks, &data.review.name);
    let search = format!("{}{}#review={review}", links::root(&links::review(review)), links::SEARCH);
    let counts = html! {
        table {
            thead { tr { th { "Task" } @for head in COLUMNS { th.n { (head) } } } }
            tbody { @for (task, it) in tasks { tr {
                th scope="row" { (task_name(*task)) }
                @for (number, list) in [
                    (it.candidates, format!("{search}&task={task}")),
                    (it.accepted, format!("{search}&task={task}&status=accepted")),
                    (it.pending, format!("{search}&task={task}&status=pending")),
                    (it.quarantined, format!("#{task}-quarantined")),
                    (it.excluded, format!("#{task}-excluded")),
                    (it.incomplete, format!("#{task}-incomplete")),
                ] { td.n { @if number > 0 { a href=(list) { (count(number)) } } @else { "0" } } }
            } } }
        }
    };
    html! {
        (scrolling("Tallies", &counts))
        (glossary(COLUMNS))
        @for (task, why) in &data.manifest.unreleased { p { (task) " " (badge("not scored")) " " (sentence(why)) } }
        @for tally in tasks.values().filter(|it| !it.grounding.is_empty()) {
            p.legend {
                "Trial results in their papers: "
                @for (verdict, number) in &tally.grounding {
                    // A result that conflicts with its paper is never accepted.
                    @let status = if *verdict == Verdict::Conflicting { "" } else { "&status=accepted" };
                    span { a href={ (search) (status) "&verdict=" (verdict) } { (count(*number)) } " " (badge(verdict.name())) } " "
                }
            }
            (glossary(tally.grounding.keys().map(|verdict| verdict.name())))
        }
        @if !data.selftest.is_empty() {
            details {
                summary { "Can a lazy answer score?" }
                p { "The right answers must score 1, and each shortcut, such as including everything, 0. A task that fails this is not scored." }
                dl { @for it in &data.selftest {
                    dt { (it.task) }
                    dd { @match &it.flaw {
                        Some(flaw) => { (badge("not scored")) " " (sentence(flaw)) },
                        None => { "No: " (it.shortcuts) " shortcuts score 0 on its " (it.size) " answers." },
                    } }
                } }
            }
        }
    }
}

fn window(window: &Window) -> Markup {
    html! {
        @if let Some(from) = window.from { "From " (from) " until " } @else { "Until " } (window.until) ", by the day a record was "
        (match window.field {
            DateField::Crdt => "created",
            DateField::Edat => "entered",
            DateField::Mhda => "given its MeSH terms",
            DateField::Pdat => "published",
        })
        " (" code { (window.field) } ")"
    }
}

pub fn search(data: &ReviewData<'_>) -> Markup {
    let config = &data.review.config;
    html! {
        @if let Some(why) = &config.source.no_search { p { "There is no search to replay: " (why) } }
        @if let Some((strategy, search)) = data.manifest.strategy.as_ref().zip(config.search.as_ref()) {
            dl {
                dt { "Strategy" } dd { code { (search.file) } ", in " (strategy.syntax) " syntax, with " (strategy.terms) " terms" }
                dt { "Date limit" } dd { (window(&strategy.window)) }
                dt { "Repairs" }
                @if strategy.repairs.is_empty() { dd { "none" } } @else { dd { @for repair in &strategy.repairs { div { (repair) } } } }
                @if !strategy.steps.is_empty() {
                    dt { "Translated steps" }
                    dd { (strategy.steps.iter().map(|(fit, count)| format!("{count} {fit}")).collect::<Vec<_>>().join(", ")) }
                }
                dt { "Query's SHA-256" } dd { code { (strategy.query_sha256) } }
                dt { "Replay" }
                dd {
                    @match &data.manifest.search {
                        Some(it) => {
                            (it.hits) " hits on " (it.engine) ", with " (it.found) " of the " (it.resolved) " included studies that have a PMID"
                            @if let Some(sensitivity) = it.sensitivity { " (sensitivity " (sensitivity) ")" }
                        },
                        None => "none is recorded",
                    }
                }
            }
            @if let Some(query) = &data.query { details open[query.len() < 1500] { summary { "The query as it is run" } pre { (query) } } }
        }
    }
}

pub fn protocol(data: &ReviewData<'_>) -> Markup {
    html! {
        @if let Some(it) = &data.manifest.protocol {
            dl {
                @for (name, rules) in [("Include", &it.include), ("Exclude", &it.exclude)] {
                    @if !rules.is_empty() { dt { (name) } dd { ul.rules { @for rule in rules { li { (rule) } } } } }
                }
                @for (name, text) in [("Outcomes", &it.outcomes), ("Risk of bias", &it.rob_rubric)] {
                    @if let Some(text) = text { dt { (name) } dd { (text) } }
                }
                dt { "Written from" } dd { (it.source) }
            }
        }
    }
}

pub fn sources(data: &ReviewData<'_>) -> Markup {
    let (manifest, review) = (data.manifest, data.review);
    html! {
        dl {
            @if let Some(repo) = review.pin.repo() {
                dt { "Repository" }
                dd { @match links::external(repo) { Some(address) => a href=(address) { (repo) }, None => (repo) } }
            }
            @if let Some(tag) = &manifest.tag { dt { "Tag" } dd { (tag) } }
            @if let Some(commit) = &manifest.commit { dt { "Commit" } dd { code { (commit) } } }
            @if let Some(why) = &review.config.source.why_this_release { dt { "Why this release" } dd { (why) } }
            dt { "Licence" } dd { (manifest.licence.as_deref().unwrap_or("not stated")) }
            @if let Some(credit) = &manifest.credit { dt { "Credit" } dd { (credit) } }
            dt { "Files and SHA-256" }
            dd {
                @for (file, digest) in &manifest.sources {
                    div {
                        @match blob(&review.pin, file) { Some(address) => a href=(address) { (file) }, None => (file) }
                        " " code.muted { (digest) }
                    }
                }
            }
        }
    }
}
