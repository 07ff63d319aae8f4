//! What a paper says that its numbered visits are: "at baseline (T1)", "time 2 (one month later)".

use super::words::{Bag, Span};
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// A longer text beside a visit is no definition of it.
const MOST_BYTES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum When {
    Baseline,
    Post,
    FollowUp,
    After(Span),
}

impl When {
    /// `None` unless the words name just one time.
    fn of(words: &str) -> Option<Self> {
        let bag = Bag::plain(words);
        let spans: Vec<Span> = bag.spans.iter().copied().filter(|span| span.unit.is_some()).collect();
        match (["#baseline", "#post", "#follow"].map(|it| bag.has(it)), spans.as_slice()) {
            _ if bag.has("#change") => None,
            ([true, false, false], []) => Some(Self::Baseline),
            ([false, true, false], []) => Some(Self::Post),
            ([false, _, true], []) => Some(Self::FollowUp),
            // "A year after treatment" is not the end of treatment.
            ([false, _, _], [span]) => Some(Self::After(*span)),
            _ => None,
        }
    }
}

/// The words for a visit's name in "words (T1)", "T1 (words)" and "T1 = words".
fn definition<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    if let Some(before) = before.strip_suffix(['(', '[']).filter(|_| after.starts_with([')', ']'])) {
        let clause = before.rsplit(['.', ',', ';', ':', ')']).next()?;
        return [" and ", " or ", " at ", " from "].iter().try_fold(clause, |rest, joint| rest.rsplit(joint).next());
    }
    match after.trim_start().split_at_checked(1)? {
        ("(", rest) => rest.split(')').next(),
        ("=", rest) => rest.split([';', ',', '.', '(', ')', '\n']).next(),
        _ => None,
    }
}

/// By each visit's number. `None` where the paper describes one in two ways.
#[derive(Default)]
pub struct Visits(BTreeMap<u8, Option<When>>);

impl Visits {
    pub fn learn(&mut self, text: &str) {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)\b(?:[Tt]ime(?: ?point)? ?|[Vv]isit ?|[Tt])[1-9]\b").expect("the pattern is valid")
        });
        for found in NAME.find_iter(text) {
            let number = text[found.end() - 1..found.end()].parse().ok();
            let words = definition(&text[..found.start()], &text[found.end()..]).filter(|it| it.len() <= MOST_BYTES);
            if let Some((number, when)) = number.zip(words.and_then(When::of)) {
                let known = self.0.entry(number).or_insert(Some(when));
                *known = known.filter(|known| *known == when);
            }
        }
    }

    /// Puts what each of a label's visits is in place of its number.
    pub fn explain(&self, bag: &mut Bag) {
        for span in std::mem::take(&mut bag.spans) {
            let known = self.0.iter().find(|(number, _)| span.unit.is_none() && f64::from(**number) == span.count);
            let notion = match known.and_then(|(_, when)| *when).unwrap_or(When::After(span)) {
                When::Baseline => "#baseline",
                When::Post => "#post",
                When::FollowUp => "#follow",
                When::After(span) => {
                    bag.spans.extend(Some(span).filter(|span| !bag.spans.contains(span)));
                    continue;
                }
            };
            bag.words.insert(notion.to_owned());
        }
    }
}
