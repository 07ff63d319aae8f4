//! Likely upstream errors, ranked: as a page, and as a list for the data's maintainers.

use super::facts::{
    cells_of, pooled,
    source::{self, Source},
};
use super::{
    Pages, ReviewData, Summary,
    data::title,
    shell::Page,
    words::{badge, glossary, number},
};
use goldtrace_gold::{AnyFact, Reading, Sheet, Trail};
use goldtrace_model::{Cell, Code, Decimal, Value, Verdict, inert, links, named};
use goldtrace_sources::workspace::config::Correction;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(super) const LIST: &str = "findings.csv";
const CAVEAT: &str = "mechanical or model-labelled; check the paper before changing anything";
/// How many cells, and how many facts, the page names for one entry.
const SHOWN: usize = 4;

named! {
    /// The kinds of evidence, by how much they matter: a number that is surely wrong first, and a label last.
    Sign {
        Implausible = "implausible, or at odds with its stored effect",
        Paper = "contradicted by the paper",
        Corrected = "corrected in the config",
        Reversed = "stored effect of the wrong sign",
        Duplicated = "the same numbers twice",
        Doubted = "doubted in the config",
        Disagreeing = "rows that disagree, or a cell without one reading",
        Odd = "odd, though possible",
        Relabelled = "a label corrected in the config",
    }
}

#[derive(Serialize, Deserialize)]
pub struct Suspect {
    sign: Sign,
    what: String,
    cells: Vec<Cell>,
    suggested: Option<String>,
    /// The file at its commit.
    address: Option<String>,
    /// The ids and links of the first facts that it concerns, and how many there are.
    facts: Vec<(String, String)>,
    concerns: usize,
    pooled: bool,
    model_labelled: bool,
}

fn cited(trail: &Trail) -> Vec<&Cell> {
    match &trail.fact {
        Some(AnyFact::Arm(fact)) => fact.values.values().flat_map(Value::all_cells).collect(),
        Some(AnyFact::Rob(fact)) => fact.cells.iter().collect(),
        _ => Vec::new(),
    }
}

/// What the cell would have to say for the value to be the printed one. Other calculations cannot be undone.
fn suggestion(own: &Value, printed: Decimal) -> Option<String> {
    let Some(calc) = own.calc() else { return Some(printed.to_string()) };
    let negated = Decimal::round(-printed.to_f64(), printed.decimals()).filter(|_| calc.formula == "negate")?;
    suggestion(calc.inputs.values().next()?, negated)
}

/// Each correction with its cells, and the facts whose values or labels it changes.
fn corrected<'a>(data: &ReviewData<'a>) -> Vec<(&'a Correction, Vec<Cell>, Vec<&'a Trail>)> {
    let (config, table) = (&data.review.config, data.table);
    let sheet = (!config.correction.is_empty()).then(|| Sheet::new(table, Reading::new(&data.review.name, config)));
    let Some(Ok(sheet)) = sheet else { return Vec::new() };
    let mut citing: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
    for (at, trail) in data.trails.iter().enumerate() {
        let places = cited(trail).into_iter().filter_map(|cell| table.place_of(cell));
        places.for_each(|(row, column)| citing.entry(row).or_default().push((at, column)));
    }
    let one = |correction: &'a Correction| {
        let column = *table.columns_named(&correction.column).first()?;
        let own = |row: &usize| sheet.correction(*row, column).is_some_and(|it| std::ptr::eq(it, correction));
        let cells: Vec<Cell> = sheet.rows().filter(own).map(|row| table.cell(row, column)).collect();
        let relabelled = |at: usize| matches!(&data.trails[at].fact, Some(AnyFact::Arm(it)) if it.relabelled.contains(&correction.reason));
        let mut concerned = BTreeSet::new();
        for (row, own) in cells.iter().filter_map(|cell| table.place_of(cell)) {
            let in_row = citing.get(&row).into_iter().flatten();
            concerned.extend(in_row.filter(|(at, column)| *column == own || relabelled(*at)).map(|it| it.0));
        }
        Some((correction, cells, concerned.into_iter().map(|at| &data.trails[at]).collect()))
    };
    config.correction.iter().filter_map(one).collect()
}

pub(super) fn suspects(data: &ReviewData<'_>) -> Vec<Suspect> {
    let (source, pooled) = (Source::new(data.review, data.table), pooled(data.trails));
    let mut suspects = Vec::new();
    let mut add = |sign, what: String, cells: Vec<&Cell>, suggested, trails: Vec<&Trail>| {
        let mut seen = BTreeSet::new();
        let cells = cells.into_iter().filter(|cell| seen.insert((&cell.path, cell.row, &cell.column, &cell.node)));
        let cells: Vec<Cell> = cells.map(|it| Cell { raw: source::clipped(source.text(it)), ..it.clone() }).collect();
        let Some(first) = cells.first() else { return };
        suspects.push(Suspect {
            sign,
            model_labelled: data.curation.is_unmarked(&what),
            what,
            suggested,
            address: source::blob(source.pin, &first.path),
            facts: trails.iter().take(SHOWN).map(|it| (it.id.to_string(), links::fact(it.task, &it.id))).collect(),
            concerns: trails.len(),
            pooled: trails.iter().any(|it| pooled.contains_key(it.id.as_str())),
            cells,
        });
    };
    // From the verdicts and not the findings, which fall silent once a fact is retired.
    for trail in data.trails {
        let (Some(AnyFact::Arm(fact)), Some(grounding)) = (&trail.fact, &trail.grounding) else { continue };
        let differs = |name| grounding.verdict == Verdict::Conflicting && grounding.conflicts.contains(name);
        if let Some(why) = grounding
            .why
            .clone()
            .filter(|_| grounding.verdict == Verdict::Conflicting && grounding.conflicts.is_empty())
        {
            add(Sign::Paper, why, cited(trail), None, vec![trail]);
        }
        for it in grounding.printed.iter().filter(|it| differs(&it.name)) {
            let Some(own) = fact.values.get(&it.name) else { continue };
            let what =
                format!("the {} is {}, and the paper prints {} ({})", it.name, number(own.number()), it.value, it.at);
            add(Sign::Paper, what, own.all_cells(), suggestion(own, it.value), vec![trail]);
        }
    }
    for (correction, cells, trails) in corrected(data) {
        let is_cited = |trail: &&Trail| cited(trail).iter().any(|cell| cells.contains(cell));
        let is_value = trails.iter().any(is_cited) || Decimal::parse(&correction.value.0).is_some();
        add(
            if is_value { Sign::Corrected } else { Sign::Relabelled },
            correction.reason.clone(),
            cells.iter().collect(),
            Some(correction.value.0.clone()),
            trails,
        );
    }
    let by_id: HashMap<&str, &Trail> = data.trails.iter().map(|trail| (trail.id.as_str(), trail)).collect();
    for finding in data.findings {
        let sign = match finding.code {
            Code::Implausible => Sign::Implausible,
            Code::Duplicated => Sign::Duplicated,
            Code::OddValue | Code::StoredEffect => Sign::Odd,
            Code::InDoubt => Sign::Doubted,
            Code::SignConflict => Sign::Reversed,
            Code::AmbiguousValue | Code::OverallConflict => Sign::Disagreeing,
            _ => continue,
        };
        let trails: Vec<&Trail> = finding.facts.iter().filter_map(|id| by_id.get(id.as_str()).copied()).collect();
        let mut cells: Vec<&Cell> = cells_of(finding).collect();
        if cells.is_empty() {
            // It points at the config, so the cells are those of the facts that it doubts.
            cells = trails.iter().flat_map(|trail| cited(trail)).collect();
        }
        add(sign, finding.message.clone(), cells, None, trails);
    }
    suspects
}

fn entry(summary: &Summary, it: &Suspect) -> Markup {
    let (review, path) = (&summary.manifest.review, it.cells.first().map_or("", |cell| &cell.path));
    html! {
        li {
            p { (it.what) @if it.model_labelled { " " (badge("model-labelled")) } @if it.pooled { " " (badge("pooled")) } }
            p.muted { a href=(links::review(review)) { (title(&summary.manifest)) } }
            p {
                @match &it.address { Some(address) => a href=(address) { (path) }, None => (path) }
                " " (source::inline(it.cells.iter().take(SHOWN)))
                @if it.cells.len() > SHOWN { " and " (it.cells.len() - SHOWN) " more" }
                @if let Some(value) = &it.suggested { ". Suggested: " strong { (value) } }
            }
            @for (id, link) in &it.facts { p { a href=(link) { (id) } } }
            @if it.concerns > it.facts.len() { p.muted { "and " (it.concerns - it.facts.len()) " more facts" } }
        }
    }
}

/// A line for each cell. The byte-order mark tells a spreadsheet that it is UTF-8.
fn list(ranked: &[(&Summary, &Suspect)]) -> csv::Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::from("\u{feff}"));
    let header = "rank,review,repo,commit,file,sheet,row,column,raw,kind,what_is_wrong,suggested,pooled,judgement";
    out.write_record(header.split(','))?;
    for (at, (Summary { manifest, repo, .. }, it)) in ranked.iter().enumerate() {
        for cell in &it.cells {
            // A repository on this machine is no use to the reader.
            let repo = repo.as_deref().and_then(links::external);
            let [repo, commit, sheet, suggested] =
                [repo, manifest.commit.as_deref(), cell.sheet.as_deref(), it.suggested.as_deref()]
                    .map(Option::unwrap_or_default);
            let (rank, row, pooled) =
                ((at + 1).to_string(), cell.row.to_string(), if it.pooled { "yes" } else { "no" });
            let column = cell.node.as_deref().unwrap_or(&cell.column);
            let place = [&rank, &manifest.review, repo, commit, &cell.path, sheet, &row, column, &cell.raw];
            out.write_record(
                place.into_iter().chain([it.sign.name(), &it.what, suggested, pooled, CAVEAT]).map(inert),
            )?;
        }
    }
    out.into_inner().map_err(|error| error.into_error().into())
}

pub(super) fn pages(summaries: &[Summary], local: bool) -> Pages {
    let mut ranked: Vec<_> = summaries.iter().flat_map(|all| all.suspects.iter().map(move |it| (all, it))).collect();
    ranked.sort_by_key(|(all, it)| {
        (it.sign, Reverse(it.pooled), &all.manifest.review, it.cells.first().map(|cell| cell.row))
    });
    let mut kinds: BTreeMap<Sign, Vec<usize>> = BTreeMap::new();
    ranked.iter().enumerate().for_each(|(at, (_, it))| kinds.entry(it.sign).or_default().push(at));
    let content = html! {
        p {
            "Cells of the sources that are likely to be wrong. The judgements are " (CAVEAT) ". "
            a href=(LIST) download { "The list for the data's maintainers (CSV)" } " has a line for each cell."
        }
        p { "They are ranked by how much their kind matters. Within a kind, those that an analysis pools come first, and then they go by review and row. Rows count from 1, after the header." }
        (glossary(["pooled", "model-labelled"]))
        ol { @for sign in Sign::ALL { li {
            @match kinds.get(sign) {
                Some(own) => { a href={ "#kind-" (*sign as usize + 1) } { (sign) } ": " (own.len()) }
                None => { (sign) ": none" }
            }
        } } }
        @for (sign, own) in &kinds {
            h2 id={ "kind-" (*sign as usize + 1) } { (sign.name()[..1].to_uppercase()) (sign.name()[1..]) }
            ol.entries start=(own[0] + 1) { @for at in own { (entry(ranked[*at].0, ranked[*at].1)) } }
        }
    };
    let page = Page { path: links::FINDINGS, title: "Likely upstream errors", review: None, local };
    // Lines of one length, written to memory, cannot fail.
    [page.render(content), (LIST.to_owned(), list(&ranked).unwrap_or_default())].into()
}
