//! The components that every kind of page is made of.

use maud::{Markup, html};

/// With its thousands set apart.
pub fn count(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// A table that scrolls sideways on a narrow screen, by keyboard too.
pub fn scroll(label: &str, rows: &Markup) -> Markup {
    html! { .scroll role="region" tabindex="0" aria-label=(label) { table { (rows) } } }
}

/// Links between the pages of a long list, which count from 1.
pub fn pager(page: usize, last: usize, path: &dyn Fn(usize) -> String) -> Markup {
    html! {
        @if last > 1 {
            p.pager {
                @if page > 1 { a href=(path(page - 1)) rel="prev" { "Previous" } }
                span { "Page " (page) " of " (last) }
                @if page < last { a href=(path(page + 1)) rel="next" { "Next" } }
            }
        }
    }
}
