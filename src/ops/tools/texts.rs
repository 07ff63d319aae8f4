//! Full texts: those that the instance has frozen, and else any open copy.

use crate::ops::benchmark::against::Against;
use crate::ops::papers::fetch::Options;
use goldtrace_grade::instance::{Instance, whole::Whole};
use goldtrace_model::{Code, Finding, Pmid, Record, Result};
use goldtrace_papers::Ocr;
use goldtrace_papers::fetch::{Ids, Route, Services, Wanted, search};
use goldtrace_sources::net::Net;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Texts {
    /// By PMID.
    frozen: HashMap<String, String>,
    open_access: Option<Arc<Mutex<OpenAccess>>>,
}

pub struct OpenAccess {
    services: Services<'static>,
    routes: Vec<Route>,
    /// What each record came to, so that every agent gets the same.
    known: HashMap<Option<Pmid>, Option<String>>,
}

fn text(bytes: &[u8]) -> Option<String> {
    let options = goldtrace_papers::Options { ocr: Ocr::Never, ..Default::default() };
    Some(goldtrace_papers::read(bytes, &options).ok()?.markdown()).filter(|text| !text.trim().is_empty())
}

impl OpenAccess {
    /// `None` without the network.
    pub fn open(net: Net, options: &Options<'_>) -> Option<Arc<Mutex<Self>>> {
        // The server needs the settings for as long as the process runs.
        let services = Services::open(net, Box::leak(Box::new(options.settings.clone()))).ok()?;
        Some(Arc::new(Mutex::new(Self { services, routes: options.routes.to_vec(), known: HashMap::new() })))
    }

    fn of(&mut self, record: &Record) -> std::result::Result<Option<String>, String> {
        if let Some(known) = self.known.get(&record.pmid) {
            return Ok(known.clone());
        }
        let ids =
            Ids { doi: record.doi.clone(), pmid: record.pmid.map(|it| it.to_string()), pmcid: record.pmcid.clone() };
        let wanted = Wanted { ids: &ids, routes: &self.routes, prefer: "xml", sha256: None, language: None };
        let found = search(&mut self.services, &wanted);
        if found.copy.is_none() && found.attempts.iter().any(|attempt| attempt.unreachable) {
            return Err("The services that hold open texts gave no answer. Try again.".to_owned());
        }
        Ok(self.known.entry(record.pmid).or_insert(found.copy.and_then(|copy| text(&copy.bytes))).clone())
    }
}

impl Texts {
    pub fn new(
        against: &Against<'_>,
        instance: &Instance,
        whole: &Whole,
        open_access: Option<Arc<Mutex<OpenAccess>>>,
    ) -> Result<Self> {
        let (review, mut frozen) = (&instance.review, HashMap::<String, String>::new());
        for held in instance.papers() {
            let bytes = against.paper(held).ok_or_else(|| {
                Finding::error(Code::Unreachable, format!("the {} of {} is not here", held.part, held.study))
                    .fix(format!("run `goldtrace fetch {review}`, or export again"))
            })?;
            if let Some((pmid, text)) = held.pmid.clone().zip(text(&bytes)) {
                frozen.entry(pmid).or_default().push_str(&text);
            }
        }
        // A partial index has no other papers to look for.
        let open_access = open_access.filter(|_| whole.partial_index.is_none());
        let included = frozen.keys().filter(|record| whole.included.contains_key(*record)).count();
        if open_access.is_none() && 2 * (frozen.len() - included) < included {
            let message = format!(
                "most of the papers at hand for {review} are of its included studies, which would give them away"
            );
            return Err(Finding::error(Code::Usage, message)
                .fix("run this with the network, so that any open paper can be read; or get more with `goldtrace fetch --new`"));
        }
        Ok(Self { frozen, open_access })
    }

    /// `None` if the record has no open text.
    pub fn of(&self, record: &Record) -> std::result::Result<Option<String>, String> {
        match (record.pmid.and_then(|pmid| self.frozen.get(&pmid.to_string())), &self.open_access) {
            (None, Some(open_access)) => open_access.lock().unwrap_or_else(PoisonError::into_inner).of(record),
            (frozen, _) => Ok(frozen.cloned()),
        }
    }
}
