//! Analysis gold: pooled results as declared calculations over accepted facts, or over stored effect sizes.

mod inputs;
mod printed;
mod settings;

use super::extraction::{self, Extracted};
use super::gates::{Status, Verdict};
use super::{Candidate, Compiled, Sheet, studies::Doubt};
use goldtrace_model::id::slug;
use goldtrace_model::stats::pool::{self, Data, Row};
use goldtrace_model::{
    AnalysisFact, ArmInput, Code, Decimal, EffectInput, FactId, Finding, Method, Model, Pooled, Pooling, Published,
    Result, quote_all,
};
use goldtrace_sources::{
    upstream::table::Table,
    workspace::config::{Analysis, Layout},
};
use inputs::{Gathered, Source};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The version of the pooling calculation, and the decimals of its results.
const VERSION: u32 = 1;
const DECIMALS: u32 = 6;

/// The stage's part of the config.
#[derive(Serialize)]
pub struct Rules<'a> {
    pub extraction: extraction::Rules<'a>,
    pub analyses: &'a [Analysis],
}

/// `verdicts` are those of the extraction's candidates. Pending facts are pooled too, so that one `accept --all` takes
/// an analysis together with its inputs; an accepted analysis with a pending input fails.
pub fn compile(
    table: &Table,
    extracted: &Extracted,
    verdicts: &[Verdict],
    doubts: &[Doubt],
    is_accepted: &dyn Fn(&str) -> bool,
    rules: &Rules<'_>,
) -> Result<Compiled<AnalysisFact>> {
    let sheet = Sheet::new(table, rules.extraction.reading)?;
    let source = Source::new(&sheet, &rules.extraction, &extracted.compiled, verdicts, doubts)?;
    let mut out = Compiled { candidates: Vec::new(), findings: Vec::new(), incomplete: Vec::new() };
    for (at, analysis) in rules.analyses.iter().enumerate() {
        let (id, key) = (format!("{}/analysis/{}", sheet.reading.review, analysis.name), format!("analysis.{at}"));
        let mut gathered = source.gather(analysis, &key)?;
        let mut problems = std::mem::take(&mut gathered.problems);
        problems.extend(repeated_arms(analysis, &gathered));
        let unaccepted: Vec<&str> = gathered
            .inputs
            .iter()
            .flat_map(arms)
            .map(|arm| arm.id.as_str())
            .filter(|id| source.status(id) == Some(Status::Pending))
            .collect();
        if let Some(first) = unaccepted.first().filter(|_| is_accepted(&id)) {
            let message = format!("it is accepted, but {} of its inputs are not, such as {first}", unaccepted.len());
            out.findings.push(
                Finding::error(Code::Untraceable, format!("{id}: {message}"))
                    .in_config(&key)
                    .about(unaccepted.iter().map(|id| FactId::new(*id)))
                    .fix("accept them, or retire the analysis"),
            );
        }
        out.findings.extend(lost_studies(analysis, &gathered).map(|finding| finding.in_config(&key)));
        let fact = problems
            .is_empty()
            .then(|| fact(&id, analysis, gathered, rules))
            .and_then(|fact| fact.map_err(|finding| problems.push(finding)).ok());
        problems.extend(fact.iter().filter_map(|fact| unreproduced(fact, fact.published.as_ref()?)));
        out.findings.extend(problems.into_iter().map(|finding| finding.in_config(&key).about([FactId::new(&id)])));
        out.candidates.push(Candidate { id: FactId::new(id), fact, rows: BTreeSet::new(), excluded: None });
    }
    if sheet.reading.table.layout == Some(Layout::Cochrane) {
        printed::add(&sheet, &rules.extraction, &mut out)?;
    }
    out.candidates.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(out)
}

/// The studies that an analysis selects and does not pool at all, since the source lacks some of their numbers.
fn lost_studies(analysis: &Analysis, gathered: &Gathered) -> Option<Finding> {
    let mut seen: BTreeSet<&String> = gathered.inputs.iter().map(|input| &input.study).collect();
    let lost = gathered.notes.iter().filter(|note| gathered.lacking.contains(&note.row) && seen.insert(&note.study));
    let lost = Vec::from_iter(lost.map(|note| format!("{} (row {})", note.study, note.row)));
    let message = format!(
        "the analysis {} leaves out studies whose results lack a number: {}, such as {}",
        analysis.name,
        lost.len(),
        lost.first()?
    );
    Some(
        Finding::warning(Code::Curation, message)
            .fix("add the numbers, or a [[calculation]]; the report lists the rows"),
    )
}

/// The accepted facts behind an effect. One that cites its own cells has none.
pub fn arms(input: &EffectInput) -> impl Iterator<Item = &ArmInput> {
    input.experimental.iter().chain(&input.control).filter(|_| input.stored.is_empty())
}

fn fact(id: &str, analysis: &Analysis, gathered: Gathered, rules: &Rules<'_>) -> Result<AnalysisFact> {
    let (method, origin) = (analysis.method(), rules.extraction.origin);
    let failed = |why: String| {
        Finding::error(Code::MissingCalculation, format!("{id} has no result: {why}"))
            .fix("change its rows or its method")
    };
    Ok(AnalysisFact {
        id: FactId::new(id),
        analysis: analysis.name.clone(),
        description: analysis.description.clone(),
        method,
        positive: analysis.positive,
        pooled: fit(&gathered.inputs, &method).map_err(failed)?,
        tolerance: analysis.tolerance().ok_or_else(|| failed("its tolerance is no number".to_owned()))?,
        published: analysis.published.as_ref().and_then(|stated| stated.published()),
        commit: origin.commit.clone(),
        sha256: origin.sha256,
        calc: Pooling { formula: "pool".to_owned(), version: VERSION, inputs: gathered.inputs },
        notes: gathered.notes,
    })
}

/// An effect's inputs as the estimators take them. A missing number is NaN, which they refuse.
fn row_of(input: &EffectInput) -> Row {
    let control = input.control.as_ref().and_then(ArmInput::reported);
    let data =
        input.reported().and_then(|one| Data::of(one, control)).unwrap_or(Data::Effect { yi: f64::NAN, vi: f64::NAN });
    Row { cluster: input.cluster.clone(), data, reversed: input.reversed }
}

fn round(number: f64) -> std::result::Result<Decimal, String> {
    Decimal::round(number, DECIMALS).ok_or_else(|| format!("{number} cannot be written as a decimal"))
}

fn fit(inputs: &[EffectInput], method: &Method) -> std::result::Result<Pooled, String> {
    let fit = pool::pool(&inputs.iter().map(row_of).collect::<Vec<_>>(), method)?;
    let optional = |number: Option<f64>| number.map(round).transpose();
    Ok(Pooled {
        k: fit.k,
        estimate: round(fit.estimate)?,
        se: round(fit.se)?,
        ci_low: round(fit.ci_low)?,
        ci_high: round(fit.ci_high)?,
        tau2: round(fit.tau2)?,
        i2: optional(fit.i2)?,
        q: round(fit.q)?,
        pi_low: optional(fit.pi_low)?,
        pi_high: optional(fit.pi_high)?,
    })
}

/// Each input's share of the pooled estimate.
pub fn shares(fact: &AnalysisFact) -> Option<Vec<f64>> {
    goldtrace_model::stats::weights::shares(&fact.calc.inputs.iter().map(row_of).collect::<Vec<_>>(), &fact.method).ok()
}

/// Whether a line's pooled numbers follow from the inputs that it records.
pub fn recomputes(fact: &AnalysisFact) -> bool {
    fact.calc.version == VERSION
        && fact.calc.inputs.iter().all(printed::has_its_cells_numbers)
        && fit(&fact.calc.inputs, &fact.method).as_ref() == Ok(&fact.pooled)
}

/// The same people may be in several effects only within one cluster of correlated effects, or by a declared rule.
fn repeated_arms(analysis: &Analysis, gathered: &Gathered) -> Option<Finding> {
    let mut uses: BTreeMap<(String, String), Vec<&EffectInput>> = BTreeMap::new();
    for (input, arms) in gathered.inputs.iter().zip(&gathered.arms) {
        arms.iter().for_each(|arm| uses.entry((slug(&input.study), slug(arm))).or_default().push(input));
    }
    let correlated = |inputs: &[&EffectInput]| {
        analysis.method().rho.is_some() && inputs.iter().all(|input| input.cluster == inputs[0].cluster)
    };
    let repeated: Vec<_> = uses.iter().filter(|(_, inputs)| inputs.len() > 1 && !correlated(inputs)).collect();
    if repeated.is_empty() || analysis.repeated_arms.is_some() {
        return None;
    }
    let finding = Finding::error(
        Code::AmbiguousValue,
        format!("the analysis {} uses {} arms more than once, with no rule for that", analysis.name, repeated.len()),
    );
    let notes = repeated.iter().take(10).map(|((study, arm), inputs)| {
        format!(
            "{study}, arm {arm}: rows {}",
            inputs.iter().map(|input| input.row.to_string()).collect::<Vec<_>>().join(", ")
        )
    });
    Some(notes.fold(finding, Finding::note).fix("select one row for each arm, give `rho` to combine a study's effects, or declare repeated_arms = \"independent\""))
}

fn unreproduced(fact: &AnalysisFact, published: &Published) -> Option<Finding> {
    let Pooled { k, estimate, ci_low, ci_high, .. } = fact.pooled;
    let ours = [estimate, ci_low, ci_high].map(|number| fact.method.measure.shown(number.to_f64()));
    let theirs = [published.estimate, published.ci_low, published.ci_high];
    let printed =
        ours.into_iter().zip(theirs).all(|(ours, theirs)| Decimal::round(ours, theirs.decimals()) == Some(theirs));
    // A paper with a three-level model may count studies.
    let clusters = fact.calc.inputs.iter().map(|input| &input.cluster).collect::<BTreeSet<_>>().len();
    let counted =
        published.k.is_none_or(|stated| stated == k || (fact.method.model == Model::Che && stated == clusters));
    (!printed || !counted).then(|| {
        Finding::error(Code::PublishedMismatch, format!("{} does not reproduce its published result", fact.id))
            .note(format!("published: {} [{}, {}]{}", theirs[0], theirs[1], theirs[2], published.k.map(|k| format!(", k = {k}")).unwrap_or_default()))
            .note(format!("computed:  {:.6} [{:.6}, {:.6}], k = {k}", ours[0], ours[1], ours[2]))
            .note(format!("source: {}", quote_all([&published.source])))
            .fix("compare the rows and the method with the source's; if the release has changed since, delete `published`")
    })
}
