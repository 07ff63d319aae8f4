//! Lists of any length: open when short, folded when longer, and on pages of their own when long.

use super::{Pages, ReviewData, fact_link, links, near};
use crate::site::{facts::source::doi, shell::Page, words::task_name};
use goldtrace_gold::{AnyFact, Trail, gates::Status};
use goldtrace_model::{Decision, Finding, Study, Task};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const OPEN_ROWS: usize = 25;
/// How many of its facts, and of its rows, a warning names.
const NAMED: usize = 6;
/// The bytes of one list on the review's page, of all of them there, and of a page of a list.
const INLINE: usize = 60_000;
const ALL_INLINE: usize = 250_000;
const PAGE: usize = 800_000;

pub struct Lists<'a> {
    data: &'a ReviewData<'a>,
    used: usize,
    pub pages: Pages,
}

impl<'a> Lists<'a> {
    pub fn new(data: &'a ReviewData<'a>) -> Self {
        Self { data, used: 0, pages: Pages::new() }
    }

    /// `name` tells its pages from those of the review's other lists. `frame` puts some rows in their table or list.
    pub fn show(&mut self, name: &str, title: &str, rows: &[Markup], frame: impl Fn(&[Markup]) -> Markup) -> Markup {
        let bytes: usize = rows.iter().map(|row| row.0.len()).sum();
        if rows.is_empty() {
            return html! {};
        }
        if bytes <= INLINE && self.used + bytes <= ALL_INLINE {
            self.used += bytes;
            return html! { details open[rows.len() <= OPEN_ROWS] { summary { (title) " (" (rows.len()) ")" } (frame(rows)) } };
        }
        let (review, each) = (&self.data.review.name, rows.len().div_ceil(bytes.div_ceil(PAGE)));
        let path = |at: usize| format!("{}/list-{}-{}.html", links::folder(review), links::file_name(name), at + 1);
        let parts = rows.len().div_ceil(each);
        let choice = html! {
            @for at in 0..parts { " " a.part href=(near(&path(at))) { (at * each + 1) "–" (rows.len().min((at + 1) * each)) } }
        };
        for (at, rows) in rows.chunks(each).enumerate() {
            let content = html! { @if parts > 1 { p { "Part " (at + 1) " of " (parts) ":" (choice) } } (frame(rows)) };
            let page = Page { path: &path(at), title, review: Some(self.data.manifest), local: self.data.is_local() };
            self.pages.extend([page.render(content)]);
        }
        html! { p { @if parts > 1 { (title) ":" (choice) } @else { a href=(near(&path(0))) { (title) " (" (rows.len()) ")" } } } }
    }
}

fn bullets(rows: &[Markup]) -> Markup {
    html! { ul.names { @for row in rows { li { (row) } } } }
}

fn linked(trail: &Trail) -> Markup {
    html! { a href=(fact_link(trail.task, &trail.id)) { (trail.id.split_once('/').map_or("", |it| it.1)) } }
}

/// Every candidate that is excluded or quarantined, by reason.
pub fn kept_out(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    let mut messages = BTreeMap::new();
    for finding in data.findings.iter().rev() {
        messages.extend(finding.facts.iter().map(|id| ((id.as_str(), finding.code.name()), &finding.message)));
    }
    let mut groups: BTreeMap<(Task, Status), BTreeMap<&str, Vec<Markup>>> = BTreeMap::new();
    for trail in data.trails.iter().filter(|it| !matches!(it.status, Status::Accepted | Status::Pending)) {
        let reason = trail.reason.as_deref().unwrap_or_default();
        // A quarantine's reason is its gate's code.
        let detail = messages.get(&(trail.id.as_str(), reason));
        let row =
            html! { (linked(trail)) @if let Some(detail) = detail { " " small { (data.curation.show(detail)) } } };
        groups.entry((trail.task, trail.status)).or_default().entry(reason).or_default().push(row);
    }
    html! {
        @if groups.is_empty() { p { "No candidate is excluded or quarantined." } }
        @for ((task, status), reasons) in &groups {
            h3 id={ (task) "-" (status) } { (task_name(*task)) ": " (status) }
            @for (reason, rows) in reasons {
                @let mark = if data.curation.is_unmarked(reason) { " Model-labelled." } else { "" };
                (lists.show(&format!("{task}-{status}-{reason}"), &format!("{reason}{mark}"), rows, bullets))
            }
        }
    }
}

pub fn incomplete(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    html! {
        @for (task, entries) in data.incomplete.iter().filter(|(_, entries)| !entries.is_empty()) {
            @let rows = Vec::from_iter(entries.iter().map(|entry| html! { (entry) }));
            h3 id={ (task) "-incomplete" } { (task_name(*task)) ": incomplete" }
            (lists.show(&format!("{task}-incomplete"), "Entries that lack a part", &rows, bullets))
        }
    }
}

/// A warning's notes and cells can quote a reference, so only its rows are named.
pub fn warnings(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    let trails: HashMap<&str, &Trail> = data.trails.iter().map(|it| (it.id.as_str(), it)).collect();
    let row = |finding: &Finding| {
        let facts = Vec::from_iter(finding.facts.iter().filter_map(|id| trails.get(id.as_str())));
        let rows = BTreeSet::from_iter(crate::site::facts::cells_of(finding).map(|cell| cell.row));
        html! {
            code { (finding.code) } ": " (data.curation.show(&finding.message))
            @if facts.is_empty() { @for row in rows.iter().take(NAMED) { " " small { "Row " (row) "." } } }
            @for trail in facts.iter().take(NAMED) { " " small { (linked(trail)) } }
            @if facts.len() > NAMED { " " small { "and " (facts.len() - NAMED) " more" } }
        }
    };
    lists.show("warnings", "Oddities that keep nothing out", &Vec::from_iter(data.warnings().map(row)), bullets)
}

pub fn studies(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    let row = |study: &Study| {
        html! {
            a href=(near(&links::study(&study.id))) { (study.label) }
            " " small { @match &study.doi { Some(it) => (doi(it)), None => "no DOI is settled" } }
        }
    };
    lists.show("studies", "Studies", &data.manifest.studies.iter().map(row).collect::<Vec<_>>(), bullets)
}

pub fn decisions(data: &ReviewData<'_>, lists: &mut Lists<'_>) -> Markup {
    let is_include = |it: &&Trail| matches!(&it.fact, Some(AnyFact::Decision(it)) if it.decision == Decision::Include);
    html! {
        @for task in [Task::Screening, Task::Fulltext] {
            @let trails = || data.trails.iter().filter(move |it| it.task == task);
            @let pages = trails().map(|it| links::page_of(task, &it.id)).collect::<BTreeSet<_>>();
            @if !pages.is_empty() {
                p {
                    "The " (trails().count()) " " (task) " decisions, spread over pages by the hash of their ids:"
                    @for (at, page) in pages.iter().enumerate() { " " a.part href=(near(page)) { (at + 1) } }
                }
                @let included = trails().filter(is_include).map(linked).collect::<Vec<_>>();
                (lists.show(&format!("{task}-includes"), &format!("Included at {task}"), &included, bullets))
            }
        }
    }
}
