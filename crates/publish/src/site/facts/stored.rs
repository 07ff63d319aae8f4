//! Effects that an analysis takes as the source stores them. They have no arms' results, so a study's page shows their cells.

use super::{Index, ROOT, formula};
use crate::site::ReviewData;
use goldtrace_gold::AnyFact;
use goldtrace_model::{AnalysisFact, EffectInput, Task, Value, id, links};
use maud::{Markup, html};
use std::collections::HashMap;

pub type Effect<'a> = (&'a AnalysisFact, &'a EffectInput);

/// The id of the study that has this label, if it has a page.
pub fn study_id(data: &ReviewData<'_>, label: &str) -> Option<String> {
    let id = format!("{}/{}", data.review.name, id::slug(label));
    data.manifest.studies.iter().any(|study| study.id == id).then_some(id)
}

fn anchor((analysis, input): Effect<'_>) -> String {
    format!("{}/row-{}", links::anchor(&analysis.id), input.row)
}

/// Where an effect's cells are shown.
pub fn link(data: &ReviewData<'_>, effect: Effect<'_>) -> Option<String> {
    let study = (!effect.1.stored.is_empty()).then(|| study_id(data, &effect.1.study))??;
    Some(format!("{}#{}", links::study(&study), anchor(effect)))
}

pub fn by_study<'a>(data: &ReviewData<'a>) -> HashMap<String, Vec<Effect<'a>>> {
    let mut effects: HashMap<_, Vec<_>> = HashMap::new();
    for trail in data.trails {
        let Some(AnyFact::Analysis(analysis)) = &trail.fact else { continue };
        for input in analysis.calc.inputs.iter().filter(|input| !input.stored.is_empty()) {
            if let Some(study) = study_id(data, &input.study) {
                effects.entry(study).or_default().push((&**analysis, input));
            }
        }
    }
    effects
}

pub(super) fn section(index: &Index<'_>, effects: &[Effect<'_>]) -> Markup {
    html! {
        @if !effects.is_empty() {
            h2 { "Stored effects" }
            p { "A meta-analysis takes these numbers as the source stores them." }
        }
        @for &effect @ (analysis, input) in effects {
            @let cells = Vec::from_iter(input.stored.values().flat_map(Value::all_cells));
            article.fact id=(anchor(effect)) {
                h3 { (input.label) }
                div.sides {
                    div {
                        ul.values { @for (name, value) in &input.stored { (formula::item(&index.data.curation, name, value)) } }
                        p { "Pooled in " a href={ (ROOT) (links::page_of(Task::Analysis, &analysis.id)) "#row-" (input.row) } { (analysis.analysis) } }
                    }
                    div { (index.source.rows(&format!("Source of row {} in {}", input.row, analysis.analysis), &cells)) }
                }
            }
        }
    }
}
