//! Finds the records that are of one publication. Each reason to join two, and what else must hold:
//!
//! - Same PMID: the titles, authors or DOIs agree, or a title is missing.
//! - Same DOI: the titles agree, or the authors and pages do.
//! - Matching title and pages: the volume is the same, and the authors or journal do not differ.
//! - Matching authors, journal, volume and pages: a title is missing or translated, or the range is of 3 to 60
//!   pages.
//! - Matching title and journal, or title and authors: no field differs. A paper that is online first may be a year
//!   earlier.
//! - The same in every field: the records are in different files.
//! - Same long title: it has 30 letters, a record has no authors, and no field differs.

mod citation;
mod rules;
mod text;
mod title;

pub use citation::Citation;

use goldtrace_model::Pmid;
use rules::{Reason, Verdict, compare, joins};
use std::collections::{BTreeSet, HashMap};

/// Within a block, a citation is compared with at most this many that follow it in the order of titles.
const WINDOW: usize = 40;

/// Positions in the input, ascending, and the rules that joined them.
#[derive(Debug, Default, PartialEq)]
pub struct Group {
    pub members: Vec<usize>,
    pub reasons: BTreeSet<Reason>,
}

/// Only citations that share one of these are compared.
#[derive(PartialEq, Eq, Hash)]
enum Block<'a> {
    Pmid(Pmid),
    Doi(&'a str),
    Title(&'a str),
    TitleStart(&'a str),
    TitleEnd(&'a str),
    VolumePage(u64, u64),
    AuthorYear(&'a str, u16),
}

fn blocks(it: &Citation) -> impl Iterator<Item = Block<'_>> {
    let title = Some(it.title.letters.as_str()).filter(|title| !title.is_empty());
    [
        it.pmid.map(Block::Pmid),
        it.doi.as_deref().map(Block::Doi),
        title.map(Block::Title),
        title.map(|title| Block::TitleStart(&title[..title.floor_char_boundary(24)])),
        title.map(|title| Block::TitleEnd(&title[title.floor_char_boundary(title.len().saturating_sub(24))..])),
        it.volume.zip(it.pages).map(|(volume, pages)| Block::VolumePage(volume, pages.first)),
        it.authors.first().zip(it.year).map(|(name, year)| Block::AuthorYear(&name[0], year)),
    ]
    .into_iter()
    .flatten()
}

/// The matching pairs, strongest first.
fn matches(citations: &[&Citation]) -> Vec<(Reason, usize, usize)> {
    let mut blocked: HashMap<Block<'_>, Vec<usize>> = HashMap::new();
    for (at, citation) in citations.iter().enumerate() {
        blocks(citation).for_each(|block| blocked.entry(block).or_default().push(at));
    }
    let mut found = Vec::new();
    for (a, citation) in citations.iter().enumerate() {
        let following = |block| {
            let members = &blocked[&block];
            members[members.partition_point(|b| *b <= a)..].iter().take(WINDOW).copied()
        };
        for b in blocks(citation).flat_map(following).collect::<BTreeSet<_>>() {
            found.extend(joins(citation, citations[b]).map(|reason| (reason, a, b)));
        }
    }
    found.sort_unstable();
    found
}

/// Joins equal citations that say too little for any rule, where each is from another file: one file's first "Editorial"
/// with the others' first, its second with their second. Within one file they may well be different works.
fn copies_across_files(run: &[usize], files: &[usize]) -> Vec<Group> {
    let (mut groups, mut counts) = (Vec::<Group>::new(), HashMap::<usize, usize>::new());
    for &member in run {
        let count = counts.entry(files[member]).or_default();
        if *count == groups.len() {
            groups.push(Group { members: Vec::new(), reasons: [Reason::Identical].into() });
        }
        groups[*count].members.push(member);
        *count += 1;
    }
    groups
}

/// The groups of duplicates. Which citations go together does not depend on their order. `files` has, for each
/// citation, the number of the file that it is from.
pub fn groups(citations: &[Citation], files: &[usize]) -> Vec<Group> {
    let mut order: Vec<usize> = (0..citations.len()).collect();
    order.sort_by_key(|at| &citations[*at]);
    // Equal citations are one from here on, so any number of copies costs nothing more.
    let mut copies: Vec<&[usize]> = Vec::new();
    let (mut groups, mut sparse) = (Vec::new(), Vec::new());
    for run in order.chunk_by(|a, b| citations[*a] == citations[*b]) {
        // One that says too little to match itself matches only its exact copies.
        if let Verdict::Same(reason) = compare(&citations[run[0]], &citations[run[0]]) {
            groups.push(Group {
                members: vec![copies.len()],
                reasons: (run.len() > 1).then_some(reason).into_iter().collect(),
            });
            copies.push(run);
        } else if !citations[run[0]].title.is_empty() {
            sparse.extend(copies_across_files(run, files));
        }
    }
    let distinct: Vec<&Citation> = copies.iter().map(|run| &citations[run[0]]).collect();
    let conflict = |a: &[usize], b: &[usize]| {
        a.iter().any(|a| b.iter().any(|b| compare(distinct[*a], distinct[*b]) == Verdict::Conflict))
    };
    let mut home: Vec<usize> = (0..distinct.len()).collect();
    for (reason, a, b) in matches(&distinct) {
        let (kept, gone) = (home[a], home[b]);
        if kept != gone && !conflict(&groups[kept].members, &groups[gone].members) {
            let gone = std::mem::take(&mut groups[gone]);
            gone.members.iter().for_each(|member| home[*member] = kept);
            groups[kept].members.extend(gone.members);
            groups[kept].reasons.extend(gone.reasons.into_iter().chain([reason]));
        }
    }
    for group in &mut groups {
        group.members = group.members.iter().flat_map(|member| copies[*member]).copied().collect();
        group.members.sort_unstable();
    }
    groups.extend(sparse);
    groups.retain(|group| group.members.len() > 1);
    groups.sort_by_key(|group| group.members[0]);
    groups
}
