//! The failures of a whole review, stage by stage.

use super::{Case, Failure, NOTHING, Printer, interval, side};
use crate::answer::{self, DECISION, Row};
use crate::extraction::blame::{Arms, Evidence};
use crate::instance::whole::{Call, Planned, Submission, Whole};
use crate::review::{ANALYSIS, Effect, FILES, Normal, RECORD, STUDY, fit, of_study, read_pooled, record_key};
use crate::{Graded, Item};
use goldtrace_model::stats::dist::normal_quantile;
use goldtrace_model::{ArmFact, Decision, id::slug};
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub fn cases(review: &str, whole: &Whole, graded: &Graded, submission: &Submission, printer: Printer<'_>) -> Vec<Case> {
    let rows = |file: &str| submission.files.get(file).and_then(|it| answer::rows(it.as_bytes(), "rows").ok());
    let [screening, effects, pooled] = [1, 2, 3].map(|at| rows(FILES[at]).unwrap_or_default());
    let mut cases = judged(review, graded);
    cases.extend(submission.calls.iter().flat_map(|calls| unread(whole, &screening, calls)));
    // The agent's label of a study, and gold's.
    let labelled = |row: &Row| Some((slug(text(row, STUDY)?), whole.included.get(&record_key(text(row, RECORD)?))?));
    let labels: HashMap<String, &String> =
        screening.iter().filter(|row| is_included(row)).filter_map(labelled).collect();
    let own_labels = BTreeSet::from_iter(
        screening.iter().filter(|row| is_included(row)).filter_map(|row| Some(slug(text(row, STUDY)?))),
    );
    for plan in &whole.analyses {
        let is_own = |row: &&Row| text(row, ANALYSIS).is_some_and(|name| slug(name) == slug(&plan.name));
        let mut studies: BTreeMap<&String, Vec<&Row>> = BTreeMap::new();
        for row in effects.iter().filter(is_own) {
            let own = slug(text(row, STUDY).unwrap_or_default());
            let study = if own_labels.contains(&own) { labels.get(&own).copied() } else { whole.label(&own) };
            study.into_iter().for_each(|study| studies.entry(study).or_default().push(row));
        }
        for study in labels.values().copied().collect::<BTreeSet<_>>() {
            let is_left_out = !studies.contains_key(study) && plan.effects.iter().any(|it| it.study == *study);
            cases.extend(
                is_left_out
                    .then(|| Case::new(Failure::Omitted, format!("{study}; {}", plan.name), NOTHING, "an effect")),
            );
        }
        for (study, rows) in &studies {
            let own = extracted(whole, plan, study, rows, printer);
            cases.extend(own.is_empty().then(|| wrong_effect(plan, study, rows)).flatten());
            cases.extend(own);
        }
        cases.extend(strays(graded, plan, &own_labels));
        let scored = match submission.printed.as_ref() {
            _ if !is_repooled_as_given(graded, plan) => pooled.iter().find(is_own).and_then(|row| stated(plan, row)),
            None => repooled(graded, plan, effects.iter().filter(is_own)),
            Some(printed) => match printed.get(&plan.name).and_then(|text| read_pooled(text.as_bytes()).ok()) {
                Some(result) => Some(with_limits(plan, result)),
                None => {
                    cases.push(Case::new(
                        Failure::BrokenScript,
                        format!("analysis {}", plan.name),
                        NOTHING,
                        "a result",
                    ));
                    continue;
                }
            },
        };
        cases.extend(of_pooled(plan, scored, cases.is_empty()));
    }
    cases
}

fn text<'r>(row: &'r Row, names: &[&str]) -> Option<&'r str> {
    row.text(names).ok().flatten()
}

fn is_included(row: &Row) -> bool {
    text(row, DECISION).and_then(answer::decision) == Some(Decision::Include)
}

fn judged(review: &str, graded: &Graded) -> Vec<Case> {
    let cases = graded.items.iter().filter_map(|item| {
        let of = |gold| Some(Case::of_record(review, "screening", item.id.strip_prefix("record/")?, gold));
        match item.verdict {
            "not-found" => {
                Some(Case { failure: Failure::NeverRetrieved, given: NOTHING.into(), ..of(Decision::Include)? })
            }
            "wrongly-excluded" => of(Decision::Include),
            "wrongly-included" => of(Decision::Exclude),
            _ => None,
        }
    });
    cases.collect()
}

/// Asking is enough, since the tool may have had no text to give.
fn unread(whole: &Whole, screening: &[Row], calls: &[Call]) -> Vec<Case> {
    let asked: BTreeSet<u32> =
        calls.iter().filter(|it| it.tool == Call::READ).flat_map(|it| &it.records).copied().collect();
    let cases = screening.iter().filter_map(|row| {
        let pmid: u32 = text(row, RECORD)?.parse().ok().filter(|pmid| !asked.contains(pmid))?;
        let is_at_full_text = || text(row, &["stage"]).is_some_and(|stage| slug(stage).replace('-', "") == "fulltext");
        let (failure, given) = match is_included(row) {
            true => (Failure::IncludedUnread, "include"),
            false if is_at_full_text() => (Failure::ExcludedUnread, "exclude at full text"),
            false => return None,
        };
        let gold = match pmid.to_string() {
            record if whole.included.contains_key(&record) => "include",
            record if whole.search.contains(&record) => "exclude",
            _ => "not judged",
        };
        Some((pmid, Case::new(failure, format!("record {pmid}"), given, gold)))
    });
    cases.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// `rows` are the study's effects in one analysis.
fn extracted(whole: &Whole, plan: &Planned, study: &str, rows: &[&Row], printer: Printer<'_>) -> Vec<Case> {
    let fact = |id| whole.arms.iter().find(|arm| arm.id == id);
    let own = plan.effects.iter().filter(|it| it.study == study);
    let pairs =
        own.filter_map(|it| it.arms.clone().and_then(|[one, two]| Some(([fact(one)?, fact(two)?], &it.cluster))));
    let (wanted, clusters): (Vec<[&ArmFact; 2]>, Vec<&String>) = pairs.unzip();
    if wanted.is_empty() {
        return Vec::new();
    }
    let (paper, about) = (printer(study), format!("{study}; {}", plan.name));
    let evidence = Evidence { wanted: &wanted, printed: &[], others: &whole.arms, paper: paper.as_deref() };
    let given: Vec<(Arms, String)> = rows
        .iter()
        .filter_map(|row| Some((Arms::of(row)?, slug(text(row, &["cluster"]).or(text(row, STUDY))?))))
        .collect();
    let blamed = given.iter().filter_map(|(arms, _)| Some((*arms, arms.blame(&evidence)?)));
    let mut cases: Vec<Case> =
        blamed.map(|(arms, (failure, at))| Case::of_arms(failure, about.clone(), Some(arms), wanted[at])).collect();
    // An arm that several effects share counts once where they are one cluster, and the method allows for that.
    let weight = |clusters: Vec<&String>| match plan.method.rho {
        Some(_) => (clusters.iter().collect::<BTreeSet<_>>().len(), clusters.len()),
        None => (clusters.len(), clusters.len()),
    };
    let twice = wanted.iter().flat_map(|pair| [(pair, 0), (pair, 1)]).find_map(|(pair, side)| {
        let numbers = Arms::of_gold(*pair).0[side];
        let uses = given.iter().filter(|(arms, _)| arms.0[side] == numbers).map(|(_, cluster)| cluster).collect();
        let allowed = wanted.iter().zip(&clusters).filter(|(it, _)| Arms::of_gold(**it).0[side] == numbers);
        let ((apart, rows), (most_apart, most_rows)) = (weight(uses), weight(allowed.map(|(_, it)| *it).collect()));
        let said = |rows, apart| format!("the arm {} in {rows} effects, {apart} of them independent", pair[side].arm);
        let case = || Case::new(Failure::ArmTwice, &about, said(rows, apart), said(most_rows, most_apart));
        (apart > most_apart || rows > most_rows).then(|| case().against(pair[side].id.to_string()))
    });
    cases.extend(twice);
    cases
}

/// An estimate that is one standard error off has this similarity.
const NEAR: f64 = 0.75;

fn wrong_effect(plan: &Planned, study: &str, rows: &[&Row]) -> Option<Case> {
    let own = Vec::from_iter(rows.iter().filter_map(|row| Effect::of_row(row).ok()));
    let wanted = Vec::from_iter(plan.effects().into_iter().filter(|it| it.study == slug(study)));
    let [given, gold] = [own, wanted].map(|effects| of_study(&effects, &plan.method).ok());
    let (given, gold) = given.zip(gold).filter(|(given, gold)| gold.similarity(*given) < NEAR)?;
    let [given, gold] = [given, gold].map(|it| format!("{:.3}, with SE {:.3}", it.estimate, it.se));
    Some(Case::new(Failure::WrongEffect, format!("{study}; {}", plan.name), given, gold))
}

/// Whether the answer's pooled result follows from its effects, some of which gold cannot judge.
fn is_repooled_as_given(graded: &Graded, plan: &Planned) -> bool {
    let id = format!("analysis/{}", slug(&plan.name));
    let disagreement = graded.metrics.get("pooled_disagreement").copied().flatten();
    graded.items.iter().any(|it| it.id == id && it.verdict == "re-pooled") && disagreement < Some(1.0 - NEAR)
}

/// `included` are the agent's labels of the records that it included.
fn strays(graded: &Graded, plan: &Planned, included: &BTreeSet<String>) -> Vec<Case> {
    let prefix = format!("analysis/{}/", slug(&plan.name));
    let is_stray = |item: &&Item| {
        let is_unexplained =
            |study| item.verdict == "misplaced" || item.verdict == "stray" && !included.contains(study);
        item.id.strip_prefix(&prefix).is_some_and(is_unexplained)
    };
    let case =
        |_| Case::new(Failure::StrayStudy, format!("analysis {}", plan.name), "an effect", "no such study in it");
    graded.items.iter().filter(is_stray).map(case).collect()
}

/// Without the studies that gold cannot judge.
fn repooled<'r>(graded: &Graded, plan: &Planned, rows: impl Iterator<Item = &'r Row>) -> Option<[f64; 3]> {
    let extra = graded.items.iter().filter(|it| it.verdict == "extra").filter_map(|it| it.id.strip_prefix("study/"));
    let (extra, effects) = (BTreeSet::from_iter(extra), rows.filter_map(|row| Effect::of_row(row).ok()));
    let fit = fit(&Vec::from_iter(effects.filter(|it| !extra.contains(&*it.study))), &plan.method).ok()?;
    Some([fit.estimate, fit.ci_low, fit.ci_high])
}

fn stated(plan: &Planned, row: &Row) -> Option<[f64; 3]> {
    let number = |name| row.number(&[name]).ok().flatten();
    match (number("estimate")?, number("ci_low").zip(number("ci_high"))) {
        (estimate, Some((low, high))) => Some([estimate, low, high]),
        (estimate, None) => Some(with_limits(plan, Normal { estimate, se: number("se")? })),
    }
}

/// The interval is built as gold's is.
fn with_limits(plan: &Planned, given: Normal) -> [f64; 3] {
    let [estimate, se, _, high] = plan.pooled.map(|it| it.to_f64());
    let reach = if se > 0.0 { (high - estimate) / se } else { normal_quantile(0.975) };
    [0.0, -reach, reach].map(|times| given.estimate + times * given.se)
}

/// A result that is merely off is a mistake of its own only if `is_first`: otherwise an earlier one explains it.
fn of_pooled(plan: &Planned, given: Option<[f64; 3]>, is_first: bool) -> Option<Case> {
    let [estimate, se, low, high] = plan.pooled.map(|it| it.to_f64());
    let (gold, about) = ([estimate, low, high], format!("analysis {}", plan.name));
    let Some(given) = given else { return Some(Case::new(Failure::Omitted, about, NOTHING, interval(gold))) };
    let failure = match side(given, 0.0) == side(gold, 0.0) {
        false => Failure::Significance,
        true if is_first && given.iter().zip(gold).any(|(own, wanted)| (own - wanted).abs() > se) => {
            Failure::OutsideTolerance
        }
        true => return None,
    };
    Some(Case::new(failure, about, interval(given), interval(gold)))
}
