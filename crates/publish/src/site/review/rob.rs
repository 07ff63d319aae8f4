//! The risk-of-bias traffic lights. A symbol carries each rating, and its colour only repeats it.

use super::{Lists, ReviewData, fact_link};
use crate::site::words::rating;
use goldtrace_gold::{AnyFact, Trail, gates::Status};
use goldtrace_model::{Judgement, STUDY_LEVEL, Task, Tool};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};

/// A place in the legend, a class, a symbol and its meaning.
type Light = (u8, &'static str, &'static str, &'static str);

fn light(trail: &Trail) -> Light {
    match (&trail.fact, trail.status) {
        (Some(AnyFact::Rob(fact)), Status::Accepted | Status::Pending) => match fact.judgement {
            Judgement::Low => (0, "low", "+", rating(fact)),
            Judgement::Unclear => (1, "mid", "?", rating(fact)),
            Judgement::High if fact.levels == 2 => (2, "two", "−", rating(fact)),
            Judgement::High => (3, "high", "×", rating(fact)),
        },
        (_, Status::Excluded) => (4, "out", "/", "excluded"),
        _ => (4, "out", "!", "quarantined"),
    }
}

/// Keyed by the slugs of the study and the outcome, and then by domain.
type Grid<'a> = BTreeMap<(&'a str, &'a str), BTreeMap<&'a str, &'a Trail>>;

/// An item of another tool, which the review leaves out.
fn is_foreign(trail: &Trail) -> bool {
    let is_known = |domain: &str| Tool::ALL.iter().any(|tool| tool.domains().contains(&domain));
    trail.status == Status::Excluded && !trail.id.split('/').nth(3).is_some_and(is_known)
}

/// Ids place the judgements, since a quarantined one may have nothing else.
fn grid(trails: &[Trail], tool: Tool) -> Grid<'_> {
    let mut grid = Grid::new();
    for trail in trails.iter().filter(|it| it.task == Task::Rob && !is_foreign(it)) {
        let parts: Vec<&str> = trail.id.splitn(5, '/').collect();
        if let [_, study, named, domain, ref outcome @ ..] = parts[..]
            && named == tool.name()
        {
            grid.entry((study, outcome.first().unwrap_or(&""))).or_default().insert(domain, trail);
        }
    }
    grid
}

fn totals(grid: &Grid<'_>, domains: &[&str], lights: &BTreeSet<Light>) -> Markup {
    let of = |domain: &str| grid.values().filter_map(|row| row.get(domain).copied()).collect::<Vec<_>>();
    html! {
        table.ratings {
            thead { tr {
                th { "Domain" }
                @for (_, class, symbol, word) in lights { th.n { span class={ "light " (class) } { (symbol) } " " span.word { (word) } } }
            } }
            tbody {
                @for domain in domains {
                    @let trails = of(domain);
                    tr {
                        th scope="row" { (domain.replace('-', " ")) }
                        @for it in lights { td.n { (trails.iter().filter(|trail| light(trail) == *it).count()) } }
                    }
                }
            }
        }
    }
}

fn plot(data: &ReviewData<'_>, lists: &mut Lists<'_>, tool: Tool, grid: &Grid<'_>) -> Markup {
    let title = if tool == Tool::Rob1 { "Cochrane's first tool" } else { "RoB 2" };
    let all = || grid.values().flat_map(|row| row.values().copied());
    let mut domains = Vec::from_iter(grid.values().flat_map(BTreeMap::keys).copied().collect::<BTreeSet<_>>());
    // A review's own domains follow the tool's.
    domains.sort_by_key(|domain| tool.domains().iter().position(|it| it == domain).unwrap_or(usize::MAX));
    let lights: BTreeSet<Light> = all().map(light).collect();
    let labels: BTreeMap<&str, &str> =
        data.manifest.studies.iter().filter_map(|it| Some((it.id.split_once('/')?.1, it.label.as_str()))).collect();
    let rows = grid.iter().map(|(&(study, outcome), row)| {
        let named = row.values().find_map(|trail| match &trail.fact {
            Some(AnyFact::Rob(fact)) if fact.outcome != STUDY_LEVEL => Some(fact.outcome.as_str()),
            _ => None,
        });
        html! {
            tr {
                th scope="row" { (labels.get(study).unwrap_or(&study)) @if !outcome.is_empty() { " " small { (named.unwrap_or(outcome)) } } }
                @for domain in &domains {
                    td {
                        @if let Some(trail) = row.get(domain) {
                            @let (_, class, symbol, word) = light(trail);
                            @let pending = if trail.status == Status::Pending { " pending" } else { "" };
                            a class={ "light " (class) (pending) } href=(fact_link(Task::Rob, &trail.id)) aria-label={ (word) (pending) } { (symbol) }
                        }
                    }
                }
            }
        }
    });
    let two_levels = all().any(|trail| matches!(&trail.fact, Some(AnyFact::Rob(fact)) if fact.levels == 2));
    let any_pending = all().any(|it| it.status == Status::Pending);
    let lit = |rows: &[Markup]| {
        html! {
            p.legend {
                @for (_, class, symbol, word) in &lights { span { span class={ "light " (class) } { (symbol) } " " (word) } " " }
                @if any_pending { "A dashed ring is pending. " }
                "An empty cell has no rating."
            }
            table.lights {
                thead { tr { th { "Study" } @for domain in &domains { th { span { (domain.replace('-', " ")) } } } } }
                tbody { @for row in rows { (row) } }
            }
        }
    };
    html! {
        h3 { (title) }
        @if two_levels { p { "The source rates on two levels: it tells only low risk from the rest. “Not low” may be unclear or high." } }
        (scrolling(&format!("Ratings by {title}"), &totals(grid, &domains, &lights)))
        (lists.show(tool.name(), &format!("Traffic lights for {title}"), &rows.collect::<Vec<_>>(), lit))
    }
}

pub fn section(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    let grids = Tool::ALL.iter().map(|tool| (*tool, grid(data.trails, *tool)));
    html! { @for (tool, grid) in grids.filter(|it| !it.1.is_empty()) { (plot(data, lists, tool, &grid)) } }
}
