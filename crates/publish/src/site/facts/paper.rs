//! What the paper says of a fact. Its words and pages appear only where the report has its evidence.

use super::formula;
use crate::site::{ReviewData, words::badge};
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_model::{Digest, Grounding, Printed, Proposal, Rect, Verdict, stats::formula::Formula};
use maud::{Markup, html};
use std::collections::BTreeMap;

/// In points: the least size of a close-up, its margin, and the most that it spans while its print is legible on a phone.
const CROP: [f32; 2] = [240.0, 80.0];
const MARGIN: f32 = 24.0;
const SPAN: [f32; 2] = [250.0, 120.0];
const WIDEST: f32 = 420.0;
/// Keeps a box's line off the digits.
const PAD: f32 = 1.5;

fn proposal(proposal: &Proposal, printed: &[Printed]) -> Markup {
    let names = Formula::named(&proposal.formula).map_or(&[][..], |formula| formula.inputs);
    let number =
        |input: &String| printed.iter().find(|it| it.name == *input).map_or(input.clone(), |it| it.value.to_string());
    let numbers: Vec<_> = names.iter().copied().zip(proposal.inputs.iter().map(number)).collect();
    let [names, filled] = formula::written(&proposal.formula, &numbers, proposal.level);
    html! {
        li {
            "The printed numbers give the " (proposal.value) " by " code { (proposal.formula) }
            pre { (proposal.value) " = " (names) "\n= " (filled) "\n= " (proposal.gives) }
        }
    }
}

fn snippet(text: &str) -> Markup {
    let parts = text.split_once('«').and_then(|(before, rest)| Some((before, rest.split_once('»')?)));
    html! { blockquote { @match parts { Some((before, (number, after))) => { (before) mark { (number) } (after) } None => (text) } } }
}

fn only_local(data: &ReviewData<'_>) -> Markup {
    html! {
        @if !data.is_local() {
            p.muted { "The paper's own words and pages are in a local report, which " code { "goldtrace report --with-documents" } " writes." }
        }
    }
}

pub fn verdict(data: &ReviewData<'_>, grounding: &Grounding) -> Markup {
    let evidence = data.evidence.filter(|_| !grounding.printed.is_empty());
    let snippets = evidence.map(|it| it.snippets(grounding)).unwrap_or_default();
    html! {
        p {
            "In the paper: " (badge(grounding.verdict.name()))
            @if let Some(why) = &grounding.why { " " (why) }
            @if let Some(time) = &grounding.time { " The paper's time, which is asked for: " (time) "." }
            @if grounding.verdict == Verdict::NotChecked { " Run " code { "goldtrace papers ground" } "." }
        }
        @if grounding.printed.len() + grounding.other_n.len() > 0 { ul {
            @for (at, it) in grounding.printed.iter().enumerate() { li {
                (it.name) " " strong { (it.value) } ": " (it.at)
                @if grounding.conflicts.contains(&it.name) { " " strong { "≠ the source" } }
                @if let Some(Some(text)) = snippets.get(at) { (snippet(text)) }
            } }
            @for it in grounding.proposals.iter().filter(|it| Formula::named(&it.formula).is_some()) { (proposal(it, &grounding.printed)) }
            @for it in &grounding.other_n { li { "another n (" (it.name) ") " (it.value) ": " (it.at) } }
        } }
        @if !grounding.printed.is_empty() { (only_local(data)) }
    }
}

/// What the reviewers wrote about a fact, and where the paper has the words that they quote.
pub fn wording(data: &ReviewData<'_>, trail: &Trail) -> Markup {
    let Some(cited) = trail.fact.as_ref().and_then(AnyFact::wording) else { return html! {} };
    let snippets = data.evidence.map(|it| it.quoted(&trail.quotations)).unwrap_or_default();
    html! {
        @match data.table.text_at(&cited.at).filter(|_| data.is_local()) {
            Some(words) => p { "The reviewers: " q { (words) } },
            None => p.muted { "The reviewers' words: " (cited.at.place()) },
        }
        @for (at, it) in trail.quotations.iter().enumerate() {
            p { "Found in the paper: " (it.at) }
            @if let Some(Some(text)) = snippets.get(at) { (snippet(text)) }
        }
        @if !trail.quotations.is_empty() { (only_local(data)) }
    }
}

/// A close-up, drawn out to the page's left edge, where its rows have their labels. If that makes the print too small
/// for a phone, the close-up itself follows.
fn views(crop @ [left, top, width, height]: [f32; 4]) -> Vec<[f32; 4]> {
    [[0.0, top, left + width, height]].into_iter().chain((left + width > WIDEST).then_some(crop)).collect()
}

/// Regions that together show all boxes, as left, top, width and height.
fn crops(boxes: &[Rect], page: [f32; 2]) -> Vec<[f32; 4]> {
    let mut groups: Vec<[f32; 4]> = Vec::new();
    for Rect(new) in boxes {
        let joined = |old: &[f32; 4]| [old[0].min(new[0]), old[1].min(new[1]), old[2].max(new[2]), old[3].max(new[3])];
        let fits = |all: [f32; 4]| all[2] - all[0] <= SPAN[0] && all[3] - all[1] <= SPAN[1];
        match groups.iter_mut().find(|old| fits(joined(old))) {
            Some(old) => *old = joined(old),
            None => groups.push(*new),
        }
    }
    let frame = |group: [f32; 4]| {
        let size = [0, 1].map(|at| (group[at + 2] - group[at] + 2.0 * MARGIN).max(CROP[at]).min(page[at]));
        let start = [0, 1].map(|at| ((group[at] + group[at + 2] - size[at]) / 2.0).min(page[at] - size[at]).max(0.0));
        [start[0], start[1], size[0], size[1]]
    };
    groups.into_iter().map(frame).collect()
}

type Image = (Vec<u8>, [f32; 2]);

/// The pages that a review's facts show, each drawn once.
#[derive(Default)]
pub struct Images(BTreeMap<String, Option<Image>>);

impl Images {
    pub fn figures(&mut self, data: &ReviewData<'_>, grounding: &Grounding) -> Markup {
        let Some(evidence) = data.evidence else { return html! {} };
        let mut pages: BTreeMap<(String, u32), (Digest, Vec<&Printed>)> = BTreeMap::new();
        for it in grounding.printed.iter().filter(|it| !it.at.boxes.is_empty()) {
            let Some(page) = it.at.page else { continue };
            pages.entry((it.document.short(), page)).or_insert((it.document, Vec::new())).1.push(it);
        }
        html! {
            @for ((hash, page), (document, printed)) in pages {
                @let name = format!("page-{hash}-{page}.png");
                @match self.0.entry(name.clone()).or_insert_with(|| evidence.page(document, page)) {
                    Some((_, size)) => (figure(&name, page, *size, &printed)),
                    None => p.muted { "Page " (page) " cannot be shown: the paper is not on this machine, or cannot be drawn." }
                }
            }
        }
    }

    pub fn files(self, folder: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.0.into_iter().filter_map(move |(name, image)| Some((format!("{folder}/{name}"), image?.0)))
    }
}

fn figure(file: &str, page: u32, [width, height]: [f32; 2], printed: &[&Printed]) -> Markup {
    let padded = |Rect([left, top, right, bottom]): &Rect| Rect([left - PAD, top - PAD, right + PAD, bottom + PAD]);
    let boxes: Vec<Rect> = printed.iter().flat_map(|it| &it.at.boxes).map(padded).collect();
    let values = printed.iter().map(|it| format!("{} {}", it.name, it.value)).collect::<Vec<_>>().join(", ");
    let view = |[x, y, w, h]: [f32; 4], label: String| {
        html! {
            svg viewBox=(format!("{x:.1} {y:.1} {w:.1} {h:.1}")) role="img" aria-label=(label) {
                image href=(file) width=(width) height=(height) preserveAspectRatio="none" {}
                @for Rect([left, top, right, bottom]) in &boxes {
                    rect x=(format!("{left:.1}")) y=(format!("{top:.1}"))
                        width=(format!("{:.1}", right - left)) height=(format!("{:.1}", bottom - top)) {}
                }
            }
        }
    };
    html! {
        figure.paper {
            div.sides {
                div { @for crop in crops(&boxes, [width, height]).into_iter().flat_map(views) { (view(crop, format!("Close-up of page {page}"))) } }
                div { (view([0.0, 0.0, width, height], format!("Page {page} of the paper"))) }
            }
            figcaption { "Boxed on " a href=(file) { "page " (page) } ": " (values) }
        }
    }
}

#[test]
fn close_ups_hold_their_boxes_and_stay_on_the_page() {
    let boxes = [[2.0, 3.0, 20.0, 12.0], [40.0, 3.0, 60.0, 12.0], [570.0, 780.0, 598.0, 799.0]].map(Rect);
    assert_eq!(crops(&boxes, [600.0, 800.0]), [[0.0, 0.0, 240.0, 80.0], [360.0, 720.0, 240.0, 80.0]]);
}
