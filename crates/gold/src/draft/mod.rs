//! Drafts a config from a table's column names. It declares only what the data settle, and
//! leaves the rest as comments.

mod cochrane;
mod keys;
mod layouts;
mod names;
mod rob;

use goldtrace_model::{Code, Finding, Result, quote_all};
use goldtrace_sources::upstream::{
    metadata::Entries,
    table::{ANY_COLUMN, Table},
};
use goldtrace_sources::workspace::config::{Config, Layout, TableSpec};
use std::fmt::Write;

const STUDY_COLUMNS: [&str; 6] = ["study", "study_label", "studlab", "study_name", "study_id", "trial"];
/// Names that are looked for only where a table has none of those.
const OTHER_STUDY_COLUMNS: [&str; 6] = ["study.id", "trial name", "author year", "slab", "author", "first author"];

/// A study, an arm, its events and its size.
const FEWEST_COLUMNS: usize = 4;

/// What a source holds. The optional files come with their paths.
pub struct Found<'a> {
    pub spec: TableSpec,
    /// The files that `spec` names, with their paths.
    pub files: &'a [(String, Vec<u8>)],
    pub restricted: bool,
    pub references: Option<(String, Vec<u8>)>,
    pub codebook: Option<(String, Vec<u8>)>,
    pub licence: Option<(String, Vec<u8>)>,
    pub repo: Option<&'a str>,
}

/// A table's columns, by the names that a config would use.
struct Columns<'a>(&'a Table);

impl<'a> Columns<'a> {
    /// Those of `names` that hold anything, as the table spells them.
    fn filled(&self, names: &[&str]) -> Vec<&'a str> {
        let columns =
            names.iter().filter(|name| !self.values(name).is_empty()).flat_map(|name| self.0.columns_named(name));
        columns.map(|column| self.0.header[column].as_str()).collect()
    }

    /// The column of study labels. An author with papers of several years does not name one study.
    fn study(&self) -> Option<&'a str> {
        if layouts::export(self) == Some("revman5") {
            return Some("Name");
        }
        let year = self.0.columns_named("year").first().copied();
        let names_one = |name: &&str| {
            let Some((column, year)) = self.0.columns_named(name).first().copied().zip(year) else { return true };
            let mut years = std::collections::BTreeMap::new();
            self.0.rows.iter().all(|row| *years.entry(row.get(column).trim()).or_insert(row.get(year)) == row.get(year))
        };
        self.first(&STUDY_COLUMNS).or_else(|| self.first(&OTHER_STUDY_COLUMNS).filter(names_one))
    }

    fn has(&self, name: &str) -> bool {
        !self.0.columns_named(name).is_empty()
    }

    fn has_both(&self, pattern: &str) -> bool {
        ["1", "2"].iter().all(|arm| self.has(&pattern.replace('*', arm)))
    }

    fn first<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    /// The distinct texts of a column, without missing ones.
    fn values(&self, name: &str) -> std::collections::BTreeSet<&str> {
        let cells = self
            .0
            .columns_named(name)
            .into_iter()
            .flat_map(|column| self.0.rows.iter().map(move |row| row.get(column).trim()));
        cells.filter(|text| !TableSpec::default().is_missing(text)).collect()
    }
}

fn quote(text: &str) -> String {
    quote_all([text])
}

/// A table with no known study column is taken only if it looks like one of results: names above, numbers below.
fn read(found: &Found<'_>) -> Result<Table> {
    let read = |anchors: &[&str]| Table::read_all(found.files, &found.spec, anchors);
    let is_number = |text: &str| goldtrace_model::number::read(text).is_some();
    let has_results = |table: &Table| {
        table.header.len() >= FEWEST_COLUMNS
            && !table.header.iter().any(|name| is_number(name))
            && table.rows.iter().any(|row| row.cells().filter(|text| is_number(text)).count() >= 2)
    };
    read(&STUDY_COLUMNS).or_else(|error| {
        let others = [&["Comparison Number"][..], &OTHER_STUDY_COLUMNS].concat();
        read(&others).ok().or_else(|| read(&[ANY_COLUMN]).ok().filter(has_results)).ok_or(error)
    })
}

pub fn config(review: &str, found: &Found<'_>) -> Result<String> {
    if found.spec.layout == Some(Layout::Cochrane) {
        return cochrane::config(review, found);
    }
    let table = read(found)?;
    let text = mapping(review, found, &table)?;
    Ok(format!("{text}{}", table.unmapped_comment(&text)))
}

fn mapping(review: &str, found: &Found<'_>, table: &Table) -> Result<String> {
    let columns = Columns(table);
    if table.rows.iter().all(|row| row.is_blank()) {
        return Err(Finding::error(Code::BadInput, "the table has a header and no rows")
            .in_file(&table.path, None)
            .fix("export the table again"));
    }
    let sound = |file: &'_ Option<(String, Vec<u8>)>| {
        file.as_ref().and_then(|(path, bytes)| {
            Some((path.clone(), Entries::parse(bytes).ok().filter(|entries| !entries.0.is_empty())?))
        })
    };
    let (references, codebook) = (sound(&found.references), sound(&found.codebook));

    let mut head = format!(
        "# The review {review}. docs/config.md describes every key.\nformat = {}\n{}\n{PROTOCOL}\n[source]\n",
        Config::FORMAT,
        if found.restricted { RESTRICTED } else { "" }
    );
    let attribution = found
        .licence
        .as_ref()
        .is_some_and(|(_, text)| String::from_utf8_lossy(text).contains("opendatacommons.org/licenses/by/1"));
    head.push_str(if attribution { "licence = \"ODC-By-1.0\"\n" } else { "# licence = \"the data's licence\"\n" });
    match found.repo.filter(|repo| repo.starts_with("https://")) {
        Some(repo) => _ = writeln!(head, "credit = {}", quote(&format!("The authors of {repo}"))),
        None => head.push_str("# credit = \"who made the data\"\n"),
    }
    for (key, file, usable) in
        [("references", &found.references, &references), ("codebook", &found.codebook, &codebook)]
    {
        let _ = match (file, usable) {
            (_, Some((path, _))) => writeln!(head, "{key} = {}", quote(path)),
            (Some((path, _)), None) => {
                writeln!(head, "# {} is not used: it is not a valid JSON object of texts.", quote(path))
            }
            (None, None) => Ok(()),
        };
    }
    let _ = writeln!(head, "\n[table]\nfile = {}", quote(&table.path));
    for (key, value) in [
        ("records", &found.spec.records),
        ("sheet", &found.spec.sheet),
        ("encoding", &found.spec.encoding.clone().or(table.assumed_encoding.clone())),
    ] {
        value.iter().for_each(|value| _ = writeln!(head, "{key} = {}", quote(value)));
    }
    layouts::export(&columns).iter().for_each(|layout| _ = writeln!(head, "layout = {}", quote(layout)));
    let map = extraction(&columns, &[]).is_empty().then(|| layouts::map(&columns)).flatten();
    let star = if map.is_some() { "" } else { " `*` stands for the arm: 1 is experimental, 2 control." };
    let _ = writeln!(head, "\n# The columns that make a fact's id.{star}\n[keys]");
    let Some(study) = columns.study() else {
        let rest = map.unwrap_or_else(|| UNKNOWN_LAYOUT.to_owned());
        return Ok(format!("{head}# Name the column that has one label for each study.\nstudy = \"\"\n{rest}"));
    };
    let spelled = columns.filled(&[study]).first().copied().filter(|_| map.is_some());
    let _ = writeln!(head, "study = {}", quote(spelled.unwrap_or(study)));
    for (key, names) in
        [("doi", &["doi"][..]), ("pmcid", &["pmcid"]), ("reference", &["full_ref", "full_reference", "reference"])]
    {
        columns.first(names).iter().for_each(|name| _ = writeln!(head, "{key} = {}", quote(name)));
    }

    let mut text = match map {
        Some(map) => head + &map,
        None => keys::with_keys(review, &columns, &head)?,
    };
    let blocks = rob::blocks(review, &columns, &text, &codebook.map(|(_, entries)| entries).unwrap_or_default())?;
    text.push_str(&blocks);
    if text.contains("\n[extraction]") || blocks.contains("[[rob]]") {
        return Ok(text);
    }
    Ok(text + UNKNOWN_LAYOUT)
}

/// The `[extraction]` tables for the standard columns that are there. `event` says what a count counts.
fn extraction(columns: &Columns<'_>, event: &[String]) -> String {
    let mut text = String::new();
    let inline = |fields: &[(&str, String)]| {
        fields.iter().map(|(field, column)| format!("{field} = {}", quote(column))).collect::<Vec<_>>().join(", ")
    };
    let scores = |infix: &str| ["mean", "sd", "n"].map(|field| (field, format!("{field}{infix}_arm*"))).to_vec();
    let counts = vec![("events", "event_arm*".to_owned()), ("n", "totaln_arm*".to_owned())];
    for (kind, fields) in [("continuous", scores("")), ("change", scores("_change")), ("dichotomous", counts)] {
        let event = if kind == "dichotomous" && !event.is_empty() {
            format!(", event = [{}]", quote_all(event))
        } else {
            String::new()
        };
        let absent: Vec<&String> =
            fields.iter().map(|(_, column)| column).filter(|column| !columns.has_both(column)).collect();
        // Arm sizes alone are often listed without results. With results but no sizes, the config must say what is lacking.
        if absent.is_empty()
            || fields.iter().any(|(field, column)| {
                *field != "n" && ["1", "2"].iter().any(|arm| !columns.values(&column.replace('*', arm)).is_empty())
            })
        {
            let _ = writeln!(text, "{kind} = {{ {}{event} }}", inline(&fields));
        }
    }
    if text.is_empty() {
        return text;
    }
    let baseline = |stats: &[&str]| {
        let patterns = stats.iter().flat_map(|stat| {
            [format!("baseline_{stat}_arm*"), format!("bl_{stat}_arm*"), format!("{stat}_baseline_arm*")]
        });
        patterns.into_iter().find(|pattern| columns.has_both(pattern))
    };
    let fields = [("mean", baseline(&["mean", "m"])), ("sd", baseline(&["sd"])), ("n", baseline(&["n"]))];
    if fields[0].1.is_some() {
        let _ = writeln!(
            text,
            "baseline = {{ {} }}",
            inline(&fields.into_iter().filter_map(|(field, column)| Some((field, column?))).collect::<Vec<_>>())
        );
    }
    let stored = ["g", "g_se", "log_rr", "log_rr_se"]
        .map(|field| (field, format!(".{field}")))
        .into_iter()
        .filter(|(_, column)| columns.has(column));
    let stored: Vec<_> = stored.collect();
    if !stored.is_empty() {
        let _ = writeln!(
            text,
            "# Each row is checked against these. Add positive_g = \"benefit\", \"harm\" or \"raw\" to check signs too.\nstored = {{ {} }}",
            inline(&stored)
        );
    }
    format!("\n[extraction]\n{text}{DIRECTION}")
}

const RESTRICTED: &str =
    "# Git gets only this config, the pin and checksums. The source and the gold stay here.\nrestricted = true\n";

const PROTOCOL: &str = r#"# The review's protocol, in your own words.
# [protocol]
# title = ""
# question = ""
# include = [""]
# exclude = [""]
# rob_rubric = ""
# source = "what you wrote this from"
"#;

const DIRECTION: &str = r#"
# Which way is better cannot be read from the numbers. The first rule that matches a row counts.
# [[extraction.direction]]
# where = { instrument = ["a quality-of-life scale"] }
# better = "higher"
# [[extraction.direction]]
# better = "lower"
"#;

const UNKNOWN_LAYOUT: &str = r#"
# The columns' names do not settle where the results are, so say it. See docs/config.md.
# With one comparison a row:
# [extraction]
# arms = ["Experimental", "Control"]   # what `*` stands for in your columns' names
# continuous = { mean = "* mean", sd = "* SD", n = "* N" }
# dichotomous = { events = "* events", n = "* N" }
# Columns that name the arms go under [keys]: arm = [{ experimental = "Treatment", control = "Comparator" }]
# With one arm a row, name each column without `*`, put the arm's column in `arm` under [keys], and add:
# [extraction.long]
# control = [{ Arm = ["placebo", "usual care"] }]
"#;
