//! The static site in `reports/`. Pages are functions of the data here, so the same data give the same bytes.

mod curation;
mod data;
mod facts;
pub mod findings;
mod overview;
pub mod own;
pub mod receipt;
mod review;
mod search;
mod shell;
mod words;

pub use curation::Curation;
pub use data::{Evidence, Population, Ready, ReviewData, Summary};
use goldtrace_model::Result;
pub use words::task_name;

/// Path within the site to content.
pub type Pages = std::collections::BTreeMap<String, Vec<u8>>;

/// Takes each page's path and content as soon as it is made, since a review's pages are several times its gold.
pub type Sink<'a> = &'a mut dyn FnMut((String, Vec<u8>)) -> Result<()>;

/// Makes one review's pages, and gives what the shared pages need of it.
pub fn review(data: &ReviewData<'_>, sink: Sink<'_>) -> Result<Summary> {
    review::pages(data, sink)?;
    facts::pages(data, sink)?;
    let (part, vocabulary) = search::index(data);
    sink(part)?;
    Ok(Summary::of(data, vocabulary))
}

/// The pages that all reviews share. A `local` site shows papers, and says on each page that it must not be published.
/// `lacking` counts the reviews whose pages are out of date.
pub fn shared(summaries: &[Summary], ready: Option<&Ready>, lacking: usize, local: bool) -> Pages {
    let mut pages = shell::assets();
    pages.extend([
        overview::page(summaries, ready, lacking, local),
        search::page(summaries, local),
        search::catalogue(summaries),
    ]);
    pages.extend(findings::pages(summaries, local));
    pages
}
