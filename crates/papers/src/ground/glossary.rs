//! What a study's papers define: abbreviations, what each group was given, and when each visit was.

use super::words::{Bag, Phrases, is_filler, stems};
use super::{numbers::sentences, prose::members, visits::Visits};
use crate::Document;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Default)]
pub struct Glossary {
    abbreviations: Phrases,
    /// `group a`, and what that group got.
    groups: Phrases,
    visits: Visits,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

impl Glossary {
    pub fn learn(&mut self, document: &Document) {
        let captions = document.tables.iter().map(|table| &table.caption.text);
        captions.clone().for_each(|text| self.learn_notes(text));
        for text in document.paragraphs.iter().map(|paragraph| &paragraph.text.text).chain(captions) {
            self.learn_groups(text);
            self.visits.learn(text);
            for (open, _) in text.match_indices(['(', '[']) {
                let short = text[open + 1..].split([')', ']', ';', ',']).next().unwrap_or_default();
                let before = text[..open].rsplit(['.', ';', '(', ')']).next().unwrap_or_default();
                let short = short.trim_end_matches(" group");
                if is_abbreviation(short) {
                    self.define(short, long_form(short, before));
                }
            }
        }
    }

    /// "ABBR = long name", as under a table.
    fn learn_notes(&mut self, text: &str) {
        for part in sentences(text).into_iter().flat_map(|range| text[range].split([';', '\n'])) {
            let part = part.trim_start_matches("Abbreviations:");
            for item in part.split(',').chain([part]) {
                let divided = item.split_once(['=', ':', ',']).or_else(|| item.trim().split_once(' '));
                let Some((short, long)) = divided else { continue };
                let (short, long) = (short.trim(), long.split(',').next().unwrap_or_default().trim());
                let is_meant = item.contains(['=', ':', ',']) || long_form(short, long) == Some(long);
                if is_meant && is_abbreviation(short) && long.len() < 80 && long.starts_with(char::is_alphabetic) {
                    self.define(short, Some(long));
                }
            }
        }
    }

    /// "Group A: saline", "group A (n = 20) received saline" and "saline (group A)".
    fn learn_groups(&mut self, text: &str) {
        const NAME: &str = r"(?:[Gg]roup|[Aa]rm)[ -]([A-Z0-9]{1,3})(?-u:\b)";
        static AFTER: LazyLock<Regex> = LazyLock::new(|| {
            let verb =
                r"(?:[a-z]+ ){0,2}(?:received|receiving|(?:was|were) (?:given|treated|administered)|underwent|served)";
            pattern(&format!(r"{NAME}(?: ?\([nN] ?= ?[0-9]+\))?(?:,? {verb}| ?[:=(])"))
        });
        static BEFORE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"[(\[]{NAME} ?[),;\]]")));
        static NAMED: LazyLock<Regex> = LazyLock::new(|| pattern(NAME));
        if !text.contains("roup") && !text.contains("rm ") {
            return;
        }
        let mut define = |name: &str, meaning: &[String]| {
            if meaning.iter().any(|word| word.len() > 2 && !is_filler(word)) {
                self.groups.add(stems(&format!("group {name}")), meaning.to_vec());
            }
        };
        static LETTERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"([A-Za-z-]+) group \(([A-Z]{1,3})[;),]"));
        LETTERED.captures_iter(text).for_each(|found| define(&found[2], &stems(&found[1])));
        for found in BEFORE.captures_iter(text) {
            let before = text[..found.get_match().start()].rsplit([';', ':', ')', ',']).next().unwrap_or_default();
            let words = stems(before.rsplit(" or ").next().unwrap_or_default());
            define(&found[1], &words[words.len().saturating_sub(6)..]);
        }
        for found in AFTER.captures_iter(text) {
            let rest = &text[found.get_match().end()..];
            let (start, sentence) = (found.get_match().start(), rest.split(". ").next().unwrap_or_default());
            if let Some((list, _)) = sentence.split_once("respectively") {
                let lead = text[..start].rfind(". ").unwrap_or(0);
                let names: Vec<_> = NAMED.captures_iter(&text[lead..found.get_match().end()]).collect();
                let pairs = names.iter().zip(members(list)).filter(|_| names.len() == members(list).len());
                pairs.for_each(|(name, given)| define(&name[1], &stems(given)));
                continue;
            }
            let ends = [". ", ";", ")", "roup ", " while ", " whereas "].iter().filter_map(|end| rest.find(end));
            let words = stems(&rest[..ends.min().unwrap_or(rest.len())]);
            define(&found[1], &words[..words.len().min(10)]);
        }
    }

    fn define(&mut self, short: &str, long: Option<&str>) {
        let Some(long) = long.map(stems) else { return };
        self.abbreviations.add(stems(short), long.clone());
        self.abbreviations.add(long, stems(short));
    }

    pub fn bag(&self, text: &str) -> Bag {
        let (words, mut bag) = (stems(text), Bag::default());
        bag.take(&words, true);
        self.visits.explain(&mut bag);
        // A column may be headed by its group's letter alone.
        let letters = text.split(['|', '(']).map(str::trim).filter(|part| (1..=3).contains(&part.len()));
        let alone = letters.filter_map(|part| self.groups.longest(&stems(&format!("group {part}"))));
        let groups = (0..words.len()).filter_map(|at| self.groups.longest(&words[at..])).chain(alone);
        for (_, meaning) in groups {
            let mut given = Bag::default();
            self.expand(meaning, &mut given);
            given.take(meaning, false);
            // When and for how long a group was treated is not the time of its result.
            bag.words.extend(given.words.into_iter().filter(|word| !super::lexicon::WHEN.contains(&word.as_str())));
        }
        self.expand(&words, &mut bag);
        let capitals = text.split(|c: char| !c.is_alphabetic()).map(|word| word.trim_end_matches('s'));
        let capitals = capitals.filter(|word| word.len() > 1 && word.chars().filter(|c| c.is_uppercase()).count() > 1);
        bag.capitals = capitals.map(str::to_lowercase).collect();
        let compounds = text.split(' ').filter(|word| word.contains('-') && !word.contains(char::is_numeric));
        bag.words.extend(compounds.flat_map(|word| stems(&word.replace('-', ""))));
        // What is given on top of usual care is not the control.
        if bag.has("#usual") && (text.contains('+') || bag.has("plus")) {
            bag.words.retain(|word| !matches!(word.as_str(), "#usual" | "#control"));
        }
        bag
    }

    fn expand(&self, words: &[String], bag: &mut Bag) {
        for (_, meaning) in (0..words.len()).filter_map(|at| self.abbreviations.longest(&words[at..])) {
            bag.take(meaning, false);
            // A definition may use another abbreviation.
            let inner = (0..meaning.len()).filter_map(|at| self.abbreviations.longest(&meaning[at..=at]));
            inner.for_each(|(_, meaning)| bag.take(meaning, false));
        }
    }
}

fn is_abbreviation(text: &str) -> bool {
    text.len() <= 12 && !text.contains([' ', '=']) && text.chars().filter(|c| c.is_uppercase()).count() >= 2
}

/// The shortest end of `before` that has the abbreviation's letters in order (Schwartz and Hearst, 2003).
fn long_form<'a>(short: &str, before: &'a str) -> Option<&'a str> {
    let letters: Vec<char> = short.chars().filter(char::is_ascii_alphabetic).collect();
    let mut end = before.len();
    for (index, letter) in letters.iter().enumerate().rev() {
        let fits = |&(at, c): &(usize, char)| {
            c.eq_ignore_ascii_case(letter) && (index > 0 || !before[..at].ends_with(char::is_alphanumeric))
        };
        end = before[..end].char_indices().rev().find(fits)?.0;
    }
    Some(&before[end..]).filter(|long| long.split_whitespace().count() <= letters.len() + 4)
}
