//! What a paper says that its numbered visits are: "at baseline (T1)", "time 2 (one month later)".

use super::words::{Bag, Span};
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const NAME: &str = r"(?:[Tt]ime(?: ?point)? ?|[Vv]isit ?|[Tt])([1-9])";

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

/// By each visit's number. `None` where the paper describes one in two ways.
#[derive(Default)]
pub struct Visits(BTreeMap<u8, Option<When>>);

impl Visits {
    pub fn learn(&mut self, text: &str) {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            let named_last = format!(r"[(\[]{NAME}[)\]]");
            let named_first = format!(r"(?-u:\b){NAME} ?(?:\(([^()]{{3,60}})\)|= ?([^;,.()\n]{{3,60}}))");
            Regex::new(&format!("{named_last}|{named_first}")).expect("the pattern is valid")
        });
        for found in PATTERN.captures_iter(text) {
            let clause = || {
                let before = text[..found.get_match().start()].rsplit(['.', ',', ';', ':', ')']).next()?;
                [" and ", " or ", " at ", " from "].iter().try_fold(before, |rest, joint| rest.rsplit(joint).next())
            };
            let words = found.get(3).or(found.get(4)).map(|it| it.as_str()).or_else(clause);
            let number = found.get(1).or(found.get(2)).and_then(|it| it.as_str().parse().ok());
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
