//! The parts of a plot, as inline SVG. A series has a number, a colour, a marker and a dash.

use maud::{Markup, html};

/// A drawing is about as wide as a phone, so its text keeps its size there.
pub const WIDTH: f64 = 360.0;
pub const LEFT: f64 = 48.0;
pub const RIGHT: f64 = 344.0;
pub const TOP: f64 = 12.0;
pub const BOTTOM: f64 = 272.0;
pub const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// Six colours and five markers and dashes tell 30 series apart.
const COLOURS: usize = 6;
const MARKERS: [&str; 5] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.5 8h-9z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 5l4.5-8h-9z",
];
const DASHES: [&str; 5] = ["none", "7 3", "2 3", "9 3 2 3", "4 6"];

pub type Point = (f64, f64);

pub fn px(value: f64) -> String {
    format!("{value:.1}")
}

pub fn across(share: f64) -> f64 {
    LEFT + share * (RIGHT - LEFT)
}

pub fn up(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

pub fn series(number: usize, inner: &Markup) -> Markup {
    html! { g class={ "series s" (number % COLOURS) } { (inner) } }
}

pub fn marker(number: usize, (x, y): Point, tip: &str) -> Markup {
    html! { path.mark d={ "M" (px(x)) " " (px(y)) (MARKERS[number % MARKERS.len()]) } { @if !tip.is_empty() { title { (tip) } } } }
}

/// Joins the points, and breaks at an undefined one.
pub fn trace(number: usize, points: &[Option<Point>]) -> Markup {
    let stretch = |part: &[Option<Point>]| {
        let steps = part.iter().flatten().enumerate();
        steps.map(|(at, &(x, y))| format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { 'L' })).collect::<Vec<_>>()
    };
    let path: String = points.split(Option::is_none).flat_map(stretch).collect();
    html! { @if !path.is_empty() { path.trace d=(path) stroke-dasharray=(DASHES[number % DASHES.len()]) {} } }
}

pub fn rule(from: Point, to: Point) -> Markup {
    html! { line.grid x1=(px(from.0)) y1=(px(from.1)) x2=(px(to.0)) y2=(px(to.1)) {} }
}

pub fn words((x, y): Point, anchor: &str, text: &str) -> Markup {
    html! { text x=(px(x)) y=(px(y)) text-anchor=(anchor) { (text) } }
}

/// How a series is drawn, and its number.
pub fn key(number: usize) -> Markup {
    let sample = html! { (trace(number, &[Some((0.0, 6.0)), Some((36.0, 6.0))])) (marker(number, (18.0, 6.0), "")) };
    html! { svg.key viewBox="0 0 36 12" width="36" height="12" aria-hidden="true" { (series(number, &sample)) } (number + 1) ". " }
}

pub fn plot(kind: &str, height: f64, title: &str, note: &str, drawing: &Markup) -> Markup {
    html! {
        figure class={ "plot " (kind) } {
            svg viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label=(title) { (drawing) }
            figcaption { strong { (title) "." } " " (note) }
        }
    }
}

/// A place along an axis, from 0 to 1, and its label.
pub type Tick = (f64, String);

/// Five even steps from `low` to 1.
pub fn steps(low: f64) -> [Tick; 5] {
    QUARTERS.map(|share| (share, (low + share * (1.0 - low)).to_string()))
}

pub fn x_axis(name: &str, bottom: f64, ticks: &[Tick]) -> Markup {
    html! {
        @for (share, label) in ticks {
            (rule((across(*share), TOP), (across(*share), bottom)))
            (words((across(*share), bottom + 17.0), "middle", label))
        }
        (words((across(0.5), bottom + 35.0), "middle", name))
    }
}

pub fn y_axis(name: &str, ticks: &[Tick]) -> Markup {
    html! {
        @for (share, label) in ticks {
            (rule((LEFT, up(*share)), (RIGHT, up(*share))))
            (words((LEFT - 7.0, up(*share) + 4.0), "end", label))
        }
        g transform="rotate(-90)" { (words((-up(0.5), 11.0), "middle", name)) }
    }
}
