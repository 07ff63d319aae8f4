//! PubMed as an agent may see it, from an index or from the live service. A hidden record is one that does not exist.

use super::fence::{by_doi, is_dated_by};
use super::{Answer, BlockList, Fence};
use crate::eutils::{CAP, Connection};
use crate::query::{self, Field, Query, Range};
use goldtrace_model::{Date, DateField, Finding, Pmid, Record, Window};
use std::sync::Arc;

pub enum Library {
    Indexed(Box<Fence>),
    Live(Live),
}

/// It asks the service to keep to the fence, and then checks every record itself.
pub struct Live {
    connection: Arc<Connection>,
    window: Window,
    blocked: BlockList,
}

/// Some of a search's hits, the newest first.
pub struct Page {
    pub count: usize,
    pub records: Vec<Record>,
    pub warnings: Vec<String>,
}

impl Library {
    pub fn live(connection: Arc<Connection>, window: Window, blocked: BlockList) -> Self {
        Self::Live(Live { connection, window, blocked })
    }

    pub fn search(&self, text: &str, start: usize, most: usize) -> Answer<Page> {
        let parsed = query::parse(text).map_err(|remark| format!("Invalid query: {}", remark.error(text).message))?;
        if parsed.query.leaves().iter().any(|leaf| matches!(leaf, Query::History(_))) {
            return Err("Invalid query: there is no history. Give all its numbered lines in one query.".to_owned());
        } else if start >= CAP {
            return Err(format!("PubMed lists only the first {CAP} hits. Split the search, as by years."));
        }
        let (most, mut warnings) =
            (most.min(CAP - start), Vec::from_iter(parsed.warnings.into_iter().take(20).map(|it| it.message)));
        let (count, pmids) = match self {
            Self::Indexed(fence) => {
                let found = fence.search(&parsed.query)?;
                warnings.extend(found.warnings);
                (found.pmids.len(), found.pmids.into_iter().rev().skip(start).take(most).collect())
            }
            // The service's own warnings could repeat the block list, or tell of a phrase that only hidden records have.
            Self::Live(live) => {
                let found =
                    live.connection.page(&live.fenced(parsed.query).to_string(), start, most).map_err(outage)?;
                (found.count, found.ids)
            }
        };
        let records = self.records(&pmids)?;
        Ok(Page { count: count.saturating_sub(pmids.len().saturating_sub(records.len())), records, warnings })
    }

    /// Those that may be seen, in the order given.
    pub fn records(&self, pmids: &[Pmid]) -> Answer<Vec<Record>> {
        match self {
            Self::Indexed(fence) => pmids.iter().filter_map(|pmid| fence.get(*pmid).transpose()).collect(),
            Self::Live(live) => {
                let mut records = live.connection.records(pmids).map_err(outage)?;
                let place = |record: &Record| pmids.iter().position(|pmid| record.pmid == Some(*pmid));
                records.retain(|record| place(record).is_some() && live.admits(record));
                records.sort_by_cached_key(place);
                Ok(records)
            }
        }
    }
}

impl Live {
    /// It is built from the parsed query, so no bracket in the agent's text can reach past the fence.
    fn fenced(&self, query: Query) -> Query {
        let within = |field: DateField| {
            let tag = if field == DateField::Pdat { "dp" } else { field.name() };
            Some(Query::Range(Range::Dates(
                Field::from_tag(tag)?,
                Date { year: 1000, month: 1, day: 1 },
                self.window.until,
            )))
        };
        let other = Some(self.window.field).filter(|field| *field != DateField::Crdt);
        let dated = Query::And(
            [query].into_iter().chain([DateField::Crdt].into_iter().chain(other).filter_map(within)).collect(),
        );
        let pmids = self.blocked.pmids.keys().map(|pmid| Query::Range(Range::Uids(pmid.0, pmid.0)));
        let hidden: Vec<Query> = pmids.chain(self.blocked.dois.keys().map(|doi| by_doi(doi))).collect();
        if hidden.is_empty() { dated } else { Query::Not(dated.into(), Query::Or(hidden).into()) }
    }

    fn admits(&self, record: &Record) -> bool {
        !self.blocked.has(record.pmid, record.doi.as_deref())
            && is_dated_by(record, self.window.field, self.window.until)
    }
}

/// The service's own words might repeat the fenced query.
fn outage(_: Finding) -> String {
    "PubMed gave no answer. Try again, or make the query simpler.".to_owned()
}
