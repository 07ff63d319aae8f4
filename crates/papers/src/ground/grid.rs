//! Reads a table's cells as results, each under its heads and stubs and with its n.

use super::figures::{Figure, Home, Origin, Spread, Token, figures, is_plus_minus, is_range};
use super::index::{Entry, Index, Size, Stage, stage};
use super::words::{Bag, split};
use crate::Table;
use goldtrace_model::Digest;
use std::rc::Rc;

/// Columns past this are not read.
const MAX_COLUMNS: usize = 200;

/// What a column or row holds, where its label says so.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Size,
    Spread(Spread),
    Interval,
    Percent,
    /// A p-value or another test's result.
    Test,
    Result,
}

fn holds(label: &str) -> Holds {
    let words = split(label);
    let words: Vec<&str> = words.iter().map(String::as_str).filter(|word| *word != "95").collect();
    let bag = Bag::plain(label);
    let only = |allowed: &str| words.iter().all(|word| allowed.split(' ').any(|known| known == *word));
    let counts = "n no number of total patients participants subjects sample size analysed analyzed evaluable obs";
    match () {
        () if words.is_empty() && label.contains('%') => Holds::Percent,
        () if words.is_empty() => Holds::Result,
        () if only(counts) && words != ["total"] && words != ["no"] && !label.contains('%') => Holds::Size,
        () if only("sd se sem s d e std dev standard deviation error") => {
            Spread::named(&bag).map_or(Holds::Result, Holds::Spread)
        }
        () if bag.has("#ci") && only("ci confidence interval lower upper limit") => Holds::Interval,
        () if only("p value values sig") => Holds::Test,
        () => Holds::Result,
    }
}

/// "Remission, %", but neither "Remission, n (%)" nor "Improved by 50%".
fn is_of_percentages(label: &str) -> bool {
    let is_unit = |(at, _): (usize, &str)| !label[..at].trim_end().ends_with(char::is_numeric);
    label.match_indices('%').any(is_unit) && !split(label).iter().any(|it| ["n", "no", "number"].contains(&&**it))
}

struct Cell<'a> {
    text: &'a str,
    row: usize,
    column: usize,
    tokens: Vec<Token<'a>>,
    /// Whether it is numbers rather than a label.
    numeric: bool,
}

impl Cell<'_> {
    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '-']).len()
    }
}

fn is_numeric(text: &str, tokens: &[Token]) -> bool {
    let Some(first) = tokens.first() else { return false };
    let lead = split(first.before());
    let rest = first.after().trim_start();
    let plain = lead.iter().all(|word| matches!(word.as_str(), "m" | "mean" | "sd" | "se"));
    let short =
        split(rest).first().is_none_or(|word| !rest.starts_with(char::is_alphabetic) || word == "to" || word == "of");
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    (plain && short && letters <= 3 + 2 * tokens.len() && !rest.starts_with("-m")) || (plain && text.contains('±'))
}

struct Grid<'a> {
    cells: Vec<Cell<'a>>,
    /// The cell that covers each slot.
    slots: Vec<Vec<Option<usize>>>,
    width: usize,
}

impl<'a> Grid<'a> {
    fn new(document: &'a Digest, at: usize, table: &'a Table) -> Self {
        let ends =
            table.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.column.saturating_add(cell.columns.max(1)));
        let width = ends.max().unwrap_or(0).min(MAX_COLUMNS);
        let mut grid = Self { cells: Vec::new(), slots: vec![vec![None; width]; table.rows.len()], width };
        for (row, line) in table.rows.iter().enumerate() {
            for cell in line.cells.iter().filter(|cell| !cell.text.text.trim().is_empty()) {
                let (text, column) = (cell.text.text.as_str(), cell.column);
                let tokens =
                    Origin { document, home: Home::Cell { table: at, row, column }, text: &cell.text }.tokens();
                for slots in grid.slots.iter_mut().skip(row).take(cell.rows.max(1)) {
                    slots
                        .iter_mut()
                        .skip(column)
                        .take(cell.columns.max(1))
                        .for_each(|slot| *slot = Some(grid.cells.len()));
                }
                // The numbers under a head that is a unit of time are labels.
                let head = (0..row.min(3)).find_map(|above| grid.at(above, column)).map_or("", |head| head.text);
                let is_time =
                    column < 3 && ["week", "month", "day"].contains(&head.to_lowercase().trim_end_matches('s'));
                let numeric = column > 0 && !is_time && is_numeric(text, &tokens);
                grid.cells.push(Cell { text, row, column, numeric, tokens });
            }
        }
        grid
    }

    fn at(&self, row: usize, column: usize) -> Option<&Cell<'a>> {
        (*self.slots.get(row)?.get(column)?).map(|cell| &self.cells[cell])
    }

    /// A row's cells, each once.
    fn row(&self, row: usize) -> impl Iterator<Item = &Cell<'a>> {
        (0..self.width).filter_map(move |column| self.at(row, column).filter(|cell| cell.column == column))
    }

    /// The heads over each column, from some rows. A head covers the empty slots to its right while its parent does.
    fn heads(&self, rows: &[usize]) -> Vec<Vec<&Cell<'a>>> {
        let mut heads: Vec<Vec<&Cell>> = vec![Vec::new(); self.width];
        for (depth, &row) in rows.iter().enumerate() {
            let parents: Vec<_> = heads.iter().map(|above| above.last().map(|cell| (cell.row, cell.column))).collect();
            let mut last = None;
            for (column, above) in heads.iter_mut().enumerate() {
                let spreads = column > 1 && depth + 1 < rows.len() && parents[column] == parents[column - 1];
                last = self.at(row, column).or(last.filter(|_| spreads));
                above.extend(last.filter(|cell| !above.iter().any(|known| std::ptr::eq(*known, *cell))));
            }
        }
        heads
    }
}

/// The heads of a column or the stubs of a row, outermost first.
struct Labels<'a> {
    bag: Rc<Bag>,
    holds: Holds,
    percent: bool,
    is_percentage: bool,
    sizes: Vec<Token<'a>>,
    /// Where the cells are.
    path: Vec<(usize, usize)>,
}

impl<'a> Labels<'a> {
    fn new(index: &mut Index<'a>, cells: &[&Cell<'a>], caption: &str, is_head: bool) -> Self {
        // "N = 40 at baseline" over the column of a later visit gives neither its time nor its n.
        let is_later = cells.last().is_some_and(|cell| !cell.text.to_lowercase().contains("baseline"));
        let is_outdated = |cell: &&Cell| cell.text.contains("at baseline") && cell.tokens.iter().any(Token::is_size);
        let cells: Vec<&Cell> =
            cells.iter().copied().filter(|cell| !(is_head && is_later && is_outdated(cell))).collect();
        let gap = |cell: &Cell| if cell.text.trim().parse::<f64>().is_ok() { " " } else { " | " };
        let text: String = cells.iter().flat_map(|cell| [gap(cell), cell.text]).collect();
        let bracketed = |token: &Token| {
            is_head && token.is_count() && token.before().ends_with('(') && token.after().starts_with(')')
        };
        let counted = |token: &Token| {
            let noun = ["patients", "participants", "subjects", "cases", "eyes"];
            token.is_count() && noun.iter().any(|noun| token.after().trim_start().starts_with(noun))
        };
        let tokens = cells.iter().rev().flat_map(|cell| &cell.tokens);
        let sizes: Vec<Token> =
            tokens.filter(|token| token.is_size() || bracketed(token) || counted(token)).cloned().collect();
        let mut bag = index.glossary.bag(&text);
        for size in sizes.iter().map(|size| size.number.value.to_string()) {
            bag.words.remove(&size);
            bag.written.remove(&size);
        }
        // A label such as "Total" or "A" has no telling word, and still sets its row apart.
        let last = cells.last().filter(|cell| !is_head && cell.tokens.is_empty()).map(|cell| Bag::plain(cell.text));
        if let Some(last) = last.filter(|it| {
            it.written.is_empty() && it.spans.is_empty() && it.words.iter().all(|word| !word.starts_with('#'))
        }) {
            bag.written.extend(last.words);
        }
        let bag = Rc::new(bag);
        for token in &sizes {
            note_size(index, token, &bag, &format!("{text} {caption}"));
        }
        Self {
            bag,
            holds: cells.last().map_or(Holds::Result, |cell| holds(cell.text)),
            percent: text.contains('%') || text.to_lowercase().contains("percent"),
            is_percentage: cells.last().is_some_and(|cell| is_of_percentages(cell.text)),
            sizes,
            path: cells.iter().map(|cell| (cell.row, cell.column)).collect(),
        }
    }
}

fn note_size<'a>(index: &mut Index<'a>, token: &Token<'a>, whose: &Rc<Bag>, text: &str) {
    let is_of_results = !text.is_empty() && !whose.has("#baseline") && !text.to_lowercase().contains("characteristic");
    let stage = Some(stage(text)).filter(|it| *it != Stage::Other || !is_of_results).unwrap_or(Stage::Tabled);
    index.sizes.push(Size { token: token.clone(), whose: whose.clone(), each: false, stage, explicit: true });
}

/// A row of results.
struct Line<'a> {
    row: usize,
    stubs: Labels<'a>,
    heads: Rc<Vec<Labels<'a>>>,
    /// Counts the rows that are only a heading, up to this one.
    section: usize,
}

fn lines<'a>(index: &mut Index<'a>, grid: &Grid<'a>, table: &Table, title: &str) -> Vec<Line<'a>> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut top, mut inner): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut heads = None;
    let mut sections: Vec<&Cell> = Vec::new();
    let (mut stubs, mut parents): (Vec<&Cell>, Vec<&Cell>) = (Vec::new(), Vec::new());
    let (mut section, mut after_results) = (0, false);
    let all_heads = table.rows.iter().all(|row| row.head);
    for row in 0..table.rows.len() {
        let cells: Vec<&Cell> = grid.row(row).collect();
        let first_number = cells.iter().position(|cell| cell.numeric);
        let is_head = table.rows[row].head && !all_heads;
        match first_number {
            _ if cells.is_empty() => {}
            Some(first) if !is_head => {
                // A stub that is left blank repeats the one above.
                stubs.retain(|stub| stub.column < cells[0].column);
                let own = &cells[..first];
                if let (Some(above), [only]) = (stubs.first(), own)
                    && above.column == only.column
                {
                    stubs.clear();
                }
                stubs.extend(own);
                let heads = heads.get_or_insert_with(|| {
                    let columns = grid.heads(&[top.as_slice(), &inner].concat());
                    Rc::new(columns.iter().map(|cells| Labels::new(index, cells, title, true)).collect::<Vec<_>>())
                });
                if let Some(stub) = own.first().filter(|stub| stub.column == 0) {
                    // Once a heading has had indented rows, one that is not indented is no longer under it.
                    let last = parents.last().map_or(0, |above| above.indent());
                    sections.retain(|heading| heading.indent() < stub.indent() || heading.indent() >= last);
                    parents.retain(|above| above.indent() < stub.indent());
                    parents.push(stub);
                }
                let above = &parents[..parents.len().saturating_sub(1)];
                // A bare number is of the unit that heads its column.
                let is_bare = |stub: &&&Cell| stub.text.trim().parse::<f64>().is_ok();
                let unit =
                    stubs.last().filter(is_bare).zip(top.first()).and_then(|(stub, row)| grid.at(*row, stub.column));
                let (outer, last) = stubs.split_at(stubs.len().saturating_sub(1));
                let labels = Labels::new(
                    index,
                    &[sections.as_slice(), above, outer, unit.as_slice(), last].concat(),
                    title,
                    false,
                );
                lines.push(Line { row, stubs: labels, heads: heads.clone(), section });
                after_results = true;
                // A row with nothing but tests heads the rows under it.
                if cells[first].column > grid.width / 2 && grid.width > 4 && !own.is_empty() {
                    sections = own.to_vec();
                }
            }
            _ if (is_head && cells.len() > 1)
                || (lines.is_empty()
                    && cells.iter().any(|cell| cell.column > 0)
                    && (is_head || cells.len() > 1 || top.is_empty())) =>
            {
                if is_head && std::mem::take(&mut after_results) {
                    top.clear();
                }
                top.push(row);
                heads = None;
            }
            _ => {
                if std::mem::take(&mut after_results) {
                    sections.retain(|heading| heading.indent() < cells[0].indent());
                }
                parents.clear();
                if cells.len() > 1 && cells.iter().any(|cell| cell.tokens.iter().any(Token::is_size))
                    || cells[0].column > 0 && cells.len() > 1
                {
                    (inner, heads) = (vec![row], None);
                }
                sections.extend(cells.first().filter(|cell| cell.column == 0 || cells.len() == 1));
                stubs.clear();
                section += 1;
            }
        }
    }
    lines
}

/// Adds a table's results and sizes to the index.
pub fn read<'a>(index: &mut Index<'a>, document: &'a Digest, at: usize, table: &'a Table) {
    index.blocks += 1;
    let grid = Grid::new(document, at, table);
    let title = table.caption.text.lines().next().unwrap_or_default();
    // The notes say what the spread is, but their abbreviations would name every outcome.
    let mut around = index.glossary.bag(title);
    let notes = Bag::plain(&table.caption.text).words.into_iter();
    around.words.extend(notes.filter(|word| matches!(word.as_str(), "#sd" | "#se" | "#ci" | "#range" | "#itt")));
    // The corner may name what every row is of.
    let corner =
        grid.at(0, 0).filter(|_| table.rows.iter().any(|row| row.head)).map(|cell| index.glossary.bag(cell.text));
    around.words.extend(corner.into_iter().flat_map(|bag| bag.written));
    let around = Rc::new(around);
    let percent = table.caption.text.contains('%') || table.caption.text.to_lowercase().contains("percent");
    let lines = lines(index, &grid, table, title);
    for (nth, line) in lines.iter().enumerate() {
        for cell in grid.row(line.row).filter(|cell| cell.numeric) {
            let head = &line.heads[cell.column];
            let is_size = head.holds == Holds::Size || line.stubs.holds == Holds::Size;
            if is_size && cell.tokens[0].is_count() {
                let mut whose = (*head.bag).clone();
                whose.merge(&line.stubs.bag);
                note_size(index, &cell.tokens[0], &Rc::new(whose), title);
            }
            if [head.holds, line.stubs.holds]
                .iter()
                .any(|holds| matches!(holds, Holds::Spread(_) | Holds::Test | Holds::Interval))
            {
                continue;
            }
            // A spread that stands by itself has been joined to its mean.
            if cell.text.starts_with(['(', '±']) && cell.tokens.len() == 1 {
                continue;
            }
            let found = figures(&cell.tokens);
            // The labels of a cell with two means do not say which of them is whose.
            let is_shared = found.iter().filter(|figure| figure.plus_minus).count() > 1;
            for (place, mut figure) in found.into_iter().enumerate() {
                if place > 0 && !figure.fraction && figure.second.is_none() {
                    continue;
                }
                let right = (cell.column + 1..grid.width).filter_map(|column| grid.at(line.row, column));
                for next in right.filter(|next| next.column > cell.column && next.numeric).take(2) {
                    let signed = grid.at(line.row, next.column - 1).is_some_and(|sign| sign.text == "±");
                    if !join(&mut figure, next, line.heads[next.column].holds, signed) {
                        break;
                    }
                }
                for below in lines[nth + 1..].iter().take(2) {
                    let next = grid.at(below.row, cell.column).filter(|next| next.numeric && next.row == below.row);
                    if !next.is_some_and(|next| join(&mut figure, next, below.stubs.holds, false)) {
                        break;
                    }
                }
                if let Some(size) = &figure.size {
                    note_size(index, size, &head.bag, "");
                }
                let beside = || {
                    (!is_size).then(|| size_column(&grid, line, cell).or_else(|| size_row(&grid, &lines, nth, cell)))
                };
                let labels = [line.stubs.bag.clone(), head.bag.clone()];
                index.entries.push(Entry {
                    own_size: figure
                        .size
                        .clone()
                        .or_else(|| size_in_brackets(cell))
                        .or_else(|| beside().flatten())
                        .or_else(|| size_in_stub(&grid, line, cell)),
                    figure,
                    arm_labels: if is_shared { Default::default() } else { labels.clone() },
                    labels,
                    near: Rc::default(),
                    item: 0,
                    is_of_all: false,
                    around: around.clone(),
                    block: index.blocks,
                    cell: Some((line.row, cell.column)),
                    head_sizes: if head.sizes.is_empty() { line.stubs.sizes.clone() } else { head.sizes.clone() },
                    percent: percent || head.percent || line.stubs.percent || head.holds == Holds::Percent,
                    is_percentage: head.is_percentage || line.stubs.is_percentage,
                });
            }
        }
    }
}

/// Completes a figure from the next cell, if that holds its spread, interval or percentage.
fn join<'a>(figure: &mut Figure<'a>, next: &Cell<'a>, holds: Holds, signed: bool) -> bool {
    let lead = next.tokens[0].before();
    let plus_minus = signed || (is_plus_minus(lead) && lead.trim() != "+");
    let attached = plus_minus || lead.starts_with(['(', '[']);
    match (next.tokens.as_slice(), holds) {
        ([only], _)
            if figure.second.is_none()
                && (attached
                    || (only.number.percent && figure.first.is_count())
                    || matches!(holds, Holds::Spread(_) | Holds::Percent)) =>
        {
            let mut second = only.clone();
            second.number.percent |= holds == Holds::Percent;
            (figure.second, figure.plus_minus) = (Some(second), plus_minus);
            if let Holds::Spread(spread) = holds {
                figure.spread = Some(spread);
            }
            true
        }
        ([low, high], _)
            if figure.interval.is_none() && (attached || holds == Holds::Interval) && is_range(low, high) =>
        {
            let around = (low.value()..=high.value()).contains(&figure.first.value());
            figure.interval = around.then(|| [low.clone(), high.clone()]);
            around
        }
        _ => false,
    }
}

/// The 25 of `8.4 (4.1) [25]`.
fn size_in_brackets<'a>(cell: &Cell<'a>) -> Option<Token<'a>> {
    let [_, _, last] = &cell.tokens[..] else { return None };
    (last.is_count() && last.before().ends_with('[') && last.after().trim() == "]").then(|| last.clone())
}

/// The n that a row's label gives for the cell: its share of `n = 30/28`, or a total that is less than the heads'.
fn size_in_stub<'a>(grid: &Grid<'a>, line: &Line<'a>, cell: &Cell) -> Option<Token<'a>> {
    let stub = grid.at(line.row, 0)?;
    let start = stub.tokens.iter().position(Token::is_size)?;
    let sizes: Vec<&Token> = stub.tokens[start..].iter().take_while(|token| token.is_count()).collect();
    if let [only] = sizes[..] {
        let heads: Vec<f64> = line.heads.iter().filter_map(|head| Some(head.sizes.first()?.value())).collect();
        let is_whole = heads.contains(&only.value()) || heads.iter().sum::<f64>() <= only.value();
        return (!is_whole).then(|| only.clone());
    }
    let place = grid.row(line.row).filter(|other| other.numeric).position(|other| other.column == cell.column)?;
    sizes.get(place).map(|token| (*token).clone())
}

/// The row's n under the most heads in common with the cell. Between equals, the one on the left.
fn size_column<'a>(grid: &Grid<'a>, line: &Line<'a>, cell: &Cell) -> Option<Token<'a>> {
    let path = &line.heads[cell.column].path;
    let shared = |column: usize| line.heads[column].path.iter().zip(path).take_while(|(a, b)| a == b).count();
    let sizes = (1..grid.width).filter(|&column| line.heads[column].holds == Holds::Size);
    // An n under another group's head is not this cell's.
    let sizes = sizes.filter(|&column| shared(column) > 0 || line.heads[column].path.len() == 1);
    let column = sizes
        .max_by_key(|&column| (shared(column), column < cell.column, grid.width - column.abs_diff(cell.column)))?;
    grid.at(line.row, column)?.tokens.first().filter(|token| token.is_count()).cloned()
}

/// The column's n in the nearest n row: one of the same section, or else the last one above.
fn size_row<'a>(grid: &Grid<'a>, lines: &[Line<'a>], nth: usize, cell: &Cell) -> Option<Token<'a>> {
    let sized = |line: &&Line| line.stubs.holds == Holds::Size;
    let near = |line: &&Line| line.section == lines[nth].section;
    let (above, below) = (lines[..nth].iter().rfind(sized), lines[nth + 1..].iter().take(3).find(sized));
    let line = above.filter(near).or(below.filter(near)).or(above)?;
    grid.at(line.row, cell.column)?.tokens.first().filter(|token| token.is_count()).cloned()
}
