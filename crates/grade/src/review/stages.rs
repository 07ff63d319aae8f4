//! The four files of an answer or a reference.

use crate::answer::{self, Answer, DECISION, Read, Row, decision, field_name};
use goldtrace_model::{Decimal, Decision, Measure, Method, Model, Variant, id};
use std::collections::{BTreeMap, BTreeSet};

pub const FILES: [&str; 4] = ["search.csv", "screening.csv", "effects.csv", "pooled.csv"];

/// The bytes of each of [`FILES`]. `None` for one that is missing.
pub type Folder = [Option<Vec<u8>>; 4];

/// The width of a normal 95% interval, in standard errors.
const WIDTH: f64 = 3.919_927_969_080_108;
pub const RECORD: &[&str] = &["record", "record_id", "id", "pmid", "doi"];
pub const STUDY: &[&str] = &["study", "study_id"];
pub const ANALYSIS: &[&str] = &["analysis", "analysis_id"];
/// The method of a reference that states none.
const USUAL: Method = Method {
    measure: Measure::Smd,
    model: Model::Reml,
    knha: false,
    variant: Variant::Metafor,
    rho: None,
    mean_variance: false,
    level: None,
};

/// An estimate and its standard error, as a normal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    pub estimate: f64,
    pub se: f64,
}

impl Normal {
    /// Our own mapping of the symmetric Kullback-Leibler divergence J: 1 - J/4, and 0 from there on. With equal
    /// standard errors J is the squared distance in those, so an estimate that is two of them off earns nothing.
    pub fn similarity(self, other: Self) -> f64 {
        let (one, two, gap) = (self.se * self.se, other.se * other.se, self.estimate - other.estimate);
        let divergence = ((one - two) * (one - two) + gap * gap * (one + two)) / (2.0 * one * two);
        (1.0 - divergence / 4.0).max(0.0)
    }
}

/// One effect of a study. Labels are slugs.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub study: String,
    pub cluster: String,
    pub normal: Normal,
}

impl Effect {
    pub(crate) fn of_row(row: &Row) -> Read<Self> {
        let study = id::slug(row.required(STUDY)?);
        let cluster = row.text(&["cluster"])?.map_or_else(|| study.clone(), id::slug);
        Ok(Self { study, cluster, normal: pooled(row)?.normal })
    }

    pub fn of_gold(study: &str, cluster: &str, yi: Decimal, vi: Decimal) -> Self {
        let normal = Normal { estimate: yi.to_f64(), se: vi.to_f64().sqrt() };
        Self { study: id::slug(study), cluster: id::slug(cluster), normal }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pooled {
    pub normal: Normal,
    /// Whether the standard error was given, and not taken from the interval.
    pub stated_se: bool,
    /// That of the 95% interval, if one was given.
    pub width: Option<f64>,
    pub method: Method,
}

impl Pooled {
    /// Where only an interval is given, it is read as `gold`'s is built, which may be from t.
    pub fn read_as(&self, gold: &Self) -> Normal {
        match (self.width, gold.width) {
            (Some(own), Some(wanted)) if !self.stated_se => Normal { se: gold.normal.se * own / wanted, ..self.normal },
            _ => self.normal,
        }
    }
}

#[derive(Default)]
pub struct Stages {
    pub search: BTreeSet<String>,
    /// Each included record, with the studies that it reports.
    pub included: BTreeMap<String, BTreeSet<String>>,
    /// By analysis, and [`sorted`].
    pub effects: BTreeMap<String, Vec<Effect>>,
    pub pooled: BTreeMap<String, Pooled>,
    /// The analyses of an answer that gold lacks. Their rows are not read.
    pub unasked: BTreeSet<String>,
}

pub fn record_key(record: &str) -> String {
    record.trim().to_lowercase()
}

/// By study first. Sums over them then do not depend on the order of a file.
pub fn sorted(mut effects: Vec<Effect>) -> Vec<Effect> {
    let key =
        |it: &Effect| (it.study.clone(), it.cluster.clone(), it.normal.estimate.to_bits(), it.normal.se.to_bits());
    effects.sort_by_cached_key(key);
    effects
}

impl Stages {
    /// Adds one of gold's analyses, with its estimate, standard error and limits.
    pub fn add(&mut self, name: &str, method: Method, effects: Vec<Effect>, pooled: [Decimal; 4]) {
        let [estimate, se, low, high] = pooled.map(Decimal::to_f64);
        self.effects.insert(id::slug(name), sorted(effects));
        let (normal, width) = (Normal { estimate, se }, Some(high - low));
        self.pooled.insert(id::slug(name), Pooled { normal, stated_se: true, width, method });
    }

    /// An answer to `gold`, or else a reference. Only a reference's methods are read.
    pub fn read(folder: &Folder, gold: Option<&Self>) -> Read<Self> {
        let mut stages = Self::default();
        for (at, (name, bytes)) in FILES.iter().zip(folder).enumerate() {
            let bytes = bytes.as_ref().ok_or_else(|| format!("the folder has no {name}"))?;
            let read = match at {
                0 => stages.read_search(bytes),
                1 => stages.read_screening(bytes),
                2 => stages.read_effects(bytes, gold),
                _ => stages.read_analyses(bytes, gold),
            };
            read.map_err(|why| format!("{name}: {why}"))?;
        }
        Ok(stages)
    }

    fn read_search(&mut self, bytes: &[u8]) -> Read<()> {
        let text = answer::text(bytes)?;
        // A table of one column has no delimiter, so its lines are its records, whatever they hold.
        let unquoted = |line: &str| record_key(line.trim().trim_matches('"'));
        let mut lines = text.split(['\r', '\n']).map(unquoted).filter(|line| !line.is_empty());
        self.search = match lines.next() {
            Some(header) if !header.contains([',', ';', '\t']) && RECORD.contains(&&*field_name(&header)) => {
                lines.collect()
            }
            _ => rows(bytes, RECORD)?.iter().map(|row| row.required(RECORD).map(record_key)).collect::<Read<_>>()?,
        };
        Ok(())
    }

    fn read_screening(&mut self, bytes: &[u8]) -> Read<()> {
        let mut decided = BTreeMap::new();
        for row in rows(bytes, RECORD)? {
            let (record, at) = (record_key(row.required(RECORD)?), row.at);
            let word = row.required(DECISION)?;
            let read =
                decision(word).ok_or_else(|| format!("row {at}: the decision {word:?} is not include or exclude"));
            let include = read? == Decision::Include;
            if !self.search.contains(&record) {
                return Err(format!("row {at}: the record {record:?} is not in search.csv"));
            }
            if decided.insert(record.clone(), include) == Some(!include) {
                return Err(format!("row {at}: the record {record:?} is both included and excluded"));
            }
            if include {
                self.included.entry(record).or_default().extend(row.text(STUDY)?.map(id::slug));
            }
        }
        Ok(())
    }

    /// The rows of the analyses that count, each with its analysis.
    fn asked(&mut self, bytes: &[u8], gold: Option<&Self>) -> Read<Vec<(String, Row)>> {
        let mut asked = Vec::new();
        for row in rows(bytes, ANALYSIS)? {
            let name = id::slug(row.required(ANALYSIS)?);
            if gold.is_none_or(|gold| gold.pooled.contains_key(&name)) {
                asked.push((name, row));
            } else {
                self.unasked.insert(name);
            }
        }
        Ok(asked)
    }

    fn read_effects(&mut self, bytes: &[u8], gold: Option<&Self>) -> Read<()> {
        for (name, row) in self.asked(bytes, gold)? {
            self.effects.entry(name).or_default().push(Effect::of_row(&row)?);
        }
        self.effects.values_mut().for_each(|effects| *effects = sorted(std::mem::take(effects)));
        Ok(())
    }

    fn read_analyses(&mut self, bytes: &[u8], gold: Option<&Self>) -> Read<()> {
        for (name, row) in self.asked(bytes, gold)? {
            let pooled = Pooled { method: if gold.is_none() { method(&row)? } else { USUAL }, ..pooled(&row)? };
            if self.pooled.insert(name.clone(), pooled.clone()).is_some_and(|earlier| earlier != pooled) {
                return Err(format!("row {}: the analysis {name:?} has another result above", row.at));
            }
        }
        Ok(())
    }
}

/// The rows of a table that has a column with one of `names`.
fn rows(bytes: &[u8], names: &[&str]) -> Read<Vec<Row>> {
    let answer = answer::read(bytes)?;
    if let Answer::Table(table) = &answer {
        table.require(names)?;
    }
    answer.rows("rows")
}

fn pooled(row: &Row) -> Read<Pooled> {
    let at = row.at;
    let estimate = row.number(&["estimate"])?.ok_or_else(|| format!("row {at} has no estimate"))?;
    let interval = row.number(&["ci_low"])?.zip(row.number(&["ci_high"])?);
    if interval.is_some_and(|(low, high)| !(low..=high).contains(&estimate)) {
        return Err(format!("row {at}: the estimate is not between ci_low and ci_high"));
    }
    let (stated, width) = (row.number(&["se"])?, interval.map(|(low, high)| high - low));
    let se = stated.or(width.map(|width| width / WIDTH)).filter(|se| *se > 0.0);
    let se = se.ok_or_else(|| format!("row {at} needs an se above 0, or a ci_low below a ci_high"))?;
    Ok(Pooled { normal: Normal { estimate, se }, stated_se: stated.is_some(), width, method: USUAL })
}

fn method(row: &Row) -> Read<Method> {
    let model = row.text(&["model"])?.map_or(Ok(USUAL.model), |model| model.to_uppercase().parse());
    let knha = row.text(&["knha"])?.map_or(Ok(false), |knha| knha.to_lowercase().parse());
    let model: Model = model.map_err(|why: String| format!("row {}: {why}", row.at))?;
    // The effects are given, so the measure only has to suit the model.
    let knha = knha.map_err(|_| format!("row {}: knha is not true or false", row.at))?;
    Ok(Method { measure: Measure::Rr, model, knha, rho: row.number(&["rho"])?, ..USUAL })
}

/// The one pooled effect that a script prints.
pub fn read_pooled(bytes: &[u8]) -> Read<Normal> {
    match rows(bytes, &["estimate"])?.as_slice() {
        [row] => Ok(pooled(row)?.normal),
        rows => Err(format!("it has {} rows, not one", rows.len())),
    }
}

/// An `effects.csv`. Slugs need no quotes.
pub fn effects_csv<'a>(rows: impl Iterator<Item = (&'a str, &'a Effect)>) -> String {
    rows.fold(
        "analysis,study,cluster,estimate,se\n".to_owned(),
        |file, (analysis, Effect { study, cluster, normal })| {
            file + &format!("{analysis},{study},{cluster},{},{}\n", normal.estimate, normal.se)
        },
    )
}
