//! One review's three tools, and their log.

use super::texts::Texts;
use goldtrace_grade::instance::whole::Call;
use goldtrace_model::{Pmid, Record};
use goldtrace_search::serve::{Library, Page};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

const SEARCH: &str = "search_pubmed";
const FETCH: &str = "fetch_records";
const USUAL_HITS: usize = 100;
const MOST_HITS: usize = 1000;
const MOST_RECORDS: usize = 50;
/// Of a full text, in one reply.
const MOST_BYTES: usize = 100_000;

pub static TOOLS: LazyLock<Value> = LazyLock::new(|| {
    let tool = |name: &str, description: &str, properties: Value, required: &str| {
        json!({"name": name, "description": description,
            "inputSchema": {"type": "object", "properties": properties, "required": [required]}})
    };
    let number = |description: &str| json!({"type": "integer", "description": description});
    let query =
        json!({"type": "string", "description": "In PubMed's syntax, with field tags such as [tiab] and [mh]."});
    let limit = number(&format!("How many hits to list: {USUAL_HITS} by default, and at most {MOST_HITS}."));
    let pmids =
        json!({"type": "array", "items": {"type": "integer"}, "description": format!("At most {MOST_RECORDS} PMIDs.")});
    json!([
        tool(
            SEARCH,
            "Search PubMed. Gives the number of hits, and the PMID, year and title of some of them.",
            json!({"query": query, "start": number("How many hits to skip."), "limit": limit}),
            "query",
        ),
        tool(
            FETCH,
            "Get the titles, abstracts, authors and other details of records.",
            json!({"pmids": pmids}),
            "pmids"
        ),
        tool(
            Call::READ,
            "Read a record's open full text, with its tables. A long one comes in parts.",
            json!({"pmid": number("The record's PMID."), "start": number("Where to go on: the last part's `next`.")}),
            "pmid",
        ),
    ])
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: Option<String>,
    start: Option<usize>,
    limit: Option<usize>,
    pmid: Option<Named>,
    pmids: Option<Vec<Named>>,
}

/// Models write a PMID as a number or as text.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Named(Pmid);

impl TryFrom<Value> for Named {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Pmid::parse(value.to_string().trim_matches('"')).map(Self).ok_or_else(|| format!("{value} is no PMID"))
    }
}

pub struct Desk {
    pub library: Library,
    pub texts: Texts,
    pub calls: PathBuf,
}

impl Desk {
    pub fn open_log(&self, run: &str) -> io::Result<File> {
        File::options().create(true).append(true).open(Call::log(&self.calls, run))
    }

    /// A call that cannot be logged gives nothing.
    pub fn call(&self, run: &str, tool: &str, arguments: &Value) -> Result<String, String> {
        let mut records = Vec::new();
        let answer = Arguments::deserialize(arguments).map_err(|error| format!("Invalid arguments: {error}"));
        let answer = answer.and_then(|arguments| self.answer(tool, arguments, &mut records));
        let line = json!({
            "time": format!("{:.3}", jiff::Timestamp::now()), "tool": tool, "arguments": arguments,
            "records": records.iter().map(|pmid| pmid.0).collect::<Vec<_>>(), "error": answer.as_ref().err(),
        });
        self.open_log(run)
            .and_then(|mut log| log.write_all(format!("{line}\n").as_bytes()))
            .map_err(|_| "The call could not be logged.")?;
        answer.map(|it| it.to_string())
    }

    /// `records` gets those that were asked for, or that a search gave.
    fn answer(&self, tool: &str, given: Arguments, records: &mut Vec<Pmid>) -> Result<Value, String> {
        let (start, number) = (given.start.unwrap_or(0), |record: &Record| record.pmid.map(|pmid| pmid.0));
        match (tool, given) {
            (SEARCH, Arguments { query: Some(query), limit, .. }) => {
                let Page { count, records: found, warnings } =
                    self.library.search(&query, start, limit.unwrap_or(USUAL_HITS).min(MOST_HITS))?;
                records.extend(found.iter().filter_map(|it| it.pmid));
                let hits = found.iter().map(|it| json!({"pmid": number(it), "year": it.year, "title": it.title}));
                Ok(json!({"count": count, "hits": Value::from_iter(hits), "warnings": warnings}))
            }
            (FETCH, Arguments { pmids: Some(pmids), .. }) if pmids.len() > MOST_RECORDS => {
                Err(format!("Ask for at most {MOST_RECORDS} records at a time."))
            }
            (FETCH, Arguments { pmids: Some(pmids), .. }) => {
                records.extend(pmids.into_iter().map(|Named(pmid)| pmid));
                // Links are left out, since they may lead to hidden records.
                let shown = self.library.records(records)?.into_iter().map(|it| {
                    json!({"pmid": number(&it), "title": it.title, "abstract": it.summary, "authors": it.authors, "year": it.year,
                        "journal": it.journal, "doi": it.doi, "types": it.publication_types, "registrations": it.registrations})
                });
                Ok(json!({"records": Value::from_iter(shown)}))
            }
            (Call::READ, Arguments { pmid: Some(Named(pmid)), .. }) => {
                records.push(pmid);
                let record = self.library.records(&[pmid])?.pop().ok_or("There is no such record.")?;
                let Some(text) = self.texts.of(&record)? else { return Ok(json!({"open": false})) };
                let [start, end] = [start, start.saturating_add(MOST_BYTES)].map(|at| text.floor_char_boundary(at));
                Ok(json!({"open": true, "text": text[start..end], "next": (end < text.len()).then_some(end)}))
            }
            _ => Err(format!(
                "The tools are {SEARCH} with `query`, {FETCH} with `pmids`, and {} with `pmid`.",
                Call::READ
            )),
        }
    }
}
