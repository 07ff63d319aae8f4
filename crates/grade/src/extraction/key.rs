//! A review's gold, indexed for marking: which slot a row names, and where its numbers come from.

use super::row::{Claim, Numbers, VALUES};
use super::{Slot, tolerance};
use goldtrace_model::id::{self, ABSENT};
use goldtrace_model::stats::spread::standard_deviations;
use goldtrace_model::{Alternative, ArmFact, ContextLine, Derived, FactId, Figure, Kind, PrintedLine, Value};
use indexmap::IndexMap;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

/// More whole numbers than a tolerance spans.
const MAX_SPAN: usize = 16;

/// What counts as each of an arm's values, in the order of [`VALUES`].
type Reading = [Option<RangeInclusive<f64>>; 4];

/// An arm's own reading, and one for each accepted alternative and each other standard derivation of its SD.
pub struct Ranges {
    own: Reading,
    alternatives: Vec<Reading>,
}

impl Ranges {
    pub fn of(values: &IndexMap<String, Value>, alternatives: &[Alternative], sds: &[Derived]) -> Self {
        let own = VALUES.map(|name| values.get(name).map(|value| tolerance::accepted(name, value)));
        let reading = |other: &Alternative| -> Reading {
            std::array::from_fn(|at| match other.values.get(VALUES[at]) {
                Some(number) if own[at].is_some() => Some(tolerance::as_written(VALUES[at], *number)),
                _ => own[at].clone(),
            })
        };
        let [mean, _, events, n] = &own;
        let derived = |sd: &Derived| [mean.clone(), Some(tolerance::as_derived(sd.gives)), events.clone(), n.clone()];
        Self { alternatives: alternatives.iter().map(reading).chain(sds.iter().map(derived)).collect(), own }
    }

    /// Whether each value agrees, where both sides have it. Readings are never mixed: the nearest one is taken whole.
    pub fn compare(&self, numbers: &Numbers) -> [Option<bool>; 4] {
        let against = |reading: &Reading| -> [Option<bool>; 4] {
            std::array::from_fn(|at| Some(reading[at].as_ref()?.contains(&numbers[at]?.to_f64())))
        };
        let misses = |agrees: &[Option<bool>; 4]| agrees.map(|it| it == Some(false));
        let others = self.alternatives.iter().map(against);
        others.fold(against(&self.own), |best, other| std::cmp::min_by_key(best, other, misses))
    }

    /// Every value is given, and right.
    pub fn fit(&self, numbers: &Numbers) -> bool {
        self.own.iter().zip(self.compare(numbers)).all(|(range, agrees)| range.is_none() || agrees == Some(true))
    }

    /// The whole parts of what counts as the mean or the events.
    fn leads(&self) -> BTreeSet<i64> {
        let leads = self.alternatives.iter().chain([&self.own]).filter_map(|it| it[0].as_ref().or(it[2].as_ref()));
        leads.flat_map(|lead| (*lead.start() as i64..=*lead.end() as i64).take(MAX_SPAN)).collect()
    }

    /// The mean or the events are given and right, and the SD is not wrong.
    pub fn fit_but_for_n(&self, numbers: &Numbers) -> bool {
        let [mean, sd, events, _] = self.compare(numbers);
        mean.or(events) == Some(true) && sd != Some(false)
    }

    /// The mean or the events are given and right, and nothing is wrong.
    pub fn support(&self, numbers: &Numbers) -> bool {
        self.fit_but_for_n(numbers) && self.compare(numbers)[3] != Some(false)
    }

    /// The mean and the SD are both given and right, which is seldom chance.
    pub fn fit_mean_and_sd(&self, numbers: &Numbers) -> bool {
        matches!(self.compare(numbers), [Some(true), Some(true), ..])
    }
}

pub struct Wanted {
    pub id: String,
    /// Slugs, in the order of a row's labels.
    labels: [String; 4],
    kind: Kind,
    pub arms: [Ranges; 2],
}

impl Wanted {
    /// Of the rows that name this slot, those of the lowest rank take it. Only a slot without a time tells them apart:
    /// first no time or the end of treatment, then any other time, then a follow-up, then the baseline.
    pub fn rank(&self, claim: &Claim) -> u8 {
        let time = &claim.labels[1];
        if self.labels[1] != ABSENT || time == ABSENT {
            return 0;
        }
        let words: Vec<&str> = time.split('-').map(|word| word.trim_matches(|c: char| c.is_ascii_digit())).collect();
        match words[0] {
            _ if words.iter().any(|word| matches!(*word, "fu" | "follow" | "followup")) => 2,
            "baseline" | "pre" | "pretest" | "pretreatment" => 3,
            "post" | "posttest" | "posttreatment" | "postintervention" | "end" | "endpoint" => 0,
            _ => 1,
        }
    }
}

/// One arm's numbers in the source.
pub struct Line {
    /// Its study's place in the key.
    pub study: usize,
    pub ranges: Ranges,
    /// Whether it is context, or a fact that is in no slot.
    pub outside: bool,
    /// Outcome, time and kind.
    pub occasion: (String, String, Kind),
}

#[derive(Default)]
pub struct Study {
    pub slots: Vec<usize>,
    pub lines: Vec<Line>,
    /// The labels that its lines have, each with its place among a row's labels.
    known: HashSet<(usize, String)>,
    /// The results that its papers print.
    figures: Vec<Figure>,
}

impl Study {
    pub fn prints(&self, numbers: &Numbers) -> bool {
        is_printed(&self.figures, numbers)
    }
}

/// Whether a paper prints an arm's mean with its SD or what gives that, or its events with its n.
pub fn is_printed(figures: &[Figure], [mean, sd, events, n]: &Numbers) -> bool {
    let is =
        |given: goldtrace_model::Decimal, printed| tolerance::as_written("mean", printed).contains(&given.to_f64());
    figures.iter().any(|figure| match (*mean, *sd, *events, *n) {
        (Some(mean), Some(sd), _, n) if is(mean, figure.value) => {
            let derived = n.into_iter().flat_map(|n| standard_deviations(figure, n.to_f64()));
            figure.beside.is_some_and(|printed| is(sd, printed))
                || derived.into_iter().any(|it| tolerance::as_derived(it.gives).contains(&sd.to_f64()))
        }
        (None, _, Some(events), Some(n)) => {
            figure.sizes.contains(&n) && [Some(figure.value), figure.beside].contains(&Some(events))
        }
        _ => false,
    })
}

/// All that gold holds beside the slots.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub facts: &'a [ArmFact],
    pub context: &'a [ContextLine],
    pub printed: &'a [PrintedLine],
}

#[derive(Default)]
pub struct Key {
    pub slots: Vec<Wanted>,
    studies: Vec<Study>,
    /// By the slug of a study's label.
    names: HashMap<String, usize>,
    /// By the slug of a study's id.
    ids: HashMap<String, usize>,
    /// The study and place of each line, by the whole part of what counts as its mean or events.
    leads: HashMap<i64, Vec<(usize, usize)>>,
}

impl Key {
    pub fn new(slots: &[Slot], Source { facts, context, printed }: Source<'_>) -> Self {
        let mut key = Self::default();
        let sds: HashMap<&FactId, &Vec<Derived>> = printed.iter().flat_map(|line| &line.sds).collect();
        let ranges =
            |fact: &ArmFact| Ranges::of(&fact.values, &fact.alternatives, sds.get(&fact.id).map_or(&[], |it| it));
        for (at, slot) in slots.iter().enumerate() {
            let study = key.enter(&slot.id, &slot.study);
            key.studies[study].slots.push(at);
            key.slots.push(Wanted {
                id: slot.id.clone(),
                labels: slot.label_slugs(),
                kind: slot.kind,
                arms: [&slot.experimental, &slot.control].map(|fact| ranges(fact)),
            });
        }
        let asked: HashSet<&FactId> = slots.iter().flat_map(|slot| [&slot.experimental.id, &slot.control.id]).collect();
        let facts = facts.iter().map(|it| (&it.id, &it.study, [&it.outcome, &it.time, &it.arm], it.kind, ranges(it)));
        let context = context
            .iter()
            .map(|it| (&it.id, &it.study, [&it.outcome, &it.time, &it.arm], it.kind, Ranges::of(&it.values, &[], &[])));
        for (id, study, labels, kind, ranges) in facts.chain(context) {
            let at = key.enter(id, study);
            let [outcome, time, arm] = labels.map(|label| id::slug(label));
            let study = &mut key.studies[at];
            study.known.extend([&outcome, &time, &arm, &arm].into_iter().cloned().enumerate());
            let outside = !asked.contains(id);
            for whole in ranges.leads() {
                key.leads.entry(whole).or_default().push((at, study.lines.len()));
            }
            study.lines.push(Line { study: at, ranges, outside, occasion: (outcome, time, kind) });
        }
        for line in printed {
            if let Some(&at) = key.names.get(&id::slug(&line.study)) {
                key.studies[at].figures.clone_from(&line.figures);
            }
        }
        key
    }

    fn enter(&mut self, id: &str, label: &str) -> usize {
        let name = id::slug(label);
        if let Some(&at) = self.names.get(&name) {
            return at;
        }
        let at = self.studies.len();
        self.studies.push(Study::default());
        self.ids.insert(id::slug(&format!("{}/{name}", id::review_of(id))), at);
        self.names.insert(name, at);
        at
    }

    pub fn study(&self, claim: &Claim) -> Option<&Study> {
        self.names.get(&claim.study).or_else(|| self.ids.get(&claim.study)).map(|&at| &self.studies[at])
    }

    /// The lines of any study that have an arm's numbers, whatever their n.
    pub fn lines_like(&self, arm: &Numbers) -> Vec<&Line> {
        let near = arm[0].or(arm[2]).and_then(|lead| self.leads.get(&(lead.to_f64() as i64)));
        let lines = near.into_iter().flatten().map(|&(study, line)| &self.studies[study].lines[line]);
        lines.filter(|line| line.ranges.fit_but_for_n(arm)).collect()
    }

    /// The slots that a row's labels could mean. Its numbers play no part.
    pub fn named(&self, claim: &Claim) -> Vec<usize> {
        let Some(study) = self.study(claim) else { return Vec::new() };
        let agrees = |slot: &Wanted, at: usize| {
            let (given, wanted) = (&claim.labels[at], &slot.labels[at]);
            let left_out = given == ABSENT && at != 0;
            given == wanted || left_out || (wanted == ABSENT && !study.known.contains(&(at, given.clone())))
        };
        let of_kind = |kind: Kind| -> Vec<usize> {
            let fits = |slot: &Wanted| slot.kind == kind && (0..4).all(|at| agrees(slot, at));
            study.slots.iter().copied().filter(|&at| fits(&self.slots[at])).collect()
        };
        let mut found = of_kind(claim.kind);
        if found.is_empty() && claim.kind == Kind::Continuous {
            found = of_kind(Kind::Change);
        }
        found.iter().find(|&&at| self.slots[at].labels == claim.labels).map_or_else(|| found.clone(), |&at| vec![at])
    }
}
