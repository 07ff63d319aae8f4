//! Grades a whole review, from its search to its pooled effects. `docs/grading.md` has the definitions.

mod answers;
mod effects;
mod records;
mod stages;
#[cfg(test)]
mod tests;

pub(crate) use effects::of_study;
pub(crate) use stages::{ANALYSIS, RECORD, STUDY, record_key};
pub use stages::{Effect, FILES, Folder, Normal, effects_csv, read_pooled};

use super::{Graded, answer::Read, instance::whole::Whole};
use goldtrace_model::{AnalysisFact, Decision, DecisionFact, Method, Model, id, stats::pool};
use stages::{Pooled, Stages};
use std::collections::{BTreeMap, BTreeSet};

/// Pools some of an answer's effects for one analysis, given with its name and the gold's method.
pub type Repool<'a> = &'a dyn Fn(&str, &[Effect], &Method) -> Result<Normal, String>;

/// The gold of every stage.
pub struct Review {
    stages: Stages,
    /// The slugs of the studies that are included or analysed.
    studies: BTreeSet<String>,
    analyses: BTreeMap<String, Analysis>,
    /// Whether an answer has never seen gold's labels, so that one of its own can be the same only by chance.
    labels_are_hidden: bool,
}

struct Analysis {
    pooled: Pooled,
    /// Each study's one effect.
    studies: BTreeMap<String, Normal>,
}

impl Review {
    /// `pool` is the text of `pool.txt`. `Err` says why the gold cannot be graded against.
    pub fn of_gold(pool: &str, decisions: &[DecisionFact], analyses: &[AnalysisFact]) -> Read<Self> {
        let mut stages = Stages::default();
        let records = pool.lines().chain(decisions.iter().map(|decision| &*decision.record));
        stages.search = records.map(stages::record_key).filter(|record| !record.is_empty()).collect();
        for DecisionFact { record, study, .. } in decisions.iter().filter(|it| it.decision == Decision::Include) {
            stages.included.insert(stages::record_key(record), study.iter().map(|it| id::slug(it)).collect());
        }
        for AnalysisFact { analysis, method, pooled, calc, .. } in analyses {
            let effects = calc.inputs.iter().map(|it| Effect::of_gold(&it.study, &it.cluster, it.yi, it.vi));
            stages.add(
                analysis,
                *method,
                effects.collect(),
                [pooled.estimate, pooled.se, pooled.ci_low, pooled.ci_high],
            );
        }
        Self::new(stages)
    }

    pub fn of_whole(whole: &Whole) -> Read<Self> {
        let included = whole.included.iter().map(|(record, study)| (record.clone(), [id::slug(study)].into()));
        let mut stages = Stages { search: whole.search.clone(), included: included.collect(), ..Stages::default() };
        whole.analyses.iter().for_each(|it| stages.add(&it.name, it.method, it.effects(), it.pooled));
        Ok(Self { labels_are_hidden: true, ..Self::new(stages)? })
    }

    pub fn of_reference(folder: &Folder) -> Read<Self> {
        Self::new(Stages::read(folder, None)?)
    }

    fn new(stages: Stages) -> Read<Self> {
        if stages.included.is_empty() {
            return Err("it includes no record".to_owned());
        }
        if stages.pooled.is_empty() || !stages.pooled.keys().eq(stages.effects.keys()) {
            return Err("it needs an analysis, and both study effects and a pooled effect for each".to_owned());
        }
        let mut analyses = BTreeMap::new();
        for ((name, pooled), effects) in stages.pooled.iter().zip(stages.effects.values()) {
            let own = effects.chunk_by(|one, two| one.study == two.study);
            let studies = own.map(|own| Ok((own[0].study.clone(), effects::of_study(own, &pooled.method)?)));
            let studies = pool::check(&pooled.method).and_then(|()| studies.collect());
            let studies = studies.map_err(|why| format!("analysis {name}: {why}"))?;
            analyses.insert(name.clone(), Analysis { pooled: pooled.clone(), studies });
        }
        let analysed = analyses.values().flat_map(|analysis| analysis.studies.keys());
        let studies = stages.included.values().flatten().chain(analysed).cloned().collect();
        Ok(Self { stages, studies, analyses, labels_are_hidden: false })
    }

    /// How many analyses are scored.
    pub fn size(&self) -> usize {
        self.analyses.len()
    }

    /// A malformed answer scores 0 with its reason.
    pub fn grade(&self, folder: &Folder, repool: Repool<'_>) -> Graded {
        let answer = match Stages::read(folder, Some(&self.stages)) {
            Ok(answer) => answer,
            Err(reason) => return Graded::refused(reason),
        };
        let mut graded = Graded::default();
        let found = records::mark(&self.stages, &answer, &mut graded);
        let [analysed, pooled] = effects::mark(self, &answer, repool, &mut graded);
        graded.score = combine([found, analysed, pooled]);
        let parts = [("part_records", found), ("part_studies", analysed), ("part_pooled", pooled)];
        let parts = parts.map(|(name, part)| (name.to_owned(), Some(part)));
        graded.metrics = parts.into_iter().chain(graded.metrics).collect();
        graded
    }
}

/// Re-pools with our engine.
pub fn engine(_analysis: &str, effects: &[Effect], method: &Method) -> Result<Normal, String> {
    fit(effects, method).map(|fit| Normal { estimate: fit.estimate, se: fit.se })
}

/// Mantel-Haenszel needs counts, which an answer lacks, so inverse variances stand in.
pub(crate) fn fit(effects: &[Effect], method: &Method) -> Result<pool::Fit, String> {
    let model = match method.model {
        Model::Mh | Model::Peto => Model::Fe,
        Model::MhDl => Model::Dl,
        model => model,
    };
    let row = |Effect { cluster, normal, .. }: &Effect| pool::Row {
        cluster: cluster.clone(),
        data: pool::Data::Effect { yi: normal.estimate, vi: normal.se * normal.se },
        reversed: false,
    };
    pool::pool(&effects.iter().map(row).collect::<Vec<_>>(), &Method { model, ..*method })
}

/// The geometric mean.
fn combine(parts: [f64; 3]) -> f64 {
    libm::cbrt(parts.iter().product())
}

/// `None` for 0/0.
fn share(part: usize, whole: usize) -> Option<f64> {
    mean(part as f64, whole)
}

fn mean(sum: f64, count: usize) -> Option<f64> {
    (count != 0).then(|| sum / count as f64)
}

fn report<const N: usize>(graded: &mut Graded, figures: [(&str, Option<f64>); N]) {
    graded.metrics.extend(figures.map(|(name, figure)| (name.to_owned(), figure)));
}
