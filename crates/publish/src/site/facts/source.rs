//! Cells of the pinned table. Only key columns and cited cells are shown: other columns can hold abstracts.

use goldtrace_model::{Cell, Role};
use goldtrace_page::parts::scrolling;
use goldtrace_sources::upstream::table::{Table, fold};
use goldtrace_sources::workspace::{Pin, Review};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// A longer cell is cut, in case text has slipped into a cited column.
const MAX_CHARS: usize = 80;
/// Up to this many rows stand side by side, which fits a phone.
const MAX_UPRIGHT: usize = 3;

pub struct Source<'a> {
    pub pin: &'a Pin,
    table: &'a Table,
    keys: BTreeSet<usize>,
    /// The folded name of the column of references, which hold titles.
    references: Option<String>,
}

/// A path as a part of an address.
fn encoded(path: &str) -> String {
    let mut out = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            out.push(char::from(byte));
        } else {
            let _ = write!(out, "%{byte:02X}");
        }
    }
    out
}

pub fn doi(doi: &str) -> Markup {
    html! { a href={ "https://doi.org/" (encoded(doi)) } { "doi:" (doi) } }
}

/// Where a host shows a pinned file. Other hosts' addresses are not guessed.
pub fn blob(pin: &Pin, path: &str) -> Option<String> {
    let repo = url::Url::parse(pin.repo().filter(|_| pin.files.contains_key(path))?).ok()?;
    let host = repo.host_str()?;
    let blob = match host {
        "github.com" | "www.github.com" => "blob",
        _ if host.starts_with("gitlab.") => "-/blob",
        _ => return None,
    };
    let port = repo.port().filter(|_| repo.scheme() == "https").map(|port| format!(":{port}")).unwrap_or_default();
    let name = repo.path().trim_matches('/').trim_end_matches(".git");
    Some(format!("https://{host}{port}/{name}/{blob}/{}/{}", encoded(&pin.commit()?), encoded(path)))
}

pub fn clipped(raw: &str) -> String {
    match raw.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &raw[..end]),
        None => raw.to_owned(),
    }
}

pub fn marked(raw: &str) -> Markup {
    html! { mark { @if raw.trim().is_empty() { i { "empty" } } @else { (clipped(raw)) } } }
}

/// Cells on one line. Those that differ only in their row are named together.
pub fn inline<'c>(cells: impl IntoIterator<Item = &'c Cell>) -> Markup {
    let mut alike: BTreeMap<(&str, &str), BTreeSet<u32>> = BTreeMap::new();
    let (nested, cells): (Vec<&Cell>, Vec<&Cell>) = cells.into_iter().partition(|cell| cell.node.is_some());
    cells.into_iter().for_each(|cell| _ = alike.entry((&cell.column, &cell.raw)).or_default().insert(cell.row));
    html! {
        @for (at, cell) in nested.iter().enumerate() { @if at > 0 { "; " } code { (cell.column) } " " (marked(&cell.raw)) }
        @for (at, ((column, raw), rows)) in alike.iter().enumerate() {
            @if at + nested.len() > 0 { "; " }
            @if rows.len() > 1 { "rows " } @else { "row " }
            @for (at, row) in rows.iter().enumerate() { @if at > 0 { ", " } (row) }
            " " code { (column) } " " (marked(raw))
        }
    }
}

impl<'a> Source<'a> {
    pub fn new(review: &'a Review, table: &'a Table) -> Self {
        let keys = &review.config.keys;
        let arms = review.config.extraction.iter().flat_map(|extraction| {
            keys.arm.iter().flat_map(move |column| Role::BOTH.map(|role| column.name(role, &extraction.arms)))
        });
        let names = [&keys.study].into_iter().chain(&keys.outcome).chain(&keys.time).cloned().chain(arms);
        let column = |name: String| {
            let inner = || name.split_once('{')?.1.split_once('}').map(|(inner, _)| inner);
            table.columns_named(inner().filter(|_| !table.header.contains(&name)).unwrap_or(&name))
        };
        let references = keys.reference.as_deref().map(fold);
        Self { pin: &review.pin, table, keys: names.flat_map(column).collect(), references }
    }

    /// What may be shown of a cell.
    pub fn text<'c>(&self, cell: &'c Cell) -> &'c str {
        if self.references.as_ref().is_some_and(|name| *name == fold(&cell.column)) {
            "(a reference)"
        } else {
            &cell.raw
        }
    }

    pub fn cell(&self, cell: &Cell) -> Markup {
        html! {
            @if self.table.cited.is_some() { code { (cell.path) } " " }
            @match &cell.node {
                Some(node) => { @if cell.row > 0 { "line " (cell.row) " " } code { (node) } }
                None => { "row " (cell.row) " " code { (cell.column) } }
            }
            " " (marked(self.text(cell)))
        }
    }

    /// A link to the file at its commit, or else its name and hash.
    pub fn file(&self, path: &str) -> Markup {
        let commit = self.pin.commit().filter(|_| self.pin.files.contains_key(path));
        let at =
            html! { code { (path) } @if let Some(commit) = &commit { " at " (commit.get(..7).unwrap_or(commit)) } };
        html! {
            @match blob(self.pin, path) {
                Some(address) => a href=(address) { (at) },
                None => { (at) @if let Some(hash) = self.pin.files.get(path) { ", SHA-256 " code { (hash.short()) } } }
            }
        }
    }

    /// The rows of these cells, with their key columns.
    pub fn rows(&self, label: &str, cells: &[&Cell]) -> Markup {
        let Some(first) = cells.first() else { return html! {} };
        if self.table.cited.is_some() {
            return html! { ul aria-label=(label) { @for cell in cells { li { (self.cell(cell)) } } } };
        }
        let cited: BTreeMap<(u32, &str), &Cell> = cells.iter().map(|it| ((it.row, it.column.as_str()), *it)).collect();
        let rows: BTreeSet<u32> = cells.iter().map(|cell| cell.row).collect();
        let own = first.path == self.table.path;
        let keys = self.keys.iter().filter(|_| own);
        let mut columns: Vec<(&str, Option<usize>)> =
            keys.map(|&at| (self.table.header[at].as_str(), Some(at))).collect();
        for cell in cells {
            if !columns.iter().any(|(name, _)| *name == cell.column) {
                columns.push((&cell.column, None));
            }
        }
        let entry = |row: u32, (name, key): (&str, Option<usize>)| {
            // In a ragged row, anything may stand under a key's name.
            let sound = (row as usize).checked_sub(1).filter(|at| !self.table.ragged.contains(at));
            let key = || Some(self.table.raw(sound.filter(|at| *at < self.table.rows.len())?, key?));
            html! { td { @match cited.get(&(row, name)) { Some(cell) => (marked(self.text(cell))), None => (clipped(key().unwrap_or_default())) } } }
        };
        let table = html! {
            table.cells {
                @if rows.len() <= MAX_UPRIGHT {
                    thead { tr { th { "column" } @for row in &rows { th { "row " (row) } } } }
                    tbody { @for column in &columns { tr { th { (column.0) } @for row in &rows { (entry(*row, *column)) } } } }
                } @else {
                    thead { tr { th { "row" } @for (name, _) in &columns { th { (name) } } } }
                    tbody { @for row in &rows { tr { th { (row) } @for column in &columns { (entry(*row, *column)) } } } }
                }
            }
        };
        html! {
            (scrolling(label, &table))
            p.muted { "From " (self.file(&first.path)) @if let Some(sheet) = &first.sheet { ", sheet " (sheet) } }
        }
    }
}

#[test]
fn a_file_is_linked_at_its_commit_only_on_hosts_whose_addresses_are_known() {
    let path = "data/a b#1?.csv";
    let link = |repo: &str| {
        let (repo, commit) = (repo.to_owned(), "abc".to_owned());
        let source = goldtrace_sources::workspace::Upstream::Git { repo, commit, tag: None, tag_object: None };
        blob(&Pin { source, files: [(path.to_owned(), goldtrace_model::Digest::of(""))].into() }, path)
    };
    assert_eq!(
        link("https://me:key@github.com/o/r.git").unwrap(),
        "https://github.com/o/r/blob/abc/data/a%20b%231%3F.csv"
    );
    assert_eq!(link("https://gitlab.com/o/g/r/").unwrap(), "https://gitlab.com/o/g/r/-/blob/abc/data/a%20b%231%3F.csv");
    assert_eq!([link("/home/me/r"), link("https://example.org/r"), link("javascript:x")], [None, None, None]);
}
