//! The components that every kind of page is made of.

use maud::{Markup, html};

/// With its thousands set apart.
pub fn count(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// A table or plot that scrolls sideways on a narrow screen, by keyboard too. No two on a page may share a label.
pub fn scrolling(label: &str, content: &Markup) -> Markup {
    html! { div.scroll role="group" aria-label=(label) tabindex="0" { (content) } }
}

/// The same for a table's rows.
pub fn scroll(label: &str, rows: &Markup) -> Markup {
    scrolling(label, &html! { table { (rows) } })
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

/// The bar at the top of a page. `places` are addresses with their names, and `here` is the page's own address.
pub fn header(places: &[(String, &str)], here: &str, notice: &Markup) -> Markup {
    html! {
        header {
            a.skip href="#content" { "Skip to the content" }
            nav aria-label="Site" {
                strong { "goldtrace" }
                @for (address, name) in places { a href=(address) aria-current=[(address == here).then_some("page")] { (name) } }
            }
            (notice)
        }
    }
}

/// With one full stop, whether or not it came with one.
pub fn sentence(text: &str) -> String {
    let text = text.trim_end();
    if text.ends_with(['.', '?', '!']) { text.to_owned() } else { format!("{text}.") }
}

/// Words with their meanings, to stand beside where they are used.
pub fn glossary<'a>(words: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    html! { dl.glossary { @for (word, meaning) in words { dt { (word) } dd { (meaning) } } } }
}
