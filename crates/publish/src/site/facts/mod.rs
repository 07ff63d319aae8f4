//! The pages that hold facts: one for each study, and tables of decisions.

mod arm;
mod decisions;
mod formula;
mod paper;
mod rob;
pub(super) mod source;
pub(super) mod stored;

use super::shell::Page;
use super::words::{badge, glossary};
use super::{ReviewData, Sink};
use goldtrace_gold::{AnyFact, Label, Reading, Sheet, Trail};
use goldtrace_model::{AnalysisFact, ArmFact, Cell, Code, Finding, Place, Result, Role, Study, Task, id, links};
use maud::{Markup, html};
use source::Source;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// From a page in a review's folder to the site's root.
const ROOT: &str = "../../";
/// How many of a finding's cells are listed under each of its facts.
const MAX_PLACES: usize = 4;

/// A review's facts, with what links them.
pub(super) struct Index<'a> {
    data: &'a ReviewData<'a>,
    source: Source<'a>,
    findings: HashMap<&'a str, Vec<&'a Finding>>,
    disputed: HashMap<&'a str, Vec<&'a Cell>>,
    sides: HashMap<(&'a str, Role), Vec<&'a ArmFact>>,
    pooled: HashMap<&'a str, Vec<&'a AnalysisFact>>,
    stored: HashMap<String, Vec<stored::Effect<'a>>>,
    rows: OnceCell<HashMap<String, Vec<String>>>,
}

/// The analyses that pool each arm's result.
pub(super) fn pooled(trails: &[Trail]) -> HashMap<&str, Vec<&AnalysisFact>> {
    let mut pooled: HashMap<&str, Vec<&AnalysisFact>> = HashMap::new();
    for trail in trails {
        let Some(AnyFact::Analysis(analysis)) = &trail.fact else { continue };
        for arm in analysis.calc.inputs.iter().flat_map(|input| input.experimental.iter().chain(&input.control)) {
            let own = pooled.entry(&arm.id).or_default();
            if own.last().is_none_or(|last| last.id != analysis.id) {
                own.push(analysis);
            }
        }
    }
    pooled
}

pub(super) fn cells_of(finding: &Finding) -> impl Iterator<Item = &Cell> {
    finding.places.iter().filter_map(|place| if let Place::Cell(cell) = place { Some(cell) } else { None })
}

/// The cells in dispute for each of the table's candidates that has no single reading. A finding can cite a cell of
/// every study, and a candidate gets only those of its own.
fn disputed<'a>(data: &ReviewData<'a>) -> HashMap<&'a str, Vec<&'a Cell>> {
    let unread = data.trails.iter().filter(|it| it.fact.is_none() && matches!(it.task, Task::Extraction | Task::Rob));
    let unread: HashSet<&str> = unread.map(|it| it.id.as_str()).collect();
    let mut disputed: HashMap<_, Vec<_>> = HashMap::new();
    let reading = Reading::new(&data.review.name, &data.review.config);
    let Some(Ok(sheet)) = (!unread.is_empty()).then(|| Sheet::new(data.table, reading)) else { return disputed };
    let Ok(label) = Label::study(&sheet) else { return disputed };
    for finding in data.findings.iter().filter(|it| it.facts.iter().any(|id| unread.contains(id.as_str()))) {
        let mut by_study: HashMap<String, Vec<&Cell>> = HashMap::new();
        for (cell, (row, _)) in cells_of(finding).filter_map(|cell| Some((cell, data.table.place_of(cell)?))) {
            by_study.entry(id::slug(&label.of(row))).or_default().push(cell);
        }
        for id in finding.facts.iter().filter(|id| unread.contains(id.as_str())) {
            let own = id.split('/').nth(1).and_then(|study| by_study.get(study));
            disputed.entry(id.as_str()).or_default().extend(own.into_iter().flatten().copied());
        }
    }
    disputed
}

/// The numbers of each study's rows, by its slug. A table that is made from several files has none of its own.
fn rows_by_study(data: &ReviewData<'_>) -> HashMap<String, Vec<String>> {
    let mut rows: HashMap<_, Vec<_>> = HashMap::new();
    let sheet = Sheet::new(data.table, Reading::new(&data.review.name, &data.review.config));
    let Some(sheet) = sheet.ok().filter(|_| data.table.cited.is_none()) else { return rows };
    let Ok(label) = Label::study(&sheet) else { return rows };
    sheet.rows().for_each(|row| rows.entry(id::slug(&label.of(row))).or_default().push((row + 1).to_string()));
    rows
}

impl<'a> Index<'a> {
    fn new(data: &'a ReviewData<'a>) -> Self {
        let mut findings: HashMap<_, Vec<_>> = HashMap::new();
        for finding in data.findings {
            finding.facts.iter().for_each(|id| findings.entry(id.as_str()).or_default().push(finding));
        }
        let mut sides: HashMap<_, Vec<_>> = HashMap::new();
        for trail in data.trails {
            if let Some(AnyFact::Arm(fact)) = &trail.fact {
                fact.comparisons.iter().for_each(|it| sides.entry((it.id.as_str(), it.role)).or_default().push(fact));
            }
        }
        Self {
            data,
            source: Source::new(data.review, data.table),
            findings,
            disputed: disputed(data),
            sides,
            pooled: pooled(data.trails),
            stored: stored::by_study(data),
            rows: OnceCell::new(),
        }
    }

    fn findings_of(&self, id: &str) -> &[&'a Finding] {
        self.findings.get(id).map_or(&[], Vec::as_slice)
    }

    /// The cells that are in dispute, for a candidate without a single reading.
    fn disputed(&self, id: &str) -> Vec<&'a Cell> {
        self.disputed.get(id).cloned().unwrap_or_default()
    }

    /// A fact's status, the reason for it, and its findings.
    fn standing(&self, trail: &Trail) -> Markup {
        let findings = self.findings_of(&trail.id);
        let said = |reason: &&str| findings.iter().any(|finding| finding.code.name() == *reason);
        html! {
            (badge(trail.status.name()))
            @if let Some(reason) = trail.reason.as_deref().filter(|reason| !said(reason)) { " " (self.data.curation.show(reason)) }
            @if !findings.is_empty() { ul.findings { @for finding in findings { (self.finding(finding)) } } }
        }
    }

    fn finding(&self, finding: &Finding) -> Markup {
        // Notes on a study's reports quote their references, which hold titles.
        let quotes = matches!(finding.code, Code::AmbiguousIdentity | Code::Reference) && !self.data.is_local();
        let more = cells_of(finding).count().saturating_sub(MAX_PLACES);
        html! {
            li {
                code { (finding.code) } " (" (finding.severity) "): " (self.data.curation.show(&finding.message))
                @if !quotes { @for note in &finding.notes { " Note: " (self.data.curation.show(note)) } }
                @for cell in cells_of(finding).take(MAX_PLACES) { br; (self.source.cell(cell)) }
                @if more > 0 { br; "and " (more) " more cells" }
            }
        }
    }

    /// Explains the statuses and verdicts that these facts have.
    fn glossary(&self, trails: &[&Trail]) -> Markup {
        let statuses = trails.iter().map(|it| it.status.name());
        let verdicts = trails.iter().filter_map(|it| Some(it.grounding.as_ref()?.verdict.name()));
        glossary(statuses.chain(verdicts).collect::<BTreeSet<_>>())
    }

    /// For a study that gives gold nothing: where the source has it.
    fn unused(&self, study: Option<&Study>) -> Markup {
        let rows = study.and_then(|it| self.rows.get_or_init(|| rows_by_study(self.data)).get(&id::slug(&it.label)));
        html! { p {
            "No reference answer or analysis uses this study."
            @if let Some(rows) = rows { " Its rows in the source, counted after the header: " (rows.join(", ")) "." }
        } }
    }

    fn study(&self, path: &str, study: Option<&Study>, trails: &[&Trail], images: &mut paper::Images) -> Markup {
        let (arms, judgements): (Vec<&Trail>, Vec<&Trail>) = trails.iter().partition(|it| it.task == Task::Extraction);
        let stored = study.and_then(|study| self.stored.get(study.id.as_str())).map_or(&[][..], Vec::as_slice);
        html! {
            dl.about-study {
                dt { "Report" }
                dd { @match study.and_then(|it| it.doi.as_deref()) { Some(doi) => (source::doi(doi)), None => "no DOI is known" } }
                @for held in study.iter().flat_map(|study| self.data.papers.of(&study.label)) {
                    dt { "Document" }
                    dd {
                        (held.part) " (" (held.extension) "), " (held.licence.as_deref().unwrap_or("licence not stated"))
                        ", SHA-256 " code { (held.sha256.short()) }
                    }
                }
                @if self.data.review.config.has_table() { dt { "Source" } dd { (self.source.file(&self.data.table.path)) } }
            }
            @if trails.is_empty() && stored.is_empty() { (self.unused(study)) }
            @else { p.muted { "Rows count from 1, after the header. Cited cells are " mark { "boxed" } "." } }
            (self.glossary(trails))
            @if !arms.is_empty() {
                h2 { "Results" }
                @if arms.len() > 2 { (arm::contents(&arms)) }
                @for trail in &arms { (arm::fact(self, path, trail, images)) }
            }
            (stored::section(self, stored))
            @if !judgements.is_empty() { (rob::section(self, &judgements)) }
        }
    }
}

/// An id without its review and study.
fn tail(id: &str) -> &str {
    id.splitn(3, '/').last().unwrap_or(id)
}

pub fn pages(data: &ReviewData<'_>, sink: Sink<'_>) -> Result<()> {
    let index = Index::new(data);
    let studies: HashMap<String, &Study> = data.manifest.studies.iter().map(|it| (links::study(&it.id), it)).collect();
    let mut by_page: BTreeMap<String, Vec<&Trail>> = studies.keys().map(|path| (path.clone(), Vec::new())).collect();
    for trail in data.trails.iter().filter(|trail| matches!(trail.task, Task::Extraction | Task::Rob)) {
        by_page.entry(links::page_of(trail.task, &trail.id)).or_default().push(trail);
    }
    decisions::pages(&index, sink)?;
    let mut images = paper::Images::default();
    for (path, trails) in &by_page {
        let study = studies.get(path).copied();
        let slug = || trails.first().and_then(|trail| trail.id.split('/').nth(1));
        let title = study.map(|it| it.label.as_str()).or_else(slug).filter(|it| !it.is_empty());
        let page = Page {
            path,
            title: title.unwrap_or("Rows without a study"),
            review: Some(data.manifest),
            local: data.is_local(),
        };
        sink(page.render(index.study(path, study, trails, &mut images)))?;
    }
    images.files(&links::folder(&data.review.name)).into_iter().try_for_each(sink)
}
