//! Screening decisions, as compact tables. A record is named by its identifiers, never by its title.

use super::{Index, ROOT, paper, source, tail};
use crate::site::{Sink, shell::Page};
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_model::{Decision, DecisionFact, Result, Study, Task, links};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet, HashMap};

fn decision(trail: &Trail) -> Option<&DecisionFact> {
    if let Some(AnyFact::Decision(fact)) = &trail.fact { Some(fact) } else { None }
}

fn row(index: &Index<'_>, studies: &HashMap<&String, &Study>, trail: &Trail) -> Markup {
    html! {
        tr id=(links::anchor(&trail.id)) {
            @match decision(trail) {
                Some(fact) => {
                    th {
                        @match fact.pmid {
                            Some(pmid) => a href={ "https://pubmed.ncbi.nlm.nih.gov/" (pmid) "/" } { (fact.record) },
                            None => { (fact.record) @if let Some(doi) = &fact.doi { " " (source::doi(doi)) } }
                        }
                    }
                    td {
                        @if fact.decision == Decision::Include { strong { "include" } } @else { "exclude" }
                        @if let Some(name) = &fact.study { " as " @match studies.get(name) {
                            Some(study) => a href={ (ROOT) (links::study(&study.id)) } { (study.label) },
                            None => (name),
                        } }
                    }
                    td {
                        (fact.basis) ", " (fact.stage)
                        @if let Some(level) = &fact.level { ", " (level) }
                        @if let Some(weight) = fact.weight { ", weight " (weight) }
                    }
                    td { @if fact.cells.is_empty() { "none" } @else { (source::inline(&fact.cells)) } (paper::wording(index.data, trail)) }
                }
                None => { th { (tail(&trail.id)) } td colspan="3" { "Its cells give no single reading." } }
            }
            td { (index.standing(trail)) }
        }
    }
}

pub fn pages(index: &Index<'_>, sink: Sink<'_>) -> Result<()> {
    let data = index.data;
    let studies: HashMap<_, _> =
        data.manifest.studies.iter().rev().flat_map(|it| [(&it.id, it), (&it.label, it)]).collect();
    for (task, name) in [(Task::Screening, "Screening"), (Task::Fulltext, "Full-text")] {
        let mut parts: BTreeMap<String, Vec<&Trail>> = BTreeMap::new();
        for trail in data.trails.iter().filter(|trail| trail.task == task) {
            parts.entry(links::page_of(task, &trail.id)).or_default().push(trail);
        }
        let total: usize = parts.values().map(Vec::len).sum();
        for (at, (path, trails)) in parts.iter().enumerate() {
            let facts = || trails.iter().filter_map(|trail| decision(trail));
            let files: BTreeSet<&str> = facts().flat_map(|it| &it.cells).map(|cell| cell.path.as_str()).collect();
            let pools: BTreeSet<String> = facts().filter_map(|it| Some(it.pool?.short())).collect();
            let table = html! {
                table.facts {
                    thead { tr { th { "record" } th { "decision" } th { "basis and stage" } th { "cells" } th { "status" } } }
                    tbody { @for trail in trails { (row(index, &studies, trail)) } }
                }
            };
            let content = html! {
                p { (trails.len()) " of " (total) " decisions. A record's part follows from a hash of its id, so its link never changes." }
                nav.parts aria-label="Parts" { @for (at, other) in parts.keys().enumerate() {
                    a href={ (ROOT) (other) } aria-current=[(other == path).then_some("page")] { (at + 1) }
                } }
                @for file in files { p.muted { "Cells are from " (index.source.file(file)) ". Rows count from 1, after the header." } }
                @for pool in pools { p.muted {
                    "An inferred exclude has no cell: the record is in the search's results (SHA-256 " code { (pool) }
                    ") and not among the review's includes."
                } }
                (index.glossary(trails))
                (scrolling("Decisions", &table))
            };
            let title = format!("{name} decisions, part {} of {}", at + 1, parts.len());
            let page = Page { path, title: &title, review: Some(data.manifest), local: data.is_local() };
            sink(page.render(content))?;
        }
    }
    Ok(())
}
