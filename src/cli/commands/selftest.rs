//! `selftest`.

use crate::cli::{output::Show, session::Session, text};
use crate::ops::selftest::{self, Rewards, Selftest, Tested};
use goldtrace_grade::Subject;
use goldtrace_model::Result;
use std::collections::BTreeMap;

#[derive(clap::Args)]
pub struct Args {
    /// The reviews to test [default: all that have gold]
    #[arg(value_name = "REVIEW")]
    reviews: Vec<String>,
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let workspace = session.workspace()?;
    Ok(session.output.finish(selftest::run(&session.local_context(&workspace)?, &args.reviews)?, Show::All, words))
}

fn words(Selftest { populations, instances }: &Selftest) -> String {
    let row = |it: &Tested| {
        let figures = match it.chance {
            Some(chance) => vec![
                "1.000".to_owned(),
                it.shortcuts.len().to_string(),
                format!("{chance:.3}"),
                it.floor.map_or("-".to_owned(), |floor| format!("{floor:.3}")),
            ],
            None => vec!["not released".to_owned()],
        };
        [vec![it.review.clone(), it.task.to_owned(), it.size.to_string()], figures].concat()
    };
    let header = ["review", "task", "units", "oracle", "shortcuts at 0", "chance", "floor"].map(str::to_owned).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(populations.iter().map(row)).collect();
    let released = populations.iter().filter(|it| it.released).count();
    format!(
        "{}Released {released} of {}. On each, the oracle scores 1 and every shortcut 0.\n{}{}",
        text::table(&rows, 2),
        text::plural(populations.len(), "population"),
        metadata(populations),
        rewards(instances)
    )
}

fn rewards(instances: &BTreeMap<Subject, Rewards>) -> String {
    let row = |(task, it): (&Subject, &Rewards)| {
        vec![task.to_string(), it.instances.to_string(), format!("{:.3}", it.oracle), format!("{:.3}", it.floor)]
    };
    let header = ["task", "instances", "oracle", "floor"].map(str::to_owned).to_vec();
    let table = text::table(&[header].into_iter().chain(instances.iter().map(row)).collect::<Vec<_>>(), 1);
    if instances.is_empty() {
        String::new()
    } else {
        format!("\nRewards of ready instances. A floor is the best rule that reads no document:\n{table}")
    }
}

fn metadata(populations: &[Tested]) -> String {
    let row = |it: &Tested| {
        let best = it.metadata.as_ref()?;
        let scores = [best.kind, best.year, best.missing_abstract]
            .map(|score| score.map_or("n/a".to_owned(), |score| format!("{score:.3}")));
        Some([it.review.clone(), it.task.to_owned()].into_iter().chain(scores).collect())
    };
    let header = ["review", "task", "type", "year", "missing abstract"].map(str::to_owned).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(populations.iter().filter_map(row)).collect();
    if rows.len() == 1 {
        return String::new();
    }
    format!(
        "\nThe best score from one piece of metadata alone, which is a diagnostic and no gate:\n{}",
        text::table(&rows, 2)
    )
}
