//! Separated text. The reader is strict about quotes, because a lenient one lets a stray quote swallow rows in silence.

use super::{Anchors, MAX_CELLS, MAX_HEADER_DEPTH, Record, Table, check_limits, past_limit, unreadable};
use crate::workspace::config::TableSpec;
use goldtrace_model::{Cause, Finding, Result, text::likely_separator};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub fn separators(spec: &TableSpec) -> &[char] {
    spec.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref)
}

/// The header's width, its separator, and the number of records above it.
pub fn find_header(text: &str, spec: &TableSpec, anchors: &Anchors<'_>) -> Result<(usize, char, usize)> {
    if text.trim().is_empty() {
        return Err(unreadable(&spec.file, None, "the file is empty").fix("export the table again"));
    }
    let separators = separators(spec);
    let headers = separators.iter().filter_map(|&separator| {
        let top: Vec<Record> =
            Records::new(text, separator, &spec.file).take(MAX_HEADER_DEPTH).map_while(Result::ok).collect();
        anchors.find(&top).map(|at| (top[at].ends.len(), separator, at))
    });
    headers.max().ok_or_else(|| {
        // A header that is past a limit is not a missing one. The separator that occurs most is the likely one.
        let likely = likely_separator(&text[..text.floor_char_boundary(1 << 16)], separators);
        let error = Records::new(text, likely, &spec.file).take(MAX_HEADER_DEPTH).find_map(Result::err);
        error.filter(|error| error.cause == Some(Cause::PastLimit)).unwrap_or_else(|| anchors.not_found(&spec.file))
    })
}

pub fn read(text: &str, spec: &TableSpec, anchors: &Anchors<'_>) -> Result<Table> {
    let (width, separator, at) = find_header(text, spec, anchors)?;
    let mut records = Records::new(text, separator, &spec.file);
    let header = records.nth(at).unwrap_or_else(|| Err(anchors.not_found(&spec.file)))?;
    let named =
        header.cells().enumerate().filter(|(_, name)| !name.trim().is_empty()).last().map_or(0, |(at, _)| at + 1);
    let mut table = Table { separator: Some(separator), ..Table::new(spec, &header) };
    while let Some(record) = records.next().transpose()? {
        table.numbers.push(records.count + records.blank_lines);
        let spills = record.cells().skip(width).any(|cell| !cell.trim().is_empty());
        if !record.is_blank() && (spills || record.ends.len() < named) {
            table.ragged.insert(table.rows.len());
        }
        table.rows.push(record);
    }
    // Surplus cells that are empty are harmless only if every row has as many: else one row's values have shifted.
    let widths = || {
        table
            .rows
            .iter()
            .enumerate()
            .filter(|(_, record)| !record.is_blank())
            .map(|(row, record)| (row, record.ends.len()))
    };
    let usual = widths().map(|(_, cells)| cells).min().unwrap_or(0).max(width);
    let shifted: Vec<usize> = widths().filter(|(_, cells)| *cells > usual).map(|(row, _)| row).collect();
    table.ragged.extend(shifted);
    Ok(table)
}

/// The records of a text. A line of nothing but spaces is no record.
pub struct Records<'a> {
    text: &'a str,
    /// How far it has read. After an error, that is in the cell at fault.
    pub at: usize,
    failed: bool,
    separator: u8,
    file: &'a str,
    count: usize,
    blank_lines: usize,
    cells: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: char, file: &'a str) -> Self {
        Self { text, at: 0, failed: false, separator: separator as u8, file, count: 0, blank_lines: 0, cells: 0 }
    }

    fn line_at(&self, offset: usize) -> usize {
        let before = &self.text[..offset];
        before.matches(['\n', '\r']).count() - before.matches("\r\n").count() + 1
    }

    fn bad_quote(&self, opened: usize, problem: &str) -> Finding {
        unreadable(self.file, Some(self.line_at(opened)), format!("a quoted cell that starts on this line {problem}"))
            .fix("close the quote, and double any quote inside a quoted cell")
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    fn skip_spaces(&self, from: usize) -> usize {
        from + self.text.as_bytes()[from..].iter().take_while(|&&byte| byte == b' ' && byte != self.separator).count()
    }

    /// Reads one cell into `record`, and stops at what ends it.
    fn cell(&mut self, record: &mut Record) -> Result<()> {
        let bytes = self.text.as_bytes();
        let opened = self.skip_spaces(self.at);
        if bytes.get(opened) != Some(&b'"') {
            let length =
                bytes[self.at..].iter().position(|&byte| self.ends_cell(byte)).unwrap_or(bytes.len() - self.at);
            record.push(&self.text[self.at..self.at + length]);
            self.at += length;
            return Ok(());
        }
        let mut from = opened + 1;
        loop {
            let quote = from + self.text[from..].find('"').ok_or_else(|| self.bad_quote(opened, "is never closed"))?;
            if bytes.get(quote + 1) != Some(&b'"') {
                record.push(&self.text[from..quote]);
                self.at = self.skip_spaces(quote + 1);
                let ended = bytes.get(self.at).is_none_or(|&byte| self.ends_cell(byte));
                return if ended { Ok(()) } else { Err(self.bad_quote(opened, "has text after its closing quote")) };
            }
            record.text.push_str(&self.text[from..=quote]);
            from = quote + 2;
        }
    }

    fn record(&mut self) -> Result<Record> {
        let mut record = Record::default();
        self.count += 1;
        loop {
            let start = self.at;
            self.cell(&mut record)?;
            let within = |line| check_limits(self.file, line, self.count, record.ends.len(), self.at - start);
            within(0).or_else(|_| within(self.line_at(start)))?;
            if self.text.as_bytes().get(self.at) != Some(&self.separator) {
                self.cells += record.ends.len();
                if self.cells > MAX_CELLS {
                    return Err(past_limit(self.file, self.line_at(start), MAX_CELLS, "cells"));
                }
                return Ok(record);
            }
            self.at += 1;
        }
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.failed && self.at < self.text.len() {
            let first = self.skip_spaces(self.at);
            match self.text.as_bytes().get(first) {
                None => self.at = first,
                Some(b'\n' | b'\r') => {
                    let starts_a_line = self.at == 0 || self.text[..self.at].ends_with(['\n', '\r']);
                    self.blank_lines += usize::from(starts_a_line);
                    self.at = first + if self.text[first..].starts_with("\r\n") { 2 } else { 1 };
                }
                Some(_) => return Some(self.record().inspect_err(|_| self.failed = true)),
            }
        }
        None
    }
}
