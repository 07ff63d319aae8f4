//! Reads each row's arms.

use super::plausible::{implausible, unsound_pair};
use super::{Pairing, Rules, context, contrasts};
use crate::calculation::{Calculator, Source};
use crate::selection::{Rows, Scopes, selects_nothing};
use crate::{Sheet, labels::Label};
use goldtrace_model::id::slug;
use goldtrace_model::{
    ArmFact, ComparisonRef, ContextLine, FactId, Finding, Kind, Result, Role, Severity, Task, Value,
};
use goldtrace_sources::workspace::config::{ArmColumn, Layout};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

/// One arm's result as one row gives it.
pub struct Observation {
    pub row: usize,
    pub role: Role,
    pub fact: ArmFact,
    /// Whether every value could be read. If not, `fact` lacks some.
    pub readable: bool,
    pub excluded: Option<String>,
}

#[derive(Default)]
pub struct Observed {
    /// By row, then kind, then role.
    pub complete: Vec<Observation>,
    pub outside: Vec<ContextLine>,
    pub incomplete: Vec<String>,
}

type Fields = Vec<(&'static str, Source)>;

/// What one arm's columns hold in one row.
#[derive(Default)]
struct Read {
    values: IndexMap<String, Value>,
    unreadable: Vec<Finding>,
}

pub fn make_id(review: &str, fact: &ArmFact) -> FactId {
    let id = [review, &slug(&fact.study), &slug(&fact.arm), &slug(&fact.outcome), &slug(&fact.time)].join("/");
    FactId::new(if fact.kind == Kind::Continuous { id } else { format!("{id}/{}", fact.kind) })
}

/// Enters two arms into their comparison.
pub fn pair(experimental: &mut ArmFact, control: &mut ArmFact) {
    let arms = format!("{}-vs-{}", experimental.id.arm(), slug(&control.arm));
    let id = FactId::new(goldtrace_model::id::in_arm(&experimental.id, &arms));
    experimental.comparisons.push(ComparisonRef { id: id.clone(), role: Role::Experimental });
    control.comparisons.push(ComparisonRef { id, role: Role::Control });
}

/// The labels of a row's facts.
pub struct Labels<'a> {
    study: Label<'a>,
    arms: [Label<'a>; 2],
    outcome: Label<'a>,
    event: Label<'a>,
    time: Label<'a>,
}

impl<'a> Labels<'a> {
    pub fn new(sheet: &'a Sheet<'a>, rules: &Rules<'_>) -> Result<Self> {
        let (keys, aliases) = (sheet.reading.keys, sheet.reading.aliases);
        let arm = |role| {
            let parts: Vec<String> = keys.arm.iter().map(|part| part.name(role, &rules.extraction.arms)).collect();
            Label::new(sheet, &parts, &aliases.arm, "keys.arm")
        };
        let event = rules.extraction.dichotomous.iter().flat_map(|columns| &columns.event);
        let event: Vec<String> = keys.outcome.iter().chain(event).cloned().collect();
        Ok(Self {
            study: Label::study(sheet)?,
            arms: [arm(Role::Experimental)?, arm(Role::Control)?],
            outcome: Label::new(sheet, &keys.outcome, &aliases.outcome, "keys.outcome")?,
            event: Label::new(sheet, &event, &aliases.outcome, "extraction.dichotomous.event")?,
            time: Label::new(sheet, &keys.time, &aliases.time, "keys.time")?,
        })
    }

    pub fn fact(
        &self,
        sheet: &Sheet<'_>,
        rules: &Rules<'_>,
        row: usize,
        role: Role,
        kind: Kind,
        values: IndexMap<String, Value>,
    ) -> ArmFact {
        let used = [
            &self.study,
            &self.arms[role as usize],
            if kind.is_counted() { &self.event } else { &self.outcome },
            &self.time,
        ];
        let [study, arm, outcome, time] = used.map(|label| label.of(row));
        let corrections =
            used.iter().flat_map(|label| label.columns()).filter_map(|column| sheet.correction(row, column));
        let columns = used.iter().flat_map(|label| label.columns());
        let inherited: BTreeSet<_> = columns.filter_map(|column| sheet.table.heading(row, column)).collect();
        let mut fact = ArmFact {
            id: FactId::default(),
            study,
            arm: if arm.is_empty() { role.to_string() } else { arm },
            outcome,
            time,
            kind,
            better: None,
            comparisons: Vec::new(),
            commit: rules.origin.commit.clone(),
            sha256: rules.origin.sha256,
            values,
            relabelled: corrections.map(|correction| correction.reason.clone()).collect(),
            headings: inherited.into_iter().map(|(row, column)| sheet.table.cell(row, column)).collect(),
            alternatives: Vec::new(),
        };
        fact.id = make_id(rules.reading.review, &fact);
        fact
    }
}

pub fn all(sheet: &Sheet<'_>, rules: &Rules<'_>, findings: &mut Vec<Finding>) -> Result<Observed> {
    let spec = rules.extraction;
    let labels = Labels::new(sheet, rules)?;
    for (name, label) in
        [("arm", &labels.arms[0]), ("arm", &labels.arms[1]), ("outcome", &labels.outcome), ("time", &labels.time)]
    {
        findings.extend(label.damage(name));
    }
    let calculator = Calculator::new(sheet, rules.calculations, &spec.arms)?;
    let both_arms = |key: &str, columns: &[(&'static str, &ArmColumn)]| -> Result<[Fields; 2]> {
        let fields = |role| {
            let source = |(name, column): &(&'static str, &ArmColumn)| {
                Ok((*name, calculator.source(&column.name(role, &spec.arms), &format!("extraction.{key}.{name}"))?))
            };
            columns.iter().map(source).collect::<Result<Fields>>()
        };
        Ok([fields(Role::Experimental)?, fields(Role::Control)?])
    };
    let kinds = spec
        .kinds()
        .into_iter()
        .map(|(kind, columns)| Ok((kind, both_arms(kind.name(), &columns)?)))
        .collect::<Result<Vec<_>>>()?;
    let baseline =
        spec.baseline.iter().flat_map(|it| [("mean", Some(&it.mean)), ("sd", it.sd.as_ref()), ("n", it.n.as_ref())]);
    let baseline =
        both_arms("baseline", &baseline.filter_map(|(name, column)| Some((name, column?))).collect::<Vec<_>>())?;
    let direction = |(at, rule): (usize, &goldtrace_sources::workspace::config::Direction)| {
        Ok((Rows::new(sheet, &rule.rows, None, &format!("extraction.direction.{at}"))?, rule.kind, rule.better))
    };
    let directions = spec.direction.iter().enumerate().map(direction).collect::<Result<Vec<_>>>()?;
    let idle = directions.iter().enumerate().filter(|(_, (rows, ..))| rows.0.is_empty());
    findings.extend(idle.map(|(at, _)| selects_nothing(&format!("extraction.direction.{at}"))));
    let excluded = Scopes::new(sheet, "exclude", rules.exclude, Task::Extraction, findings)?;
    let doubted = Scopes::new(sheet, "quarantine", rules.quarantine, Task::Extraction, findings)?;

    let pairing = Pairing::new(sheet, rules, &labels, &excluded, findings)?;
    // In these layouts the kinds share one column of sizes, so a size alone is no sign of a result of each kind.
    let sizes_shared = pairing.is_some() || sheet.reading.table.layout.is_some();

    let mut out = Observed::default();
    for row in sheet.rows() {
        let in_row = |(role, _): &(Role, &Fields)| pairing.as_ref().is_none_or(|pairing| pairing.role(row) == *role);
        let (mut sized, mut reported) = (BTreeMap::new(), BTreeSet::new());
        // The labels of what is no candidate are not shown, since they can be a paper's words.
        let lacking = |role: Role, kind: Kind, lack: &str| {
            let place = if sheet.table.cited.is_none() { format!(", row {}", row + 1) } else { String::new() };
            format!("{}{place}: the {role} arm's {kind} result has {lack}", labels.study.of(row))
        };
        for (kind, fields) in &kinds {
            let mut arms = Vec::new();
            for (role, fields) in Role::BOTH.into_iter().zip(fields).filter(in_row) {
                let Read { values, unreadable } = read(&calculator, fields, row);
                let exclusion = excluded.covering(row, Some((role, *kind))).map(|(_, reason)| reason.to_owned());
                let filled = values.len() + unreadable.len();
                if sizes_shared && filled == 1 && values.contains_key("n") {
                    sized.insert(role, *kind);
                    continue;
                }
                reported.extend((filled > 0).then_some(role));
                if filled < fields.len() {
                    if filled > 0 {
                        let absent = fields.iter().map(|(name, _)| *name).filter(|name| !values.contains_key(*name));
                        out.incomplete.push(lacking(
                            role,
                            *kind,
                            &format!("no {}", Vec::from_iter(absent).join(" or ")),
                        ));
                    }
                    for mut finding in unreadable.into_iter().filter(|_| exclusion.is_none()) {
                        finding.severity = Severity::Warning;
                        findings.push(finding.note("the result also lacks a value, so it is no candidate"));
                    }
                    if values.keys().any(|name| name != "n") {
                        out.outside
                            .push(context::line(labels.fact(sheet, rules, row, role, *kind, values), "incomplete"));
                    }
                    continue;
                }
                let mut fact = labels.fact(sheet, rules, row, role, *kind, values);
                fact.better = directions
                    .iter()
                    .find(|(rows, only, _)| rows.has(row) && only.is_none_or(|only| only == *kind))
                    .map(|(.., better)| *better);
                let readable = unreadable.is_empty();
                if exclusion.is_none() {
                    let problems =
                        unreadable.into_iter().chain(implausible(&fact)).chain(doubted.doubt(row, Some((role, *kind))));
                    findings.extend(problems.map(|finding| finding.about([fact.id.clone()])));
                }
                arms.push(Observation { row, role, fact, readable, excluded: exclusion });
            }
            if let [experimental, control] = &mut arms[..]
                && experimental.excluded.is_none()
                && control.excluded.is_none()
            {
                pair(&mut experimental.fact, &mut control.fact);
                findings.extend(unsound_pair(&experimental.fact, &control.fact));
            }
            out.complete.extend(arms);
        }
        let bare = sized.into_iter().filter(|(role, _)| !reported.contains(role));
        out.incomplete.extend(bare.map(|(role, kind)| lacking(role, kind, "only its n")));
        for (role, fields) in Role::BOTH.into_iter().zip(&baseline).filter(in_row) {
            let values = read(&calculator, fields, row).values;
            if values.contains_key("mean") {
                let fact = ArmFact {
                    time: "baseline".to_owned(),
                    ..labels.fact(sheet, rules, row, role, Kind::Continuous, values)
                };
                out.outside.push(context::line(fact, "baseline"));
            }
        }
    }
    if sheet.reading.table.layout == Some(Layout::Cochrane) {
        out.complete.extend(contrasts::all(sheet, rules, &labels, [&excluded, &doubted], findings)?);
    }
    if let Some(pairing) = pairing {
        pairing.compare(&mut out.complete, findings);
    }
    Ok(out)
}

fn read(calculator: &Calculator<'_>, fields: &Fields, row: usize) -> Read {
    let mut read = Read::default();
    for (name, source) in fields {
        match calculator.value(source, row, matches!(*name, "n" | "events")) {
            Ok(value) => read.values.extend(value.map(|value| ((*name).to_owned(), value))),
            Err(finding) => read.unreadable.push(finding),
        }
    }
    read
}
