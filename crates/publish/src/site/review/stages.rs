//! A review's stage graph, as `docs/architecture.md` draws it.

use goldtrace_page::parts::scrolling;
use maud::{Markup, html};
use std::collections::BTreeSet;

const GATES: usize = 4;

/// Each stage's column and row, and the stage that it follows.
const STAGES: [(&str, usize, usize, &str); 14] = [
    ("tables", 0, 0, ""),
    ("extraction", 1, 0, "tables"),
    ("grounding", 2, 0, "extraction"),
    ("extraction-gates", GATES, 0, "grounding"),
    ("analyses", 3, 1, "grounding"),
    ("analysis-gates", GATES, 1, "analyses"),
    ("studies", 1, 2, "tables"),
    ("rob", 1, 3, "tables"),
    ("rob-gates", GATES, 3, "rob"),
    ("screening", 1, 4, ""),
    ("screening-gates", GATES, 4, "screening"),
    ("fulltext", 1, 5, ""),
    ("fulltext-gates", GATES, 5, "fulltext"),
    ("strategy", 1, 6, ""),
];

const WIDTH: usize = 124;
const HEIGHT: usize = 28;
const ACROSS: usize = WIDTH + 32;
const DOWN: usize = HEIGHT + 12;
const EDGE: usize = 10;

/// The nearest earlier stage that the review has.
fn before(name: &str, has: &[&str]) -> Option<&'static str> {
    let earlier = STAGES.iter().find(|stage| stage.0 == name)?.3;
    if has.contains(&earlier) { Some(earlier) } else { before(earlier, has) }
}

fn arrow((x, y): (usize, usize), (to_x, to_y): (usize, usize)) -> Markup {
    html! { path.edge d=(format!("M{x} {y}h12V{to_y}H{to_x}m-6-4l6 4l-6 4")) {} }
}

pub fn graph(has: &[&str]) -> Markup {
    let stages: Vec<_> = STAGES.iter().filter(|stage| has.contains(&stage.0)).collect();
    let (columns, rows): (BTreeSet<usize>, BTreeSet<usize>) = stages.iter().map(|it| (it.1, it.2)).unzip();
    let left = |column: usize| EDGE + ACROSS * columns.range(..column).count();
    let top = |row: usize| EDGE + DOWN * rows.range(..row).count();
    let middle = |row: usize| top(row) + HEIGHT / 2;
    let (gold, bottom) = (left(usize::MAX), top(usize::MAX).max(EDGE + DOWN) - (DOWN - HEIGHT));
    let (width, height) = (gold + 70 + EDGE, bottom + EDGE);
    // Every gate reads the studies, so one arrow goes to a frame around them all.
    let framed = has.contains(&"studies") && columns.contains(&GATES);
    let frame = stages.iter().filter(|it| it.1 == GATES || it.0 == "studies").map(|it| top(it.2));
    let frame = frame.clone().min().zip(frame.max()).filter(|_| framed);
    let said =
        stages.iter().map(|it| before(it.0, has).map_or(it.0.to_owned(), |from| format!("{} after {from}", it.0)));
    let said = format!("Stages: {}; then gold.", said.collect::<Vec<_>>().join("; "));
    let drawing = html! {
        svg.diagram role="img" aria-label=(said) width=(width) height=(height) viewBox=(format!("0 0 {width} {height}")) {
            @if let Some((first, last)) = frame {
                rect.frame x=(left(GATES) - 8) y=(first - 6) width=(WIDTH + 16) height=(last - first + HEIGHT + 12) rx="6" {}
            }
            @for &&(name, column, row, _) in &stages {
                @let out = (left(column) + WIDTH, middle(row));
                @if let Some(from) = stages.iter().find(|it| Some(it.0) == before(name, has)) {
                    (arrow((left(from.1) + WIDTH, middle(from.2)), (left(column), middle(row))))
                }
                @if name == "studies" && framed { (arrow(out, (left(GATES) - 8, out.1))) }
                @else if !stages.iter().any(|it| before(it.0, has) == Some(name)) { (arrow(out, (gold, out.1))) }
                rect x=(left(column)) y=(top(row)) width=(WIDTH) height=(HEIGHT) rx="4" {}
                text x=(left(column) + WIDTH / 2) y=(middle(row) + 5) { (name) }
            }
            rect x=(gold) y=(EDGE) width="70" height=(bottom - EDGE) rx="4" {}
            text.count x=(gold + 35) y=(height / 2 + 5) { "gold" }
        }
    };
    html! { (scrolling("Stage graph", &drawing)) @if framed { p.muted { "Every gate in the dashed frame reads the studies." } } }
}
