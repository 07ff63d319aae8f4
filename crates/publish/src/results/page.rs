//! The comparison as pages: one of tables and plots, and the cases behind each count of failures.

use super::{Results, Standing, are_alike, cases::Filed, figure, plots::Plots};
use crate::export::Files;
use goldtrace_grade::{Subject, instance::failure::Failure};
use goldtrace_model::{Task, links};
use goldtrace_page::{parts, plot, standalone};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};

/// With the limits on a case's words, this keeps a page under 2 MB.
const CASES_A_PAGE: usize = 150;

pub struct Site<'a> {
    pub results: &'a Results,
    pub is_public: bool,
    /// The address of the workspace's report, if it has one.
    pub report: Option<String>,
    pub report_shows_papers: bool,
}

pub fn heading(task: Subject) -> &'static str {
    match task {
        Subject::Task(task) => crate::site::task_name(task),
        Subject::Review => "Whole reviews",
    }
}

impl Site<'_> {
    pub fn files(&self) -> Files {
        let mut groups: BTreeMap<_, Vec<&Filed>> = BTreeMap::new();
        self.results
            .cases
            .iter()
            .for_each(|it| groups.entry((it.task, &it.system, it.case.failure)).or_default().push(it));
        let mut files = Files::from([("index.html".to_owned(), self.index().into())]);
        for ((task, system, failure), cases) in groups {
            let path = |page: usize| self.path(task, system, failure, page);
            let last = cases.len().div_ceil(CASES_A_PAGE);
            for (own, page) in cases.chunks(CASES_A_PAGE).zip(1..) {
                let content = html! {
                    p { (failure.meaning()) ". " (system) " has " (parts::count(cases.len())) " of these cases in " (heading(task).to_lowercase()) "." }
                    p { a href={ "index.html#" (task) } { "Back to the results" } }
                    @if self.report.is_some() && !self.report_shows_papers { p.muted {
                        "To link to the papers' pages, run " code { "goldtrace report --with-documents" } ", and then " code { "results" } " again."
                    } }
                    @for it in own { (self.case(it)) }
                    (parts::pager(page, last, &path))
                };
                files.insert(path(page), standalone(&title(failure), "", &content).into());
            }
        }
        files
    }

    /// A system has the same number, and so the same colour, in every task.
    fn number(&self, system: &str) -> usize {
        self.results.systems.keys().position(|name| name == system).unwrap_or(0)
    }

    fn path(&self, task: Subject, system: &str, failure: Failure, page: usize) -> String {
        format!("{task}-{}-{failure}-{page}.html", self.number(system) + 1)
    }

    fn index(&self) -> String {
        let Results { release, partial, systems, disputed, .. } = self.results;
        let tasks: Vec<Subject> =
            Subject::all().filter(|task| systems.values().any(|it| it.contains_key(task))).collect();
        let content = html! {
            p {
                "Every answer was graded again by fixed rules. A score is the mean reward: 1 is perfect, and a constant answer gets 0 or less. "
                @match release {
                    Some(release) => { "The questions are those of release " (release) @if *partial { ", less some whose abstracts were revised" } "." }
                    None => "The questions are of no release, so other runs may not have had the same ones.",
                }
            }
            @if self.is_public { p.muted { "This public form has no words of papers, abstracts or replies, and no private review." } }
            (parts::scroll("Scores by system and task", &html! {
                thead { tr { th scope="col" { "System" } @for task in &tasks { th.n scope="col" { a href={ "#" (task) } { (heading(*task)) } } } } }
                tbody { @for (name, own) in systems {
                    tr { th.wide scope="row" { (plot::key(self.number(name))) (name) } @for task in &tasks { td.n { (figure(own.get(task).and_then(|it| it.score), None)) } } }
                } }
                tfoot { tr { th scope="row" { "Without reading any document" } @for task in &tasks { td.n { (figure(self.results.floors.get(task).copied(), None)) } } } }
            }))
            @if !disputed.is_empty() {
                p { "Facts on which most models agree against gold: " (parts::count(disputed.len())) ". Gold may be wrong there: " code { "results --audit" } " writes them as a sheet to check." }
            }
            @for task in tasks { section id=(task) { (self.task(task)) } }
        };
        standalone("Results", "", &content)
    }

    fn task(&self, task: Subject) -> Markup {
        let ranked = self.results.ranked(task);
        let floor = self.results.floors.get(&task).copied();
        let humans = self.results.human_agreement.as_ref().filter(|_| task == Task::Extraction);
        let levels =
            [floor.map(|it| ("no reading", it)), humans.map(|it| ("two teams", it.agree as f64 / it.arms as f64))];
        let systems = ranked.iter().map(|&(name, it)| (self.number(name), name, it)).collect();
        html! {
            h2 { (heading(task)) }
            p {
                @if floor.is_some() { "The best rule that reads no document scores " (figure(floor, None)) ". " }
                @match humans {
                    Some(it) => { "Two teams of reviewers who extracted the same trials agree on " (it.agree) " of " (it.arms) " arms. A score needs both arms of a comparison, so that is a generous ceiling." }
                    None => "How well two human teams agree on this task is not known.",
                }
            }
            @if !are_alike(&ranked) { p.caution { "These systems answered different questions. Compare them by the difference from the best, which uses only shared ones." } }
            (self.standings(task, &ranked))
            (Plots { systems, levels: levels.into_iter().flatten().collect() }.all())
            (self.failures(task, &ranked))
        }
    }

    fn standings(&self, task: Subject, ranked: &[(&String, &Standing)]) -> Markup {
        let columns = [
            "Score (95% interval)",
            "From the best",
            "Answered",
            "SD of repeats",
            "Harness errors",
            "Tokens in",
            "Tokens out",
            "Cost",
        ];
        let tokens = |count: Option<u64>| count.map_or_else(|| "-".to_owned(), |it| parts::count(it as usize));
        parts::scroll(
            &format!("{}: systems", heading(task)),
            &html! {
                thead { tr { th scope="col" { "System" } @for column in columns { th.n scope="col" { (column) } } } }
                tbody { @for (name, it) in ranked {
                    @let behind = it.differences.get(ranked[0].0);
                    tr {
                        th.wide scope="row" { (plot::key(self.number(name))) (name) }
                        td.n { (figure(it.score, it.interval)) }
                        td.n { (figure(behind.map(|it| it.mean), behind.and_then(|it| it.interval))) }
                        td.n { (parts::count(it.instances)) }
                        td.n { (figure(it.repeat_sd, None)) }
                        td.n { (parts::count(it.harness_errors)) }
                        td.n { (tokens(it.tokens.map(|it| it.input.saturating_add(it.cached)))) }
                        td.n { (tokens(it.tokens.map(|it| it.output))) }
                        td.n { (figure(it.cost, None)) }
                    }
                } }
            },
        )
    }

    fn failures(&self, task: Subject, ranked: &[(&String, &Standing)]) -> Markup {
        let found: BTreeSet<Failure> = ranked.iter().flat_map(|(_, it)| it.failures.keys()).copied().collect();
        html! {
            @if !found.is_empty() {
                h3 { "How they fail" }
                (parts::scroll(&format!("{}: failures", heading(task)), &html! {
                    thead { tr { th scope="col" { "Failure" } @for (name, _) in ranked { th.n scope="col" { (plot::key(self.number(name))) (name) } } } }
                    tbody { @for failure in found {
                        tr {
                            th.wide scope="row" { (failure.meaning()) }
                            @for (name, it) in ranked {
                                td.n { @match it.failures.get(&failure) {
                                    Some(count) => a href=(self.path(task, name, failure, 1)) aria-label={ (count) " cases of " (name) ": " (title(failure)) } { (parts::count(*count)) },
                                    None => "0",
                                } }
                            }
                        }
                    } }
                }))
            }
            @for (name, it) in ranked.iter().filter(|(_, it)| it.unlogged > 0) {
                p.muted { (it.unlogged) " reviews of " (name) " came without the tools' log, so papers that it did not read are not counted." }
            }
        }
    }

    fn case(&self, it: &Filed) -> Markup {
        html! {
            article.card {
                h2 { (it.review) ": " (it.case.about) }
                dl {
                    dt { "Answer" } dd { (it.case.given) }
                    @if let Some(reason) = it.case.reason.as_ref().filter(|_| !self.is_public) { dt { "Why" } dd { (reason[..reason.floor_char_boundary(600)]) } }
                    @if !it.case.gold.is_empty() { dt { "Gold" } dd { (it.case.gold) } }
                    @if !it.places.is_empty() {
                        dt { "In the paper" }
                        dd { @for place in &it.places { div { (place.at) @if let Some(words) = &place.words { pre { (words[..words.floor_char_boundary(600)]) } } } } }
                    }
                    @if !it.case.facts.is_empty() {
                        dt { @if self.report_shows_papers { "Gold's cells and page" } @else { "Gold's cells" } }
                        dd { @for fact in &it.case.facts { div { @match &self.report {
                            Some(report) => a href={ (report) (links::fact(it.gold_task(), fact)) } { (fact) },
                            None => code { (fact) },
                        } } } }
                    }
                }
                @if !it.record.is_empty() { details { summary { "The start of the record" } pre { (it.record) } } }
                @if !it.reply.is_empty() { details { summary { "The end of the reply" } pre { (it.reply) } } }
            }
        }
    }
}

fn title(failure: Failure) -> String {
    let words = failure.name().replace('-', " ");
    words[..1].to_uppercase() + &words[1..]
}
