//! What every page has around its content.

use super::Pages;
use goldtrace_model::{Manifest, links};
use goldtrace_page::parts;
use maud::{Markup, html};

/// Nothing may come from the network, whatever a label holds.
const POLICY: &str =
    "default-src 'none'; style-src 'self' file: 'unsafe-inline'; script-src 'self' file:; img-src 'self' file: data:";

pub fn assets() -> Pages {
    let styles = [
        goldtrace_page::BASE_CSS,
        include_str!("assets/plots.css"),
        include_str!("assets/facts.css"),
        include_str!("assets/overview.css"),
    ]
    .concat();
    [
        ("assets/site.css".to_owned(), styles.into()),
        ("assets/sort.js".to_owned(), include_str!("assets/sort.js").into()),
        ("assets/search.js".to_owned(), include_str!("assets/search.js").into()),
    ]
    .into()
}

pub struct Page<'a> {
    /// Within the site.
    pub path: &'a str,
    /// Also the `h1`.
    pub title: &'a str,
    /// The review that it is about, unless it is that review's own page.
    pub review: Option<&'a Manifest>,
    pub local: bool,
}

impl Page<'_> {
    pub fn render(&self, content: Markup) -> (String, Vec<u8>) {
        let root = links::root(self.path);
        let places = [(links::OVERVIEW, "Overview"), (links::SEARCH, "Search"), (links::FINDINGS, "Findings")];
        let notice = html! {
            @if self.local { p.notice { "This is a local report. It holds pages of papers and private reviews: do not publish it." } }
        };
        let body = html! {
            (parts::header(&places.map(|(path, name)| (format!("{root}{path}"), name)), self.path, &notice))
            main #content {
                @if let Some(it) = self.review { p.crumb { a href={ (root) (links::review(&it.review)) } { (super::data::title(it)) } " /" } }
                h1 { (self.title) }
                (content)
            }
        };
        // A large forest plot should not be in memory three times.
        drop(content);
        let styles = html! { link rel="stylesheet" href={ (root) "assets/site.css" }; };
        (self.path.to_owned(), (goldtrace_page::document(self.title, Some(POLICY), &styles, &body) + "\n").into_bytes())
    }
}
