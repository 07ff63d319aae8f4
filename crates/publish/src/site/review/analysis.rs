//! An analysis: its own page, and its part of the review's.

use super::{ReviewData, fact_link, forest, inputs, links, near};
use crate::site::facts::stored;
use crate::site::shell::Page;
use crate::site::words::badge;
use goldtrace_gold::{AnyFact, Trail};
use goldtrace_model::{AnalysisFact, Measure, Method, Model, Task};
use goldtrace_page::parts::scrolling;
use maud::{Markup, html};

/// On the review's page, a plot of more rows starts folded, and those past the total are only linked.
const OPEN_ROWS: usize = 40;
const TOTAL_ROWS: usize = 1000;

fn fact_of(trail: &Trail) -> Option<&AnalysisFact> {
    if let Some(AnyFact::Analysis(fact)) = &trail.fact { Some(fact) } else { None }
}

fn name(trail: &Trail) -> &str {
    trail.id.splitn(3, '/').last().unwrap_or_default()
}

fn standing(data: &ReviewData<'_>, trail: &Trail) -> Markup {
    html! { (badge(trail.status.name())) @if let Some(reason) = &trail.reason { " " (data.curation.show(reason)) } }
}

fn method(method: &Method) -> Markup {
    html! {
        (match method.model {
            Model::Fe => "Common effect, by inverse variance",
            Model::Mh => "Common effect, by Mantel and Haenszel",
            Model::Peto => "Common effect, by Peto",
            Model::MhDl => "Random effects, by DerSimonian and Laird around Mantel and Haenszel's estimate",
            Model::Dl => "Random effects, by DerSimonian and Laird",
            Model::Pm => "Random effects, by Paule and Mandel",
            Model::Reml => "Random effects, by REML",
            Model::Che => "Three levels with correlated effects, by REML",
        })
        @if method.knha { ", with the Knapp-Hartung adjustment" }
        "."
        @if let Some(rho) = method.rho {
            " The effects of one cluster " @if method.model != Model::Che { "are combined into one, and " } "correlate at " (rho) "."
        }
        @if method.mean_variance { " Each variance is replaced by its cluster's mean." }
    }
}

fn details(fact: &AnalysisFact) -> Markup {
    let (pooled, measure) = (&fact.pooled, fact.method.measure);
    let measured = match measure {
        Measure::Md => "Mean difference",
        Measure::Smd => "Standardised mean difference (Hedges' g)",
        Measure::Rr => "Risk ratio",
        Measure::Or => "Odds ratio",
        Measure::Rd => "Risk difference",
        Measure::Hr => "Hazard ratio",
        Measure::Irr => "Rate ratio",
        Measure::Ratio => "A ratio",
        Measure::Diff => "A difference",
    };
    html! {
        dl {
            dt { "Result" } dd { strong.n { (forest::result(fact)) } ", k = " (pooled.k) }
            dt { "Measure" }
            dd {
                (measured)
                @if fact.calc.inputs.iter().all(|it| it.experimental.is_some()) { ", by " (fact.method.variant) "'s formulas." }
                @else { ", as the source stores it." }
                @if let Some(positive) = fact.positive { " Above " (u8::from(measure.is_ratio())) " means " (positive) "." }
            }
            dt { "Method" } dd { (method(&fact.method)) }
            dt { "Heterogeneity" }
            dd {
                @if !matches!(fact.method.model, Model::Fe | Model::Mh | Model::Peto) { "τ² = " (pooled.tau2) ", " }
                @if let Some(i2) = pooled.i2 { (format!("I² = {:.1}%, ", i2.to_f64())) }
                (format!("Q = {:.2}", pooled.q.to_f64()))
            }
            dt { "In full" }
            @if measure.is_ratio() {
                @let [ratio, low, high] = [pooled.estimate, pooled.ci_low, pooled.ci_high].map(|log| measure.shown(log.to_f64()));
                dd { (format!("{ratio:.4} [{low:.4}, {high:.4}]")) }
                dt { "Its logarithm" }
            }
            dd { (pooled.estimate) " [" (pooled.ci_low) ", " (pooled.ci_high) "], standard error " (pooled.se) }
            dt { "Tolerance" } dd { "An answer may be off by " (fact.tolerance) "." }
            @if let Some(it) = &fact.published {
                dt { "Published" }
                dd {
                    (it.estimate) " [" (it.ci_low) ", " (it.ci_high) "]" @if let Some(k) = it.k { ", k = " (k) } ": "
                    @match links::external(&it.source).filter(|address| !address.contains(' ')) {
                        Some(address) => a href=(address) { (address) },
                        None => (it.source),
                    }
                }
            }
            @if let Some(commit) = &fact.commit { dt { "Commit" } dd { code { (commit) } } }
            @if let Some(digest) = &fact.sha256 { dt { "Table's SHA-256" } dd { code { (digest) } } }
        }
    }
}

fn notes(data: &ReviewData<'_>, fact: &AnalysisFact, pooled: bool) -> Markup {
    let (id, title) =
        if pooled { ("despite", "Rows pooled despite a quarantine") } else { ("left-out", "Rows left out") };
    let notes: Vec<_> = fact.notes.iter().filter(|note| note.pooled == pooled).collect();
    let table = html! {
        table {
            thead { tr { th { "Study" } th.n { "Row" } th { "Reason" } } }
            tbody { @for note in &notes { tr {
                th scope="row" { @match stored::study_id(data, &note.study) {
                    Some(study) => a href=(near(&links::study(&study))) { (note.study) },
                    None => (note.study),
                } }
                td.n { (note.row) } td { (data.curation.show(&note.reason)) }
            } } }
        }
    };
    html! { @if !notes.is_empty() { h2 id=(id) { (title) } (scrolling(title, &table)) } }
}

pub fn page(data: &ReviewData<'_>, trail: &Trail) -> (String, Vec<u8>) {
    let content = html! {
        div id=(links::anchor(&trail.id)) {
            p { code { (trail.id) } " " (standing(data, trail)) }
            @for finding in data.findings.iter().filter(|it| it.facts.contains(&trail.id)) {
                p { (badge(finding.code.name())) " " (data.curation.show(&finding.message)) }
                @for note in &finding.notes { p.muted { (note) } }
                @if let Some(fix) = &finding.fix { p.muted { "Fix: " (fix) } }
            }
            @match fact_of(trail) {
                None => p { "It has no result." },
                Some(fact) => {
                    p { (fact.description) }
                    (details(fact))
                    h2 #forest { "Forest plot" }
                    (forest::plot(data, fact))
                    h2 #inputs { "Inputs" }
                    p { "y is the effect" @if fact.method.measure.is_ratio() { " on the log scale" } ", and v its variance." }
                    (inputs::table(data, fact))
                    (notes(data, fact, false))
                    (notes(data, fact, true))
                },
            }
        }
    };
    let (path, title) = (links::page_of(Task::Analysis, &trail.id), format!("Analysis {}", name(trail)));
    Page { path: &path, title: &title, review: Some(data.manifest), local: data.is_local() }.render(content)
}

pub fn section(data: &ReviewData<'_>) -> Markup {
    let mut room = TOTAL_ROWS;
    let mut fits = |rows: usize| room.checked_sub(rows).map(|left| room = left).is_some();
    html! {
        @for trail in data.trails.iter().filter(|it| it.task == Task::Analysis) {
            h3 { a href=(fact_link(trail.task, &trail.id)) { (name(trail)) } " " (badge(trail.status.name())) }
            @match fact_of(trail) {
                None => p { "It has no result: " (data.curation.show(trail.reason.as_deref().unwrap_or("its page says why"))) },
                Some(fact) => {
                    @let rows = fact.calc.inputs.len();
                    p { (fact.description) " " strong.n { (forest::result(fact)) } }
                    @let left_out = fact.notes.iter().filter(|note| !note.pooled).count();
                    @if left_out > 0 { p { a href={ (near(&links::page_of(trail.task, &trail.id))) "#left-out" } { "Rows left out (" (left_out) ")" } } }
                    @if fits(rows) {
                        details open[rows <= OPEN_ROWS] { summary { "Forest plot (" (rows) ")" } (forest::plot(data, fact)) }
                    } @else {
                        p { a href=(fact_link(trail.task, &trail.id)) { "Forest plot (" (rows) ")" } }
                    }
                },
            }
        }
    }
}
