//! When a result was taken, and whether that is the claim's time.

use super::words::{Bag, Span};
use super::{index::Entry, lexicon::UNITS, names::Says};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Time {
    baseline: bool,
    post: bool,
    follow_up: bool,
    pub change: bool,
    spans: Vec<Span>,
    /// Spans that may be no time. They can agree with gold, but are never asked for.
    loose: Vec<Span>,
    /// Whose results they are, where a table has those of two analyses.
    population: Option<&'static str>,
}

impl Time {
    pub fn of(bags: &[&Bag]) -> Self {
        let has = |notion: &str| bags.iter().any(|bag| bag.has(notion));
        let mut spans: Vec<Span> = bags.iter().flat_map(|bag| &bag.spans).copied().collect();
        spans.dedup();
        let [baseline, post, follow_up, change] = ["#baseline", "#post", "#follow", "#change"].map(has);
        let populations = [("#itt", "intention to treat"), ("#completers", "per protocol")];
        let population = populations.iter().find(|(notion, _)| has(notion)).map(|(_, words)| *words);
        Self { baseline, post, follow_up, change, spans, loose: Vec::new(), population }
    }

    fn is_later(&self) -> bool {
        self.post || self.follow_up || !self.spans.is_empty()
    }

    pub fn is_stated(&self) -> bool {
        self.baseline || self.is_later()
    }

    /// Sets aside the spans of `bags` that may be part of a name, unless they tell a result from one of `visits`.
    fn firm(bags: &[&Bag], visits: &[&Entry]) -> Self {
        let mut time = Self::of(bags);
        let is_shared = |span: &Span| visits.iter().all(|it| it.labels.iter().any(|label| label.spans.contains(span)));
        let is_loose = |span: &Span| bags.iter().any(|bag| bag.loose.contains(span)) && is_shared(span);
        (time.loose, time.spans) = time.spans.iter().partition(|span| is_loose(span));
        time
    }

    /// From a result's own labels, or else from what surrounds it. `None` if that is not one time for sure. `visits` are
    /// the table's results of the same outcome and arm.
    pub fn of_entry(entry: &Entry, visits: &[&Entry], outcome: &Bag, arm: &Bag) -> Option<Self> {
        let around = Self::firm(&[&entry.around], &[]);
        let mut labels = Self::firm(&[&entry.labels[0], &entry.labels[1]], visits);
        let is_alone = visits.iter().all(|it| std::ptr::eq(*it, entry));
        if is_alone && entry.labels[0].is_loosely_early && !outcome.has("#baseline") {
            return None;
        }
        if is_alone {
            labels.population = None;
        }
        // How long an arm was treated for is no time of a result.
        if entry.cell.is_some() && !arm.has("#baseline") {
            labels.spans.retain(|span| !arm.spans.contains(span));
        }
        let is_one = |time: &Self| time.spans.len() <= 1 && !(time.baseline && time.is_later() && !time.change);
        let in_prose = |time: Self, bag: &Bag| if bag.is_dated { time } else { Self { spans: Vec::new(), ..time } };
        // "On the next day" names another time than the sentence's own, and no telling which.
        let names_a_unit = UNITS[2..].iter().any(|unit| entry.near.has(unit.0));
        let mut time = match entry.cell {
            None if names_a_unit && entry.near.spans.is_empty() && entry.item > 1 && !labels.spans.is_empty() => {
                return None;
            }
            None if is_one(&in_prose(labels.clone(), &entry.labels[0])) => in_prose(labels, &entry.labels[0]),
            None => Some(Self::of(&[&entry.near])).filter(|near| near.is_stated() && is_one(near))?,
            Some(_) => {
                // The six minutes of a walking test are no time.
                let is_dated = labels.spans.iter().any(|span| !outcome.spans.contains(span));
                let is_undated = !is_dated && !labels.post && !labels.follow_up && !labels.change;
                let is_of_a_series = !is_alone && labels.population.is_none();
                match () {
                    () if labels.baseline && is_undated => Self { spans: Vec::new(), ..labels },
                    () if labels.is_stated() => labels,
                    () if labels.change && (around.baseline || !is_one(&around) || !is_alone) => labels,
                    // A caption cannot date each of several columns.
                    () if is_of_a_series && around.is_later() => return None,
                    // "Before" in a caption may be before anything.
                    () if around.baseline
                        && !around.change
                        && !entry.around.has("baselin")
                        && !entry.around.has("#traits") =>
                    {
                        return None;
                    }
                    () if is_one(&around) => Self {
                        change: labels.change || around.change,
                        loose: labels.loose,
                        population: labels.population.or(around.population),
                        ..around
                    },
                    () => return None,
                }
            }
        };
        // A table of who took part may hold outcomes too, but nothing tells which they are.
        let is_of_traits = entry.cell.is_some() && entry.around.has("#traits");
        time.baseline &= !time.change;
        time.change &= entry.has_spread();
        (time.is_stated() || time.change || !is_of_traits).then_some(time)
    }

    pub fn is_baseline(&self) -> bool {
        self.baseline && !self.is_later()
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        let when = |it: &Self| (it.baseline, it.post, it.follow_up, it.change);
        when(self) != when(other) || self.spans != other.spans
    }

    /// Whether it is the time that gold names.
    fn is(&self, wanted: &Self) -> bool {
        if wanted.spans.iter().any(|span| self.spans.iter().chain(&self.loose).any(|own| own.is_near(*span))) {
            return !self.is_baseline();
        }
        let is_open = wanted.spans.is_empty() || self.spans.is_empty();
        let is_post = self.post && wanted.post && (is_open || !self.follow_up);
        is_post || (is_open && self.follow_up && wanted.follow_up) || (self.is_baseline() && wanted.is_baseline())
    }

    /// Too far apart to be one visit, counted once from the start and once from the end of treatment.
    fn is_far_from(&self, wanted: &Self) -> bool {
        let weeks =
            |time: &Self| time.spans.iter().chain(&time.loose).filter_map(|span| span.weeks()).collect::<Vec<_>>();
        let (own, theirs) = (weeks(self), weeks(wanted));
        !own.is_empty() && !theirs.is_empty() && own.iter().all(|a| theirs.iter().all(|b| a.max(*b) > 2.5 * a.min(*b)))
    }

    /// `others` are the times of the same outcome's other results for the arm. With `Other` comes the place among them
    /// of the one that gold means, if that is clear.
    pub fn says(&self, wanted: &Self, others: &[Option<Self>]) -> (Says, Option<usize>) {
        let later: Vec<(usize, &Self)> = others
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| !it.is_baseline())?)))
            .collect();
        let named: Vec<usize> = later.iter().filter(|(_, other)| other.is(wanted)).map(|(at, _)| *at).collect();
        if self.is_baseline() && !wanted.is_baseline() {
            return (Says::Other, named.first().or(later.first().map(|(at, _)| at)).copied());
        }
        let is_repeated = later.iter().any(|(_, other)| *other == self);
        // The first of some numbered visits is the baseline, unless the table has another.
        let is_first =
            |span: &Span| span.count <= 1.0 && (span.unit.is_none() || !wanted.is_stated() && span.is_days());
        let is_first_visit = self.spans.iter().any(is_first) && !self.post;
        let may_be_baseline = self.baseline || (is_first_visit && later.len() == others.len());
        let is_of_another_kind = self.change != wanted.change && later.iter().any(|(_, it)| it.change == wanted.change);
        // "Post, 12 weeks" fits both the end of treatment and a visit 12 weeks later, unless that is called a follow-up.
        let fits_too = |other: &Self| {
            let is_set_apart = self.post && wanted.post && other.follow_up && !self.follow_up;
            // A span that both visits have is part of the outcome's name.
            let has_it = |time: &Self| wanted.spans.iter().any(|it| time.spans.contains(it) || time.loose.contains(it));
            let is_alike = (other.change, other.population) == (self.change, self.population);
            other.is(wanted) && is_alike && !is_set_apart && !(has_it(self) && has_it(other))
        };
        let says = match () {
            () if wanted.is_baseline() && self.is_baseline() => Says::This,
            () if is_repeated || may_be_baseline => Says::Nothing,
            () if wanted.is_stated() && is_of_another_kind => Says::Nothing,
            () if self.is(wanted) && later.iter().any(|(_, other)| fits_too(other)) => Says::Nothing,
            () if !wanted.is_stated() || self.is(wanted) => Says::This,
            // Gold may count a follow-up from the end of treatment, and the paper from the start.
            () if wanted.follow_up && !self.spans.is_empty() && !self.is_far_from(wanted) => Says::Nothing,
            () if !named.is_empty() && self.is_stated() => return (Says::Other, named.first().copied()),
            () if wanted.post && !self.post && self.is_far_from(wanted) => Says::Other,
            () if !wanted.post && !wanted.spans.is_empty() && !self.spans.is_empty() => Says::Nothing,
            () if later.iter().all(|(_, other)| other.change != self.change) && !self.is_far_from(wanted) => Says::This,
            () => Says::Nothing,
        };
        (says, None)
    }

    /// Whether gold could as well mean a result of the same outcome that another table gives for the time `other`.
    pub fn is_rivalled_by(&self, other: &Self, wanted: &Self) -> bool {
        let is_meant =
            if wanted.is_stated() { self.is(wanted) && self.change == wanted.change } else { self.is_stated() };
        !other.is_baseline()
            && (other == self || !is_meant && (other.change == wanted.change || self.change != wanted.change))
    }

    /// In goldtrace's words, as it is asked for. `None` if the paper names no time.
    pub fn words(&self) -> Option<String> {
        let stage = [(self.follow_up, "follow-up"), (self.post, "post"), (self.baseline, "baseline")];
        let stage = stage.iter().find(|(is, _)| *is).map(|(_, word)| (*word).to_owned());
        let parts = self.spans.iter().map(Span::to_string).chain(stage).chain(self.change.then(|| "change".to_owned()));
        let parts = parts.chain(self.population.map(str::to_owned));
        Some(parts.collect::<Vec<_>>().join(", ")).filter(|words| !words.is_empty())
    }
}
