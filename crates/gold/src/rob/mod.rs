//! Risk-of-bias gold: one judgement for each study and domain, or for each outcome where the ratings differ.

pub(crate) mod coding;
pub(crate) mod domains;
mod long;
pub mod support;

use super::{Candidate, Compiled, Origin, Reading, Sheet, labels::Label, selection::Scopes};
use coding::{Coding, Rating, settle};
use goldtrace_model::{Code, FactId, Finding, Judgement, Result, RobFact, STUDY_LEVEL, Task, id::slug};
use goldtrace_sources::upstream::{metadata::Entries, table::Table};
use goldtrace_sources::workspace::config::{Rob, Scope};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The stage's part of the config.
#[derive(Serialize)]
pub struct Rules<'a> {
    pub reading: Reading<'a>,
    pub origin: &'a Origin,
    pub blocks: &'a [Rob],
    pub exclude: &'a [Scope],
    pub quarantine: &'a [Scope],
}

/// One domain of one block.
struct Domain<'a> {
    sheet: &'a Sheet<'a>,
    rules: &'a Rules<'a>,
    block: &'a Rob,
    name: &'a str,
    column: usize,
}

pub fn compile(table: &Table, codebook: &Entries, rules: &Rules<'_>) -> Result<Compiled<RobFact>> {
    let sheet = Sheet::new(table, rules.reading)?;
    let mut out = Compiled { candidates: Vec::new(), findings: Vec::new(), incomplete: Vec::new() };
    let excluded = Scopes::new(&sheet, "exclude", rules.exclude, Task::Rob, &mut out.findings)?;
    let doubted = Scopes::new(&sheet, "quarantine", rules.quarantine, Task::Rob, &mut out.findings)?;
    let label = Label::study(&sheet)?;
    let mut studies: BTreeMap<String, (String, Vec<usize>)> = BTreeMap::new();
    for row in sheet.rows() {
        let label = label.of(row);
        studies.entry(slug(&label)).or_insert((label, Vec::new())).1.push(row);
    }
    for (at, block) in rules.blocks.iter().enumerate() {
        let key = format!("rob.{at}");
        if let Some(columns) = &block.long {
            long::add(&sheet, rules, (&key, block, columns), [&excluded, &doubted], codebook, &mut out)?;
            continue;
        }
        let columns = block
            .domains
            .iter()
            .map(|(domain, name)| Ok((domain.as_str(), sheet.column(name, &key)?)))
            .collect::<Result<Vec<_>>>()?;
        let overall = block.check.as_ref().map(|check| sheet.column(&check.column, &key)).transpose()?;
        let outcome = Label::new(
            &sheet,
            block.outcome.as_ref().unwrap_or(&rules.reading.keys.outcome),
            &rules.reading.aliases.outcome,
            &key,
        )?;
        let (coding, first) = (Coding::new(block), out.candidates.len());
        for &(name, column) in &columns {
            let domain = Domain { sheet: &sheet, rules, block, name, column };
            let mut unknown: BTreeMap<&str, Finding> = BTreeMap::new();
            for (study, rows) in studies.values() {
                let mut rated: Vec<(usize, Rating)> =
                    rows.iter().filter_map(|&row| Some((row, coding.rate(sheet.text(row, column)?)))).collect();
                let exclusion = |row: usize| excluded.covering(row, None).map(|(_, reason)| reason.to_owned());
                if rated.iter().any(|(row, _)| exclusion(*row).is_none()) {
                    rated.retain(|(row, _)| exclusion(*row).is_none());
                }
                let groups = split(rated, &outcome);
                out.incomplete.extend(groups.is_empty().then(|| format!("{study} has no rating for {name}")));
                for (outcome, rated) in groups {
                    let mut candidate = domain.candidate(study, &outcome, &rated, &mut out.findings);
                    candidate.excluded = exclusion(rated[0].0);
                    for &(row, rating) in &rated {
                        out.findings
                            .extend(doubted.doubt(row, None).map(|finding| finding.about([candidate.id.clone()])));
                        if let Some(text) = sheet.text(row, column).filter(|_| rating == Rating::Unknown) {
                            let finding = unknown.entry(text).or_insert_with(|| domain.unknown_code(text, &key));
                            finding.places.push(goldtrace_model::Place::Cell(table.cell(row, column)));
                            finding.facts.push(candidate.id.clone());
                        }
                    }
                    out.candidates.push(candidate);
                }
            }
            out.findings.extend(unknown.into_values());
        }
        match settle(&sheet, block, &key, &columns, overall, codebook) {
            Ok(warning) => out.findings.extend(warning),
            Err(finding) => {
                out.findings.push(finding.about(out.candidates[first..].iter().map(|candidate| candidate.id.clone())))
            }
        }
    }
    out.candidates.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(out)
}

/// A study's ratings of one domain as one group, or one for each outcome if they differ. Groups with no judgement go.
fn split(rated: Vec<(usize, Rating)>, outcome: &Label<'_>) -> Vec<(String, Vec<(usize, Rating)>)> {
    let uniform = rated.iter().all(|(_, rating)| *rating == rated[0].1);
    let mut groups: BTreeMap<String, (String, Vec<_>)> = BTreeMap::new();
    for (row, rating) in rated {
        let label = if uniform { STUDY_LEVEL.to_owned() } else { outcome.of(row) };
        groups.entry(slug(&label)).or_insert((label, Vec::new())).1.push((row, rating));
    }
    groups.into_values().filter(|(_, rated)| rated.iter().any(|(_, rating)| *rating != Rating::NoJudgement)).collect()
}

impl Domain<'_> {
    fn candidate(
        &self,
        study: &str,
        outcome: &str,
        rated: &[(usize, Rating)],
        findings: &mut Vec<Finding>,
    ) -> Candidate<RobFact> {
        let Self { sheet, rules, block, name, column } = *self;
        let id = [rules.reading.review, &slug(study), block.tool.name(), name].join("/");
        let id = FactId::new(if outcome == STUDY_LEVEL { id } else { format!("{id}/{}", slug(outcome)) });
        let cells = || rated.iter().map(|(row, _)| sheet.table.cell(*row, column));
        let mut doubt = |message: String, fix: &str| {
            findings.push(Finding::gate(Code::AmbiguousValue, message).at_all(cells()).about([id.clone()]).fix(fix))
        };
        let ratings: Vec<Rating> =
            rated.iter().map(|(_, rating)| *rating).collect::<BTreeSet<_>>().into_iter().collect();
        let fact = match ratings[..] {
            [Rating::Judged(Judgement::Unclear)] if block.levels() == 2 => {
                doubt(
                    format!("{id} is rated unclear on a scale of two levels"),
                    "set `levels = 3`, or add a [[correction]]",
                );
                None
            }
            [Rating::Judged(judgement)] => {
                let mut fact = RobFact {
                    id: id.clone(),
                    study: study.to_owned(),
                    outcome: outcome.to_owned(),
                    tool: block.tool,
                    domain: name.to_owned(),
                    judgement,
                    levels: block.levels(),
                    commit: rules.origin.commit.clone(),
                    sha256: rules.origin.sha256,
                    cells: cells().collect(),
                    correction: None,
                    support: None,
                    outside: None,
                };
                if let Some(correction) = rated.iter().find_map(|(row, _)| sheet.correction(*row, column)) {
                    fact.mark_corrected(&correction.reason);
                }
                Some(fact)
            }
            [.., Rating::Unknown] => None,
            _ => {
                doubt(
                    format!("the rows disagree on {id}"),
                    "add the column that tells them apart to the block's `outcome`, or add a [[correction]]",
                );
                None
            }
        };
        Candidate { id, fact, rows: rated.iter().map(|(row, _)| *row).collect(), excluded: None }
    }

    fn unknown_code(&self, text: &str, key: &str) -> Finding {
        let shown: String = text.chars().take(40).collect();
        Finding::gate(
            Code::AmbiguousValue,
            format!("the coding of the column {:?} gives {shown:?} no meaning", self.sheet.table.header[self.column]),
        )
        .in_config(key)
        .fix("if the release defines it, add it to `codes` or `no_judgement`; if it is a slip, add a [[correction]]")
    }
}
