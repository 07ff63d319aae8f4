//! Excel workbooks. A number's raw text is its stored value, not what the cell's format shows.

use super::workbook::{self, Fault, Workbook};
use super::{Anchors, Record, Table, check_limits, unreadable};
use crate::workspace::config::TableSpec;
use calamine::{DataRef, Reader, Xlsx, XlsxError};
use goldtrace_model::number::{self, Reading};
use goldtrace_model::{Code, Finding, Result, quote_all};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

/// Bounds what a small, highly packed workbook can unfold to: text, and the empty cells between far-apart ones.
const MAX_SHEET_BYTES: usize = 1 << 30;

struct Grid {
    records: Vec<Record>,
    typed: BTreeSet<(usize, usize)>,
}

pub fn read(bytes: &[u8], spec: &TableSpec, anchors: &Anchors<'_>) -> Result<Table> {
    let Workbook { bytes, uncalculated } = workbook::prepare(bytes).map_err(|fault| match fault {
        Fault::TooLarge(why) => unreadable(&spec.file, None, why).fix("save the one sheet as CSV"),
        Fault::Damaged(error) => damaged(spec, &error),
    })?;
    let mut book = Xlsx::new(Cursor::new(&*bytes)).map_err(|error| damaged(spec, &error))?;
    let names = book.sheet_names();
    if let Some(sheet) = spec.sheet.as_ref().filter(|sheet| !names.contains(sheet)) {
        return Err(Finding::error(Code::BadConfig, format!("{} has no sheet {sheet:?}", spec.file))
            .in_config("table.sheet")
            .fix(format!("name one of {}", quote_all(&names))));
    }
    let (mut tables, mut spent) = (Vec::new(), 0);
    for name in names.iter().filter(|name| spec.sheet.as_ref().is_none_or(|sheet| sheet == *name)) {
        let Grid { mut records, typed } = grid(&mut book, name, spec, uncalculated, &mut spent)?;
        if let Some(at) = anchors.find(&records) {
            let rows = records.split_off(at + 1);
            let typed =
                typed.into_iter().filter_map(|(row, column)| Some((row.checked_sub(at + 1)?, column))).collect();
            let numbers = (at + 2..).take(rows.len()).collect();
            tables.push(Table { sheet: Some(name.clone()), rows, numbers, typed, ..Table::new(spec, &records[at]) });
        }
    }
    if tables.len() > 1 {
        let sheets = quote_all(tables.iter().filter_map(|table| table.sheet.as_ref()));
        return Err(unreadable(&spec.file, None, format!("several sheets hold such a table: {sheets}"))
            .fix("choose one: --sheet for `add` or `pool`, `sheet` under [table]"));
    }
    tables.pop().ok_or_else(|| anchors.not_found(&spec.file))
}

fn damaged(spec: &TableSpec, error: &dyn std::fmt::Display) -> Finding {
    unreadable(&spec.file, None, format!("not a readable xlsx workbook: {error}")).fix("save it again as .xlsx or CSV")
}

/// `bytes` is what the workbook's sheets have unfolded to so far.
fn grid(
    book: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    spec: &TableSpec,
    uncalculated: bool,
    bytes: &mut usize,
) -> Result<Grid> {
    let mut grid = Grid { records: Vec::new(), typed: BTreeSet::new() };
    let mut reader = match book.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(grid),
        reader => reader.map_err(|error| damaged(spec, &error))?,
    };
    let (mut cells, mut valueless) = (BTreeMap::new(), BTreeSet::new());
    let mut spend = |more: usize| {
        *bytes += more;
        let message = || format!("the sheet {sheet:?} unfolds past the limit of {} MiB", MAX_SHEET_BYTES >> 20);
        if *bytes > MAX_SHEET_BYTES {
            Err(unreadable(&spec.file, None, message()).fix("split or trim the sheet"))
        } else {
            Ok(())
        }
    };
    while let Some(cell) = reader.next_cell().map_err(|error| damaged(spec, &error))? {
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        let text = text_of(cell.get_value());
        check_limits(&spec.file, row + 1, row + 1, column + 1, text.len())?;
        spend(text.len() + 64)?;
        if matches!(cell.get_value(), DataRef::Float(_)) && matches!(number::read(&text), Some(Reading::Either(..))) {
            grid.typed.insert((row, column));
        }
        if !text.is_empty() {
            cells.insert((row, column), text);
        } else if matches!(cell.get_value(), DataRef::Empty) {
            valueless.insert((row, column));
        }
    }
    drop(reader);
    // A formula that was never calculated has no value, or a placeholder. Its text stands in, so that it is reported.
    if uncalculated || !valueless.is_empty() {
        let mut reader = book.worksheet_cells_reader(sheet).map_err(|error| damaged(spec, &error))?;
        while let Ok(Some(cell)) = reader.next_formula() {
            let place = (cell.get_position().0 as usize, cell.get_position().1 as usize);
            if !cell.get_value().is_empty() && (uncalculated || valueless.contains(&place)) {
                check_limits(&spec.file, place.0 + 1, place.0 + 1, place.1 + 1, cell.get_value().len())?;
                spend(cell.get_value().len())?;
                cells.insert(place, format!("={}", cell.get_value()));
            }
        }
    }
    // A cell merged down several rows shows its value in each of them.
    let last_row = cells.last_key_value().map_or(0, |((row, _), _)| *row);
    let mut copies = Vec::new();
    for merged in book.merge_cells_by_sheet_name(sheet).map_err(|error| damaged(spec, &error))? {
        let (top, column) = (merged.start.0 as usize, merged.start.1 as usize);
        let rows = top + 1..last_row.min(merged.end.0 as usize) + 1;
        if let Some(text) = cells.get(&(top, column)).filter(|_| !rows.is_empty()) {
            spend(rows.len() * (text.len() + 64))?;
            copies.push((top, column, rows, text.clone()));
        }
    }
    for (top, column, rows, text) in copies {
        for row in rows {
            cells.insert((row, column), text.clone());
            if grid.typed.contains(&(top, column)) {
                grid.typed.insert((row, column));
            }
        }
    }
    // All is counted before any is made: each row with a cell, and its width.
    let mut widths = BTreeMap::new();
    cells.keys().for_each(|&(row, column)| _ = widths.insert(row, column));
    spend(size_of::<Record>() * last_row + 4 * widths.values().sum::<usize>())?;
    for ((row, column), text) in cells {
        grid.records.resize_with(grid.records.len().max(row + 1), Record::default);
        let record = &mut grid.records[row];
        record.ends.resize(column, record.text.len() as u32);
        record.push(&text);
    }
    Ok(grid)
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Bool(yes) => yes.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        // Excel turns a typed "3.5" into a date in some locales. Its serial number must not pass for a value.
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
    }
}
