//! Finds the places that print each claim's values, and gives the verdicts.

use super::index::{Entry, Index};
use super::place::{Named, Pair, Place};
use super::{Claim, figures::Token, fit::Fit, names::Says, sizes::Sized};
use goldtrace_model::{Aspect, Grounding, Printed, Verdict};

/// OCR must be this sure of a number before it can contradict gold.
const SURE: u8 = 90;
/// So many agreeing digits are not chance, even with nothing else to go by.
const DISTINCTIVE: usize = 5;
/// Small counts recur all over a paper. Only so many of a claim's places are weighed, those with most of its name first.
const MOST_PLACES: usize = 24;

type Fits<'p, 'a> = Vec<(&'p Entry<'a>, Fit<'a>)>;

pub fn judge(index: &Index, claims: &[Claim]) -> Vec<Grounding> {
    let named: Vec<Named> = claims.iter().map(Named::new).collect();
    let fits: Vec<Fits> = named.iter().map(|it| fits(index, it)).collect();
    let cases: Vec<Vec<Case>> = (0..claims.len())
        .map(|at| {
            let partners =
                (0..claims.len()).filter_map(|other| Some((other, claims[at].role_against(&claims[other])?)));
            let case = |(other, role): (usize, _)| {
                Case::new(Pair { index, own: &named[at], other: &named[other], role }, other, &fits[at], &fits[other])
            };
            partners.map(case).collect()
        })
        .collect();
    let verdict = |own: &Vec<Case>| {
        let groundings = own.iter().map(|case| case.verdict(&cases));
        let order = |it: &Grounding| {
            (it.verdict.is_grounded(), it.verdict == Verdict::Conflicting, it.verdict != Verdict::NotFound)
        };
        groundings.rev().max_by_key(order).unwrap_or_else(|| Verdict::NotFound.into())
    };
    cases.iter().map(verdict).collect()
}

fn fits<'p, 'a>(index: &'p Index<'a>, named: &Named) -> Fits<'p, 'a> {
    let mut fits = Fit::all(named.claim, &index.entries);
    if fits.len() > MOST_PLACES {
        fits.sort_by_cached_key(|(entry, _)| {
            std::cmp::Reverse((1e6 * super::outcome::share(&named.outcome, entry)) as u32)
        });
        fits.truncate(MOST_PLACES);
    }
    fits
}

/// A claim in one of its comparisons.
struct Case<'p, 'a> {
    pair: Pair<'p, 'a>,
    /// Which claim the other arm is.
    other: usize,
    /// Where its values stand by more than chance, the best first.
    places: Vec<Place<'p, 'a>>,
}

impl<'p, 'a> Case<'p, 'a> {
    fn new(pair: Pair<'p, 'a>, other: usize, own: &Fits<'p, 'a>, theirs: &Fits<'p, 'a>) -> Self {
        let mut places = Vec::new();
        for (entry, fit) in own {
            let beside =
                theirs.iter().filter(|(other, its)| entry.is_beside(other) && its.conversion == fit.conversion);
            let before = places.len();
            places.extend(beside.map(|(other, _)| pair.weigh(entry, fit.clone(), Some(other))).filter(is_a_pair));
            if places.len() == before && fit.conversion.is_none() {
                places.push(pair.weigh(entry, fit.clone(), None));
            }
        }
        places.retain(is_evident);
        places.sort_by_key(|place| {
            let doubts = (place.is_misplaced(), place.unconfirmed().len(), place.fit.doubt.is_some());
            (
                doubts,
                place.partner.is_none(),
                !place.fit.proposals.is_empty(),
                place.entry.cell.is_none(),
                -(place.share * 100.0) as i32,
            )
        });
        Self { pair, other, places }
    }

    /// A sentence that repeats a table's numbers cannot put them under other names than the table does.
    fn best(&self) -> Option<&Place<'p, 'a>> {
        let first = self.places.first()?;
        let tabled = self
            .places
            .iter()
            .find(|it| it.entry.cell.is_some() && it.partner.is_some() && it.fit.digits() >= DISTINCTIVE);
        Some(tabled.filter(|it| it.is_misplaced() && first.entry.cell.is_none()).unwrap_or(first))
    }

    fn verdict(&self, cases: &[Vec<Self>]) -> Grounding {
        let best = self.best();
        if let Some(place) = best.filter(|place| place.unconfirmed().is_empty()) {
            // A row is one outcome's: that of the claim whose name it fits best.
            let takes = |case: &Self| {
                let other = case.best().filter(|other| std::ptr::eq(other.entry, place.entry) && other.is_named());
                other.is_some_and(|other| other.share > place.share + 0.25)
            };
            return match (cases.iter().flatten().any(takes), place.fit.doubt) {
                (true, _) => self.unconfirmed(&Place { outcome: Says::Nothing, ..place.clone() }),
                (_, Some(doubt)) => self.record(place, Verdict::Ambiguous, Some(doubt)),
                _ if place.fit.proposals.is_empty() => self.record(place, Verdict::Located, None),
                _ => self.record(place, Verdict::Derived, place.fit.note()),
            };
        }
        let partner = cases[self.other].iter().find(|case| std::ptr::eq(case.pair.other, self.pair.own));
        // A paper may leave out an arm. The place where a third arm is confirmed is then not this one's.
        let is_free = |(place, _): &(Place, &str)| {
            let mut others = cases.iter().flatten().filter(|case| case.pair.own.claim.arm != self.pair.own.claim.arm);
            let holds = |it: &Place| std::ptr::eq(it.entry, place.entry) && it.unconfirmed().is_empty();
            best.is_some() || !others.any(|case| case.best().is_some_and(holds))
        };
        match (self.contradiction(best, partner.and_then(Self::best)).filter(is_free), best) {
            (Some((place, why)), _) => self.conflict(&place, why),
            (None, Some(place)) => self.unconfirmed(place),
            (None, None) => {
                let why =
                    Some("no row or sentence prints these values with anything to tie them to the fact".to_owned());
                Grounding { why, ..Verdict::NotFound.into() }
            }
        }
    }

    /// The place that shows the claim to be wrong. `theirs` is where the other arm's values stand.
    fn contradiction(
        &self,
        best: Option<&Place<'p, 'a>>,
        theirs: Option<&Place<'p, 'a>>,
    ) -> Option<(Place<'p, 'a>, &'static str)> {
        let at = |entry: &'p Entry<'a>, partner| {
            Some(self.pair.weigh(entry, Fit::new(self.pair.own.claim, entry)?, partner))
        };
        if let Some(best) = best.filter(|best| best.is_misplaced() && best.fit.conversion.is_none()) {
            // Small counts recur by chance, so those must be both arms', under a part of the outcome's name.
            let is_rare =
                best.fit.digits() >= 3 + usize::from(best.share == 0.0) || (best.fit.confirms_n && best.share > 0.0);
            // So do those of another row that has another n.
            let is_of_others = best.fit.digits() < DISTINCTIVE
                && best.outcome == Says::Other
                && matches!(best.size, Sized::Differs(_));
            let is_sure = best.entry.cell.is_some()
                && !is_of_others
                && ((best.partner.is_some() && (is_rare || best.outcome == Says::Other && best.fit.confirms_n))
                    || best.fit.digits() >= DISTINCTIVE);
            let why = match () {
                () if best.outcome == Says::Other => "the stored values are another outcome's",
                () if best.time == Says::Other => "the stored values are the baseline's, or another time's",
                () => "the stored values are another arm's",
            };
            let instead = best.instead.and_then(|entry| at(entry, None));
            let alone = self
                .pair
                .index
                .block(best.entry.block)
                .iter()
                .filter(|it| it.is_like(best.entry))
                .all(|it| it.item < 3);
            let is_of_arms = best.arm == Says::Other && best.partner.is_some() && best.outcome == Says::This && alone;
            // Two times of one group are the arms of a before-and-after study.
            let is_sure = is_sure
                && (best.arm == Says::Other
                    || best.partner.is_none_or(|it| it.has("#baseline") == best.entry.has("#baseline")));
            if (is_sure || is_of_arms) && instead.as_ref().is_none_or(|it| !it.fit.differs.is_empty()) {
                return Some((instead.unwrap_or_else(|| best.clone()), why));
            }
        }
        let is_anchor = |it: &&Place| {
            let is_labelled = it.entry.cell.is_some() || it.share > 0.0;
            it.is_named() || (is_labelled && !it.is_misplaced() && it.fit.digits() >= 4)
        };
        let theirs = theirs.filter(is_anchor).filter(|it| it.fit.doubt.is_none() && it.fit.proposals.is_empty())?;
        if let Some(best) = best.filter(|best| !best.is_misplaced() && (best.is_named() || best.partner.is_some())) {
            let question = self.pair.question(best.entry, &best.fit, best.partner)?;
            let n = question.slip(&best.size).filter(|_| theirs.is_sized() && !best.is_sized())?;
            return Some((Place { size: Sized::Differs(n), ..best.clone() }, "the result has another n"));
        }
        let beside = self.pair.index.block(theirs.entry.block).iter().filter(|entry| entry.is_beside(theirs.entry));
        let own = beside.filter_map(|entry| at(entry, Some(theirs.entry))).filter(|place| {
            // A mean or an SD that agrees marks the cell as well as its names would.
            let is_half_right = place.fit.differs.len() == 1 && place.fit.digits() >= 2 && !place.is_misplaced();
            let is_placed = place.entry.cell.is_some() || place.entry.figure.fraction || place.entry.has_spread();
            let is_own =
                (is_half_right || (place.is_named() && theirs.is_named())) && is_placed && place.when == theirs.when;
            is_own && is_a_pair(place) && place.fit.doubt.is_none()
        });
        let own: Vec<Place> = own.collect();
        let distance = |place: &Place| (place.fit.differs.len(), !place.is_named());
        let least = own.iter().map(distance).min()?;
        let mut closest = own.into_iter().filter(|place| distance(place) == least);
        let first = closest.next();
        let is_only =
            |place: &Place| closest.all(|other| other.entry.cell.is_none() && other.entry.item == place.entry.item);
        let place = first.filter(|place| !place.fit.differs.is_empty()).filter(is_only)?;
        Some((place, "the fact's place prints another number"))
    }

    fn conflict(&self, place: &Place, why: &'static str) -> Grounding {
        let n = if let Sized::Differs(n) = &place.size { Some(n) } else { None };
        if place.fit.printed.iter().map(|(_, token)| token).chain(n).any(|token| token.confidence() < SURE) {
            let why = "OCR reads another number in the fact's place, and is not sure of it";
            return self.record(place, Verdict::Ambiguous, Some(why));
        }
        let conflicts = place.fit.differs.iter().copied().chain(n.map(|_| "n")).map(str::to_owned).collect();
        Grounding { conflicts, ..self.record(place, Verdict::Conflicting, Some(why)) }
    }

    fn unconfirmed(&self, place: &Place) -> Grounding {
        let unconfirmed = place.unconfirmed();
        let why = unconfirmed.first().map(|aspect| match (aspect, &place.size) {
            (Aspect::Arm, _) => "the labels do not show that the values are this arm's",
            (Aspect::Outcome, _) => "the labels do not single the values out as this outcome's",
            (Aspect::Time, _) => "the labels do not show that the values are of this time, and not the baseline",
            (Aspect::N, Sized::Unclear(why)) => why,
            (Aspect::N, _) => "the result has another n",
        });
        Grounding { unconfirmed, ..self.record(place, Verdict::Unconfirmed, why) }
    }

    fn record(&self, place: &Place, verdict: Verdict, why: Option<&str>) -> Grounding {
        let mut printed: Vec<Printed> = place.fit.printed.iter().map(|(name, token)| token.printed(name)).collect();
        if let Sized::Here(n) | Sized::Elsewhere(n) | Sized::Differs(n) = &place.size {
            printed.push(n.printed("n"));
        }
        let is_undated = verdict.is_grounded() && self.pair.own.claim.time.first().is_none_or(String::is_empty);
        Grounding {
            other_n: self.other_sizes(place, &printed),
            printed,
            proposals: place.fit.proposals.clone(),
            time: place.when.as_ref().filter(|_| is_undated).and_then(|when| when.words()),
            why: why.map(str::to_owned),
            ..verdict.into()
        }
    }

    /// The arm's other sizes, one for each stage.
    fn other_sizes(&self, place: &Place, printed: &[Printed]) -> Vec<Printed> {
        let Some(question) = self.pair.question(place.entry, &place.fit, place.partner) else { return Vec::new() };
        let n = question.n.to_f64();
        let is_new = |token: &Token| printed.iter().all(|it| it.name != "n" || it.value != token.number.value);
        let sizes = self.pair.index.sizes.iter().filter(|size| (n / 2.0..n * 2.0).contains(&size.token.value()));
        let mut sizes: Vec<_> =
            sizes.filter(|it| it.is_firm() && is_new(&it.token) && question.owns(it) == Says::This).collect();
        sizes.sort_by_key(|size| size.stage);
        sizes.dedup_by(|one, other| one.stage == other.stage || one.token.number.value == other.token.number.value);
        sizes.iter().map(|size| size.token.printed(size.stage.name())).collect()
    }
}

/// Two rows of one column are two arms only if they are close, and something but the outcome sets them apart.
fn is_a_pair(place: &Place) -> bool {
    let cells = place.entry.cell.zip(place.partner.and_then(|it| it.cell));
    cells.is_none_or(|(a, b)| {
        a.0 == b.0 || (a.0.abs_diff(b.0) <= 12 && (place.arm != Says::Nothing || place.fit.digits() >= DISTINCTIVE))
    })
}

/// Whether the numbers stand there by more than chance. The fewer digits agree, the more the labels must.
fn is_evident(place: &Place) -> bool {
    let (digits, is_named) = (place.fit.digits(), place.outcome == Says::This);
    let is_zero = place.fit.printed.first().is_some_and(|(name, token)| *name != "mean" && token.value() == 0.0);
    let is_bound = place.entry.figure.fraction || place.fit.confirms_n;
    match (place.partner.is_some(), place.entry.cell.is_some()) {
        _ if is_zero => is_named && place.share >= 0.6,
        (true, _) if digits >= 4 || (is_bound && place.fit.proposals.is_empty()) => true,
        (true, true) => place.share > 0.0 || digits >= 2 || place.outcome == Says::Other,
        (true, false) => is_named,
        (false, is_tabled) => {
            digits >= DISTINCTIVE
                || (digits >= 4 && is_tabled && place.share > 0.0 && place.entry.has_spread())
                || (is_named && place.arm == Says::This && (is_tabled || is_bound || digits >= 3))
        }
    }
}
