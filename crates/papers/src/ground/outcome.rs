//! Whether a result is of the claim's outcome. Its labels must fit the name, and fit it better than any other row's.

use super::index::Entry;
use super::lexicon::{CONTRASTS, QUALIFIERS};
use super::names::{Name, Says, Term};
use super::words::{Bag, stems};
use std::{collections::BTreeSet, sync::LazyLock};

/// The share of an outcome's name that its place must have.
const ENOUGH: f64 = 0.2;
/// The share that another row must have to show that a place is the wrong one.
const CONVINCING: f64 = 0.5;
const NEARLY_ALL: f64 = 0.7;
/// A row must have this much more of the name to show that another row is the wrong one.
const CLEARLY_MORE: f64 = 0.15;
/// What a word counts for in a caption or in the sentence before, where it may speak of other rows.
const AROUND: f64 = 0.8;

pub fn share(name: &Name, entry: &Entry) -> f64 {
    name.share(|term| if is_labelled(term, entry) { 1.0 } else { AROUND * f64::from(term.is_in(&entry.around)) })
}

fn is_labelled(term: &Term, entry: &Entry) -> bool {
    entry.labels.iter().any(|label| term.is_in(label))
}

/// The telling words of the labels that the name does not account for.
fn extras<'e>(name: &Name, entry: &'e Entry) -> BTreeSet<&'e String> {
    let own = |label: &'e std::rc::Rc<Bag>| label.written.iter().filter(|it| !name.explains(it, label));
    entry.labels.iter().flat_map(own).collect()
}

/// Whether a label makes another outcome of the name: it has the opposite of a word or another number, narrows it or
/// denies it.
fn is_at_odds(name: &Name, entry: &Entry, label: &Bag) -> bool {
    static SETS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| CONTRASTS.iter().map(|set| stems(set)).collect());
    static NARROWING: LazyLock<Vec<String>> = LazyLock::new(|| stems(QUALIFIERS));
    let is_extra = |word: &String| label.written.contains(word) && !name.explains(word, label);
    let is_number = |word: &String| word.starts_with(char::is_numeric);
    let is_replaced = |term: &Term| match SETS.iter().find(|set| set.contains(&term.stem)) {
        Some(set) => set.iter().any(is_extra),
        None => {
            entry.cell.is_some()
                && is_number(&term.stem)
                && label.written.iter().any(|it| is_number(it) && is_extra(it))
        }
    };
    let mut missing = name.terms().filter(|term| term.weight == 1.0 && !is_labelled(term, entry));
    let is_count = !entry.has_spread() || (entry.figure.first.is_count() && !entry.figure.plus_minus);
    let is_denied = label.denies && !name.bag.denies && entry.figure.first.value() != 0.0;
    missing.any(is_replaced) || (is_count && (is_denied || NARROWING.iter().any(is_extra)))
}

/// Whether two cells differ in nothing but their time, as far as their labels show.
pub fn is_same(one: &Entry, other: &Entry) -> bool {
    let is_alike = |side: usize| {
        let (own, theirs) = (&one.labels[side], &other.labels[side]);
        own.written == theirs.written && own.denies == theirs.denies
    };
    let (own, theirs) = (&one.labels[1].spans, &other.labels[1].spans);
    // The heads of two visits may each have a remark of their own.
    is_alike(0) && (is_alike(1) || (!own.is_empty() && !theirs.is_empty() && own != theirs && one.is_in_row_of(other)))
}

/// `rivals` are the arm's other results in the same table. With `Other` comes the one that fits the name best.
pub fn in_table<'r, 'a>(name: &Name, entry: &Entry, rivals: &[&'r Entry<'a>]) -> (Says, Option<&'r Entry<'a>>) {
    let own = share(name, entry);
    // "No pain" is no rival of "Pain", unless gold denies it too.
    let is_opposite = |rival: &Entry| rival.labels[0].denies && !entry.labels[0].denies && !name.bag.denies;
    let rivals =
        rivals.iter().filter(|rival| share(name, rival) > own || !(is_same(entry, rival) || is_opposite(rival)));
    let rivals: Vec<(f64, &Entry)> = rivals.map(|rival| (share(name, rival), *rival)).collect();
    let best = rivals.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
    let beyond = |one: &Entry, other: &Entry| {
        name.terms().any(|it| it.weight == 1.0 && is_labelled(it, one) && !is_labelled(it, other))
    };
    let has_all_and_more = |rival: &Entry| beyond(rival, entry) && !beyond(entry, rival);
    let ties = |&(theirs, rival): &(f64, &Entry)| {
        // "Pain" is the row "Pain" and not "Pain at rest", but that settles nothing while some of the name is missing.
        let is_plainer = || own >= NEARLY_ALL && extras(name, entry).is_subset(&extras(name, rival));
        let is_timelier = || name.bag.has("#post") && entry.has("#post") && !rival.has("#post");
        let is_as_exact = || !rival.has("#baseline") && !is_plainer() && !is_timelier();
        theirs > own + 1e-9
            || (theirs > own - 1e-9 && is_as_exact())
            || (theirs > own - CLEARLY_MORE && beyond(rival, entry))
    };
    // A scale's total may be named much as one of its parts is.
    let is_a_part = |rival: &Entry| {
        let (whole, part) = (&entry.labels[0].written, &rival.labels[0].written);
        own >= ENOUGH
            && whole.len() < part.len()
            && whole.is_subset(part)
            && extras(name, rival).len() > extras(name, entry).len()
    };
    // "Fat mass" is not the row "Fat-free mass" where another row has just its words.
    let is_exact = |&&(theirs, rival): &&(f64, &Entry)| {
        let (ours, its) = (extras(name, entry), extras(name, rival));
        theirs >= 1.0 && its.len() < ours.len() && its.is_subset(&ours) && !rival.has("#baseline")
    };
    let is_better = |&&(theirs, rival): &&(f64, &Entry)| match has_all_and_more(rival) {
        true => theirs >= 2.0 * ENOUGH,
        false => theirs >= CONVINCING && theirs >= own + CLEARLY_MORE,
    };
    match best.filter(is_better).or_else(|| rivals.iter().find(is_exact)) {
        Some((_, rival)) if is_a_part(rival) => (Says::Nothing, None),
        Some(&(_, rival)) => (Says::Other, Some(rival)),
        _ if own < ENOUGH || is_at_odds(name, entry, &entry.labels[0]) || rivals.iter().any(ties) => {
            (Says::Nothing, None)
        }
        _ => (Says::This, None),
    }
}

/// `pair` is the claim's result with its partner's, and `others` the sentence's other results.
pub fn in_sentence(name: &Name, pair: &[&Entry], others: &[&Entry]) -> Says {
    let near = |entries: &[&Entry]| name.share(|term| f64::from(entries.iter().any(|it| term.is_in(&it.near))));
    let is_nearest = others.is_empty() || (near(pair) > 0.0 && others.iter().all(|other| near(&[other]) <= near(pair)));
    let is_zero = pair[0].figure.first.value() == 0.0 && pair[0].is_of_all;
    let is_nearest = is_nearest && (!is_zero || near(pair) >= NEARLY_ALL);
    let is_nearest = is_nearest && (is_zero || !pair.iter().any(|it| is_at_odds(name, it, &it.near)));
    if share(name, pair[0]) >= 2.0 * ENOUGH && is_nearest { Says::This } else { Says::Nothing }
}

/// Whether a share of the name is so much more than another that its result may be the one that gold means.
pub fn outdoes(theirs: f64, own: f64) -> bool {
    theirs >= own + 2.0 * CLEARLY_MORE
}
