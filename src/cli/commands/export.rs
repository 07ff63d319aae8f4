//! `export`.

use crate::cli::{
    output::Show,
    session::Session,
    text::{plural, table},
};
use crate::ops::export::{self, Exported, Listed, Request, State};
use goldtrace_grade::Subject;
use goldtrace_model::{Code, Finding, Result, Split};
use goldtrace_publish::export::{Format, dataset::Details};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// jsonl, harbor, inspect, parquet, csv, croissant or ro-crate
    format: Format,
    /// A new or empty folder, or an earlier export to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only this review; may be repeated
    #[arg(long, value_name = "REVIEW")]
    review: Vec<String>,
    /// Only this task: extraction, rob, analysis, screening, fulltext or review; may be repeated
    #[arg(long, value_name = "TASK")]
    task: Vec<Subject>,
    /// For harbor: a task for each instance. The next two options and `--task review` imply it
    #[arg(long)]
    instances: bool,
    /// For jsonl and harbor: only train, dev or test
    #[arg(long)]
    split: Option<Split>,
    /// For jsonl and harbor: this release's instances
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// For harbor's whole reviews: where a container reaches `goldtrace tools`
    #[arg(long, value_name = "URL", default_value = "http://172.17.0.1:8765")]
    tools_url: url::Url,
    /// Ask for every traced slot and judgement, and also write the tasks whose documents are not at hand
    #[arg(long)]
    all_traced: bool,
    /// The program that grades the tasks [default: goldtrace-verifier, beside this one]
    #[arg(long, value_name = "FILE")]
    grader: Option<PathBuf>,
    /// Also export the reviews that are marked private
    #[arg(long)]
    include_private: bool,
    /// The dataset's name [default: goldtrace-gold]
    #[arg(long, help_heading = METADATA, value_parser = words)]
    name: Option<String>,
    /// Where the dataset will be published
    #[arg(long, help_heading = METADATA, value_parser = address)]
    url: Option<String>,
    /// The dataset's version, such as 1.0.0
    #[arg(long, help_heading = METADATA, value_name = "VERSION", value_parser = words)]
    data_version: Option<String>,
    /// The day of publication [default: that of SOURCE_DATE_EPOCH]
    #[arg(long, help_heading = METADATA, value_name = "YYYY-MM-DD")]
    date: Option<jiff::civil::Date>,
    /// An organisation or group that made the dataset; may be repeated
    #[arg(long, help_heading = METADATA, value_name = "NAME", value_parser = words)]
    creator: Vec<String>,
}

const METADATA: &str = "For croissant and ro-crate";

fn words(text: &str) -> std::result::Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it is empty")
}

fn address(text: &str) -> std::result::Result<String, &'static str> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(String::from).ok_or("it must start with https:// or http://")
}

fn details(args: &Args) -> Result<Details> {
    let mut details = Details {
        name: args.name.clone(),
        url: args.url.clone(),
        version: args.data_version.clone(),
        date: args.date.map(|date| date.to_string()),
        creators: args.creator.iter().cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect(),
    };
    if !matches!(args.format, Format::Croissant | Format::RoCrate) {
        if details != Details::default() {
            return Err(Finding::error(Code::Usage, format!("a {} export has no dataset metadata", args.format)).fix(
                "leave out --name, --url, --data-version, --date and --creator, or export croissant or ro-crate",
            ));
        }
    } else if let (None, Some(epoch)) = (args.date, std::env::var_os("SOURCE_DATE_EPOCH").filter(|it| !it.is_empty())) {
        let time = epoch
            .to_str()
            .and_then(|text| jiff::Timestamp::from_second(text.trim().parse::<u64>().ok()?.try_into().ok()?).ok());
        let time = time.ok_or_else(|| {
            Finding::error(Code::Usage, format!("SOURCE_DATE_EPOCH is {epoch:?}, which is no time"))
                .fix("set it to whole seconds since 1970, or pass --date")
        })?;
        details.date = Some(jiff::tz::Offset::UTC.to_datetime(time).date().to_string());
    }
    Ok(details)
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let out = std::path::absolute(&args.out).map_err(|error| Finding::io("find", &args.out, &error))?;
    let grader = match &args.grader {
        Some(path) => session.resolve(path),
        None => std::env::current_exe().unwrap_or_default().with_file_name("goldtrace-verifier"),
    };
    let workspace = session.workspace()?;
    let is_chosen = args.split.is_some() || args.release.is_some() || args.task.contains(&Subject::Review);
    let instances = args.format == Format::Jsonl || args.instances || is_chosen;
    if instances && !matches!(args.format, Format::Jsonl | Format::Harbor) {
        let message = format!(
            "a {} export is made from whole reviews' gold, so it has no --split, --release, --instances or task `review`",
            args.format
        );
        return Err(Finding::error(Code::Usage, message).fix("export jsonl or harbor, or choose reviews with --review"));
    } else if instances && args.all_traced {
        return Err(Finding::error(
            Code::Usage,
            "--all-traced does not apply to instances, of which only ready ones are exported",
        )
        .fix("drop it"));
    }
    let request = Request {
        instances,
        tools: &args.tools_url,
        split: args.split,
        release: args.release.as_deref(),
        format: args.format,
        out: &out,
        reviews: &args.review,
        tasks: &args.task,
        all_traced: args.all_traced,
        grader: &grader,
        include_private: args.include_private,
        details: &details(args)?,
    };
    let outcome = export::export(&session.local_context(&workspace)?, &request)?;
    Ok(session.output.finish(outcome, Show::All, |exported| match exported.left_out {
        0 => text(exported, &args.out),
        count => format!("{}Left out {}.\n", text(exported, &args.out), plural(count, "private or restricted review")),
    }))
}

fn text(exported: &Exported, out: &Path) -> String {
    let ready = exported.ready.as_ref().map(crate::cli::text::ready).unwrap_or_default();
    if exported.instances {
        let release = exported.release.as_ref().map(|release| format!(" of release {release}")).unwrap_or_default();
        let advice =
            if exported.export == Format::Jsonl { "Keep answers/ from the model" } else { "Each is a task for Harbor" };
        return format!("{ready}Wrote the instances{release} to {}. {advice}.\n", out.display());
    } else if exported.tasks.is_empty() {
        let rows = exported.tables.iter().map(|(name, rows)| vec![name.clone(), rows.to_string()]);
        let rows: Vec<_> = [vec!["table".to_owned(), "rows".to_owned()]].into_iter().chain(rows).collect();
        let more = match exported.export {
            Format::Croissant | Format::RoCrate => ", with gold, a data card and metadata,",
            _ => "",
        };
        let tables = plural(exported.tables.len(), "table");
        return format!("{}Wrote {tables}{more} to {}.\n", table(&rows, 1), out.display());
    }
    let row = |it: &Listed| {
        let note = it.reason.clone().unwrap_or_default();
        let items = it.items.map_or_else(|| "-".to_owned(), |items| items.to_string());
        vec![it.review.clone(), it.task.to_string(), items, it.state.to_string(), note]
    };
    let header = ["review", "task", "items", "state", ""].map(str::to_owned).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(exported.tasks.iter().map(row)).collect();
    let written = || exported.tasks.iter().filter(|it| it.name.is_some());
    let (bare, written) = (written().filter(|it| it.state == State::NoDocuments).count(), written().count());
    let mut text = format!("{}Wrote {} to {}", table(&rows, 5), plural(written, "task"), out.display());
    if bare > 0 {
        text.push_str(&format!("; the documents of {bare} are not at hand"));
    }
    if exported.tasks.len() > written {
        text.push_str(&format!("; skipped {}", exported.tasks.len() - written));
    }
    text + ".\n"
}
