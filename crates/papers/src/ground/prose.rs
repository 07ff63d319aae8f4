//! Reads a paragraph's sentences as results and group sizes.

use super::figures::{Figure, Origin, Token, figures};
use super::index::{Entry, Index, Size, Stage, stage};
use super::sentences;
use super::words::{Bag, split};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

const PEOPLE: &str = "patient participant subject people person individual women men child infant adult adolescent \
    student volunteer case control mother respondent eye animal completer famil couple dyad caregiver parent worker \
    employee nurse resident smoker neonate newborn veteran";
const LINKS: &[&str] = &["in", "to", "for", "from", "were", "received", "among", "with", "each", "per", "on", "of"];
const UNITS: &[&str] =
    &["day", "week", "month", "year", "hour", "h", "min", "minute", "mg", "g", "kg", "ml", "session"];
const ATTRITION: &[&str] = &["dropped out", "dropouts", "drop-outs", "lost to follow", "withdrew", "did not complete"];
const IMPUTATION: &[&str] =
    &["were imputed", "was imputed", "carried forward", "carried-forward", "multiple imputation"];
/// A sentence with more is a table that has lost its cells, and its words label nothing.
const MOST_FIGURES: usize = 32;
const CROSSOVER: &[&str] = &["crossover", "cross-over", "within-subject", "counterbalanced", "split-mouth"];

fn is_people(word: &str) -> bool {
    static NOUNS: LazyLock<Vec<&str>> = LazyLock::new(|| PEOPLE.split_whitespace().collect());
    NOUNS.iter().any(|noun| word.starts_with(noun))
}

/// The first words of a text.
fn opening(text: &str, count: usize) -> Vec<String> {
    let end = text.match_indices(' ').nth(count + 1).map_or(text.len(), |(at, _)| at);
    split(&text[..end]).into_iter().take(count).collect()
}

/// Whether the number is a dose or a span of time.
fn is_measure(token: &Token) -> bool {
    let unit = |word: &String| UNITS.contains(&word.trim_end_matches('s')) || word == "µg" || word == "μg";
    token.after().starts_with([' ', '-']) && opening(token.after(), 1).iter().any(unit)
}

/// Figures that are said of one group, such as `87% (26/30)`.
struct Item {
    figures: Range<usize>,
    bytes: Range<usize>,
}

fn depth(text: &str) -> isize {
    text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize
}

fn items(text: &str, found: &[Figure]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for (at, figure) in found.iter().enumerate() {
        let start = figure.first.number.range.start;
        let joins = |item: &&mut Item| {
            let gap = &text[item.bytes.end..start];
            let inside = depth(&text[item.bytes.clone()]) > 0 && !gap.contains([')', ']']);
            (inside || matches!(gap.trim_start_matches('%').trim(), "(" | "[")) && !gap.contains("vs")
        };
        match items.last_mut().filter(joins) {
            Some(item) => (item.figures.end, item.bytes.end) = (at + 1, figure.end),
            None => items.push(Item { figures: at..at + 1, bytes: start..figure.end }),
        }
    }
    for at in 0..items.len() {
        let limit = items.get(at + 1).map_or(text.len(), |next| next.bytes.start);
        let bytes = &mut items[at].bytes;
        if depth(&text[bytes.clone()]) > 0 {
            bytes.end += text[bytes.end..limit].find([')', ']']).map_or(0, |close| close + 1);
        }
    }
    items
}

/// The members of "a, b and c".
pub fn members(text: &str) -> Vec<&str> {
    let parts = text.split([',', ';']).flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" vs"));
    parts.flat_map(|part| part.split(" versus ")).filter(|part| part.contains(char::is_alphanumeric)).collect()
}

/// Whose each item of a list is, in "1, 2 and 3 in a, b and c, respectively" and "in a and b, 1 and 2, respectively".
fn listed<'a>(text: &'a str, sentence: &Range<usize>, items: &[Item]) -> Vec<Option<&'a str>> {
    let joined = |a: &Item, b: &Item| {
        let gap = &text[a.bytes.end..b.bytes.start];
        let words = split(gap);
        let joint = words.last().is_some_and(|word| matches!(word.as_str(), "and" | "vs" | "versus"));
        (joint && words.len() <= 3) || (gap.trim_end().ends_with(',') && words.len() <= 1)
    };
    let mut whose = Vec::new();
    for run in items.chunk_by(joined) {
        let (before, after) =
            (&text[sentence.start..run[0].bytes.start], &text[run[run.len() - 1].bytes.end..sentence.end]);
        let tail = after.split_once("respectively").map(|(tail, _)| members(tail)).filter(|_| run.len() > 1);
        let names = match tail {
            Some(names) if names.len() == run.len() => Some(names),
            Some(names) if names.len() < 2 => {
                let names = members(before);
                names.len().checked_sub(run.len()).map(|skip| names[skip..].to_vec())
            }
            // "Fewer with tea than with water (4 vs. 30)".
            _ if run.len() == 2 && before.trim_end().ends_with(['(', '[', ':', ',']) => {
                let clause = before.rsplit(';').next().unwrap_or_default();
                let mut sides =
                    [" than ", " compared ", " versus ", " vs"].iter().filter_map(|it| clause.rsplit_once(it));
                sides
                    .next()
                    .filter(|_| !text[run[0].bytes.end..run[1].bytes.start].contains(" in "))
                    .map(|(one, other)| vec![one, other])
            }
            _ => None,
        };
        // The words after a list that cannot be paired off are not its last item's.
        let unpaired = (run.len() > 1 && text[sentence.clone()].contains("respectively")).then_some("");
        whose.extend((0..run.len()).map(|at| names.as_ref().map(|names| names[at]).or(unpaired)));
    }
    whose
}

const BREAKS: &[&str] =
    &[";", ", ", " and ", " or ", " vs", " versus ", " compared ", " than ", " while ", " but ", "("];

/// Where the first clause of a text ends.
fn first_break(text: &str) -> usize {
    BREAKS.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())
}

/// The words that say whose a figure is: those after it in "12 in the control group", or else those before it.
fn clause<'a>(before: &'a str, after: &'a str) -> &'a str {
    let after = after.trim_start_matches([')', ']', '%', ' ']);
    let after = &after[..first_break(after)];
    let next = opening(after, 4);
    let leads = |word: &String| LINKS.contains(&word.as_str()) || is_people(word);
    if next.len() > 1 && next.iter().any(leads) && !after.starts_with("to ") || after.starts_with("to the ") {
        return after;
    }
    let before = before.trim_end_matches(|c: char| !c.is_alphabetic());
    let before = ["(n", ", n", "; n"].iter().find_map(|it| before.strip_suffix(it)).unwrap_or(before);
    let start = BREAKS[..BREAKS.len() - 1].iter().filter_map(|mark| before.rfind(mark)).max();
    if before.is_empty() { after } else { &before[start.unwrap_or(0)..] }
}

/// Adds a text's results and sizes to the index.
pub fn read<'a>(index: &mut Index<'a>, origin: Origin<'a>, heading: &str) {
    let text = origin.text.text.as_str();
    let lower = text.to_lowercase();
    index.crossover |= CROSSOVER.iter().any(|word| lower.contains(word));
    index.intends_to_treat |= lower.contains("to-treat") || lower.contains("to treat");
    let imputes = |range: Range<usize>| {
        let has = |words: &&str| text[range.clone()].to_lowercase().contains(words);
        IMPUTATION.iter().any(has) && !["sensitivity", "no ", "not ", "also "].iter().any(has)
    };
    index.imputes |= IMPUTATION.iter().any(|it| lower.contains(it)) && sentences(text).into_iter().any(imputes);
    index.lost_some |= ATTRITION.iter().any(|words| lower.contains(words));
    let is_left_out = |(at, _): (usize, &str)| opening(&lower[at..], 6).iter().any(|word| word.starts_with("analys"));
    index.lost_some |= lower.match_indices("excluded from").any(is_left_out);
    let all = origin.tokens();
    let mut previous = "";
    for range in sentences(text) {
        let sentence = &text[range.clone()];
        let from = |at: usize| all.partition_point(|token| token.number.range.start < at);
        let mut found = figures(&all[from(range.start)..from(range.end)]);
        let is_list_mark =
            |token: &Token| token.before().ends_with(" (") && token.after().starts_with(") ") && token.value() < 10.0;
        // "No data on deaths" and "patients with no history of stroke" count nobody.
        let counts_nobody = |token: &Token| {
            let is_word = token.value() == 0.0 && token.number.range.len() > 1;
            let is_unknown = |word: &String| ["data", "information", "history", "previous", "prior"].contains(&&**word);
            is_word && (token.before().ends_with(" with ") || opening(token.after(), 1).iter().any(is_unknown))
        };
        found.retain(|figure| !is_list_mark(&figure.first) && !counts_nobody(&figure.first));
        found.retain(|figure| figure.second.is_some() || figure.interval.is_some() || !is_measure(&figure.first));
        let before = std::mem::replace(&mut previous, sentence);
        if found.is_empty() {
            continue;
        }
        index.blocks += 1;
        let is_flattened = found.len() > MOST_FIGURES;
        let label = Rc::new(if is_flattened { Bag::default() } else { index.glossary.bag(sentence) });
        let around = Rc::new(index.glossary.bag(&format!("{heading}. {before}")));
        let items = items(&text[..range.end], &found);
        for (at, (item, listed)) in items.iter().zip(listed(text, &range, &items)).enumerate() {
            let start = at.checked_sub(1).map_or(range.start, |at| items[at].bytes.end);
            let end = items.get(at + 1).map_or(range.end, |next| next.bytes.start);
            let (before, after) = (&text[start..item.bytes.start], &text[item.bytes.end..end]);
            let whose = Rc::new(index.glossary.bag(listed.unwrap_or_else(|| clause(before, after))));
            let is_of_all = ["each", "both", "either"].iter().any(|word| whose.has(word));
            // "There were no deaths" is said of every group, unless one is named.
            let first = &found[item.figures.start].first;
            let is_none = first.value() == 0.0 && first.number.range.len() > 1 && !after.starts_with(" of the");
            let lead = if at == 0 { before } else { &before[first_break(before)..] };
            let near = match is_none {
                true => after.split([',', ';']).next().unwrap_or_default().to_owned(),
                false => format!("{lead} {}", &after[..first_break(after)]),
            };
            let near = Rc::new(index.glossary.bag(&near));
            let names_all = ["either ", "both ", "any ", "each "].iter().any(|word| after.contains(word));
            let is_of_all =
                is_of_all || (is_none && (names_all || !(sentence.contains("group") || sentence.contains(" arm"))));
            for figure in &found[item.figures.clone()] {
                note_size(index, figure, [before, after], sentence, if listed == Some("") { &label } else { &whose });
                if figure.first.is_size() && figure.second.is_none() && !label.has("#adverse") && !label.has("#death") {
                    continue;
                }
                index.entries.push(Entry {
                    figure: figure.clone(),
                    labels: [label.clone(), Rc::default()],
                    arm_labels: [whose.clone(), Rc::default()],
                    near: near.clone(),
                    item: at,
                    is_of_all,
                    around: around.clone(),
                    block: index.blocks,
                    cell: None,
                    own_size: found[item.figures.clone()].iter().find_map(|it| it.size.clone()),
                    head_sizes: Vec::new(),
                    percent: false,
                    is_percentage: false,
                });
            }
        }
    }
}

fn note_size<'a>(
    index: &mut Index<'a>,
    figure: &Figure<'a>,
    [before, after]: [&str; 2],
    sentence: &str,
    whose: &Rc<Bag>,
) {
    let next = opening(after, 6);
    let people = next.iter().take(3).any(|word| is_people(word));
    let linked = next.first().is_some_and(|word| LINKS.contains(&word.as_str()));
    // Neither the number of groups nor the number of people needed says how many took part.
    let counts_groups = next.first().is_some_and(|word| word.starts_with("group") || word == "arms");
    if counts_groups || ["power", "sample size", "would ", "required"].iter().any(|words| sentence.contains(words)) {
        return;
    }
    let stage = stage(sentence);
    let says = |word: &str| next.iter().any(|next| next == word);
    let groups = says("group") || says("groups") || says("arm") || says("condition");
    let before = before.trim_end();
    let early = |word: &str| next.iter().take(3).any(|next| next == word);
    let each = ((early("each") || (early("per") && groups)) && !says("who") && !is_measure(&figure.first))
        || before.ends_with("groups of")
        || before.contains("ach group")
        || before.ends_with("groups (n =");
    let explicit = figure.first.is_size();
    let counted = (figure.fraction && stage != Stage::Other)
        || people
        || linked
        || each
        || (stage != Stage::Other && sentence.contains("group"));
    // Neither "mean 18, SD 4" nor the 18 of "n = 18/25" is a group's size.
    let is_result = figure.plus_minus || figure.spread.is_some() || before.ends_with("mean") || after.starts_with('/');
    let first = (figure.first.is_count() && !is_result && (explicit || counted)).then_some(&figure.first);
    for token in first.into_iter().chain(&figure.size).filter(|token| token.value() >= 2.0) {
        index.sizes.push(Size {
            token: token.clone(),
            whose: whose.clone(),
            each,
            // In "69 of 74 completed", the 74 began.
            stage: if token.is(&figure.first)
                || !figure.fraction
                || stage == Stage::Other
                || stage == Stage::Analysed && people
            {
                stage
            } else {
                Stage::Randomised
            },
            explicit: token.is_size() || each,
        });
    }
}
