//! Labels as sets of words, so that gold's names can be compared with a paper's.

use super::lexicon::{CARDINALS, FILLER, LEXICON, NO_DENIAL, ORDINALS, STATISTICS, UNITS, VISITS, WHEN};
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

/// The number below 100 that a word spells.
pub fn cardinal(word: &str) -> Option<u32> {
    static ALL: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
        let tens = "twenty thirty forty fifty sixty seventy eighty ninety".split(' ').zip((20..).step_by(10));
        CARDINALS.split_whitespace().zip(0..).chain(tens).collect()
    });
    ALL.get(word).copied()
}

/// Runs of letters and numbers, in lower case. Superscripts are left out, and `|` keeps two labels apart.
pub fn split(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let (mut last, mut raised, mut characters) = (None, false, text.chars().peekable());
    while let Some(c) = characters.next() {
        raised = c == '^' || (raised && c.is_alphanumeric());
        let is_point = c == '.' && last == Some(true) && characters.peek().is_some_and(char::is_ascii_digit);
        let class = ((c.is_alphanumeric() || is_point || c == '∆') && !raised).then(|| c.is_numeric() || is_point);
        match words.last_mut() {
            _ if c == '|' => words.push(c.into()),
            _ if class.is_none() => {}
            Some(word) if class == last && !word.ends_with(['δ', '∆']) => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        last = class;
    }
    words
}

/// Evens out endings and British spellings.
fn stem(word: &str) -> String {
    let roman = ["ii", "iii"].iter().zip(2..).find(|(numeral, _)| **numeral == word).map(|(_, number)| number);
    match cardinal(word).or(roman) {
        Some(number) => number.to_string(),
        None if word.len() < 4 => word.to_owned(),
        None => {
            let long = word.len() >= 6;
            let word = if long { &word.replace("ae", "e").replace("oe", "e").replace("our", "or") } else { word };
            Stemmer::create(Algorithm::English).stem(word).chars().take(8).collect()
        }
    }
}

pub fn stems(text: &str) -> Vec<String> {
    // "Non-smokers" must not name the smokers.
    let mut words = split(text);
    while let Some(at) = words.iter().rposition(|it| it == "non" || it == "without").filter(|at| at + 1 < words.len()) {
        words[at] = format!("non{}", words.remove(at + 1));
    }
    words.iter().map(|word| stem(word)).collect()
}

pub fn is_filler(stem: &str) -> bool {
    static ALL: LazyLock<HashSet<String>> = LazyLock::new(|| stems(FILLER).into_iter().collect());
    ALL.contains(stem)
}

/// Phrases as stems, each with what it adds to a label.
#[derive(Default)]
pub struct Phrases(HashMap<String, Vec<(Stems, Stems)>>);

type Stems = Vec<String>;

impl Phrases {
    /// A phrase keeps its first meaning.
    pub fn add(&mut self, phrase: Vec<String>, meaning: Vec<String>) {
        let Some(first) = phrase.first() else { return };
        let known = self.0.entry(first.clone()).or_default();
        if known.iter().all(|(other, _)| *other != phrase) {
            known.push((phrase, meaning));
            known.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        }
    }

    /// The length and meaning of the longest phrase that `words` start with.
    pub fn longest(&self, words: &[String]) -> Option<(usize, &[String])> {
        let (phrase, meaning) = self.0.get(words.first()?)?.iter().find(|(phrase, _)| words.starts_with(phrase))?;
        Some((phrase.len(), meaning))
    }
}

static NOTIONS: LazyLock<Phrases> = LazyLock::new(|| {
    let mut phrases = Phrases::default();
    for (notions, list) in LEXICON {
        for phrase in list.split('|') {
            phrases.add(stems(phrase), notions.split_whitespace().map(str::to_owned).collect());
        }
    }
    phrases
});

pub fn notions(stem: &str) -> &'static [String] {
    NOTIONS.longest(&[stem.to_owned()]).map_or(&[], |(_, notions)| notions)
}

/// A span of time, or a numbered visit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub count: f64,
    /// A place in [`UNITS`]. `None` for a visit.
    pub unit: Option<usize>,
}

impl Span {
    /// The span that `words` start with, and how many of them it takes.
    fn read(words: &[String]) -> Option<(Self, usize)> {
        static NAMES: LazyLock<HashMap<String, Option<usize>>> = LazyLock::new(|| {
            let units = UNITS.iter().enumerate().map(|(at, unit)| (unit.2, Some(at))).chain([(VISITS, None)]);
            units.flat_map(|(names, unit)| stems(names).into_iter().map(move |name| (name, unit))).collect()
        });
        let count = |word: &String| {
            let ordinal = || ORDINALS.split(' ').zip(1..).find(|(name, _)| name == word).map(|it| f64::from(it.1));
            if word.starts_with(|c: char| c.is_ascii_digit()) { word.parse().ok() } else { ordinal() }
        };
        let (first, second) = (words.first()?, words.get(1)?);
        // The D of "vitamin D 40" is no day.
        if let Some(unit) = NAMES.get(first).filter(|unit| unit.is_none() || first.len() > 1) {
            return Some((Self { count: second.parse::<u16>().ok()?.into(), unit: *unit }, 2));
        }
        let skipped =
            words[1..].iter().take_while(|it| matches!(it.as_str(), "st" | "nd" | "rd" | "th" | "postoper")).count();
        let unit = (*NAMES.get(words.get(1 + skipped)?)?)?;
        Some((Self { count: count(first)?, unit: Some(unit) }, 2 + skipped))
    }

    pub fn weeks(self) -> Option<f64> {
        Some(self.count * UNITS[self.unit?].1)
    }

    pub fn is_days(self) -> bool {
        self.unit.is_some_and(|unit| UNITS[unit].0 == "day")
    }

    pub fn is_near(self, other: Self) -> bool {
        let is_near = |(a, b): (f64, f64)| self.unit != other.unit && (a - b).abs() <= 0.1 * a.max(b);
        self == other || self.weeks().zip(other.weeks()).is_some_and(is_near)
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.unit {
            Some(unit) => write!(out, "{} {}{}", self.count, UNITS[unit].0, if self.count == 1.0 { "" } else { "s" }),
            None => write!(out, "time point {}", self.count),
        }
    }
}

/// One word of a text.
pub struct Word<'a> {
    pub stem: &'a String,
    /// Those of the phrase that it is in.
    pub notions: &'static [String],
    pub span: Option<Span>,
}

impl Word<'_> {
    pub fn means(&self, notions: &[&str]) -> bool {
        self.notions.iter().any(|own| notions.contains(&own.as_str()))
    }

    /// Whether it can tell one outcome or arm from another.
    pub fn is_telling(&self) -> bool {
        self.span.is_none() && !self.means(&WHEN) && !self.means(&STATISTICS) && !is_filler(self.stem)
    }
}

pub fn read(stems: &[String]) -> Vec<Word<'_>> {
    let mut words = Vec::with_capacity(stems.len());
    while let rest @ [_, ..] = &stems[words.len()..] {
        let starts_a_label = words.len().checked_sub(1).is_some_and(|before| stems[before] == "|");
        // An "m" is a month only in a label that says no more than "12 m".
        let is_months =
            starts_a_label && rest.get(1).is_some_and(|it| it == "m") && rest.get(2).is_none_or(|it| is_filler(it));
        let span = if is_months { Span::read(&[rest[0].clone(), "month".to_owned()]) } else { Span::read(rest) };
        let (length, notions, span) = match span {
            Some((span, length)) => (length, &[][..], Some(span)),
            None => NOTIONS.longest(rest).map_or((1, &[][..], None), |(length, notions)| (length, notions, None)),
        };
        words.extend(rest[..length].iter().map(|stem| Word { stem, notions, span }));
    }
    words
}

/// What a label says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bag {
    /// Stems, and notions that start with `#`. Abbreviations are there both ways.
    pub words: BTreeSet<String>,
    /// The words that are written in capitals, in lower case.
    pub capitals: Vec<String>,
    /// The telling stems as they are written.
    pub written: BTreeSet<String>,
    pub spans: Vec<Span>,
    /// The spans that may be part of a name and no time, as in "6-minute walk" and "in the past 7 days".
    pub loose: Vec<Span>,
    /// Whether "before" or the like stands among other words, as in "death before discharge".
    pub is_loosely_early: bool,
    /// Whether it denies something, as in "no remission".
    pub denies: bool,
    /// Whether a span is worded as a point in time, as in "at 6 weeks", and not as an age or a duration.
    pub is_dated: bool,
}

impl Bag {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// A text's own words and notions, without the paper's abbreviations.
    pub fn plain(text: &str) -> Self {
        let mut bag = Self::default();
        bag.take(&stems(text), true);
        bag
    }

    pub fn take(&mut self, stems: &[String], is_written: bool) {
        static NO_DENIALS: LazyLock<Vec<String>> = LazyLock::new(|| self::stems(NO_DENIAL));
        let words = read(stems);
        for (at, word) in words.iter().enumerate() {
            let is_among_words = |before: Option<usize>, after: usize| {
                before.and_then(|at| words.get(at)).into_iter().chain(words.get(after)).any(Word::is_telling)
            };
            self.words.extend(word.notions.iter().cloned());
            self.is_loosely_early |= word.means(&["#baseline"])
                && matches!(word.stem.as_str(), "befor" | "initi" | "basal" | "pre")
                && words.get(at + 1).is_some_and(|next| next.is_telling() || next.span.is_some());
            self.denies |= matches!(word.stem.as_str(), "no" | "not" | "never")
                && words.get(at + 1).is_some_and(|next| next.is_telling() && !NO_DENIALS.contains(next.stem));
            if let Some(span) = word.span.filter(|_| at == 0 || words[at - 1].span != word.span) {
                let end = at + words[at..].iter().take_while(|it| it.span == word.span).count();
                let mut beside = stems[at.saturating_sub(2)..at].iter().chain(stems.get(end));
                let is_dated = beside.any(|it| matches!(it.as_str(), "at" | "after" | "follow" | "within"));
                self.is_dated |= is_dated;
                if span.count == 0.0 {
                    self.words.insert("#baseline".to_owned());
                } else if !self.spans.contains(&span) {
                    // "At 3 and 6 months" names two.
                    let first = stems[..at].split_last().filter(|(last, _)| *last == "and");
                    let first = first.and_then(|(_, before)| before.last()?.parse::<u16>().ok());
                    self.spans
                        .extend(first.map(|count| Span { count: count.into(), ..span }).into_iter().chain([span]));
                    let is_named_first = span.unit.is_some()
                        && !word.stem.starts_with(char::is_numeric)
                        && stems[at + 1].starts_with(char::is_numeric);
                    if !is_dated && !is_named_first && is_among_words(at.checked_sub(1), end) {
                        self.loose.push(span);
                    }
                }
            }
            self.words.insert(word.stem.clone());
            if is_written && word.is_telling() {
                self.written.insert(word.stem.clone());
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.words.extend(other.words.iter().cloned());
        self.written.extend(other.written.iter().cloned());
        self.spans.extend(other.spans.iter().filter(|span| !self.spans.contains(span)).collect::<Vec<_>>());
    }
}
