//! Turns the rows that an analysis selects into effects, and accounts for each row that gives none.

use super::{round, row_of};
use crate::extraction::{Labels, Pairing, Rules};
use crate::gates::{Status, Verdict};
use crate::selection::{Rows, Scopes, selects_nothing};
use crate::{Compiled, Sheet, labels::Label, studies::Doubt};
use goldtrace_model::{
    ArmFact, ArmInput, Better, Code, Decimal, EffectInput, Finding, Kind, Measure, Positive, Result, Role, RowNote,
    Task, Value, quote_all,
};
use goldtrace_model::{id::slug, stats::pool};
use goldtrace_sources::workspace::config::{Analysis, Basis, Sign};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Gathered {
    /// The rows that are left out for want of a number, from 1.
    pub lacking: BTreeSet<u32>,
    pub inputs: Vec<EffectInput>,
    /// The labels of each input's two arms.
    pub arms: Vec<[String; 2]>,
    pub notes: Vec<RowNote>,
    pub problems: Vec<Finding>,
}

/// Why a selected row is not simply pooled.
enum Obstacle {
    /// The source does not have all its numbers.
    Lacking(String),
    /// It is out of scope, or has nothing to pool.
    Absent(String),
    Quarantined(String),
}

/// The table, with what the gates made of its rows.
pub struct Source<'a> {
    sheet: &'a Sheet<'a>,
    rules: &'a Rules<'a>,
    labels: Labels<'a>,
    pairing: Option<Pairing>,
    facts: BTreeMap<&'a str, (Option<&'a ArmFact>, &'a Verdict)>,
    /// The ids of the candidates that each row offers.
    offered: BTreeMap<usize, Vec<&'a str>>,
    /// The first doubt about each row.
    doubts: BTreeMap<usize, &'a str>,
    excluded: Scopes<'a>,
    doubted: Scopes<'a>,
}

impl<'a> Source<'a> {
    pub fn new(
        sheet: &'a Sheet<'a>,
        rules: &'a Rules<'a>,
        compiled: &'a Compiled<ArmFact>,
        verdicts: &'a [Verdict],
        doubts: &'a [Doubt],
    ) -> Result<Self> {
        let mut offered: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        compiled
            .candidates
            .iter()
            .for_each(|it| it.rows.iter().for_each(|row| offered.entry(*row).or_default().push(&it.id)));
        // The extraction stage has reported any stale entry.
        let scopes = |name, entries| Scopes::new(sheet, name, entries, Task::Extraction, &mut Vec::new());
        let (labels, excluded) = (Labels::new(sheet, rules)?, scopes("exclude", rules.exclude)?);
        Ok(Self {
            sheet,
            rules,
            pairing: Pairing::new(sheet, rules, &labels, &excluded, &mut Vec::new())?,
            labels,
            facts: compiled
                .candidates
                .iter()
                .zip(verdicts)
                .map(|(it, verdict)| (it.id.as_str(), (it.fact.as_ref(), verdict)))
                .collect(),
            offered,
            doubts: doubts.iter().rev().flat_map(|it| it.rows.iter().map(|row| (*row, &*it.finding.message))).collect(),
            excluded,
            doubted: scopes("quarantine", rules.quarantine)?,
        })
    }

    pub fn status(&self, id: &str) -> Option<Status> {
        self.facts.get(id).map(|(_, verdict)| verdict.status)
    }

    /// The experimental arm's row of each selected comparison, with the control's if it has one.
    fn select(
        &self,
        analysis: &Analysis,
        key: &str,
        problems: &mut Vec<Finding>,
    ) -> Result<Vec<(usize, Option<usize>)>> {
        let rows = Rows::new(self.sheet, &analysis.rows, None, key)?.0;
        let mut rows: Vec<_> = rows.into_iter().flat_map(|row| self.comparisons(row, analysis.kind())).collect();
        for (at, selector) in analysis.except.iter().enumerate() {
            let key = format!("{key}.except.{at}");
            let excepted = Rows::new(self.sheet, selector, None, &key)?;
            problems.extend(excepted.0.is_empty().then(|| selects_nothing(&key)));
            rows.retain(|(row, control)| !excepted.has(*row) && !control.is_some_and(|row| excepted.has(row)));
        }
        Ok(rows)
    }

    /// Where a row is one arm, a treated arm brings its controls with it.
    fn comparisons(&self, row: usize, kind: Kind) -> Vec<(usize, Option<usize>)> {
        let Some(pairing) = &self.pairing else { return vec![(row, Some(row))] };
        if pairing.role(row) == Role::Control {
            return Vec::new();
        }
        let offers = |row: &&usize| {
            let fact = self.labels.fact(self.sheet, self.rules, **row, Role::Control, kind, IndexMap::new());
            self.offers(**row, &fact.id)
        };
        let controls = pairing.controls(row, kind);
        if controls.is_empty() {
            return vec![(row, None)];
        }
        controls.into_iter().map(|copies| (row, copies.iter().find(offers).or(copies.first()).copied())).collect()
    }

    fn offers(&self, row: usize, id: &str) -> bool {
        self.offered.get(&row).is_some_and(|offered| offered.contains(&id))
    }

    pub fn gather(&self, analysis: &Analysis, key: &str) -> Result<Gathered> {
        let (mut out, method) = (Gathered::default(), analysis.method());
        let no_aliases = BTreeMap::new();
        let cluster = Label::new(self.sheet, &analysis.cluster, &no_aliases, &format!("{key}.cluster"))?;
        let stored_columns =
            (analysis.from == Basis::Stored).then(|| self.stored_columns(method.measure, key)).transpose()?;
        let [dropped, kept] = [&analysis.drop_quarantined, &analysis.keep_quarantined]
            .map(|labels| labels.iter().map(|label| slug(label)).collect::<BTreeSet<_>>());
        let (mut quarantined, mut directions) = (BTreeMap::new(), BTreeSet::new());
        for (row, control) in self.select(analysis, key, &mut out.problems)? {
            let rows = [row, control.unwrap_or(row)];
            let [one, two] = Role::BOTH.map(|role| {
                self.labels.fact(self.sheet, self.rules, rows[role as usize], role, analysis.kind(), IndexMap::new())
            });
            let study = slug(&one.study);
            let mut note = |pooled: bool, reason: String| {
                out.notes.push(RowNote { row: row as u32 + 1, study: one.study.clone(), pooled, reason })
            };
            let (stored, obstacle) = match stored_columns {
                Some(columns) => self.stored(row, columns),
                None if control.is_none() => {
                    (IndexMap::new(), Some(self.obstacle_to_lone(row, &one.id, analysis.kind())))
                }
                None => (IndexMap::new(), self.obstacle_to_pair(rows, [&one.id, &two.id], analysis.kind())),
            };
            match obstacle {
                Some(Obstacle::Lacking(reason)) => {
                    note(false, reason);
                    out.lacking.insert(row as u32 + 1);
                    continue;
                }
                Some(Obstacle::Absent(reason)) => {
                    note(false, reason);
                    continue;
                }
                Some(Obstacle::Quarantined(reason)) => {
                    let pooled = kept.contains(&study) && stored.len() == 2;
                    note(pooled, format!("quarantined: {reason}"));
                    quarantined.insert(study, one.study.clone());
                    if !pooled {
                        continue;
                    }
                }
                None => {}
            }
            let fact = |id: &str| self.facts.get(id).and_then(|(fact, _)| *fact);
            let arm = |id: &str| {
                fact(id).filter(|_| stored.is_empty()).map(|fact| ArmInput {
                    id: fact.id.clone(),
                    alternatives: fact.alternatives.clone(),
                    values: fact.values.iter().map(|(name, value)| (name.clone(), value.number())).collect(),
                })
            };
            let better = fact(&one.id).and_then(|fact| fact.better);
            let convention = self
                .rules
                .extraction
                .stored
                .positive_g
                .filter(|_| analysis.from == Basis::Stored && method.measure == Measure::Smd);
            let natural =
                natural_sign(convention, better, analysis.from == Basis::Stored && method.measure == Measure::Smd);
            directions.extend(natural);
            if analysis.positive.is_some() && natural.is_none() {
                let message = format!(
                    "the analysis {} needs to know which way is better in row {} ({})",
                    analysis.name,
                    row + 1,
                    one.study
                );
                out.problems
                    .push(Finding::error(Code::AmbiguousValue, message).fix(
                        "declare its direction (for stored effects, `positive_g`), or leave it out with `except`",
                    ));
            }
            let mut input = EffectInput {
                cluster: [one.study.clone(), cluster.of(row)].join(" / ").trim_end_matches(" / ").to_owned(),
                row: row as u32 + 1,
                label: [&format!("{} vs {}", one.arm, two.arm), &one.outcome, &one.time]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .cloned()
                    .collect::<Vec<_>>()
                    .join("; "),
                experimental: arm(&one.id),
                control: arm(&two.id),
                study: one.study,
                stored,
                non_events: false,
                reversed: analysis.positive.is_some_and(|wanted| natural != Some(wanted)),
                yi: Decimal::ZERO,
                vi: Decimal::ZERO,
            };
            match pool::effect(&row_of(&input), &method).and_then(|(yi, vi)| Ok((round(yi)?, round(vi)?))) {
                Ok(effect) => (input.yi, input.vi) = effect,
                Err(why) => out.problems.push(
                    Finding::error(
                        Code::MissingCalculation,
                        format!("row {} ({}) gives no effect: {why}", input.row, input.study),
                    )
                    .fix("leave it out with `except`, or choose another measure"),
                ),
            }
            out.inputs.push(input);
            out.arms.push([one.arm, two.arm]);
        }
        if analysis.positive.is_none() && directions.len() > 1 {
            let message = format!("the analysis {} pools outcomes that improve in opposite directions", analysis.name);
            out.problems.push(
                Finding::error(Code::AmbiguousValue, message)
                    .fix("say with positive = \"benefit\" or \"harm\" which way to turn them"),
            );
        }
        out.problems.extend(undeclared(analysis, &quarantined, &dropped.union(&kept).cloned().collect()));
        Ok(out)
    }

    fn stored_columns(&self, measure: Measure, key: &str) -> Result<[usize; 2]> {
        let stored = &self.rules.extraction.stored;
        let names =
            if measure == Measure::Smd { [&stored.g, &stored.g_se] } else { [&stored.log_rr, &stored.log_rr_se] };
        let [estimate, se] = names.map(|name| match name {
            Some(name) => self.sheet.column(name, "extraction.stored"),
            None => Err(Finding::error(
                Code::Untraceable,
                format!("no column is declared for the stored {measure} or its standard error"),
            )
            .in_config(key)
            .fix("name both in `stored` under [extraction]")),
        });
        Ok([estimate?, se?])
    }

    /// A row's stored effect. It stands for the whole row, so a doubt about any part of the row counts.
    fn stored(&self, row: usize, columns: [usize; 2]) -> (IndexMap<String, Value>, Option<Obstacle>) {
        let mut values = IndexMap::new();
        for (name, column) in ["estimate", "se"].into_iter().zip(columns) {
            match self.sheet.value(row, column, false) {
                Ok(Some(value)) => drop(values.insert(name.to_owned(), value)),
                Ok(None) => return (values, Some(Obstacle::Lacking("it has no stored effect size".to_owned()))),
                Err(finding) => return (values, Some(Obstacle::Quarantined(finding.message.clone()))),
            }
        }
        let absent = self.excluded.covering(row, None).map(|(_, reason)| Obstacle::Absent(reason.to_owned()));
        let facts = || self.offered.get(&row).into_iter().flatten().find_map(|id| self.obstacle_to(id));
        let doubted = || self.doubted.covering(row, None).map(|(_, reason)| reason);
        let identity = || self.doubts.get(&row).copied();
        (
            values,
            absent
                .or_else(facts)
                .or_else(|| doubted().or_else(identity).map(|reason| Obstacle::Quarantined(reason.to_owned()))),
        )
    }

    /// A treated arm whose control is not settled.
    fn obstacle_to_lone(&self, row: usize, id: &str, kind: Kind) -> Obstacle {
        let excluded = self.excluded.covering(row, Some((Role::Experimental, kind)));
        let excluded = excluded.map(|(_, reason)| Obstacle::Absent(reason.to_owned()));
        excluded
            .or_else(|| self.obstacle_to(id))
            .unwrap_or_else(|| Obstacle::Lacking(format!("it has no complete {kind} result")))
    }

    fn obstacle_to_pair(&self, rows: [usize; 2], ids: [&str; 2], kind: Kind) -> Option<Obstacle> {
        if let Some((_, reason)) =
            Role::BOTH.into_iter().find_map(|role| self.excluded.covering(rows[role as usize], Some((role, kind))))
        {
            return Some(Obstacle::Absent(reason.to_owned()));
        }
        if !rows.into_iter().zip(ids).all(|(row, id)| self.offers(row, id)) {
            return Some(Obstacle::Lacking(format!("it has no complete {kind} result for both arms")));
        }
        ids.into_iter().find_map(|id| self.obstacle_to(id))
    }

    fn obstacle_to(&self, id: &str) -> Option<Obstacle> {
        let (_, verdict) = self.facts.get(id)?;
        match verdict.status {
            Status::Excluded => Some(Obstacle::Absent(verdict.reason.clone())),
            Status::Quarantined => Some(Obstacle::Quarantined(verdict.detail.clone())),
            Status::Accepted | Status::Pending | Status::Changed => None,
        }
    }
}

/// What a positive effect stands for before any reversal. A stored g follows its release's convention.
fn natural_sign(convention: Option<Sign>, better: Option<Better>, is_stored_g: bool) -> Option<Positive> {
    match (convention, is_stored_g) {
        (Some(Sign::Benefit), _) => Some(Positive::Benefit),
        (Some(Sign::Harm), _) => Some(Positive::Harm),
        (None, true) => None,
        _ => better.map(|better| if better == Better::Higher { Positive::Benefit } else { Positive::Harm }),
    }
}

/// The config must name exactly the studies that have a selected row in quarantine.
fn undeclared(
    analysis: &Analysis,
    quarantined: &BTreeMap<String, String>,
    declared: &BTreeSet<String>,
) -> Option<Finding> {
    let unsaid: Vec<&String> =
        quarantined.iter().filter(|(study, _)| !declared.contains(*study)).map(|(_, label)| label).collect();
    let outdated: Vec<&String> = declared.iter().filter(|study| !quarantined.contains_key(*study)).collect();
    let name = &analysis.name;
    if !unsaid.is_empty() {
        let message =
            format!("the analysis {name} would lose rows of {} studies to quarantine without saying so", unsaid.len());
        return Some(
            Finding::error(Code::FactLost, message)
                .fix(format!("resolve their findings, or add them: drop_quarantined = [{}]", quote_all(unsaid))),
        );
    }
    (!outdated.is_empty()).then(|| {
        Finding::error(
            Code::StaleDecision,
            format!("the analysis {name} selects no quarantined row of {}", quote_all(outdated)),
        )
        .fix("take them out of `drop_quarantined` or `keep_quarantined`")
    })
}
