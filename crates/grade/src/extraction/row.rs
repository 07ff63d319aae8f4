//! The rows of `extractions.json`.

use super::Slot;
use crate::answer::{self, Answer, Read};
use goldtrace_model::{ArmFact, Cell, ComparisonRef, Decimal, FactId, Kind, Role, Value, id};
use std::collections::BTreeMap;

/// The fields that tell a study's slots apart.
const LABELS: [&str; 4] = ["outcome", "time", "arm", "comparator"];
/// An arm's values.
pub const VALUES: [&str; 4] = ["mean", "sd", "events", "n"];
const STUDY: &[&str] = &["study_id", "study"];
const FIELDS: [[&str; 4]; 2] = [
    ["experimental_mean", "experimental_sd", "experimental_events", "experimental_n"],
    ["control_mean", "control_sd", "control_events", "control_n"],
];

/// In the order of [`VALUES`].
pub type Numbers = [Option<Decimal>; 4];

/// What a row says. Rows that say the same are one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    /// A slug, as the labels are. A label that the row leaves out is [`id::ABSENT`].
    pub study: String,
    pub labels: [String; 4],
    pub kind: Kind,
    /// The experimental arm, then the control, with only the values that `kind` has.
    pub arms: [Numbers; 2],
}

pub struct Row {
    pub at: usize,
    pub claim: Claim,
}

/// Whether a kind of result has each of [`VALUES`].
fn values_of(kind: Kind) -> [bool; 4] {
    let counted = kind.is_counted();
    [!counted, !counted, counted, true]
}

pub fn read(bytes: &[u8]) -> Read<Vec<Row>> {
    let answer = answer::read(bytes)?;
    if let Answer::Table(table) = &answer {
        table.require(STUDY)?;
    }
    let rows = answer.rows("extractions")?;
    require_numbers(rows.iter())?;
    rows.iter().map(|row| Ok(Row { at: row.at, claim: claim(row)? })).collect()
}

pub fn require_numbers<'a>(mut rows: impl ExactSizeIterator<Item = &'a answer::Row>) -> Read<()> {
    let numbered = |row: &answer::Row| row.fields.iter().any(|(name, _)| FIELDS.as_flattened().contains(&&**name));
    if rows.len() > 0 && !rows.any(numbered) {
        return Err(format!("no row has a number in any of {}", FIELDS.as_flattened().join(", ")));
    }
    Ok(())
}

/// A row's numbers, under the labels of the slot that it is given for.
pub fn for_slot(slot: &Slot, row: &answer::Row) -> Read<Row> {
    let labels = slot.label_slugs();
    let claim = Claim { study: id::slug(&slot.study), labels, kind: slot.kind, arms: of_kind(arms(row)?, slot.kind) };
    Ok(Row { at: row.at, claim })
}

fn of_kind(arms: [Numbers; 2], kind: Kind) -> [Numbers; 2] {
    arms.map(|arm| std::array::from_fn(|at| arm[at].filter(|_| values_of(kind)[at])))
}

/// The experimental arm's numbers, then the control's.
pub fn arms(row: &answer::Row) -> Read<[Numbers; 2]> {
    let mut arms = [[None; 4]; 2];
    for (number, field) in arms.as_flattened_mut().iter_mut().zip(FIELDS.as_flattened()) {
        *number = row.decimal(&[field])?;
    }
    Ok(arms)
}

fn claim(row: &answer::Row) -> Read<Claim> {
    let arms = arms(row)?;
    let kind = match row.text(&["data_type"])?.map(str::to_lowercase).as_deref() {
        Some("continuous") => Kind::Continuous,
        Some("change") => Kind::Change,
        Some("dichotomous" | "binary") => Kind::Dichotomous,
        None if arms.iter().all(|[mean, ..]| mean.is_none()) => Kind::Dichotomous,
        None => Kind::Continuous,
        Some(other) => {
            return Err(format!("row {}: data_type is {other:?}, not continuous, change or dichotomous", row.at));
        }
    };
    let mut labels: [String; 4] = Default::default();
    for (label, field) in labels.iter_mut().zip(LABELS) {
        *label = id::slug(row.text(&[field])?.unwrap_or_default());
    }
    Ok(Claim { study: id::slug(row.required(STUDY)?), labels, kind, arms: of_kind(arms, kind) })
}

/// The facts that the rows of a reference stand for.
pub fn facts(rows: &[Row]) -> Read<Vec<ArmFact>> {
    let mut seen: BTreeMap<String, &Row> = BTreeMap::new();
    let mut facts = Vec::new();
    for row @ Row { at, claim } in rows {
        let [outcome, time, arm, comparator] = &claim.labels;
        let slot = format!("reference/{}/{arm}-vs-{comparator}/{outcome}/{time}/{}", claim.study, claim.kind);
        match seen.insert(slot.clone(), row) {
            Some(earlier) if earlier.claim == *claim => continue,
            Some(earlier) => {
                return Err(format!(
                    "rows {} and {at} differ, but have one outcome, time, arm and comparator",
                    earlier.at
                ));
            }
            None => {}
        }
        for (side, arm) in [arm, comparator].into_iter().enumerate() {
            let value = |place: usize| {
                let column = FIELDS[side][place];
                let number = claim.arms[side][place].ok_or_else(|| format!("row {at} has no {column}"))?;
                let (path, raw) = (String::new(), number.to_string());
                let cell = Cell { path, sheet: None, row: *at as u32, column: column.to_owned(), raw, node: None };
                Ok((VALUES[place].to_owned(), Value::read(number, cell)))
            };
            facts.push(ArmFact {
                id: FactId::new(slot.as_str()),
                study: claim.study.clone(),
                arm: arm.clone(),
                outcome: outcome.clone(),
                time: time.clone(),
                kind: claim.kind,
                better: None,
                comparisons: vec![ComparisonRef { id: FactId::new(slot.as_str()), role: Role::BOTH[side] }],
                commit: None,
                sha256: None,
                values: (0..4).filter(|&place| values_of(claim.kind)[place]).map(value).collect::<Read<_>>()?,
                relabelled: Vec::new(),
                headings: Vec::new(),
                alternatives: Vec::new(),
            });
        }
    }
    Ok(facts)
}
