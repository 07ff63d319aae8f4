//! One arm's result, with its whole trail.

use super::{Index, ROOT, formula, paper, tail};
use crate::site::words::{badge, values as numbers};
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_model::{ArmFact, Role, Task, Value, links};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};

fn arm(trail: &Trail) -> Option<&ArmFact> {
    if let Some(AnyFact::Arm(fact)) = &trail.fact { Some(fact) } else { None }
}

fn title(trail: &Trail) -> String {
    let Some(fact) = arm(trail) else { return tail(&trail.id).replace('/', " · ") };
    [&fact.arm, &fact.outcome, &fact.time].map(String::as_str).join(" · ")
}

pub fn contents(trails: &[&Trail]) -> Markup {
    let table = html! {
        table {
            thead { tr { th { "result" } th { "values" } th { "status" } } }
            tbody { @for trail in trails { tr {
                td { a href={ "#" (links::anchor(&trail.id)) } { (title(trail)) } }
                td { (arm(trail).map(numbers).unwrap_or_default()) }
                td { (badge(trail.status.name())) }
            } } }
        }
    };
    html! { details { summary { "List of the " (trails.len()) " results" } (scrolling("Results", &table)) } }
}

fn uses(index: &Index<'_>, path: &str, fact: &ArmFact) -> Markup {
    let link = |id: &str| {
        let whole = links::fact(Task::Extraction, id);
        whole.strip_prefix(path).map_or_else(|| format!("{ROOT}{whole}"), str::to_owned)
    };
    html! {
        dl {
            dt { "Kind" } dd { (fact.kind) @if let Some(better) = fact.better { "; " (better) " is better" } }
            @for comparison in &fact.comparisons {
                @let role = if comparison.role == Role::Control { Role::Experimental } else { Role::Control };
                @for other in index.sides.get(&(comparison.id.as_str(), role)).into_iter().flatten() {
                    dt { "Its " (role) " arm" }
                    dd { a href=(link(&other.id)) { (other.arm) } ": " (numbers(other)) }
                }
            }
            @if let Some(analyses) = index.pooled.get(fact.id.as_str()) {
                dt { "Pooled in" }
                dd { @for (at, it) in analyses.iter().enumerate() {
                    @if at > 0 { ", " }
                    a href={ (ROOT) (links::page_of(Task::Analysis, &it.id)) } { (it.analysis) }
                } }
            }
            @for reason in &fact.relabelled { dt { "Label corrected" } dd { (index.data.curation.show(reason)) } }
            @for cell in &fact.headings { dt { "Label from" } dd { (index.source.cell(cell)) } }
            @for other in &fact.alternatives {
                dt { "Also accepted" }
                dd { (other.numbers_text()) ": " (other.reason) " (" (other.by) ")" }
            }
        }
    }
}

pub fn fact(index: &Index<'_>, path: &str, trail: &Trail, images: &mut paper::Images) -> Markup {
    let (anchor, fact) = (links::anchor(&trail.id), arm(trail));
    let cells = match fact {
        Some(fact) => fact.values.values().flat_map(Value::all_cells).collect(),
        None => index.disputed(&trail.id),
    };
    html! {
        article.fact id=(anchor) {
            h3 { (title(trail)) }
            div { (index.standing(trail)) }
            div.sides {
                div {
                    @match fact {
                        Some(fact) => {
                            ul.values { @for (name, value) in &fact.values { (formula::item(&index.data.curation, name, value)) } }
                            (uses(index, path, fact))
                        }
                        None => p { "Its cells give no single reading." }
                    }
                    @if let Some(grounding) = &trail.grounding { (paper::verdict(index.data, grounding)) }
                }
                div { (index.source.rows(&format!("Source of {}", tail(&trail.id)), &cells)) }
            }
            @if let Some(grounding) = &trail.grounding { (images.figures(index.data, grounding)) }
            p.id { a href={ "#" (anchor) } { (trail.id) } }
        }
    }
}
