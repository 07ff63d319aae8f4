//! The index as the server may see it: a hidden record is one that does not exist.

use super::{Answer, BlockList};
use crate::index::{Found, Index};
use crate::query::{Field, Query, Range, Term};
use goldtrace_model::{Code, Date, DateField, Finding, Pmid, Record, Result, Window};
use std::collections::HashSet;

pub struct Fence {
    index: Index,
    pub(super) until: Date,
    field: DateField,
    blocked: HashSet<Pmid>,
}

/// The index's own words might name a file or a record.
const FAULT: &str = "Search Backend failed: the index could not be read.";

impl Fence {
    pub fn new(index: Index, until: Date, field: DateField) -> Self {
        Self { index, until, field, blocked: HashSet::new() }
    }

    /// Hides the list's records. Gives its lines and identifiers that name no record of the index.
    pub fn block(&mut self, list: &BlockList) -> Result<Vec<(usize, String)>> {
        let Self { index, blocked, .. } = self;
        blocked.extend(list.pmids.keys());
        let mut unmatched = Vec::new();
        for (pmid, line) in &list.pmids {
            if index.get(*pmid)?.is_none() {
                unmatched.push((*line, pmid.to_string()));
            }
        }
        for (doi, line) in &list.dois {
            let mut matched = false;
            for pmid in index.search(&by_doi(doi), None)?.pmids {
                if index.get(pmid)?.is_some_and(|record| record.doi.as_deref() == Some(doi)) {
                    blocked.insert(pmid);
                    matched = true;
                }
            }
            if !matched {
                unmatched.push((*line, doi.clone()));
            }
        }
        unmatched.sort();
        Ok(unmatched)
    }

    /// The engine makes its translation and warnings from the query and MeSH alone, so they tell nothing of records.
    pub(super) fn search(&self, query: &Query) -> Answer<Found> {
        let within = |field| {
            let found = self.index.search(query, Some(&Window { field, from: None, until: self.until }));
            found.map_err(refusal)
        };
        // Every other date can be set back, so the day of creation always counts.
        let mut found = within(DateField::Crdt)?;
        if self.field != DateField::Crdt {
            let also = within(self.field)?.pmids;
            found.pmids.retain(|pmid| also.binary_search(pmid).is_ok());
        }
        found.pmids.retain(|pmid| !self.blocked.contains(pmid));
        if !self.index.snapshot().sound_dates {
            let admitted = found.pmids.iter().map(|pmid| Ok(self.has(*pmid)?.then_some(*pmid)));
            found.pmids = admitted.filter_map(Answer::transpose).collect::<Answer<_>>()?;
        }
        Ok(found)
    }

    pub(super) fn count(&self) -> Answer<usize> {
        Ok(self.search(&Query::Range(Range::Uids(0, u32::MAX)))?.pmids.len())
    }

    pub(super) fn has(&self, pmid: Pmid) -> Answer<bool> {
        Ok(self.admitted(pmid)?.is_some())
    }

    /// Only links to served records stay. Keeping those to absent ones would tell them from the hidden.
    pub(super) fn get(&self, pmid: Pmid) -> Answer<Option<Record>> {
        let Some(mut record) = self.admitted(pmid)? else { return Ok(None) };
        for link in std::mem::take(&mut record.links) {
            if self.has(link.pmid)? {
                record.links.push(link);
            }
        }
        Ok(Some(record))
    }

    fn admitted(&self, pmid: Pmid) -> Answer<Option<Record>> {
        if self.blocked.contains(&pmid) {
            return Ok(None);
        }
        let record = self.index.get(pmid).map_err(|_| FAULT)?;
        let is_doubtful = |record: &Record| !self.index.snapshot().sound_dates && may_be_made_up(record);
        Ok(record.filter(|record| !is_doubtful(record) && is_dated_by(record, self.field, self.until)))
    }
}

/// Whether the day of its creation, and its date of `field`, are known and no later than `until`.
pub(super) fn is_dated_by(record: &Record, field: DateField, until: Date) -> bool {
    [DateField::Crdt, field].iter().all(|field| {
        let date = match field {
            DateField::Crdt => record.created_by(),
            DateField::Edat => record.dates.edat,
            DateField::Mhda => record.dates.mhda,
            DateField::Pdat => record.dates.published.iter().min().copied(),
        };
        date.is_some_and(|date| date <= until)
    })
}

/// Whether an older index's creation date looks like one that its release filled in: the first of a month for an
/// incomplete date, or an entry date, which PubMed sets back to the day of publication for a record that it adds late.
fn may_be_made_up(Record { dates, .. }: &Record) -> bool {
    dates.crdt.is_some_and(|created| created.day == 1 && dates.edat.is_none_or(|entered| entered == created))
}

pub(super) fn by_doi(doi: &str) -> Query {
    Query::Term(Term { text: doi.to_owned(), quoted: true, field: Field::ArticleId, explode: true, proximity: None })
}

fn refusal(error: Finding) -> String {
    if error.code == Code::BadQuery { format!("Invalid query: {}", error.message) } else { FAULT.to_owned() }
}
