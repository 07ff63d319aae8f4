//! A study's risk-of-bias judgements, one a row.

use super::{Index, paper, source, tail};
use crate::site::words::{badge, rating};
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_model::{Cell, Judgement, RobFact, STUDY_LEVEL, links};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};

fn judgement(trail: &Trail) -> Option<&RobFact> {
    if let Some(AnyFact::Rob(fact)) = &trail.fact { Some(fact) } else { None }
}

pub fn section(index: &Index<'_>, trails: &[&Trail]) -> Markup {
    let mut trails = trails.to_vec();
    let place = |it: &RobFact| it.tool.domains().iter().position(|domain| *domain == it.domain);
    trails.sort_by_key(|trail| judgement(trail).map(|it| (it.tool, it.outcome.clone(), place(it))));
    let mut cells: Vec<&Cell> = Vec::new();
    for trail in &trails {
        match judgement(trail) {
            Some(fact) => cells.extend(&fact.cells),
            None => cells.extend(index.disputed(&trail.id)),
        }
    }
    let table = html! {
        table.facts {
            thead { tr { th { "domain" } th { "risk" } th { "cells" } th { "status" } } }
            tbody { @for trail in &trails { tr id=(links::anchor(&trail.id)) {
                @match judgement(trail) {
                    Some(fact) => {
                        th { (fact.domain) " " span.muted { (fact.tool) @if fact.outcome != STUDY_LEVEL { ", " (fact.outcome) } } }
                        td {
                            (badge(rating(fact)))
                            @if fact.levels == 2 && fact.judgement != Judgement::Low { " The source only tells low from the rest." }
                        }
                        td {
                            (source::inline(&fact.cells))
                            @if let Some(correction) = &fact.correction { ". Corrected in the config: " (index.data.curation.show(&correction.reason)) }
                            (paper::wording(index.data, trail))
                            @if let Some(outside) = fact.outside { p { "It is not asked for: its support cites " (outside.name().replace('-', " ")) "." } }
                        }
                    }
                    None => { th { (tail(&trail.id)) } td colspan="2" { "Its cells give no single reading." } }
                }
                td { (index.standing(trail)) }
            } } }
        }
    };
    html! {
        h2 { "Risk of bias" }
        (scrolling("Risk of bias", &table))
        @if !cells.is_empty() {
            h3 { "Source rows of these judgements" }
            (index.source.rows("Source of the judgements", &cells))
        }
    }
}
