//! `results`.

use super::against::{Against, Opened};
use crate::ops::export::folder::Folder;
use goldtrace_gold::{Context, audit::draw, shared_trials};
use goldtrace_grade::Subject;
use goldtrace_model::{Code, DecisionFact, Finding, GroundingLine, Outcome, Released, Result, Task, links};
use goldtrace_papers::passages::Snippets;
use goldtrace_publish::results::cases::{Filed, Place};
use goldtrace_publish::results::{self, Prices, Results, logs::Log, page::Site};
use goldtrace_sources::{store, workspace::document};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// Marks a folder as this command's.
const FILE: &str = "results.json";

pub struct Request<'a> {
    pub logs: &'a [Log],
    pub prices: Option<&'a Path>,
    pub calls: &'a Path,
    /// The folder for the pages.
    pub out: Option<&'a Path>,
    pub public: bool,
    pub audit: bool,
}

#[derive(Serialize)]
pub struct Compared {
    #[serde(flatten)]
    pub results: Results,
    pub page: Option<PathBuf>,
    /// The audit's sheet.
    pub sheet: Option<String>,
}

pub fn results(against: &Against<'_>, request: &Request<'_>) -> Result<Outcome<Compared>> {
    let (context, logs) = (against.context(), request.logs);
    if request.audit && context.is_none() {
        return Err(Finding::error(
            Code::Usage,
            "an audit is kept in a workspace, and these answers are graded against an export",
        )
        .fix("run this in the workspace, with -C and the release that was exported"));
    }
    let folder = request.out.map(|out| Folder::claim(out, FILE, context.map(|it| it.workspace))).transpose()?;
    let read = |path: &Path| {
        let name = path.display().to_string();
        document::parse(&name, &document::decode(&name, &store::read(path)?)?, 1)
    };
    let prices: Prices = request.prices.map(read).transpose()?.unwrap_or_default();
    let mut opened =
        if !logs.is_empty() && logs.iter().all(Log::is_by_review) { Opened::default() } else { against.open()? };
    let (shelf, hidden) =
        (against.documents(&mut opened)?, if request.public { against.unpublished()? } else { BTreeSet::new() });
    let with_words = folder.is_some() && !request.public;
    let options =
        results::Options { prices: &prices, shelf: &shelf, calls: request.calls, hidden: &hidden, with_words };
    let mut results = results::compare(opened.keys, logs, &options)?;
    let mut sheet = None;
    if let Some(context) = context {
        let gold = goldtrace_gold::released(context.workspace)?;
        forget_unsampled_records(&gold, &mut results)?;
        if results.floors.contains_key(&Task::Extraction.into()) {
            let reviews: Vec<String> =
                gold.reviews().into_iter().filter(|it| !hidden.contains(*it)).map(str::to_owned).collect();
            results.human_agreement = Some(shared_trials::compare(&gold, &reviews)?.result).filter(|it| it.arms > 0);
        }
        if folder.is_some() {
            add_recorded_places(context, &gold, &mut results.cases, with_words)?;
        }
        if request.audit {
            sheet = draw::disputed(context, &results.disputed)?.map(|drawn| drawn.sheet);
        }
    }
    if let Some(folder) = folder {
        let has_site = |site: &PathBuf| !request.public && site.join(links::OVERVIEW).is_file();
        let local = context.map(|it| it.workspace.private("report")).filter(has_site);
        let report_shows_papers = local.is_some();
        let site = local.or(context.map(|it| it.workspace.path("reports")).filter(has_site));
        let report = site.and_then(|site| url::Url::from_directory_path(site).ok().map(String::from));
        let mut files = Site { results: &results, is_public: request.public, report, report_shows_papers }.files();
        let json =
            serde_json::to_string_pretty(&results).map_err(|error| Finding::error(Code::Io, error.to_string()))?;
        files.insert(FILE.to_owned(), (json + "\n").into());
        files.extend(with_words.then(|| (".gitignore".to_owned(), "*\n".to_owned().into())));
        folder.publish(&files, &[])?;
    }
    let unpriced = logs.iter().find(|log| !prices.prices.is_empty() && !prices.prices.contains_key(&log.model));
    let unpriced = unpriced.map(|log| {
        let finding = Finding::warning(Code::Usage, format!("there is no price for {}", log.model));
        finding.fix(format!("add [prices.{:?}], with `input` and `output`", log.model))
    });
    let result = Compared { results, page: request.out.map(|out| out.join("index.html")), sheet };
    Ok(Outcome { result, findings: opened.notice.into_iter().chain(unpriced).collect() })
}

/// A whole review judges every hit of its search, but only a sample of the excluded ones are facts with a page.
fn forget_unsampled_records(gold: &Released<'_>, results: &mut Results) -> Result<()> {
    let is_of_a_hit = |it: &Filed| it.task == Subject::Review && it.gold_task() == Task::Screening;
    let reviews = BTreeSet::from_iter(results.cases.iter().filter(|it| is_of_a_hit(it)).map(|it| it.review.clone()));
    for review in reviews.iter().filter(|review| gold.reviews().contains(&review.as_str())) {
        let facts = gold.lines::<DecisionFact>(review, Task::Screening.files()[0])?;
        let sampled = BTreeSet::from_iter(facts.iter().map(|fact| fact.id.as_str()));
        for it in results.cases.iter_mut().filter(|it| is_of_a_hit(it) && it.review == *review) {
            for fact in it.case.facts.extract_if(.., |fact| !sampled.contains(fact.as_str())) {
                results.disputed.remove(&(Task::Screening, fact));
            }
        }
    }
    Ok(())
}

/// A paper alone gives no place if it is a scan, or has its own names for the arms. The workspace has recorded those.
fn add_recorded_places(
    context: &Context<'_>,
    gold: &Released<'_>,
    cases: &mut [Filed],
    with_words: bool,
) -> Result<()> {
    let mut unplaced = BTreeMap::<_, Vec<_>>::new();
    for it in cases.iter_mut().filter(|it| it.places.is_empty() && it.gold_task() == Task::Extraction) {
        unplaced.entry(it.review.clone()).or_default().push(it);
    }
    for (name, cases) in unplaced.into_iter().filter(|(name, _)| gold.reviews().contains(&name.as_str())) {
        let (review, lines) =
            (context.workspace.load(&name)?, gold.lines::<GroundingLine>(&name, GroundingLine::FILE)?);
        let wanted: BTreeSet<String> = cases.iter().flat_map(|it| &it.case.facts).map(ToString::to_string).collect();
        let (mut snippets, mut places) = (Snippets::new(context, &review), HashMap::new());
        for GroundingLine { id, grounding } in lines.iter().filter(|it| wanted.contains(it.id.as_str())) {
            let Some(first) = grounding.printed.first().filter(|_| grounding.verdict.is_grounded()) else { continue };
            let words = with_words.then(|| snippets.of(grounding).into_iter().next()).flatten().flatten();
            places.insert(id.as_str(), Place { at: format!("{} {}: {}", first.name, first.value, first.at), words });
        }
        for it in cases {
            it.places = it.case.facts.iter().filter_map(|fact| places.get(fact.as_str()).cloned()).collect();
        }
    }
    Ok(())
}
