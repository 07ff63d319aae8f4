//! The benchmark: the part of the gold that a careful reader could answer from the documents that are handed over.
//!
//! [`assemble`] decides what can be asked, from committed files alone. [`Benchmark::keep_at_hand`] then leaves what is
//! ready on this machine.

mod names;
pub mod notes;
pub mod prompt;
mod questions;
pub mod release;
mod splits;
mod whole;

pub use questions::{Offer, Source, offer};

use goldtrace_grade::Subject;
use goldtrace_grade::instance::{Document, Instance, Question, draw, weights};
use goldtrace_model::{Digest, Protocol, Split, Task, id::slug, named};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

named! {
    /// Why some of a review's items are not ready.
    Why {
        NotAtHand = "not-at-hand",
        Revised = "revised",
        NoDocument = "no-document",
        NoCriteria = "no-criteria",
        NotGrounded = "not-grounded",
        Shorthand = "shorthand",
        Unconfirmed = "unconfirmed",
        Outside = "outside-the-report",
        OtherSplit = "other-split",
        Alike = "alike",
        NoVariation = "no-variation",
        FewTrials = "few-trials",
        NotReplayed = "not-replayed",
        FewOpenTexts = "few-open-texts",
    }
}

impl Why {
    /// What it means, and what mends it if anything does.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::NotAtHand => "their documents are not on this machine: run `goldtrace fetch`",
            Self::Revised => "their abstracts have been revised since they were recorded",
            Self::NoDocument => "no document is recorded: run `goldtrace fetch --new`, or `papers add`",
            Self::NoCriteria => "the review has no criteria: add `include` or `exclude` under [protocol]",
            Self::NotGrounded => {
                "the paper is not known to give both arms: after `papers ground`, `goldtrace explain` says why"
            }
            Self::Shorthand => "an arm's label is shorthand: spell it out under [names]",
            Self::Unconfirmed => "the paper is a plan, or no quotation confirms it as the report",
            Self::Outside => "the reviewers relied on correspondence or another document",
            Self::OtherSplit => "the trial or record belongs to another split",
            Self::Alike => "another review's analysis has nearly the same studies",
            Self::NoVariation => "every item of their kind has the same answer",
            Self::FewTrials => "no draw of five trials that can be pooled makes a fair question",
            Self::NotReplayed => "the search has no accepted replay: run `goldtrace search replay` and `accept --all`",
            Self::FewOpenTexts => "no analysis has three studies with an open text: run `goldtrace fetch --new`",
        }
    }
}

/// How many items are not ready, by review, task and reason.
pub type Withheld = BTreeMap<(String, Subject, Why), usize>;

#[derive(Default)]
pub struct Benchmark {
    pub release: Option<String>,
    /// By task, and then by id, which is no meaningful order.
    pub instances: Vec<Instance>,
    pub protocols: BTreeMap<String, Protocol>,
    /// The titles and abstracts that are at hand.
    pub abstracts: HashMap<Digest, String>,
    pub withheld: Withheld,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub instances: usize,
    pub items: usize,
    /// Different papers or abstracts.
    pub documents: usize,
    pub reviews: usize,
    /// The items in each split.
    pub splits: BTreeMap<Split, usize>,
}

pub type Counts = BTreeMap<Subject, Count>;

/// What so many of a task's items are called.
pub fn noun(subject: Subject, count: usize) -> &'static str {
    let [one, many] = match subject {
        Subject::Review => ["whole review", "whole reviews"],
        Subject::Task(Task::Extraction) => ["extraction slot", "extraction slots"],
        Subject::Task(Task::Rob) => ["risk-of-bias judgement", "risk-of-bias judgements"],
        Subject::Task(Task::Analysis) => ["meta-analysis", "meta-analyses"],
        Subject::Task(Task::Screening) => ["screening record", "screening records"],
        Subject::Task(Task::Fulltext) => ["full text", "full texts"],
    };
    if count == 1 { one } else { many }
}

/// `released` are the reviews of each release so far, oldest first. They keep their trials and records.
pub fn assemble(mut offers: Vec<Offer>, released: &[BTreeSet<String>]) -> Benchmark {
    let standing = |it: &Offer| released.iter().position(|reviews| reviews.contains(&it.review)).unwrap_or(usize::MAX);
    offers.sort_by_cached_key(|it| (standing(it), it.is_unpublished, it.review.clone()));
    let owners = splits::owners(offers.iter().map(|it| ((standing(it), it.is_unpublished), &it.claims)));
    let (mut out, mut drawn) = (Benchmark::default(), draw::Taken::default());
    for Offer { review, protocol, candidates, withheld, trials, .. } in offers {
        out.withheld.extend(withheld);
        let mut tasks: BTreeMap<Subject, Vec<Instance>> = BTreeMap::new();
        for (mut instance, units) in candidates {
            let split = instance.split;
            let is_taken = |units: &[String]| units.iter().any(|unit| owners.get(unit).is_some_and(|it| *it != split));
            if let Question::Review(whole) = &mut instance.question {
                let taken = whole.included.values().filter(|it| trials.get(&slug(it)).is_some_and(|it| is_taken(it)));
                whole.leave_out(taken.cloned().collect());
            }
            let studies = if let Question::Analysis(it) = &instance.question { Some(it.studies()) } else { None };
            if is_taken(&units) || instance.whole().is_some_and(|whole| !whole.is_sound()) {
                out.withhold(&instance, Why::OtherSplit);
            } else if studies.as_ref().is_some_and(|own| drawn.overlaps(own)) {
                out.withhold(&instance, Why::Alike);
            } else {
                studies.inspect(|own| drawn.add(own));
                tasks.entry(instance.task).or_default().push(instance);
            }
        }
        for (task, mut instances) in tasks {
            let unvaried = weights::freeze(&mut instances);
            out.withheld.extend((unvaried > 0).then(|| ((review.clone(), task, Why::NoVariation), unvaried)));
            out.instances.extend(instances);
        }
        out.protocols.extend(protocol.map(|protocol| (review, protocol)));
    }
    out.instances.sort_by(|a, b| (a.task, &a.id).cmp(&(b.task, &b.id)));
    out
}

impl Benchmark {
    fn withhold(&mut self, instance: &Instance, why: Why) {
        *self.withheld.entry((instance.review.clone(), instance.task, why)).or_default() += instance.items();
    }

    /// Takes out each instance with a document that `lack` gives a reason for, and gives those with their reasons.
    pub fn keep_at_hand(&mut self, mut lack: impl FnMut(&Document) -> Option<Why>) -> Vec<(Instance, Why)> {
        let mut lacking = Vec::new();
        for instance in std::mem::take(&mut self.instances) {
            match instance.documents.iter().find_map(&mut lack) {
                Some(why) => {
                    self.withhold(&instance, why);
                    lacking.push((instance, why));
                }
                None => self.instances.push(instance),
            }
        }
        lacking
    }

    /// Whether it lacks a part of its release.
    pub fn is_partial(&self) -> bool {
        self.release.is_some() && !self.withheld.is_empty()
    }

    pub fn of(&self, task: Subject) -> impl Iterator<Item = &Instance> + Clone {
        self.instances.iter().filter(move |it| it.task == task)
    }

    pub fn counts(&self) -> Counts {
        let count = |task: Subject| {
            let (own, mut splits) = (self.of(task), BTreeMap::new());
            own.clone().for_each(|it| *splits.entry(it.split).or_default() += it.items());
            let documents =
                own.clone().flat_map(|it| &it.documents).map(Document::sha256).collect::<BTreeSet<_>>().len();
            let reviews = own.clone().map(|it| &it.review).collect::<BTreeSet<_>>().len();
            (task, Count { instances: own.count(), items: splits.values().sum(), documents, reviews, splits })
        };
        Subject::all().map(count).collect()
    }
}
