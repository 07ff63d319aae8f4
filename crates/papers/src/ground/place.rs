//! One place of a paper as evidence for one claim: what it says of the arm, the outcome, the time and the n.

use super::index::{Entry, Index};
use super::names::{Name, Says};
use super::sizes::{Question, Sized};
use super::{Claim, arm::Sides, fit::Fit, outcome, time::Time, words::Bag};
use goldtrace_model::{Aspect, Decimal, Role};

/// A claim's names, read once.
pub struct Named<'c> {
    pub claim: &'c Claim,
    pub arm: Name,
    pub outcome: Name,
    /// From its time and its outcome's name.
    time: Time,
}

impl<'c> Named<'c> {
    pub fn new(claim: &'c Claim) -> Self {
        // A part of an outcome's label may say what is compared: "Relapse / Tea versus water".
        let parts = || claim.outcome.iter().take(1).flat_map(|label| label.split(" / "));
        let compared =
            parts().skip(1).find_map(|part| Some((part, part.split_once(" versus ").or(part.split_once(" vs "))?)));
        let (mut arm, mut outcome) = (claim.arm.clone(), claim.outcome.clone());
        if let Some(((whole, (one, two)), (_, role))) = compared.zip(claim.comparisons.first()) {
            outcome[0] = outcome[0].replace(whole, "");
            if arm == [role.name()] {
                arm = vec![[one, two][*role as usize].to_owned()];
            }
        }
        let (arm, outcome) = (Name::of_arm(&arm), Name::of_outcome(&outcome));
        let own = Bag::plain(&claim.time.join(" | "));
        let mut time = Time::of(&[if Time::of(&[&own]).is_stated() { &own } else { &outcome.bag }]);
        time.change = own.has("#change") || outcome.bag.has("#change");
        Self { claim, arm, outcome, time }
    }

    pub fn n(&self) -> Option<Decimal> {
        self.claim.values.get("n").copied()
    }
}

/// A claim, against one that it is compared with.
#[derive(Clone, Copy)]
pub struct Pair<'p, 'a> {
    pub index: &'p Index<'a>,
    pub own: &'p Named<'p>,
    pub other: &'p Named<'p>,
    pub role: Role,
}

#[derive(Clone)]
pub struct Place<'p, 'a> {
    pub entry: &'p Entry<'a>,
    pub fit: Fit<'a>,
    /// Where the other arm's values stand beside it.
    pub partner: Option<&'p Entry<'a>>,
    pub arm: Says,
    pub outcome: Says,
    pub time: Says,
    pub size: Sized<'a>,
    /// How much of the outcome's name it has.
    pub share: f64,
    pub when: Option<Time>,
    /// The place that has the claim's names, if this one has another's.
    pub instead: Option<&'p Entry<'a>>,
}

impl Place<'_, '_> {
    pub fn unconfirmed(&self) -> Vec<Aspect> {
        let is_sized = self.is_sized();
        let [arm, outcome, time] = [self.arm, self.outcome, self.time].map(|says| says == Says::This);
        let aspects = [(Aspect::Arm, arm), (Aspect::Outcome, outcome), (Aspect::Time, time), (Aspect::N, is_sized)];
        aspects.into_iter().filter(|(_, is_confirmed)| !is_confirmed).map(|(aspect, _)| aspect).collect()
    }

    pub fn is_sized(&self) -> bool {
        matches!(self.size, Sized::Here(_) | Sized::Elsewhere(_))
    }

    pub fn is_named(&self) -> bool {
        [self.arm, self.outcome, self.time] == [Says::This; 3]
    }

    pub fn is_misplaced(&self) -> bool {
        [self.arm, self.outcome, self.time].contains(&Says::Other)
    }
}

impl<'p, 'a> Pair<'p, 'a> {
    pub fn sides(&self) -> Sides<'p> {
        Sides { own: &self.own.arm, other: &self.other.arm, role: self.role }
    }

    pub fn question<'q>(
        &'q self,
        entry: &'q Entry<'a>,
        fit: &'q Fit<'a>,
        partner: Option<&'q Entry<'a>>,
    ) -> Option<Question<'q, 'a>> {
        Some(Question {
            index: self.index,
            sides: self.sides(),
            entry,
            partner,
            fit,
            n: self.own.n()?,
            other_n: self.other.n(),
        })
    }

    pub fn weigh(&self, entry: &'p Entry<'a>, fit: Fit<'a>, partner: Option<&'p Entry<'a>>) -> Place<'p, 'a> {
        let (name, arm) = (&self.own.outcome, self.sides().says(self.index, entry, partner));
        let rivals = self.rivals(entry, partner);
        let (mut outcome, mut instead) = match entry.cell {
            Some(_) => outcome::in_table(name, entry, &rivals),
            None => {
                (outcome::in_sentence(name, &[entry].into_iter().chain(partner).collect::<Vec<_>>(), &rivals), None)
            }
        };
        let visits: Vec<_> = rivals.into_iter().filter(|it| it.cell.is_some() && outcome::is_same(entry, it)).collect();
        let series: Vec<_> = visits.iter().copied().chain([entry]).collect();
        let time_of = |it: &Entry| {
            Time::of_entry(it, if it.block == entry.block { &series } else { &[] }, &name.bag, &self.own.arm.bag)
        };
        let share = outcome::share(name, entry);
        let outdoes = |other: &Entry| {
            let is_tabled = other.cell.is_some() && other.block != entry.block && other.is_like(entry);
            is_tabled
                && outcome::outdoes(outcome::share(name, other), share)
                && time_of(other).is_some_and(|it| !it.is_baseline())
        };
        let may_be_outdone = outcome == Says::This && entry.cell.is_some() && outcome::outdoes(1.0, share);
        if may_be_outdone && self.index.entries.iter().any(outdoes) {
            outcome = Says::Nothing;
        }
        let when = time_of(entry);
        let is_of_another_time = |partner: &Entry, own: &Time| {
            let theirs = Time::of_entry(partner, &series, &name.bag, &self.other.arm.bag);
            entry.cell.is_some()
                && !self.other.arm.bag.has("#baseline")
                && theirs.is_some_and(|it| it.differs_from(own))
        };
        let (time, visit) = match &when {
            // In a before-and-after study the time is the arm, and has been weighed as that.
            _ if self.own.arm.bag.has("#baseline") => (Says::This, None),
            Some(when) if !when.is_baseline() && partner.is_some_and(|it| is_of_another_time(it, when)) => {
                (Says::Nothing, None)
            }
            Some(when) => when.says(&self.own.time, &visits.iter().map(|it| time_of(it)).collect::<Vec<_>>()),
            None => (Says::Nothing, None),
        };
        let is_rivalled = |own: &Time| {
            let mut others = self.in_other_tables(entry, share).into_iter().filter_map(time_of);
            others.any(|other| own.is_rivalled_by(&other, &self.own.time))
        };
        let time = if time == Says::This && when.as_ref().is_some_and(is_rivalled) { Says::Nothing } else { time };
        instead = instead.or(visit.map(|at| visits[at])).or(partner.filter(|_| arm == Says::Other));
        let size = self.question(entry, &fit, partner).map_or(Sized::Unclear("gold has no n"), |it| it.answer());
        Place { entry, fit, partner, arm, outcome, time, size, share, when, instead }
    }

    /// The results of other tables that have as much of the outcome's name. None if one of them repeats the entry.
    fn in_other_tables(&self, entry: &Entry, share: f64) -> Vec<&'p Entry<'a>> {
        let is_labelled_alike = |other: &Entry| match entry.cell {
            Some(_) => [0, 1].iter().all(|side| other.labels[*side].written == entry.labels[*side].written),
            None => share >= 0.5,
        };
        let tabled = self.index.entries.iter().filter(|it| it.cell.is_some() && it.block != entry.block);
        let others: Vec<_> = tabled
            .filter(|it| is_labelled_alike(it) && it.is_like(entry) && outcome::share(&self.own.outcome, it) >= share)
            .collect();
        let is_repeated = others.iter().any(|it| it.figure.first.value() == entry.figure.first.value());
        if is_repeated { Vec::new() } else { others }
    }

    /// The other results of the same table or sentence that may be of the entry's group.
    fn rivals(&self, entry: &'p Entry<'a>, partner: Option<&Entry>) -> Vec<&'p Entry<'a>> {
        let in_columns = match entry.cell.zip(partner.and_then(|it| it.cell)) {
            Some((own, theirs)) => own.0 == theirs.0,
            None => self.sides().tell(&entry.arm_labels[0], None) != Says::This,
        };
        let side = usize::from(in_columns);
        let group = |it: &Entry| it.arm_labels[side].clone();
        let (own, theirs) = (group(entry), partner.map(group));
        let is_of_group = |other: &Entry| match (entry.cell.zip(other.cell), &theirs) {
            (None, _) => other.item != entry.item && partner.is_none_or(|it| it.item != other.item),
            (Some((a, b)), _) if a == b || partner.is_some_and(|it| it.cell == other.cell) => false,
            (Some((a, b)), _) if [a.0 == b.0, a.1 == b.1][side] => true,
            // Another column is the group's if it has what sets the group apart from its partner.
            (Some(_), Some(theirs)) => {
                let (label, mut apart) = (group(other), own.written.difference(&theirs.written).peekable());
                let is_theirs = theirs.written.difference(&own.written).any(|word| label.written.contains(word));
                (apart.peek().is_some() || (own.written != theirs.written && label.written == own.written))
                    && apart.all(|it| label.written.contains(it))
                    && !is_theirs
            }
            (Some(_), None) => !own.written.is_empty() && group(other).written == own.written,
        };
        let named = |it: &Entry| self.own.arm.share(|term| f64::from(it.labels.iter().any(|label| term.is_in(label))));
        let in_line = |it: &Entry| it.cell.zip(entry.cell).is_none_or(|(a, b)| a.1 == b.1 && in_columns);
        let is_as_named = |other: &Entry| in_line(other) || named(other) >= named(entry);
        self.index
            .block(entry.block)
            .iter()
            .filter(|other| other.is_like(entry) && is_of_group(other) && is_as_named(other))
            .collect()
    }
}
