//! Labelled sets that are added for experiments only. They are kept apart from gold.

use super::spool::{Span, Spool};
use super::{Item, Set, json_list::Each};
use goldtrace_model::{Cell, Code, Decision, Digest, Finding, Protocol, Result, check_name, quote_all};
use goldtrace_sources::upstream::table::{Table, fold};
use goldtrace_sources::{store, workspace::config::TableSpec};
use serde::de::{DeserializeSeed, IgnoredAny};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};

pub const MAX_BYTES: usize = 128 << 20;
const MAX_RECORDS: usize = 500_000;
const FORMAT: u32 = 1;

const TITLE: &[&str] = &["title", "primary_title", "article_title", "document_title", "ti"];
const ABSTRACT: &[&str] = &["abstract", "abstract_note", "ab"];
const LABEL: &[&str] =
    &["label", "label_included", "label_abstract_screening", "included", "include", "decision", "relevant"];
const ID: &[&str] = &["id", "record_id", "key"];

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    set: T,
}

/// Reads a table of titles, abstracts and labels, and keeps it in `folder`. Gives the set and any warnings.
pub fn add(folder: &Path, name: &str, file: &str, bytes: &[u8], protocol: Protocol) -> Result<(Set, Vec<Finding>)> {
    check_name(name)?;
    // Some file systems do not tell capitals from small letters.
    if let Some(taken) = names(folder)?.iter().find(|taken| taken.eq_ignore_ascii_case(name)) {
        return Err(
            Finding::error(Code::Usage, format!("there is a set called {taken} already")).fix("choose another name")
        );
    }
    let (items, warnings) = read(file, bytes)?;
    let set = Set { review: name.to_owned(), protocol: Some(protocol), digest: Digest::of(bytes), items };
    write(folder, &set).map(|()| (set, warnings))
}

/// Gives a set another protocol and, with a file's name and bytes, other records. Its runs keep their own copy.
pub fn correct(
    folder: &Path,
    name: &str,
    file: Option<(&str, &[u8])>,
    mut protocol: Protocol,
) -> Result<(Set, Vec<Finding>)> {
    let mut spool = Spool::default();
    let old = load(folder, name, &mut spool)?;
    // A run's id has the source in it, so saving a set as it is must not change that.
    if let Some(kept) = old.protocol.filter(|_| file.is_none()) {
        protocol.source = kept.source;
    }
    let (digest, (items, warnings)) = match file {
        Some((file, bytes)) => (Digest::of(bytes), read(file, bytes)?),
        None => (old.digest, (old.items.iter().map(|kept| spool.item(kept)).collect::<Result<_>>()?, Vec::new())),
    };
    let set = Set { review: old.review, protocol: Some(protocol), digest, items };
    write(folder, &set).map(|()| (set, warnings))
}

pub fn remove(folder: &Path, name: &str) -> Result<()> {
    store::remove(&path(folder, name)?)
}

fn write(folder: &Path, set: &Set) -> Result<()> {
    let json = serde_json::to_vec(&Stored { format: FORMAT, set })
        .map_err(|error| Finding::error(Code::Io, format!("cannot store {}: {error}", set.review)))?;
    // Abstracts are seldom free to publish.
    store::keep_out_of_git(folder)?;
    store::write_atomic(&path(folder, &set.review)?, &json).map(drop)
}

pub fn names(folder: &Path) -> Result<Vec<String>> {
    stems(folder, ".json")
}

/// The sorted names of the files in `folder` that have this ending, without it.
pub(super) fn stems(folder: &Path, ending: &str) -> Result<Vec<String>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| Finding::io("list", folder, &error))?,
    };
    let stem = |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ending)?.to_owned());
    let mut names: Vec<String> = entries.flatten().filter_map(stem).filter(|name| check_name(name).is_ok()).collect();
    names.sort();
    Ok(names)
}

/// Its words go to `spool`, a record at a time.
pub fn load(folder: &Path, name: &str, spool: &mut Spool) -> Result<Set<Span>> {
    #[derive(Deserialize)]
    struct Head {
        protocol: Option<Protocol>,
        digest: Digest,
    }
    let path = path(folder, name)?;
    let open = || store::open(&path).map(BufReader::new).map_err(|error| Finding::io("read", &path, &error));
    let refuse = |message: String| Finding::error(Code::BadInput, message).in_file(path.display().to_string(), None);
    let damaged = |error| refuse(format!("the set {name} is damaged: {error}")).fix("delete it, and add it again");
    let head = serde_json::from_reader::<_, Stored<Head>>(open()?);
    let format = match &head {
        Ok(head) => head.format,
        // A newer format may have another head.
        Err(_) => serde_json::from_reader::<_, Stored<IgnoredAny>>(open()?).map_err(damaged)?.format,
    };
    goldtrace_model::check_format(&path.to_string_lossy(), format.into(), FORMAT)?;
    let Head { protocol, digest } = head.map_err(damaged)?.set;
    let mut items = Vec::new();
    let mut keep = |item| spool.keep_item(item).map(|kept| items.push(kept));
    Each { path: &["set", "items"], each: &mut keep }
        .deserialize(&mut serde_json::Deserializer::from_reader(open()?))
        .map_err(damaged)??;
    Ok(Set { review: name.to_owned(), protocol, digest, items })
}

fn path(folder: &Path, name: &str) -> Result<PathBuf> {
    check_name(name)?;
    Ok(folder.join(format!("{name}.json")))
}

pub(super) fn too_large() -> Finding {
    Finding::error(Code::BadInput, format!("the file is larger than {} MiB", MAX_BYTES >> 20))
        .fix("keep only the id, title, abstract and label columns, or split it")
}

/// The one column that has one of `names`.
fn column(table: &Table, names: &[&str]) -> Result<Option<usize>> {
    let named = |at: &usize| names.iter().any(|name| fold(name) == fold(&table.header[*at]));
    let found: Vec<usize> = (0..table.header.len()).filter(named).collect();
    if found.len() > 1 {
        let all = quote_all(found.iter().map(|at| &table.header[*at]));
        return Err(Finding::error(Code::BadInput, format!("each of the columns {all} could be the {}", names[0]))
            .in_file(&table.path, None)
            .fix("rename or delete all but one"));
    }
    Ok(found.first().copied())
}

fn decision(label: &str) -> Option<Decision> {
    match label.trim().to_lowercase().as_str() {
        "include" | "included" | "yes" | "y" | "true" => Some(Decision::Include),
        "exclude" | "excluded" | "no" | "n" | "false" => Some(Decision::Exclude),
        number => match number.parse::<f64>() {
            Ok(1.0) => Some(Decision::Include),
            Ok(0.0) => Some(Decision::Exclude),
            _ => None,
        },
    }
}

pub fn read(file: &str, bytes: &[u8]) -> Result<(Vec<Item>, Vec<Finding>)> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let refuse = |message: String| Finding::error(Code::BadInput, message).in_file(file, None);
    let spec = TableSpec { file: file.to_owned(), ..TableSpec::default() };
    let table = Table::read(bytes, &spec, &[TITLE, ABSTRACT].concat()).map_err(|mut finding| {
        // The reader's advice on these is for a review's config, which an upload lacks.
        if finding.fix.as_ref().is_some_and(|fix| fix.contains("[table]")) {
            finding.fix = Some("save the one sheet as CSV in UTF-8".to_owned());
        }
        finding
    })?;
    let (title, summary, id) = (column(&table, TITLE)?, column(&table, ABSTRACT)?, column(&table, ID)?);
    let label = column(&table, LABEL)?.ok_or_else(|| {
        refuse("the table has no column of labels".to_owned()).fix(format!("name it one of {}", quote_all(LABEL)))
    })?;
    let rows: Vec<usize> = (0..table.rows.len()).filter(|row| !table.rows[*row].is_blank()).collect();
    if rows.is_empty() || rows.len() > MAX_RECORDS {
        return Err(refuse(format!("the table has {} records", rows.len())).fix(format!("give 1 to {MAX_RECORDS}")));
    }
    let number = |row: usize| table.numbers.get(row).copied().unwrap_or(row + 1);
    let cell = |row: usize, column: usize| Cell { row: number(row) as u32, ..table.cell(row, column) };
    let (mut items, mut seen) = (Vec::new(), HashMap::new());
    for &row in &rows {
        let text = |column: Option<usize>| column.map_or("", |column| table.raw(row, column).trim()).to_owned();
        if table.ragged.contains(&row) {
            return Err(refuse(format!("row {} has more or fewer cells than the header", number(row)))
                .fix("put quotes round each cell that holds the separator"));
        }
        let Some(gold) = decision(table.raw(row, label)) else {
            let unknown = rows.iter().filter(|row| decision(table.raw(**row, label)).is_none());
            let message = format!("an unknown or empty label in {} of {} records", unknown.clone().count(), rows.len());
            return Err(Finding::error(Code::BadInput, message)
                .at_all(unknown.take(5).map(|row| cell(*row, label)))
                .fix("use 1 and 0, include and exclude, or yes and no; decide each of those rows, or take it out"));
        };
        let key = if id.is_some() { text(id) } else { format!("row-{:06}", number(row)) };
        if let Some(id) = id {
            let first = seen.insert(key.clone(), row);
            if key.is_empty() || first.is_some() {
                let message = if key.is_empty() { "a record has no id" } else { "two records have the same id" };
                return Err(Finding::error(Code::BadInput, message)
                    .at_all(first.into_iter().chain([row]).map(|row| cell(row, id)))
                    .fix("give each record its own id, or delete the column to have them numbered"));
            }
        }
        items.push(Item { key, title: text(title), r#abstract: text(summary), gold, weight: 1.0 });
    }
    items.sort_by(|a, b| a.key.cmp(&b.key));
    let bare = items.iter().filter(|item| item.title.is_empty() && item.r#abstract.is_empty()).count();
    if bare == items.len() {
        return Err(refuse("no record has a title or an abstract".to_owned()).fix("fill one of those columns"));
    }
    let doubts = [
        title.is_none().then(|| "the table has no title column".to_owned()),
        summary.is_none().then(|| "the table has no abstract column".to_owned()),
        (bare > 0).then(|| format!("no title or abstract in {bare} of {} records", items.len())),
        items.iter().all(|item| item.gold == items[0].gold).then(|| format!("every label is {}", items[0].gold)),
        table.assumed_encoding.map(|encoding| format!("the file is not Unicode, and was read as {encoding}")),
    ];
    Ok((items, doubts.into_iter().flatten().map(|doubt| Finding::warning(Code::BadInput, doubt)).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tables_as_they_are_saved() {
        for text in [
            "title,abstract,label\nA,\"x, y\",1.0\nB,,0\n",
            "\u{feff}Title;Abstract Note;Included\r\nA;x, y;Yes\r\nB;;no\r\n;;\r\n",
            "Decision\tID\tTI\tAB\nexclude\t2\tB\t\n INCLUDE \t1\tA\tx, y",
        ] {
            let (items, warnings) = read("a.csv", text.as_bytes()).unwrap();
            let got: Vec<_> = items.iter().map(|it| (it.title.as_str(), it.r#abstract.as_str(), it.gold)).collect();
            assert_eq!(got, [("A", "x, y", Decision::Include), ("B", "", Decision::Exclude)], "{text}");
            assert_eq!(warnings, []);
        }
    }

    #[test]
    fn refuses_to_guess() {
        for (text, words) in [
            ("title,label\nA,1\nB,maybe\nC,\n", "label in 2 of 3"),
            ("title,label,decision\nA,1,0\n", "could be the label"),
            ("id,title,label\n7,A,1\n7,B,0\n", "same id"),
            ("id,title,label\n,A,1\n", "no id"),
            ("title,year\nA,1\n", "no column of labels"),
            ("title,label\n", "0 records"),
            ("title,label\n,1\n", "no record has a title"),
            ("title,label\nA,1\nB,0,1\nC,0\n", "row 3 has more or fewer"),
        ] {
            let message = &read("a.csv", text.as_bytes()).unwrap_err().message;
            assert!(message.contains(words), "{text}: {message}");
        }
    }

    #[test]
    fn a_faulty_row_has_the_number_that_a_spreadsheet_shows() {
        for (text, row) in [
            ("title,label\nA,1\nB,maybe\n", 3),
            ("My records\r\n\r\ntitle,label\r\n\"A\r\non two lines\",1\r\n\r\nB,maybe\r\n", 6),
        ] {
            let place = read("a.csv", text.as_bytes()).unwrap_err().places[0].to_string();
            assert!(place.contains(&format!("row {row}")), "{place}");
        }
    }

    #[test]
    fn a_record_without_an_id_is_named_by_its_row_in_the_spreadsheet() {
        assert_eq!(read("a.csv", b"title,label\nA,1\n").unwrap().0[0].key, "row-000002");
    }

    #[test]
    fn a_set_that_is_saved_as_it_is_stays_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let from =
            |source| serde_json::from_value(serde_json::json!({"title": "T", "question": "Q", "source": source}));
        let added = add(folder.path(), "tea", "a.csv", b"title,label\nA,1\nB,0\n", from("a.csv").unwrap()).unwrap().0;
        assert_eq!(correct(folder.path(), "tea", None, from("the form").unwrap()).unwrap().0, added);
    }

    #[test]
    fn keeps_a_set_and_never_replaces_it() {
        let folder = tempfile::tempdir().unwrap();
        let protocol = || serde_json::from_str(r#"{"title": "T", "question": "Q", "source": "invented"}"#).unwrap();
        let put = |name| add(folder.path(), name, "a.csv", b"title,label\nA,1\nB,0\n", protocol());
        let (added, mut spool) = (put("tea").unwrap().0, Spool::default());
        let Set { review, protocol, digest, items } = load(folder.path(), "tea", &mut spool).unwrap();
        let items = items.iter().map(|kept| spool.item(kept).unwrap()).collect();
        assert_eq!(added, Set { review, protocol, digest, items });
        assert!(put("TEA").is_err() && put("../tea").is_err());
        assert_eq!(names(folder.path()).unwrap(), ["tea"]);
        std::fs::write(folder.path().join("tea.json"), r#"{"format": 2, "set": 0}"#).unwrap();
        assert!(load(folder.path(), "tea", &mut spool).unwrap_err().message.contains("format 2"));
    }
}
