//! E-utilities over an index. Every handler reaches the index through the `Fence`, and has no other way to it.

mod block;
mod cite;
mod fence;
mod fetch;
mod history;
mod info;
mod library;
mod params;
mod reply;
mod search;
mod sort;
mod summary;

pub use block::BlockList;
pub use fence::Fence;
pub use library::{Library, Page};

use goldtrace_sources::net::{Reply, Request};
use history::History;
use params::Params;
use reply::Utility;

/// `Err` is the text of the reply's `ERROR`.
type Answer<T = Reply> = Result<T, String>;

/// PubMed gives only so many records of any one set.
const REACH: usize = 9_999;

pub struct Service {
    fence: Fence,
    history: History,
}

impl Service {
    pub fn new(fence: Fence) -> Self {
        Self { fence, history: History::default() }
    }

    pub fn answer(&self, request: Request) -> Reply {
        let path: Vec<&str> = request.path.split('/').filter(|part| !part.is_empty()).collect();
        let (utility, run): (_, fn(&Self, &Params) -> Answer) =
            match path.strip_prefix(&["entrez", "eutils"]).unwrap_or(&path) {
                ["esearch.fcgi"] => (Utility::Search, search::esearch),
                ["efetch.fcgi"] => (Utility::Fetch, fetch::efetch),
                ["esummary.fcgi"] => (Utility::Summary, summary::esummary),
                ["epost.fcgi"] => (Utility::Post, fetch::epost),
                ["einfo.fcgi"] => (Utility::Info, info::einfo),
                _ => {
                    let known = "esearch.fcgi, efetch.fcgi, esummary.fcgi, epost.fcgi and einfo.fcgi";
                    return Reply::text(404, format!("This server has {known}.\n"));
                }
            };
        let params = Params::new(request.form);
        let answer = match params.get("db") {
            Some(db) if !db.eq_ignore_ascii_case("pubmed") => Err(format!("Invalid db name specified: {db}")),
            _ => run(self, &params),
        };
        answer.unwrap_or_else(|error| utility.error(&error, params.is("retmode", "json")))
    }
}
