//! A review from its search to its pooled results, as one instance.

use super::{Source, Why, names, questions::document};
use goldtrace_grade::extraction::Slot;
use goldtrace_grade::instance::Document;
use goldtrace_grade::instance::whole::{Counted, Planned, Whole};
use goldtrace_model::{
    AnalysisFact, Decision, DecisionFact, Doi, EffectInput, Held, POOL_FILE, Part, Pmid, Pooled, Protocol, Result, Task,
};
use goldtrace_search::serve::BlockList;
use std::collections::{BTreeMap, BTreeSet};

/// A plan lists no more outcomes or times than this.
const MOST_NAMED: usize = 40;

/// With the papers that the tools give out, each under its record's PMID.
pub fn of(source: &Source<'_>, slots: &[Slot]) -> Result<std::result::Result<(Whole, Vec<Document>), Why>> {
    let Source { gold, manifest, papers, .. } = source;
    let is_replayed = manifest.tasks.get(&Task::Screening).is_some_and(|tally| tally.accepted > 0);
    let Some(replay) = manifest.search.as_ref().filter(|_| is_replayed) else { return Ok(Err(Why::NotReplayed)) };
    if !manifest.protocol.as_ref().is_some_and(Protocol::has_criteria) {
        return Ok(Err(Why::NoCriteria));
    }
    let decisions: Vec<DecisionFact> = gold.lines(&manifest.review, Task::Screening.files()[0])?;
    let analyses: Vec<AnalysisFact> = gold.lines(&manifest.review, Task::Analysis.files()[0])?;
    let pool = gold.bytes(&manifest.review, POOL_FILE)?.unwrap_or_default();
    let mut search: BTreeSet<String> = String::from_utf8_lossy(&pool).lines().map(str::to_owned).collect();
    // A hit whose label gold has set aside is neither an include nor an exclude.
    let accepted: BTreeSet<&String> = decisions.iter().map(|it| &it.record).collect();
    for line in (source.records)()?.iter().filter(|line| !accepted.contains(&line.record)) {
        search.remove(&line.record);
    }

    let includes = decisions.iter().filter(|it| it.decision == Decision::Include);
    let included: BTreeMap<_, _> = includes.filter_map(|it| Some((it.record.clone(), it.study.clone()?))).collect();
    let under = |record: &String, held: &Held| document(&Held { pmid: Some(record.clone()), ..held.clone() });
    let (mut documents, mut open) = (Vec::new(), BTreeSet::new());
    let blocked = blocked(source, &analyses, &decisions);
    let list = BlockList::of_config(&manifest.review, blocked.clone())?;
    let is_blocked = |held: &Held| list.has(held.pmid.as_deref().and_then(Pmid::parse), held.doi.as_deref());
    // Only the review's own hits are known to lie within the fence, so a paper is given only as one of those.
    let hits =
        Vec::from_iter(decisions.iter().filter(|it| included.contains_key(&it.record) && search.contains(&it.record)));
    for study in included.values().collect::<BTreeSet<_>>() {
        let own = || hits.iter().filter(|it| it.study.as_ref() == Some(study));
        let record_of = |held: &Held| own().find(|hit| is_of(held, hit) && !is_blocked(held)).map(|hit| &hit.record);
        let readable = Vec::from_iter(papers.of(study).filter(|held| has_text(held)));
        let report = readable.iter().find(|held| held.reports_results()).and_then(|held| record_of(held));
        // Its results may be in a further report that the tools must not give.
        let is_whole = papers.of(study).all(|held| held.part != Part::Further || record_of(held).is_some());
        let Some(report) = report.filter(|_| is_whole) else { continue };
        open.insert(study);
        for held in readable {
            let record =
                if held.part == Part::Supplement && !is_blocked(held) { Some(report) } else { record_of(held) };
            documents.extend(record.map(|record| under(record, held)));
        }
    }
    let others = papers.fulltexts.iter().filter(|held| !included.get(&held.study).is_some_and(|it| open.contains(it)));
    documents.extend(others.filter(|held| search.contains(&held.study)).map(|held| under(&held.study, held)));

    let analysed = analyses.iter().flat_map(|it| &it.calc.inputs).map(|input| &input.study);
    let closed = included.values().chain(analysed).filter(|study| !open.contains(study)).cloned().collect();
    let arms = slots.iter().flat_map(|slot| [&slot.experimental, &slot.control]);
    let mut whole = Whole {
        window: replay.window,
        blocked,
        partial_index: replay.snapshot.filter(|_| replay.partial),
        included: included
            .iter()
            .filter(|(record, _)| search.contains(*record))
            .map(|(a, b)| (a.clone(), b.clone()))
            .collect(),
        search,
        unscored: BTreeSet::new(),
        analyses: analyses.iter().map(|fact| planned(fact, source)).collect(),
        arms: BTreeMap::from_iter(arms.map(|arm| (&arm.id, (**arm).clone()))).into_values().collect(),
    };
    whole.leave_out(closed);
    Ok(if whole.is_sound() { Ok((whole, documents)) } else { Err(Why::FewOpenTexts) })
}

/// Whether a paper is that record's. Where neither identifier can be compared, only a study's main report is taken to be.
fn is_of(held: &Held, record: &DecisionFact) -> bool {
    match (&held.pmid, held.doi.as_ref().zip(record.doi.as_ref())) {
        (Some(pmid), _) => *pmid == record.record,
        (None, Some((own, other))) => own == other,
        (None, None) => held.part == Part::Report,
    }
}

/// The tools run no OCR, whose words differ between machines.
fn has_text(held: &Held) -> bool {
    let is_scanned =
        held.reading.as_ref().is_some_and(|it| 2 * (it.ocr_pages.len() + it.unread_pages.len()) > it.pages as usize);
    held.is_readable() && !is_scanned
}

/// The config's list, and every DOI by which the config cites the review.
fn blocked(source: &Source<'_>, analyses: &[AnalysisFact], decisions: &[DecisionFact]) -> Vec<String> {
    let published = analyses.iter().filter_map(|it| Some(&it.published.as_ref()?.source));
    let cited = published.chain(source.manifest.protocol.iter().map(|it| &it.source)).chain(&source.manifest.credit);
    let is_included =
        |doi: &Doi| decisions.iter().any(|it| it.decision == Decision::Include && it.doi.as_ref() == Some(doi));
    let dois = cited.flat_map(|text| Doi::all_in(text)).filter(|doi| doi.is_ascii() && !is_included(doi));
    let listed = source.config.tools.block.iter().map(|it| it.0.clone());
    dois.map(String::from).chain(listed).collect::<BTreeSet<_>>().into_iter().collect()
}

fn planned(fact: &AnalysisFact, source: &Source<'_>) -> Planned {
    let counted = |it: &EffectInput| Counted {
        study: it.study.clone(),
        cluster: it.cluster.clone(),
        arms: it.experimental.as_ref().zip(it.control.as_ref()).map(|(one, two)| [one.id.clone(), two.id.clone()]),
        yi: it.yi,
        vi: it.vi,
    };
    // A description with a decimal number or a DOI may quote the result, or name the review.
    let is_decimal = |it: &[u8]| it[0] == b'.' && it[1].is_ascii_digit();
    let mut scope =
        Vec::from_iter((!fact.description.as_bytes().windows(2).any(is_decimal)).then(|| fact.description.clone()));
    for (heading, at) in [("Outcomes", 1), ("Times", 2)] {
        let labels = fact.calc.inputs.iter().filter_map(|it| it.label.split("; ").nth(at)).filter(|it| !it.is_empty());
        let labels: BTreeSet<String> = labels.map(|it| names::spelled(it, &source.config.names)).collect();
        let is_listed = (1..=MOST_NAMED).contains(&labels.len());
        scope.extend(is_listed.then(|| format!("{heading}: {}.", Vec::from_iter(labels).join("; "))));
    }
    let Pooled { estimate, se, ci_low, ci_high, .. } = fact.pooled;
    Planned {
        name: goldtrace_model::id::slug(&fact.analysis),
        scope: scope.join(" "),
        method: fact.method,
        positive: fact.positive,
        effects: fact.calc.inputs.iter().map(counted).collect(),
        pooled: [estimate, se, ci_low, ci_high],
    }
}
