//! A client of NCBI's E-utilities for PubMed.

mod journal;
mod reply;

pub use journal::{Journal, Replies};
pub use reply::Searched;

use super::service::Service;
use goldtrace_model::{Code, Digest, Finding, Pmid, Record, Result};
use goldtrace_sources::net::{Fault, Http, Net, is_loopback};
use reply::Reply;
use std::collections::BTreeSet;
use url::Url;

pub const NCBI: &str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/";
/// esearch lists no more than this, whatever the count.
pub const CAP: usize = 9_999;
const LAST_PMID: u32 = 999_999_999;
const BATCH: usize = 500;
const LOOK_UP: usize = 50;
/// PubMed answers a query with more as if it were down.
const MOST_WILDCARDS: usize = 256;

pub struct Settings {
    pub base_url: String,
    pub email: Option<String>,
    pub api_key: Option<String>,
    /// Requests a second. NCBI's own limit, 3 or with a key 10, can only be lowered.
    pub rate: Option<usize>,
}

/// Its rate holds over all the threads that share it.
pub struct Connection {
    http: Http,
    base: Url,
    /// `tool`, `email` and `api_key`.
    caller: Vec<(&'static str, String)>,
}

pub struct Client<'a> {
    /// `None` where only the journal is read.
    connection: Option<Connection>,
    pub journal: Journal<'a>,
    step: &'a dyn Fn(&str),
}

fn unreachable(service: &str, why: &str) -> Finding {
    Finding::error(Code::Unreachable, format!("cannot get an answer from {service}: {why}"))
        .fix("run the command again: it goes on where it stopped")
}

impl Connection {
    pub fn open(net: Net, settings: &Settings) -> Result<Self> {
        let sound = |url: &Url| {
            (url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url)))
                && url.username().is_empty()
                && url.query().is_none()
        };
        let base = Url::parse(&format!("{}/", settings.base_url.trim_end_matches('/'))).ok().filter(sound).ok_or_else(
            || {
                Finding::error(
                    Code::Usage,
                    "the base URL must be https://, or http:// on this machine, without a user or a query",
                )
                .fix(format!("give one such as {NCBI}"))
            },
        )?;
        let limit = if settings.api_key.is_some() { 10 } else { 3 };
        let rate = settings.rate.filter(|rate| *rate < limit || is_loopback(&base)).unwrap_or(limit);
        let http = net.http(&base, rate, settings.api_key.clone()).map_err(|why| {
            unreachable(base.as_str(), &why).fix("run it with the network, or name an offline index with --index")
        })?;
        if settings.email.is_none() && !is_loopback(&base) {
            return Err(Finding::error(Code::Usage, "NCBI asks every program for its user's e-mail address")
                .fix("give it with --email or NCBI_EMAIL"));
        }
        let caller = [
            ("tool", Some("goldtrace".to_owned())),
            ("email", settings.email.clone()),
            ("api_key", settings.api_key.clone()),
        ];
        let caller = caller.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Ok(Self { http, base, caller })
    }

    /// Gives what was read, and the reply's bytes.
    fn ask<T>(&self, utility: &str, form: &[(&str, &str)], read: Reader<'_, T>) -> Result<(T, Vec<u8>)> {
        let Self { http, base, caller } = self;
        let url =
            base.join(&format!("{utility}.fcgi")).map_err(|error| unreachable(base.as_str(), &error.to_string()))?;
        let form: Vec<_> = [("db", "pubmed"), ("retmode", "xml")]
            .iter()
            .chain(form)
            .copied()
            .chain(caller.iter().map(|(name, value)| (*name, value.as_str())))
            .collect();
        http.post(&url, &form, |body| read(reply::read(body)?)).map_err(|why| unreachable(url.as_str(), &why))
    }

    /// Some of a query's hits. Nothing is kept.
    pub fn page(&self, term: &str, start: usize, most: usize) -> Result<Searched> {
        let form = [("term", term), ("retstart", &start.to_string()), ("retmax", &most.to_string())];
        Ok(self.ask("esearch", &form, &|reply| hits(reply, start, most))?.0)
    }

    /// The records that the service has of these. Nothing is kept.
    pub fn records(&self, pmids: &[Pmid]) -> Result<Vec<Record>> {
        let ask = |batch: &[Pmid]| Ok(self.ask("efetch", &[("id", &listed(batch))], &records)?.0);
        Ok(pmids.chunks(BATCH).map(ask).collect::<Result<Vec<_>>>()?.concat())
    }
}

type Reader<'a, T> = &'a dyn Fn(Reply) -> std::result::Result<T, Fault>;

fn hits(reply: Reply, start: usize, most: usize) -> std::result::Result<Searched, Fault> {
    match reply {
        Reply::Search(found) if found.ids.len() >= found.count.saturating_sub(start).min(most) => Ok(found),
        _ => Err(Fault::Doubtful("the reply lists fewer records than it counts".to_owned())),
    }
}

fn records(reply: Reply) -> std::result::Result<Vec<Record>, Fault> {
    match reply {
        Reply::Records(records) => Ok(records),
        Reply::Search(_) => Err(Fault::Doubtful("the reply is a search, not records".to_owned())),
        Reply::Other(root) => Err(Fault::Doubtful(format!("the reply is a {root}, not records"))),
    }
}

fn listed(pmids: &[Pmid]) -> String {
    pmids.iter().map(Pmid::to_string).collect::<Vec<_>>().join(",")
}

impl<'a> Client<'a> {
    pub fn connect(net: Net, settings: &Settings, journal: Journal<'a>, step: &'a dyn Fn(&str)) -> Result<Self> {
        Ok(Self { connection: Some(Connection::open(net, settings)?), journal, step })
    }

    /// Answers from the replies of a finished replay.
    pub fn recorded(journal: Journal<'a>, step: &'a dyn Fn(&str)) -> Self {
        Self { connection: None, journal, step }
    }

    fn ask<T>(&self, utility: &str, form: &[(&str, &str)], read: Reader<'_, T>) -> Result<T> {
        let request = Digest::of(format!(
            "{utility}\n{}",
            form.iter().map(|(name, value)| format!("{name}={value}\n")).collect::<String>()
        ));
        if let Some(answer) = self.journal.get(request)?.and_then(|body| reply::read(&body).and_then(read).ok()) {
            return Ok(answer);
        }
        let Some(connection) = &self.connection else {
            return Err(unreachable("the store", "it lacks a reply of the recorded search")
                .fix("run `goldtrace search replay` again"));
        };
        let (answer, body) = connection.ask(utility, form, read)?;
        self.journal.put(request, &body)?;
        Ok(answer)
    }

    fn esearch(&self, term: &str, most: usize) -> Result<Searched> {
        let wildcards = term.matches('*').count();
        if wildcards > MOST_WILDCARDS {
            let message = format!("the query has {wildcards} wildcards, and PubMed takes at most {MOST_WILDCARDS}");
            return Err(Finding::error(Code::BadQuery, message).fix(
                "spell some of them out with a [[search.repair]], or replay it on an offline index with --index",
            ));
        }
        self.ask("esearch", &[("term", term), ("retmax", &most.to_string())], &|reply| hits(reply, 0, most))
    }

    /// Every hit of a query, sorted. Past the cap, ranges of PMIDs are halved until each is listed whole.
    pub fn search(&self, query: &str) -> Result<Searched> {
        let mut mismatch = String::new();
        // PubMed's daily update can fall between two slices, so a mismatch gets a second try.
        for _ in 0..2 {
            let mut whole = self.esearch(query, CAP)?;
            let mut ids: BTreeSet<Pmid> = whole.ids.iter().copied().collect();
            // The listed hits show where most of them are, and save halving the empty space above.
            let newest = ids.last().map_or(1, |pmid| pmid.0).min(LAST_PMID - 1);
            let mut ranges = if whole.count > CAP { vec![(newest + 1, LAST_PMID), (1, newest)] } else { Vec::new() };
            while let Some((low, high)) = ranges.pop() {
                (self.step)(&format!("listed {} of {} hits", ids.len(), whole.count));
                let slice = self.esearch(&format!("({query}) AND {low}:{high}[uid]"), CAP)?;
                if slice.count <= CAP {
                    ids.extend(slice.ids);
                } else if low < high && slice.ids.iter().all(|id| (low..=high).contains(&id.0)) {
                    ranges.extend([(low.midpoint(high) + 1, high), (low, low.midpoint(high))]);
                } else {
                    break;
                }
            }
            if ids.len() == whole.count {
                whole.ids = ids.into_iter().collect();
                return Ok(whole);
            }
            mismatch = format!("it counts {} hits and lists {} different ones", whole.count, ids.len());
            self.journal.forget()?;
        }
        Err(unreachable("the service", &mismatch))
    }

    fn efetch(&self, pmids: &[Pmid]) -> Result<Vec<Record>> {
        self.ask("efetch", &[("id", &listed(pmids))], &records)
    }
}

/// The records in a stored reply. A reply of another kind has none.
pub fn records_in(body: &[u8]) -> Vec<Record> {
    if let Ok(Reply::Records(records)) = reply::read(body) { records } else { Vec::new() }
}

impl Service for Client<'_> {
    fn look_up(&self, query: &str) -> Result<Vec<Pmid>> {
        Ok(self.esearch(query, LOOK_UP)?.ids)
    }

    fn fetch(&self, pmids: &[Pmid], each: &mut dyn FnMut(Record)) -> Result<()> {
        for (at, batch) in pmids.chunks(BATCH).enumerate() {
            if pmids.len() > BATCH {
                (self.step)(&format!("fetched {} of {} records", at * BATCH, pmids.len()));
            }
            // The service leaves out what it lacks without a word, so the rest is asked for until no more comes.
            let mut wanted: BTreeSet<Pmid> = batch.iter().copied().collect();
            while !wanted.is_empty() {
                let before = wanted.len();
                let records = self.efetch(&wanted.iter().copied().collect::<Vec<_>>())?;
                records
                    .into_iter()
                    .filter(|record| record.pmid.is_some_and(|pmid| wanted.remove(&pmid)))
                    .for_each(&mut *each);
                if wanted.len() == before {
                    break;
                }
            }
        }
        Ok(())
    }
}
