//! The second and third parts: which studies enter each analysis with what effect, and the pooled effects.

use super::stages::{Effect, Normal, Pooled, sorted};
use super::{Analysis, Repool, Review, Stages, engine, mean, report, share};
use crate::{Graded, Item};
use goldtrace_model::{Method, Model};
use std::collections::{BTreeMap, BTreeSet};

/// A study's effects as one: their common-effect mean, with the method's correlation within a cluster.
pub fn of_study(effects: &[Effect], method: &Method) -> Result<Normal, String> {
    engine("", effects, &Method { model: Model::Fe, knha: false, mean_variance: false, ..*method })
}

/// What an answer's re-pooled effect is compared with. Gold's own result may come from a method that is not stated or
/// needs counts, so our engine's is compared with our engine's on gold's effects. A script may follow either, and is
/// compared with the nearer. It is never run on gold's effects: it would see them, and could print one value for both.
fn counterpart(gold: &[Effect], wanted: &Pooled, held: &[Effect], given: Normal) -> Normal {
    let ours = |effects| engine("", effects, &wanted.method);
    match ours(gold) {
        Ok(alike) if ours(held) == Ok(given) => alike,
        Ok(alike) => std::cmp::max_by(alike, wanted.normal, |a, b| a.similarity(given).total_cmp(&b.similarity(given))),
        Err(_) => wanted.normal,
    }
}

/// One less the similarity of a submitted result to the nearest pooling of all of the answer's own effects.
fn disagreement(submitted: Normal, effects: &[Effect], method: &Method) -> f64 {
    let plain = [Model::Fe, Model::Dl].map(|model| Method { model, knha: false, mean_variance: false, ..*method });
    let fits = plain.iter().chain([method]).filter_map(|method| engine("", effects, method).ok());
    1.0 - fits.map(|fit| fit.similarity(submitted)).fold(0.0, f64::max)
}

/// What an answer's study labels stand for, where gold has no study of that label.
struct Names<'a> {
    /// The gold study that all of its records in the gold report.
    aliases: BTreeMap<&'a str, &'a str>,
    /// It has included records, and the gold search holds none of them.
    extra: BTreeSet<&'a str>,
}

impl<'a> Names<'a> {
    fn new(gold: &'a Review, answer: &'a Stages) -> Self {
        let mut records: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for (record, studies) in &answer.included {
            for study in studies.iter().filter(|study| gold.labels_are_hidden || !gold.studies.contains(*study)) {
                records.entry(study).or_default().push(record);
            }
        }
        let mut names = Self { aliases: BTreeMap::new(), extra: BTreeSet::new() };
        for (study, records) in records {
            let reported = records.iter().filter_map(|record| gold.stages.included.get(*record)).flatten();
            if let [only] = reported.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()[..] {
                names.aliases.insert(study, only);
            } else if !records.iter().any(|record| gold.stages.search.contains(*record)) {
                names.extra.insert(study);
            }
        }
        names
    }

    /// The effects of the studies that are not extra, under gold's labels.
    fn held(&self, effects: &[Effect]) -> Vec<Effect> {
        let renamed = |effect: &Effect| match self.aliases.get(&*effect.study) {
            Some(&study) => Effect { study: study.to_owned(), ..effect.clone() },
            None => effect.clone(),
        };
        sorted(effects.iter().filter(|effect| !self.extra.contains(&*effect.study)).map(renamed).collect())
    }
}

#[derive(Default)]
struct Marks {
    items: Vec<Item>,
    /// Sums of similarities.
    studies: f64,
    pooled: f64,
}

impl Marks {
    fn note(&mut self, id: String, verdict: &'static str, detail: Option<String>) {
        self.items.push(Item { id, verdict, detail });
    }

    fn count(&self, verdict: &str) -> usize {
        self.items.iter().filter(|item| item.verdict == verdict).count()
    }

    /// Notes and gives the similarity, which is 0 without a result.
    fn compare(&mut self, id: String, verdict: &'static str, gold: Normal, given: Result<Normal, String>) -> f64 {
        let similarity = given.map(|given| gold.similarity(given));
        let detail = similarity.as_ref().map_or_else(Clone::clone, |similarity| format!("similarity {similarity:.4}"));
        self.note(id, verdict, Some(detail));
        similarity.unwrap_or(0.0)
    }

    fn members(&mut self, gold: &Review, name: &str, analysis: &Analysis, held: &[Effect]) {
        let own = held.chunk_by(|one, two| one.study == two.study);
        let mut given: BTreeMap<&String, &[Effect]> = own.map(|own| (&own[0].study, own)).collect();
        let id = |study: &str| format!("analysis/{name}/{study}");
        for (study, wanted) in &analysis.studies {
            match given.remove(study) {
                Some(own) => {
                    self.studies += self.compare(id(study), "member", *wanted, of_study(own, &analysis.pooled.method));
                }
                None => self.note(id(study), "left-out", None),
            }
        }
        for study in given.into_keys() {
            self.note(id(study), if gold.studies.contains(study) { "misplaced" } else { "stray" }, None);
        }
    }
}

pub fn mark(gold: &Review, answer: &Stages, repool: Repool<'_>, graded: &mut Graded) -> [f64; 2] {
    let (names, mut marks) = (Names::new(gold, answer), Marks::default());
    let mut disagreements = Vec::new();
    for (name, analysis @ Analysis { pooled: wanted, .. }) in &gold.analyses {
        let effects = answer.effects.get(name).map_or(&[][..], Vec::as_slice);
        let held = names.held(effects);
        marks.members(gold, name, analysis, &held);
        let mut target = wanted.normal;
        let (verdict, given) = match answer.pooled.get(name) {
            None => ("not-pooled", Err("pooled.csv has no row for it".to_owned())),
            Some(pooled) if held.len() == effects.len() => ("pooled", Ok(pooled.read_as(wanted))),
            Some(_) if held.is_empty() => ("not-pooled", Err("all of its studies are extra".to_owned())),
            Some(pooled) => {
                disagreements.push(disagreement(pooled.read_as(wanted), effects, &wanted.method));
                let given = repool(name, &held, &wanted.method);
                if let Ok(given) = given {
                    target = counterpart(&gold.stages.effects[name], wanted, &held, given);
                }
                ("re-pooled", given)
            }
        };
        marks.pooled += marks.compare(format!("analysis/{name}"), verdict, target, given);
    }
    names.extra.iter().for_each(|study| marks.note(format!("study/{study}"), "extra", None));
    for name in &answer.unasked {
        marks.note(format!("analysis/{name}"), "not-asked", None);
    }

    let (members, strays) = (marks.count("member"), marks.count("stray"));
    let positives = members + marks.count("left-out");
    let negatives = gold.studies.len() * gold.size() - positives;
    let sensitivity = share(members, positives);
    let specificity = share(negatives - marks.count("misplaced"), negatives);
    let (similarity, pooled) = (mean(marks.studies, members + strays), mean(marks.pooled, gold.size()));
    report(
        graded,
        [
            ("membership_sensitivity", sensitivity),
            ("membership_specificity", specificity),
            ("study_similarity", similarity),
            ("stray_studies", Some(strays as f64)),
            ("extra_studies", Some(names.extra.len() as f64)),
            ("repooled_analyses", Some(marks.count("re-pooled") as f64)),
            ("pooled_disagreement", disagreements.into_iter().reduce(f64::max)),
        ],
    );
    graded.items.append(&mut marks.items);
    [sensitivity.unwrap_or(0.0) * specificity.unwrap_or(1.0) * similarity.unwrap_or(0.0), pooled.unwrap_or(0.0)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use goldtrace_model::{Measure, Variant};

    #[test]
    fn a_plain_fixed_effect_agrees_whatever_options_the_method_has() {
        let effect = |study: &str, estimate| Effect {
            study: study.into(),
            cluster: study.into(),
            normal: Normal { estimate, se: 0.5 },
        };
        let effects = [effect("a", 0.0), effect("b", 3.0), effect("c", 6.0), effect("d", 3.0)];
        for (model, knha, mean_variance) in [(Model::Reml, true, false), (Model::Che, false, true)] {
            let method = Method {
                measure: Measure::Md,
                model,
                knha,
                variant: Variant::Metafor,
                rho: Some(0.5),
                mean_variance,
                level: None,
            };
            assert!(disagreement(Normal { estimate: 3.0, se: 0.25 }, &effects, &method) < 1e-9, "{model}");
        }
    }
}
