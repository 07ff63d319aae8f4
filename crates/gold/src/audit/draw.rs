//! `audit draw`: a seeded, stratified sample of the accepted facts.

use super::record::{self, Basis, Design, Record, Sampled, Stratum};
use super::{facts, sheet};
use crate::{
    AnyFact, Context,
    private::{is_private, is_restricted},
};
use goldtrace_model::stats::survey::{allocate, systematic};
use goldtrace_model::{Code, Digest, Finding, Grounding, GroundingLine, Manifest, Outcome, Released, Result, Task, id};
use goldtrace_sources::workspace::Workspace;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

/// The least that a stratum gets, so that it can show a variance.
const LEAST: usize = 2;

pub struct Request<'a> {
    pub reviews: &'a [String],
    pub tasks: &'a [Task],
    pub size: usize,
    pub seed: u64,
    pub out: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Drawn {
    pub audit: String,
    pub sheet: String,
    pub record: String,
    pub seed: u64,
    pub size: usize,
    pub strata: Vec<Stratum>,
    /// How many private reviews were left out.
    pub private: usize,
}

/// A fact that can be drawn.
pub struct Unit {
    pub task: Task,
    pub basis: Basis,
    pub fact: AnyFact,
    pub grounding: Option<Grounding>,
}

pub fn run(context: &Context<'_>, request: &Request<'_>) -> Result<Outcome<Drawn>> {
    let (workspace, _lock) = (context.workspace, context.lock()?);
    let gold = crate::released(workspace)?;
    let named = !request.reviews.is_empty();
    let names = if named { request.reviews.iter().map(String::as_str).collect() } else { gold.reviews() };
    let manifests = names.into_iter().map(|name| Ok((name, gold.manifest(name)?)));
    let mut manifests = manifests.collect::<Result<BTreeMap<&str, Manifest>>>()?;
    let all = manifests.len();
    for (name, manifest) in std::mem::take(&mut manifests) {
        if named || !(is_private(workspace, &manifest)? || is_restricted(workspace, &manifest)) {
            manifests.insert(name, manifest);
        }
    }

    let mut tasks = Vec::new();
    for &task in Task::ALL.iter().filter(|task| request.tasks.is_empty() || request.tasks.contains(task)) {
        tasks.extend(Some(units(&gold, &manifests, task)?).filter(|units| !units.is_empty()));
    }
    if tasks.is_empty() {
        return Err(Finding::error(Code::Usage, "there is no accepted fact to draw")
            .fix("name another review or task; a private review is drawn from only when it is named"));
    }
    // Each task has its own error rate, so each needs as many facts as the others.
    let shares = allocate(request.size, &tasks.iter().map(Vec::len).collect::<Vec<_>>(), 0, |_| 1.0);
    let (mut strata, mut sample) = (Vec::new(), Vec::new());
    for (units, share) in tasks.into_iter().zip(shares) {
        for (stratum, units) in of_task(units, share, request.seed) {
            strata.push(stratum);
            sample.extend(units);
        }
    }
    // In a random order, the rows that someone finished before stopping are a random sample too.
    sample.sort_by_cached_key(|unit| random(request.seed, "order", unit.fact.id()));
    let drawn = write(workspace, request.seed, strata, &sample, request.out.clone(), &manifests)?;
    Ok(Drawn { private: all - manifests.len(), ..drawn }.into())
}

/// A sheet of just these facts. `None` if gold has none of them.
pub fn disputed(context: &Context<'_>, facts: &BTreeSet<(Task, String)>) -> Result<Option<Drawn>> {
    let (workspace, _lock) = (context.workspace, context.lock()?);
    let gold = crate::released(workspace)?;
    let names = gold.reviews().into_iter().filter(|name| facts.iter().any(|(_, fact)| id::review_of(fact) == *name));
    let manifests = names.map(|name| Ok((name, gold.manifest(name)?))).collect::<Result<BTreeMap<&str, Manifest>>>()?;
    let (mut strata, mut sample) = (Vec::new(), Vec::new());
    for task in facts.iter().map(|(task, _)| *task).collect::<BTreeSet<_>>() {
        let mut own = units(&gold, &manifests, task)?;
        own.retain(|unit| facts.contains(&(task, unit.fact.id().to_owned())));
        strata.extend((!own.is_empty()).then(|| Stratum {
            task,
            basis: Basis::Disputed,
            facts: by_review(&own),
            drawn: own.len(),
        }));
        sample.extend(own.into_iter().map(|unit| Unit { basis: Basis::Disputed, ..unit }));
    }
    (!sample.is_empty()).then(|| write(workspace, 0, strata, &sample, None, &manifests)).transpose()
}

fn by_review(units: &[Unit]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    units.iter().for_each(|unit| *counts.entry(id::review_of(unit.fact.id()).to_owned()).or_default() += 1);
    counts
}

/// Writes the sheet and the audit's record.
fn write(
    workspace: &Workspace,
    seed: u64,
    strata: Vec<Stratum>,
    sample: &[Unit],
    out: Option<PathBuf>,
    manifests: &BTreeMap<&str, Manifest>,
) -> Result<Drawn> {
    let sampled = |Unit { task, basis, fact, .. }: &Unit| Sampled {
        id: fact.id().to_owned(),
        task: *task,
        basis: *basis,
        values: facts::values(fact),
        hash: facts::hash(fact),
    };
    let design = Design { seed, strata: strata.clone(), sample: sample.iter().map(sampled).collect() };
    let audit = design.name();
    let out = out.unwrap_or_else(|| workspace.path(format!("audits/{audit}.csv")));
    let record = record::path(&audit);
    sheet::write(&out, &audit, sample, manifests)?;
    // The same draw for a second checker keeps the first one's verdicts.
    if !workspace.path(&record).exists() {
        Record::new(design).save(workspace)?;
    }
    crate::private::hide(workspace)?;
    Ok(Drawn { audit, sheet: out.display().to_string(), record, seed, size: sample.len(), strata, private: 0 })
}

fn units(gold: &Released<'_>, manifests: &BTreeMap<&str, Manifest>, task: Task) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for review in manifests.keys() {
        let lines: Vec<GroundingLine> =
            if task == Task::Extraction { gold.lines(review, GroundingLine::FILE)? } else { Vec::new() };
        let mut groundings: HashMap<_, _> = lines.into_iter().map(|line| (line.id, line.grounding)).collect();
        for fact in facts::of(gold, review, task)? {
            let grounding = groundings.remove(fact.id());
            units.push(Unit { task, basis: facts::basis(&fact, grounding.as_ref()), fact, grounding });
        }
    }
    Ok(units)
}

/// SHA-256 is the generator, so a draw is the same on every machine and in every release.
fn random(seed: u64, purpose: &str, about: &str) -> u64 {
    u64::from_str_radix(&Digest::of(format!("{seed}\n{purpose}\n{about}")).short(), 16).unwrap_or_default()
}

/// One task's strata, each with the facts drawn from it.
fn of_task(units: Vec<Unit>, count: usize, seed: u64) -> Vec<(Stratum, Vec<Unit>)> {
    let mut sizes: BTreeMap<Basis, usize> = BTreeMap::new();
    units.iter().for_each(|unit| *sizes.entry(unit.basis).or_default() += 1);
    let floor: usize = sizes.values().map(|&size| size.min(LEAST)).sum();
    let joined = sizes.len() > 1 && count < floor;
    let mut groups: BTreeMap<(Task, Basis), Vec<Unit>> = BTreeMap::new();
    for unit in units {
        let basis = if joined { Basis::Any } else { unit.basis };
        groups.entry((unit.task, basis)).or_default().push(Unit { basis, ..unit });
    }
    let sizes: Vec<usize> = groups.values().map(Vec::len).collect();
    let counts = allocate(count, &sizes, LEAST.min(count), |size| size as f64);
    let draw = |(((task, basis), mut units), drawn): (((Task, Basis), Vec<Unit>), usize)| {
        // Even steps through the reviews give each its share, to within one, and every fact the same chance.
        units.sort_by_cached_key(|unit| {
            let review = id::review_of(unit.fact.id());
            (random(seed, "review", review), random(seed, "fact", unit.fact.id()))
        });
        let facts = by_review(&units);
        let start = random(seed, "start", &format!("{task} {basis}")) % units.len() as u64;
        let mut places = systematic(units.len(), drawn, start as usize).peekable();
        let taken = units.into_iter().enumerate().filter(|(at, _)| places.next_if_eq(at).is_some());
        (Stratum { task, basis, facts, drawn }, taken.map(|(_, unit)| unit).collect())
    };
    groups.into_iter().zip(counts).map(draw).collect()
}
