//! Tables with one judgement a row, which name its domain in a column.

use super::coding::{Coding, Rating, settle};
use super::{Domain, Rules, domains, support};
use crate::{Candidate, Compiled, Label, Sheet, selection::Scopes};
use goldtrace_model::{Finding, Place, Result, RobFact, STUDY_LEVEL, Wording, id::slug};
use goldtrace_sources::upstream::metadata::Entries;
use goldtrace_sources::workspace::config::{LongRob, Rob};
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// What a review's own heading says beside the domain's name.
static BESIDE_A_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\([a-z ]+ bias\)|\W+all outcomes\W*$").expect("valid"));

/// The rows that rate one study, domain and outcome.
#[derive(Default)]
struct Group {
    study: String,
    outcome: String,
    /// Each with the reason to leave it out, if there is one.
    rated: Vec<(usize, Rating, Option<String>)>,
}

pub fn add(
    sheet: &Sheet<'_>,
    rules: &Rules<'_>,
    (key, block, columns): (&str, &Rob, &LongRob),
    [excluded, doubted]: [&Scopes<'_>; 2],
    codebook: &Entries,
    out: &mut Compiled<RobFact>,
) -> Result<()> {
    let (heading, column) = (sheet.column(&columns.domain, key)?, sheet.column(&columns.judgement, key)?);
    let support = columns.support.as_ref().map(|name| sheet.column(name, key)).transpose()?;
    let parts = block.outcome.as_ref().unwrap_or(&rules.reading.keys.outcome);
    let (study, outcome) = (Label::study(sheet)?, Label::new(sheet, parts, &rules.reading.aliases.outcome, key)?);
    let (coding, first) = (Coding::new(block), out.candidates.len());

    let mut known = BTreeMap::new();
    let mut groups: BTreeMap<[String; 3], Group> = BTreeMap::new();
    for (row, heading) in sheet.rows().filter_map(|row| Some((row, sheet.text(row, heading)?))) {
        let is_default = sheet.table.unused.contains(&(row, column)) && sheet.correction(row, column).is_none();
        let text = if is_default { Some(sheet.table.raw(row, column)) } else { sheet.text(row, column) };
        let Some(rating) = text.map(|text| coding.rate(text)).filter(|it| *it != Rating::NoJudgement) else {
            out.incomplete.push(format!("{} holds no rating", sheet.table.cell(row, column).place()));
            continue;
        };
        let standard = *known.entry(heading).or_insert_with(|| domains::in_heading(heading, block.tool));
        let exclusion = match excluded.covering(row, None) {
            Some((_, reason)) => Some(reason.to_owned()),
            None if is_default => Some("nobody has rated it: it has RevMan's default, and no support".to_owned()),
            None if standard.is_none() && !columns.custom_domains => Some(format!("not a domain of {}", block.tool)),
            None => None,
        };
        let domain = standard.map_or_else(|| slug(&BESIDE_A_NAME.replace_all(heading, "")), |it| it.0.to_owned());
        let mut labels = vec![outcome.of(row), standard.unwrap_or_default().1.to_owned()];
        labels.retain(|label| !label.is_empty());
        let (study, outcome) =
            (study.of(row), if labels.is_empty() { STUDY_LEVEL.to_owned() } else { labels.join(" / ") });
        let group = groups.entry([slug(&study), domain, slug(&outcome)]);
        group.or_insert_with(|| Group { study, outcome, ..Group::default() }).rated.push((row, rating, exclusion));
    }

    let mut unknown: BTreeMap<&str, Finding> = BTreeMap::new();
    for ([_, name, _], Group { study, outcome, mut rated }) in groups {
        if rated.iter().any(|(.., exclusion)| exclusion.is_none()) {
            rated.retain(|(.., exclusion)| exclusion.is_none());
        }
        let domain = Domain { sheet, rules, block, name: &name, column };
        let ratings: Vec<_> = rated.iter().map(|(row, rating, _)| (*row, *rating)).collect();
        let mut candidate = domain.candidate(&study, &outcome, &ratings, &mut out.findings);
        candidate.excluded = rated.swap_remove(0).2;
        for (row, rating) in ratings {
            out.findings.extend(doubted.doubt(row, None).map(|finding| finding.about([candidate.id.clone()])));
            let is_unknown = rating == Rating::Unknown && candidate.excluded.is_none();
            if let Some(text) = sheet.text(row, column).filter(|_| is_unknown) {
                let finding = unknown.entry(text).or_insert_with(|| domain.unknown_code(text, key));
                finding.places.push(Place::Cell(sheet.table.cell(row, column)));
                finding.facts.push(candidate.id.clone());
            }
        }
        support.into_iter().for_each(|column| attach_support(sheet, column, &mut candidate));
        out.candidates.push(candidate);
    }
    out.findings.extend(unknown.into_values());
    let unsettled = settle(sheet, block, key, &[("", column)], None, codebook).err();
    out.findings.extend(unsettled.map(|it| it.about(out.candidates[first..].iter().map(|it| it.id.clone()))));
    Ok(())
}

/// Of several rows with one rating, the longest support stands for all, and what any of them cites counts.
fn attach_support(sheet: &Sheet<'_>, column: usize, Candidate { fact, rows, .. }: &mut Candidate<RobFact>) {
    let Some(fact) = fact else { return };
    let texts = || rows.iter().filter_map(|row| Some((*row, sheet.text(*row, column)?)));
    fact.outside = texts().find_map(|(_, text)| support::outside(text));
    let longest = texts().min_by_key(|(_, text)| std::cmp::Reverse(text.len()));
    fact.support = longest.map(|(row, _)| Wording::of(sheet.table.cell(row, column)));
}
