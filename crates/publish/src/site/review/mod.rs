//! A review's own page, and those of its analyses.

mod about;
mod analysis;
mod axis;
mod flow;
mod forest;
mod inputs;
mod lists;
mod rob;
mod stages;

use super::{Pages, ReviewData, Sink, shell::Page};
use goldtrace_model::{Result, Task, links};
use lists::Lists;
use maud::html;

/// A review's pages share one folder, so a link between them is the file's name.
fn near(link: &str) -> &str {
    let path = link.split('#').next().unwrap_or(link);
    &link[path.rfind('/').map_or(0, |slash| slash + 1)..]
}

fn fact_link(task: Task, id: &str) -> String {
    near(&links::fact(task, id)).to_owned()
}

pub fn pages(data: &ReviewData<'_>, sink: Sink<'_>) -> Result<()> {
    let mut lists = Lists::new(data);
    let mut sections = vec![
        ("gold", "Reference answers", about::tallies(data)),
        ("analyses", "Analyses", analysis::section(data)),
        ("rob", "Risk of bias", rob::section(data, &mut lists)),
        ("flow", "PRISMA flow", flow::section(data)),
        ("search", "Search", about::search(data)),
        ("decisions", "Decisions", lists::decisions(data, &mut lists)),
        ("studies", "Studies", lists::studies(data, &mut lists)),
        ("kept-out", "Kept out", lists::kept_out(data, &mut lists)),
        ("incomplete", "Incomplete in the source", lists::incomplete(data, &mut lists)),
        ("warnings", "Warnings", lists::warnings(data, &mut lists)),
        ("protocol", "Protocol", about::protocol(data)),
        ("sources", "Sources", about::sources(data)),
        ("stages", "How it is built", stages::graph(&data.stages)),
    ];
    sections.retain(|section| !section.2.0.is_empty());
    let (name, title) = (&data.review.name, super::data::title(data.manifest));
    let path = links::review(name);
    let content = html! {
        @if let Some(protocol) = &data.manifest.protocol { p.lead { (protocol.question) } }
        p.muted { "In commands, this review is " a href={ (links::root(&path)) (path) } { code { (name) } } "." }
        nav.contents aria-label="This page" { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
        @for (id, title, section) in sections { h2 id=(id) { (title) } (section) }
    };
    sink(Page { path: &path, title, review: None, local: data.is_local() }.render(content))?;
    let analyses = data.trails.iter().filter(|it| it.task == Task::Analysis).map(|trail| analysis::page(data, trail));
    lists.pages.into_iter().chain(analyses).try_for_each(sink)
}
