//! Which kind of mistake an answer's numbers for two arms are.

use super::key::{Ranges, is_printed};
use super::row::{self, Numbers, VALUES};
use super::tolerance;
use crate::answer::Row;
use crate::instance::failure::{Failure, Prints};
use goldtrace_model::{ArmFact, PrintedLine};

/// An answer's experimental arm and its control.
#[derive(Clone, Copy)]
pub struct Arms(pub [Numbers; 2]);

/// What an answer's numbers are set against.
pub struct Evidence<'a> {
    /// The comparisons of the study that it may mean.
    pub wanted: &'a [[&'a ArmFact; 2]],
    /// The other derivations of their SDs.
    pub printed: &'a [PrintedLine],
    /// The facts of any study.
    pub others: &'a [ArmFact],
    /// `None` if the study's paper is not at hand.
    pub paper: Option<&'a Prints>,
}

impl Arms {
    /// `None` if the row has no such numbers.
    pub fn of(row: &Row) -> Option<Self> {
        row::arms(row).ok().filter(|arms| *arms != [[None; 4]; 2]).map(Self)
    }

    pub fn of_gold(facts: [&ArmFact; 2]) -> Self {
        Self(facts.map(|fact| VALUES.map(|name| Some(fact.values.get(name)?.number()))))
    }

    /// `None` if they are right. Otherwise it comes with the place among `wanted` of the comparison that is nearest.
    pub fn blame(&self, evidence: &Evidence<'_>) -> Option<(Failure, usize)> {
        let ranges = |fact: &ArmFact| {
            let sds = evidence.printed.iter().find_map(|line| line.sds.get(&fact.id));
            Ranges::of(&fact.values, &fact.alternatives, sds.map_or(&[], Vec::as_slice))
        };
        let wanted: Vec<[Ranges; 2]> = evidence.wanted.iter().map(|pair| pair.map(ranges)).collect();
        let [one, two] = &self.0;
        let find = |[one, two]: [&Numbers; 2], test: fn(&Ranges, &Numbers) -> bool| {
            wanted.iter().position(|pair| test(&pair[0], one) && test(&pair[1], two))
        };
        if find([one, two], Ranges::fit).is_some() {
            return None;
        } else if let Some(at) = find([one, two], Ranges::support) {
            return Some((Failure::OtherNumbers, at));
        } else if let Some(at) = find([two, one], Ranges::support) {
            return Some((Failure::ExchangedArms, at));
        } else if let Some(at) = find([one, two], Ranges::fit_but_for_n) {
            return Some((Failure::OtherN, at));
        } else if let Some(at) = find([two, one], Ranges::fit_but_for_n) {
            return Some((Failure::ExchangedArms, at));
        }
        let is_wanted = |arm: &&Numbers| wanted.iter().flatten().any(|it| it.fit_but_for_n(arm));
        let wrong: Vec<&Numbers> = self.0.iter().filter(|arm| arm[..3] != [None; 3] && !is_wanted(arm)).collect();
        let study = &evidence.wanted.first()?[0].study;
        let is_of_another_study = |arm: &&Numbers| {
            let fits = |it: Ranges| it.fit(arm) || it.fit_mean_and_sd(arm);
            evidence.others.iter().any(|fact| fact.study != *study && fits(ranges(fact)))
        };
        let is_absent = |paper: &Prints, arm: &Numbers| {
            // A count may follow from a percentage, and a mean may be rounded or have its sign turned.
            let share = arm[2].zip(arm[3]).map(|(events, n)| 100.0 * events.to_f64() / n.to_f64());
            let Some(lead) = arm[0].or(arm[2]) else { return false };
            let near = tolerance::as_written("mean", lead);
            !paper.numbers.iter().any(|it| {
                near.contains(it) || near.contains(&-it) || share.is_some_and(|share| (share - it).abs() < 0.05)
            })
        };
        let failure = match evidence.paper {
            _ if wrong.is_empty() => Failure::OtherNumbers,
            Some(paper) if wrong.iter().all(|arm| is_printed(&paper.figures, arm)) => Failure::OtherTime,
            _ if wrong.iter().all(is_of_another_study) => Failure::OtherStudy,
            Some(paper) if wrong.iter().any(|arm| is_absent(paper, arm)) => Failure::Invented,
            _ => Failure::OtherNumbers,
        };
        Some((failure, wanted.iter().position(|pair| pair[0].fit_but_for_n(one)).unwrap_or(0)))
    }
}

impl std::fmt::Display for Arms {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let arm = |numbers: Numbers| {
            let given =
                VALUES.iter().zip(numbers).filter_map(|(name, it)| Some(format!("{name} {}", it?.normalised())));
            Some(given.collect::<Vec<_>>().join(", "))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| "nothing".to_owned())
        };
        out.write_str(&self.0.map(arm).join(" against "))
    }
}
