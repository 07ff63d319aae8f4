//! One row of an answer, from JSON or from a table.

use super::{Json, Read};
use goldtrace_model::Decimal;
use goldtrace_model::number::{self, Mark, Reading};

/// A column or key in lower case, with its words joined by `_`.
pub fn field_name(name: &str) -> String {
    let is_plain = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
    if name.split('_').all(is_plain) {
        return name.to_owned();
    }
    let name = name.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// From 1: the record after the header, or the place in the list.
    pub at: usize,
    /// Names as [`field_name`] gives them, and trimmed values that are not empty. `{"a": {"b": 1}}` gives `a_b`.
    pub fields: Vec<(String, String)>,
    /// The fields that hold a list.
    lists: Vec<String>,
    /// The decimal mark that the table's other numbers show. It decides between the two readings of `1,234`.
    mark: Option<Mark>,
}

impl Row {
    pub(super) fn new(at: usize, fields: Vec<(String, String)>, mark: Option<Mark>) -> Self {
        Self { at, fields, lists: Vec::new(), mark }
    }

    pub fn of_json(json: Json, at: usize) -> Read<Self> {
        if !matches!(json, Json::Object(_)) {
            return Err(format!("row {at} is not an object"));
        }
        let mut row = Self::new(at, Vec::new(), None);
        row.add("", json);
        Ok(row)
    }

    fn add(&mut self, name: &str, json: Json) {
        match json {
            Json::Null => {}
            Json::Text(text) if text.trim().is_empty() => {}
            Json::Text(text) => self.fields.push((field_name(name), text.trim().to_owned())),
            Json::List(_) => self.lists.push(field_name(name)),
            Json::Object(object) if name.is_empty() => {
                object.into_iter().for_each(|(key, value)| self.add(&key, value));
            }
            Json::Object(object) => {
                object.into_iter().for_each(|(key, value)| self.add(&format!("{name:.100} {key}"), value));
            }
        }
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.text(names) != Ok(None)
    }

    /// The value of the first of `names` that the row has, so that an alias yields to the main name. Two different
    /// values under that name, or a list, are an error.
    pub fn text(&self, names: &[&str]) -> Read<Option<&str>> {
        for name in names {
            if self.lists.iter().any(|list| list == name) {
                return Err(format!("row {}: {name} is a list, but takes one value", self.at));
            }
            let mut values = self.fields.iter().filter(|(field, _)| field == name).map(|(_, value)| value);
            let Some(value) = values.next() else { continue };
            if values.any(|other| other != value) {
                return Err(format!("row {}: {name} is given twice, with different values", self.at));
            }
            return Ok(Some(value));
        }
        Ok(None)
    }

    pub fn required(&self, names: &[&str]) -> Read<&str> {
        self.text(names)?.ok_or_else(|| format!("row {} has no {}", self.at, names[0]))
    }

    /// A finite number with its digits, written as a number or as a string. `NA`, `N/A`, `null` and `None` are absent.
    pub fn decimal(&self, names: &[&str]) -> Read<Option<Decimal>> {
        let absent = |text: &&str| ["na", "n/a", "null", "none"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let Some(text) = self.text(names)?.filter(|text| !absent(text)) else { return Ok(None) };
        let refuse = |why: &str| format!("row {}: {} is {text:?}, which {why}", self.at, names[0]);
        match (number::read(text), self.mark) {
            (Some(Reading::Sure(number, _)), _) => Ok(Some(number)),
            (Some(Reading::Either(own, fraction, whole)), Some(mark)) => {
                Ok(Some(if own == mark { fraction } else { whole }))
            }
            (Some(Reading::Either(Mark::Point, fraction, _)), None) => Ok(Some(fraction)),
            (Some(Reading::Either(..)), None) => {
                Err(refuse("can be read two ways: use one decimal mark, and do not group thousands"))
            }
            // A float such as 1.2e-30 has more places than a decimal holds.
            (None, _) => (text.parse().ok().and_then(|float| Decimal::round(float, 20)).map(Some))
                .ok_or_else(|| refuse("is not a finite number of at most 28 digits")),
        }
    }

    pub fn number(&self, names: &[&str]) -> Read<Option<f64>> {
        Ok(self.decimal(names)?.map(Decimal::to_f64))
    }
}
