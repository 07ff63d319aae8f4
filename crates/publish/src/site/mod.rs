//! The static site in `reports/`. Pages are functions of the data here, so the same data give the same bytes.

mod data;
mod facts;
pub mod findings;
mod overview;
pub mod own;
pub mod receipt;
mod review;
mod search;
mod shell;

use crate::benchmark::Counts;
pub use data::{Evidence, Population, ReviewData, Summary};
use goldtrace_model::Result;
pub use overview::task_name;

/// Path within the site to content.
pub type Pages = std::collections::BTreeMap<String, Vec<u8>>;

/// Takes each page's path and content as soon as it is made, since a review's pages are several times its gold.
pub type Sink<'a> = &'a mut dyn FnMut((String, Vec<u8>)) -> Result<()>;

/// Makes one review's pages, and gives what the shared pages need of it.
pub fn review(data: &ReviewData<'_>, sink: Sink<'_>) -> Result<Summary> {
    review::pages(data, sink)?;
    facts::pages(data, sink)?;
    sink(search::index(data))?;
    Ok(Summary::of(data))
}

/// The pages that all reviews share. A `local` site shows papers, and says on each page that it must not be published.
/// `lacking` counts the reviews whose pages are out of date.
pub fn shared(summaries: &[Summary], ready: Option<&Counts>, lacking: usize, local: bool) -> Pages {
    let mut pages = shell::assets();
    pages.extend([overview::page(summaries, ready, lacking, local), search::page(summaries, local)]);
    pages.extend(findings::pages(summaries, local));
    pages
}
