//! A table whose cells keep their raw text, from CSV, TSV, xlsx, JSON, RIS or a Cochrane review.

mod assembly;
pub mod cochrane;
mod delimited;
mod encoding;
mod json;
mod parts;
mod revman;
mod ris;
pub mod unmapped;
mod workbook;
mod xlsx;

use crate::workspace::config::{Layout, TableSpec};
pub use encoding::decode;
use goldtrace_model::{Cause, Cell, Code, Finding, Protocol, Result};
use std::collections::{BTreeMap, BTreeSet};

const MAX_ROWS: usize = 5_000_000;
const MAX_COLUMNS: usize = 16_384;
/// An empty cell takes four times the memory of its separator.
const MAX_CELLS: usize = 250_000_000;
const MAX_CELL_BYTES: usize = 1 << 20;
/// The header is looked for in this many records.
const MAX_HEADER_DEPTH: usize = 100;
/// How an xlsx file starts.
const WORKBOOK: &[u8] = b"PK\x03\x04";
/// As the only anchor, it stands for a column of any name.
pub const ANY_COLUMN: &str = "*";

/// A file's path and content.
type File<'a> = (&'a str, &'a [u8]);

/// One record's cells in a single buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    text: String,
    ends: Vec<u32>,
}

impl Record {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    /// Empty past the last cell.
    pub fn get(&self, column: usize) -> &str {
        let start = column.checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |end| *end as usize);
        self.ends.get(column).map_or("", |end| &self.text[start..*end as usize])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.get(column))
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// Rows are indexed from 0 here, and from 1 in a [`Cell`].
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub path: String,
    pub sheet: Option<String>,
    pub separator: Option<char>,
    /// The encoding that was taken for text that is not Unicode, where the config names none.
    pub assumed_encoding: Option<String>,
    pub header: Vec<String>,
    pub rows: Vec<Record>,
    /// For separated text and workbooks: each row's number as a spreadsheet shows it.
    pub numbers: Vec<usize>,
    /// Rows with too few or too many cells, whose values may stand in the wrong columns.
    pub ragged: BTreeSet<usize>,
    /// Cells that a workbook stores as numbers, and whose text could otherwise be read two ways.
    pub typed: BTreeSet<(usize, usize)>,
    /// Rows that are no included study's, such as those that name the rows below them.
    pub headings: BTreeSet<usize>,
    /// Places that take their text from another cell, which is the one that they cite.
    pub inherited: BTreeMap<(usize, usize), (usize, usize)>,
    /// Cells whose text only fills them.
    pub unused: BTreeSet<(usize, usize)>,
    /// How many of the last columns the layout adds to those of the file.
    pub added: usize,
    /// For a table that was put together from other files or nested ones: what each place cites.
    pub cited: Option<assembly::Cited>,
    /// The review's protocol, where the source states it.
    pub protocol: Option<Protocol>,
}

/// A column's name without regard to case, spaces, `_` or `-`.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name
            .chars()
            .filter(|c| c.is_ascii_graphic() && !matches!(c, '_' | '-'))
            .map(|c| c.to_ascii_lowercase())
            .collect();
    }
    goldtrace_model::id::tidy(name).chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase).collect()
}

impl Table {
    /// Reads a table whose header is the first record that has one of the columns `anchors`.
    pub fn read(bytes: &[u8], spec: &TableSpec, anchors: &[&str]) -> Result<Self> {
        Self::read_all(&[(&spec.file, bytes)], spec, anchors)
    }

    /// The same from each file that `spec` names, with its path.
    pub fn read_all(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], spec: &TableSpec, anchors: &[&str]) -> Result<Self> {
        let files: Vec<File<'_>> = files.iter().map(|(path, bytes)| (path.as_ref(), bytes.as_ref())).collect();
        files.iter().try_for_each(|(path, bytes)| super::git::refuse_pointer(path, bytes))?;
        let mut table = match files[..] {
            _ if spec.layout == Some(Layout::Cochrane) => cochrane::read(&files, spec)?,
            _ if spec.records.is_some() || files.iter().all(|(path, _)| json::is_named(path)) => {
                json::read(&files, spec)?
            }
            [(path, bytes)] if ris::is_named(path) => ris::read(bytes, spec)?,
            [(path, bytes)] => Self::read_cells(bytes, &TableSpec { file: path.to_owned(), ..spec.clone() }, anchors)?,
            _ => {
                return Err(unreadable(&spec.file, None, format!("{} files match, and not all are JSON", files.len()))
                    .fix("name one table, or only JSON or JSON Lines files"));
            }
        };
        for name in &spec.fill_down {
            table.fill_down(name)?;
        }
        match spec.layout {
            Some(Layout::Revman5) => revman::outline(&mut table)?,
            Some(Layout::RevmanWeb) => revman::fillers(&mut table)?,
            Some(Layout::Cochrane) | None => {}
        }
        Ok(table)
    }

    fn fill_down(&mut self, name: &str) -> Result<()> {
        let [column] = self.columns_named(name)[..] else {
            return Err(Finding::error(Code::Untraceable, format!("{} has no single column {name:?}", self.path))
                .in_config("table.fill_down")
                .suggest(name, self.header.iter().map(String::as_str))
                .fix("name a column that the table has once"));
        };
        let mut above = None;
        for (row, record) in self.rows.iter().enumerate().filter(|(_, record)| !record.is_blank()) {
            if record.get(column).trim().is_empty() {
                self.inherited.extend(above.map(|above| ((row, column), (above, column))));
            } else {
                above = Some(row);
            }
        }
        Ok(())
    }

    fn read_cells(bytes: &[u8], spec: &TableSpec, anchors: &[&str]) -> Result<Self> {
        let anchors = Anchors(anchors);
        if bytes.starts_with(WORKBOOK) {
            return xlsx::read(bytes, spec, &anchors);
        }
        if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(unreadable(&spec.file, None, "this is an old or password-protected Excel file")
                .fix("save it as .xlsx or CSV, without a password"));
        }
        let (text, assumed_encoding) = encoding::decode(bytes, spec)?;
        Ok(Self { assumed_encoding, ..delimited::read(&text, spec, &anchors)? })
    }

    /// Every column with this name: those spelled exactly so, or else those that fold to it.
    pub fn columns_named(&self, name: &str) -> Vec<usize> {
        let all = |keep: &dyn Fn(&String) -> bool| {
            (0..self.header.len()).filter(|&at| keep(&self.header[at])).collect::<Vec<_>>()
        };
        let (exact, folded) = (all(&|own| own == name), fold(name));
        if exact.is_empty() && !folded.is_empty() { all(&|own| fold(own) == folded) } else { exact }
    }

    /// The cell that a place has its text from.
    pub fn origin(&self, row: usize, column: usize) -> (usize, usize) {
        self.inherited.get(&(row, column)).copied().unwrap_or((row, column))
    }

    pub fn raw(&self, row: usize, column: usize) -> &str {
        let (row, column) = self.origin(row, column);
        self.rows[row].get(column)
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell {
        let (row, column) = self.origin(row, column);
        if let Some(cell) = self.cited.as_ref().and_then(|cited| cited.at(row, column)) {
            return cell.clone();
        }
        Cell {
            node: None,
            path: self.path.clone(),
            sheet: self.sheet.clone(),
            row: row as u32 + 1,
            column: self.header[column].clone(),
            raw: self.raw(row, column).to_owned(),
        }
    }

    /// What the table says at the place that `cell` cites.
    pub fn lookup(&self, cell: &Cell) -> Option<&str> {
        if let Some(cited) = &self.cited {
            let (row, column) = cited.find(cell)?;
            return cited.at(row, column).map(|own| own.raw.as_str());
        }
        let column = self.header.iter().position(|name| *name == cell.column)?;
        let record = self.rows.get((cell.row as usize).checked_sub(1)?)?;
        (cell.path == self.path && cell.sheet == self.sheet).then(|| record.get(column))
    }

    /// The same as a reader would see it, which in a Cochrane review is without markup.
    pub fn text_at(&self, cell: &Cell) -> Option<&str> {
        match &self.cited {
            Some(cited) => cited.find(cell).map(|(row, column)| self.raw(row, column)),
            None => self.lookup(cell),
        }
    }

    /// The first row and column that cite a cell.
    pub fn place_of(&self, cell: &Cell) -> Option<(usize, usize)> {
        if let Some(cited) = &self.cited {
            return cited.find(cell);
        }
        let row = (cell.row as usize).checked_sub(1).filter(|row| *row < self.rows.len())?;
        Some((row, self.header.iter().position(|name| *name == cell.column)?))
    }

    /// The cell that a label is taken from, if a reader would not find it in the row itself.
    pub fn heading(&self, row: usize, column: usize) -> Option<(usize, usize)> {
        let is_cited = self.cited.as_ref().is_some_and(|cited| cited.at(row, column).is_some());
        self.inherited.get(&(row, column)).copied().or(is_cited.then_some((row, column)))
    }

    fn new(spec: &TableSpec, header: &Record) -> Self {
        Self {
            path: spec.file.clone(),
            header: header.cells().map(|name| name.trim().to_owned()).collect(),
            ..Self::default()
        }
    }
}

/// Column names by which the header is known.
struct Anchors<'a>(&'a [&'a str]);

impl Anchors<'_> {
    /// A title such as "Study" has one cell. A row of group names has far fewer than the header below it.
    fn find(&self, records: &[Record]) -> Option<usize> {
        let wanted: Vec<String> = self.0.iter().map(|name| fold(name)).collect();
        // Most cells are too short or long to be a name, however it is spaced.
        let lengths = wanted.iter().map(String::len).min()?..=wanted.iter().map(|name| 2 * name.len() + 8).max()?;
        let filled = |record: &Record| record.cells().filter(|cell| !cell.trim().is_empty()).count();
        let anchored = |record: &Record| {
            self.0 == [ANY_COLUMN]
                || record.cells().any(|cell| lengths.contains(&cell.trim().len()) && wanted.contains(&fold(cell)))
        };
        let candidates = records
            .iter()
            .take(MAX_HEADER_DEPTH)
            .enumerate()
            .filter(|(_, record)| filled(record) > 1 && anchored(record));
        let candidates: Vec<(usize, usize)> = candidates.map(|(at, record)| (at, filled(record))).collect();
        let widest = candidates.iter().map(|(_, width)| *width).max()?;
        candidates.into_iter().find(|(_, width)| 2 * width > widest).map(|(at, _)| at)
    }

    fn not_found(&self, file: &str) -> Finding {
        let message = format!(
            "no header with the column {:?} in the first {MAX_HEADER_DEPTH} rows",
            self.0.first().unwrap_or(&"")
        );
        unreadable(file, None, message)
            .caused_by(Cause::NoHeader)
            .fix("give the table one row of column names, with that column among them")
    }
}

fn unreadable(file: &str, line: Option<usize>, message: impl Into<String>) -> Finding {
    Finding::error(Code::BadInput, message).in_file(file, line)
}

/// Refuses a cell past the limits. `line` is 1-based.
fn check_limits(file: &str, line: usize, rows: usize, columns: usize, cell_bytes: usize) -> Result<()> {
    let limits = [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cell_bytes, MAX_CELL_BYTES, "bytes in one cell"),
    ];
    match limits.into_iter().find(|(count, limit, _)| count > limit) {
        Some((_, limit, what)) => Err(past_limit(file, line, limit, what)),
        None => Ok(()),
    }
}

fn past_limit(file: &str, line: usize, limit: usize, what: &str) -> Finding {
    unreadable(file, Some(line), format!("the table is past the limit of {limit} {what}"))
        .caused_by(Cause::PastLimit)
        .fix("split or trim the table")
}
