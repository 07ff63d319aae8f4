//! Every result and group size that a study's papers print, each with the words that label it.

use super::figures::{Figure, Home, Origin, Spread, Token};
use super::{glossary::Glossary, grid, prose, words::Bag};
use crate::Document;
use goldtrace_model::{Decimal, Digest};
use std::rc::Rc;

/// One place that may print an arm's result.
pub struct Entry<'a> {
    pub figure: Figure<'a>,
    /// Its row's stubs or its sentence, then its column's heads.
    pub labels: [Rc<Bag>; 2],
    /// The labels that may name its arm.
    pub arm_labels: [Rc<Bag>; 2],
    /// In a sentence, the words next to it.
    pub near: Rc<Bag>,
    /// In a sentence, which group of figures it is in, as `26/30` is with the `87%` before it.
    pub item: usize,
    /// Whether a sentence says it of every group.
    pub is_of_all: bool,
    /// Its table's caption, or the sentence before.
    pub around: Rc<Bag>,
    /// The table or sentence that it is in. Unique within the index.
    pub block: usize,
    /// Its row and column, in a table.
    pub cell: Option<(usize, usize)>,
    /// The n of this very result: in its cell, or in an n column or row.
    pub own_size: Option<Token<'a>>,
    /// The n in its row's stub or its column's head, the nearest first.
    pub head_sizes: Vec<Token<'a>>,
    /// Whether its labels speak of percentages.
    pub percent: bool,
    /// Whether its row or column is said to hold percentages, and no counts.
    pub is_percentage: bool,
}

impl Entry<'_> {
    pub fn has(&self, word: &str) -> bool {
        self.labels.iter().any(|label| label.has(word))
    }

    /// What the nearest label that says anything calls its second number.
    pub fn spread(&self) -> Spread {
        let labels = self.labels.iter().chain([&self.around]);
        self.figure.spread.or_else(|| labels.filter_map(|label| Spread::named(label)).next()).unwrap_or_default()
    }

    /// `None` for a number that stands alone.
    pub fn numbers(&self) -> Option<goldtrace_model::Figure> {
        let (figure, value) = (&self.figure, |token: &Token| token.number.value);
        let sizes = figure.size.iter().chain(&self.own_size).chain(&self.head_sizes);
        let counts = figure.first.is_count() || figure.second.as_ref().is_some_and(Token::is_count);
        let sizes: std::collections::BTreeSet<Decimal> = sizes.filter(|_| counts).map(value).collect();
        (figure.second.is_some() || figure.interval.is_some() || !sizes.is_empty()).then(|| goldtrace_model::Figure {
            value: value(&figure.first),
            beside: figure.second.as_ref().map(value),
            is_se: figure.second.is_some() && self.spread() == Spread::Se,
            interval: figure.interval.as_ref().map(|ends| ends.each_ref().map(value)),
            level: figure.level.and_then(|level| Decimal::round(level * 100.0, 2)).map(Decimal::normalised),
            sizes: sizes.into_iter().collect(),
        })
    }

    pub fn has_spread(&self) -> bool {
        let second =
            self.figure.second.as_ref().filter(|second| !second.number.percent || self.figure.first.number.percent);
        second.is_some() || self.figure.interval.is_some()
    }

    /// Whether both may be means with a spread, or both counts.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_count = |it: &Self| it.figure.first.is_count() && !it.figure.plus_minus;
        let is_spread = Self::has_spread;
        let is_share = |it: &Self| it.figure.first.number.percent && !it.figure.plus_minus;
        (is_spread(self) && is_spread(other))
            || [self, other].iter().all(|it| is_count(it) || is_share(it) || !is_spread(it))
    }

    pub fn is_in_row_of(&self, other: &Self) -> bool {
        self.cell.zip(other.cell).is_some_and(|(own, theirs)| own.0 == theirs.0)
    }

    pub fn is_median(&self) -> bool {
        let is_captioned = self.cell.is_some() && self.around.has("#median") && !self.around.has("#mean");
        let is_called = self.has("#median") || (is_captioned && !self.around.has("#sd"));
        is_called && !self.has("#mean") && !self.has("#sd") && !self.figure.plus_minus
    }

    /// Whether two entries are different figures of one row, column or sentence.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.block == other.block
            && match (self.cell, other.cell) {
                (Some(a), Some(b)) => (a.0 == b.0) != (a.1 == b.1),
                _ => self.item != other.item || self.is_of_all && std::ptr::eq(self, other),
            }
    }
}

/// A number of people that the paper gives for some group.
pub struct Size<'a> {
    pub token: Token<'a>,
    /// The words that say whose it is.
    pub whose: Rc<Bag>,
    /// Whether it is said of every group.
    pub each: bool,
    pub stage: Stage,
    /// Whether it is written as a size, and is not merely a count of people.
    pub explicit: bool,
}

impl Size<'_> {
    /// Whether it is surely the size of a group.
    pub fn is_firm(&self) -> bool {
        self.explicit || self.stage != Stage::Other
    }
}

/// How far into the trial some people were counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Randomised,
    Analysed,
    Completed,
    /// In a table of results.
    Tabled,
    Other,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["randomised", "analysed", "completed", "analysed", "other"][self as usize]
    }
}

#[derive(Default)]
pub struct Index<'a> {
    pub glossary: Glossary,
    pub entries: Vec<Entry<'a>>,
    pub sizes: Vec<Size<'a>>,
    /// Whether the paper speaks of an intention-to-treat analysis.
    pub intends_to_treat: bool,
    /// Whether it says that missing results were filled in.
    pub imputes: bool,
    /// Whether it speaks of people who left.
    pub lost_some: bool,
    /// Whether everybody took part in every arm.
    pub crossover: bool,
    pub blocks: usize,
}

pub fn stage(text: &str) -> Stage {
    let text = text.to_lowercase().replace("post-random", "").replace("after random", "");
    let any = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    match () {
        () if any(&["analys", "analyz", "to-treat", "to treat", "reported for", "assessed for", "evaluable"]) => {
            Stage::Analysed
        }
        () if any(&["complet", "finished", "per-protocol", "per protocol"]) => Stage::Completed,
        () if any(&["randomi", "randomly", "allocat", "assign", "baseline char"]) => Stage::Randomised,
        () => Stage::Other,
    }
}

impl<'a> Index<'a> {
    /// The results of one table or sentence.
    pub fn block(&self, block: usize) -> &[Entry<'a>] {
        let [start, end] = [block, block + 1].map(|block| self.entries.partition_point(|entry| entry.block < block));
        &self.entries[start..end]
    }

    pub fn new(documents: &'a [(Digest, Document)]) -> Self {
        let mut index = Self::default();
        documents.iter().for_each(|(_, document)| index.glossary.learn(document));
        for (digest, document) in documents {
            for (at, table) in document.tables.iter().enumerate() {
                grid::read(&mut index, digest, at, table);
                prose::read(
                    &mut index,
                    Origin { document: digest, home: Home::Caption { table: at }, text: &table.caption },
                    "",
                );
            }
            // These sections speak of other trials.
            let is_own = |section: &str| {
                !["introduction", "background", "discussion"].iter().any(|it| section.to_lowercase().starts_with(it))
            };
            for (at, paragraph) in document.paragraphs.iter().enumerate().filter(|(_, it)| is_own(&it.section)) {
                let origin = Origin { document: digest, home: Home::Paragraph(at), text: &paragraph.text };
                prose::read(&mut index, origin, paragraph.section.rsplit(" / ").next().unwrap_or_default());
            }
        }
        index
    }
}
