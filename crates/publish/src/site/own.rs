//! Tells the site's files from a user's own among them.

use super::{findings, search};
use goldtrace_model::{Task, links};
use goldtrace_sources::store::Stamp;

/// The end of every page's title.
pub const PAGE: Stamp<'static> = Stamp(" · goldtrace</title>");

/// The files that all reviews share.
pub const SHARED: [&str; 8] = [
    links::OVERVIEW,
    links::SEARCH,
    links::FINDINGS,
    findings::LIST,
    "assets/site.css",
    "assets/search.js",
    "assets/sort.js",
    search::CATALOGUE,
];

/// What shows that goldtrace wrote the file at a path of the site.
pub fn mark(path: &str) -> Stamp<'static> {
    match path.rsplit('/').next().unwrap_or(path) {
        findings::LIST => Stamp("kind,what_is_wrong,suggested,pooled,judgement\n"),
        "site.css" => Stamp("--warn-ground"),
        "search.js" => Stamp("const goldtrace = "),
        "sort.js" => Stamp("function sortBy("),
        "catalogue.js" => Stamp("goldtrace.start("),
        "facts.js" => Stamp("goldtrace.add("),
        _ => PAGE,
    }
}

/// Whether goldtrace wrote a file of `reviews/FOLDER/` there. A user's copy has another name, or is in another folder.
pub fn is_review_page(folder: &str, file: &str, bytes: &[u8]) -> bool {
    let kind = file.strip_suffix(".html").and_then(|stem| stem.split_once('-'));
    let named = kind.is_some_and(|(kind, rest)| {
        (kind == "study" || kind.parse::<Task>().is_ok()) && !rest.contains(['.', ' ', '('])
    });
    let about_it = links_to(folder, bytes) || Stamp(&format!("<title>{folder}{}", PAGE.0)).is_on(bytes);
    (named || ["index.html", "facts.js"].contains(&file)) && mark(file).is_on(bytes) && about_it
}

/// Whether a page links into a review's folder.
pub fn links_to(folder: &str, bytes: &[u8]) -> bool {
    Stamp(&format!("{}/{folder}/", links::REVIEWS)).is_on(bytes)
}
