//! The frame and the base styles that the report, the results and the experiments share.

pub mod parts;
pub mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub const BASE_CSS: &str = include_str!("base.css");

/// A whole page. `policy` is its Content-Security-Policy, unless a server sends that.
pub fn document(title: &str, policy: Option<&str>, styles: &Markup, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if let Some(policy) = policy { meta http-equiv="Content-Security-Policy" content=(policy); }
                title { (title) " · goldtrace" }
                link rel="icon" href="data:,";
                (styles)
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// A page that needs no other file.
pub fn standalone(title: &str, css: &'static str, content: &Markup) -> String {
    let styles = html! { style { (PreEscaped(BASE_CSS)) (PreEscaped(css)) } };
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    let body = html! { (parts::header(&[], "", &html! {})) main #content { h1 { (title) } (content) } };
    document(title, Some(policy), &styles, &body)
}
