//! Scores and compares the arms of runs.

mod effects;
mod export;
mod page;
mod plots;
mod runs;
mod score;
#[cfg(test)]
mod tests;
mod text;

pub use export::{TABLES, csv};

use super::db::{Db, Job, Run};
use super::{Answer, Item, Said};
use effects::Effect;
use goldtrace_grade::screening::Confusion;
use goldtrace_model::{Code, Finding, Result};
use indexmap::IndexMap;
use maud::Markup;
use score::{Counts, Metrics, Review, quantile, sorted};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Styles for [`Results::html`], on top of the report site's `base.css`.
pub const CSS: &str = include_str!("results.css");

/// The figures that tables show: key, heading, and a short heading.
const SHOWN: [(&str, &str, &str); 10] = [
    ("balanced_accuracy", "Balanced accuracy", "BAcc"),
    ("mcc", "MCC", "MCC"),
    ("kappa", "Kappa", "Kappa"),
    ("recall", "Recall", "Recall"),
    ("specificity", "Specificity", "Spec"),
    ("precision", "Precision", "Prec"),
    ("npv", "NPV", "NPV"),
    ("accuracy", "Accuracy", "Acc"),
    ("f1", "F1", "F1"),
    ("wss95", "Work saved", "WSS95"),
];
/// The page lists so many records of each kind of mistake for an arm.
const LISTED: usize = 20;
/// It cuts a text only past so many characters, which no abstract or ordinary reply has.
const EXCERPT: usize = 20_000;

#[derive(Default, Serialize)]
pub struct Results {
    runs: Vec<String>,
    #[serde(skip)]
    described: Vec<Run>,
    /// What a reader must know before comparing the figures.
    cautions: Vec<String>,
    arms: Vec<Scored>,
    effects: Vec<Effect>,
}

/// An arm's figures.
#[derive(Default, Serialize)]
struct Scored {
    run: String,
    name: String,
    /// Its name, after its run's if there are several runs.
    #[serde(skip)]
    label: String,
    varied: BTreeMap<String, String>,
    repeats: u32,
    fn_weight: f64,
    #[serde(flatten)]
    counts: Counts,
    thin: bool,
    /// Over the reviews where each is defined.
    medians: Metrics,
    /// How many reviews those are.
    defined: IndexMap<String, usize>,
    reviews: Vec<Review>,
    /// By verdict.
    #[serde(skip)]
    mistakes: BTreeMap<&'static str, Mistakes>,
}

#[derive(Default)]
struct Mistakes {
    count: u64,
    first: Vec<Mistake>,
}

struct Mistake {
    review: String,
    record: String,
    title: String,
    r#abstract: String,
    repeat: u32,
    said: Said,
    reply: String,
}

/// What is wrong with a result, if anything.
fn mistake(item: &Item, said: Said) -> Option<&'static str> {
    match said.decision() {
        Some(given) => (given != item.gold).then(|| Confusion::default().add(item.gold, given, 1.0)),
        None => Some(said.name()),
    }
}

fn excerpt(text: &str) -> String {
    text.char_indices().nth(EXCERPT).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn figure(value: Option<f64>) -> String {
    value.map_or_else(|| "–".to_owned(), |value| format!("{value:.3}").replace("-0.000", "0.000"))
}

/// A run that is named twice counts once.
fn distinct(runs: &[Run]) -> Vec<&Run> {
    let mut seen = BTreeSet::new();
    runs.iter().filter(|run| seen.insert(&run.id)).collect()
}

/// One arm's results on one set, each of which has its record.
fn stored(db: &mut Db, run: &Run, arm: u32, set: u32, records: usize) -> Result<Vec<(Job, Answer)>> {
    let results = db.results(run, arm, set)?;
    if results.iter().any(|(job, _)| job.item as usize >= records || job.repeat >= run.repeats) {
        return Err(Finding::error(Code::BadInput, format!("the run {} has a result without a record", run.id))
            .fix("its database is damaged; run the experiment again into another with --database"));
    }
    Ok(results)
}

impl Scored {
    fn median(&self, metric: &str) -> Option<f64> {
        self.medians.get(metric).copied().flatten()
    }

    fn values(&self, metric: &str) -> Vec<f64> {
        sorted(self.reviews.iter().filter_map(|review| review.get(metric)))
    }

    /// How many reviews a median rests on, if that is some but not all.
    fn partly(&self, metric: &str) -> Option<usize> {
        self.defined.get(metric).copied().filter(|count| (1..self.reviews.len()).contains(count))
    }

    fn note_mistakes(&mut self, review: &str, items: &[Item], results: &[(Job, Answer)]) {
        for (job, answer) in results {
            let item = &items[job.item as usize];
            let Some(verdict) = mistake(item, answer.said) else { continue };
            let Mistakes { count, first } = self.mistakes.entry(verdict).or_default();
            *count += 1;
            if first.len() < LISTED && !first.iter().any(|it| it.record == item.key && it.review == review) {
                first.push(Mistake {
                    review: review.to_owned(),
                    record: item.key.clone(),
                    title: excerpt(&item.title),
                    r#abstract: excerpt(&item.r#abstract),
                    repeat: job.repeat + 1,
                    said: answer.said,
                    reply: excerpt(answer.reply.as_deref().unwrap_or_default()),
                });
            }
        }
    }

    fn summarise(&mut self) {
        self.reviews.iter().for_each(|review| self.counts.add(review.counts));
        self.thin = self.counts.thin();
        let names = SHOWN.iter().map(|it| it.0).chain(["agreement", "balanced_accuracy_sd"]);
        for name in names {
            let values = self.values(name);
            self.medians.insert(name.to_owned(), quantile(&values, 0.5));
            self.defined.insert(name.to_owned(), values.len());
        }
    }

    fn caution(&self) -> Option<String> {
        let Counts { expected, decided, unparseable, failed, pending, .. } = self.counts;
        let (label, thin) = (&self.label, self.reviews.iter().filter(|review| review.thin).count());
        if decided == 0 {
            return Some(format!(
                "{label}: no figures, as nothing is decided ({unparseable} unparseable, {failed} failed, {pending} not run)."
            ));
        }
        if self.thin && decided == expected {
            return Some(format!("{label}: its figures rest on only {decided} results."));
        }
        if self.thin {
            return Some(format!(
                "{label}: its figures rest on only {decided} of {expected} results \
                ({unparseable} unparseable, {failed} failed, {pending} not run)."
            ));
        }
        (thin > 0)
            .then(|| format!("{label}: its figures rest on few results in {thin} of {} reviews.", self.reviews.len()))
    }
}

impl Results {
    /// Runs may be unfinished. Several are compared side by side.
    pub fn load(db: &mut Db, runs: &[Run]) -> Result<Self> {
        let db = std::cell::RefCell::new(db);
        Self::gather(
            runs,
            |run, set| db.borrow_mut().items(run, set),
            |run, arm, set, records| stored(&mut db.borrow_mut(), run, arm, set, records),
        )
    }

    /// Holds the text of one set and the replies of one arm at a time.
    fn gather(
        runs: &[Run],
        items: impl Fn(&Run, u32) -> Result<Vec<Item>>,
        results: impl Fn(&Run, u32, u32, usize) -> Result<Vec<(Job, Answer)>>,
    ) -> Result<Self> {
        let (runs, mut all, mut populations) = (distinct(runs), Self::default(), BTreeSet::new());
        for run in &runs {
            let blank = |arm: &super::Arm| Scored {
                run: run.id.clone(),
                name: arm.name.clone(),
                label: if runs.len() > 1 { format!("{}: {}", run.id, arm.name) } else { arm.name.clone() },
                varied: arm.varied.clone(),
                repeats: run.repeats,
                fn_weight: run.fn_weight,
                ..Scored::default()
            };
            let mut arms: Vec<Scored> = run.arms.iter().map(blank).collect();
            let (mut contrasts, mut population) = (effects::contrasts(&run.arms), BTreeMap::new());
            for (set, info) in (0..).zip(&run.sets) {
                let (items, mut decisions, mut hasher) = (items(run, set)?, Vec::new(), DefaultHasher::new());
                items.iter().for_each(|item| (&item.key, item.gold.name()).hash(&mut hasher));
                population.insert(&info.review, hasher.finish());
                for (at, arm) in (0..).zip(&mut arms) {
                    let results = results(run, at, set, items.len())?;
                    let (review, decided) = score::review(&info.review, &items, &results, run.repeats, run.fn_weight);
                    arm.note_mistakes(&info.review, &items, &results);
                    arm.reviews.push(review);
                    decisions.push(decided);
                }
                contrasts
                    .iter_mut()
                    .filter(|it| !it.is_idle(&run.arms, info))
                    .for_each(|it| it.add(&items, &decisions));
            }
            arms.iter_mut().for_each(Scored::summarise);
            populations.insert(population);
            all.runs.push(run.id.clone());
            all.described.push((*run).clone());
            all.arms.extend(arms);
            for idle in contrasts.extract_if(.., |it| run.sets.iter().all(|set| it.is_idle(&run.arms, set))) {
                let [setting, from, to] = idle.change;
                all.cautions.push(format!("{setting}: {from} → {to} changed no prompt, so no effect is given for it."));
            }
            all.effects.extend(contrasts.into_iter().map(|it| it.effect(&run.id, run.seed, run.fn_weight)));
        }
        if populations.len() > 1 {
            all.cautions
                .push("These runs scored different records, so their figures are not like for like.".to_owned());
        }
        if runs.iter().any(|run| run.fn_weight != runs[0].fn_weight) {
            all.cautions
                .push("These runs give a missed include different costs, so their kappas differ in kind.".to_owned());
        }
        all.cautions.extend(all.arms.iter().filter_map(Scored::caution));
        Ok(all)
    }

    /// The medians and the features' effects, for a terminal.
    pub fn text(&self) -> String {
        text::text(self)
    }

    /// Tables, plots and the misclassified records, starting at `h2`. It needs no script and has no link.
    pub fn html(&self) -> Markup {
        page::page(self)
    }

    fn change(&self, Effect { run, setting, from, to, .. }: &Effect) -> String {
        let run = if self.runs.len() > 1 { format!("{run}: ") } else { String::new() };
        format!("{run}{setting}: {from} → {to}")
    }
}
