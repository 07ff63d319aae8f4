//! A list of records to hide. Whatever cannot be read is an error, since skipping it would serve the record.

use goldtrace_model::{Code, Doi, Finding, Pmid, Result};
use goldtrace_sources::workspace::config_path;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Each identifier, with its line.
#[derive(Debug, Default)]
pub struct BlockList {
    pub pmids: BTreeMap<Pmid, usize>,
    /// Bare and in lower case.
    pub dois: BTreeMap<String, usize>,
}

/// One identifier at the start of the text. A DOI may hold `,` and `;`, so it runs to the next blank.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    let pubmed = r"(?:https?://)?(?:pubmed\.ncbi\.nlm\.nih\.gov|(?:www\.)?ncbi\.nlm\.nih\.gov/pubmed)/";
    let doi =
        r#"(?:doi\s*:?\s*)?(?<url>(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(?<doi>10\.[0-9.]{4,}(?:/|%2f)[^\s"]+)"#;
    let pmid = r#"(?:pmid\s*[:-]?\s*)?(?<pmid>[0-9]+)(?:\.0)?\.?(?:[\s,;"']|$)"#;
    Regex::new(&format!(r"^(?:{doi}|{pubmed}(?<page>[0-9]+)/?(?:[?#]\S*)?(?:[\s,;]|$)|{pmid})"))
        .expect("a valid pattern")
});
/// Where another identifier follows a DOI with no blank between.
static NEXT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[,;](?:10\.[0-9]{4,}/|https?:|doi|pmid|[0-9]+(?:[,;]|$))").expect("a valid pattern"));
/// `12,345,678` or `12 345 678`, which is one number to a spreadsheet and three to a list.
static GROUPED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[0-9]{1,3}(?:[,\s'][0-9]{3})+(?:[^0-9]|$)").expect("a valid pattern"));

fn separates(c: char) -> bool {
    c.is_whitespace() || ",;\"'\u{feff}\u{200b}".contains(c)
}

impl BlockList {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        // A byte that is not UTF-8 does no harm in a comment, and is refused anywhere else.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").to_lowercase();
        let mut list = Self::default();
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            list.add(line, number).ok_or_else(|| {
                Finding::error(Code::BadInput, "this line of the block list is not made of PMIDs and DOIs")
                    .in_file(name, Some(number))
                    .fix("write them as 12345678 or 10.1234/abc, one a line, and put # before a comment")
            })?;
        }
        if list.pmids.is_empty() && list.dois.is_empty() {
            return Err(Finding::error(Code::BadInput, "the block list names no record")
                .in_file(name, None)
                .fix("add PMIDs or DOIs, or leave out --block"));
        }
        Ok(list)
    }

    /// From the entries of a review's config, which may be none.
    pub fn of_config(review: &str, entries: impl IntoIterator<Item = String>) -> Result<Self> {
        let mut list = Self::default();
        for (number, entry) in (1..).zip(entries) {
            list.add(&entry.to_lowercase(), number).ok_or_else(|| {
                Finding::error(Code::BadInput, format!("{entry:?} is no PMID or DOI"))
                    .in_file(config_path(review), None)
                    .fix("list only PMIDs and DOIs under [tools] `block`")
            })?;
        }
        Ok(list)
    }

    pub fn has(&self, pmid: Option<Pmid>, doi: Option<&str>) -> bool {
        pmid.is_some_and(|it| self.pmids.contains_key(&it)) || doi.is_some_and(|it| self.dois.contains_key(it))
    }

    /// The warning for an entry that no record has.
    pub fn hides_nothing(id: &str) -> Finding {
        Finding::warning(Code::BadInput, format!("no record of the index is {id}, so it hides nothing"))
            .fix("check it for a typing error; a record that has no DOI in PubMed needs its PMID here")
    }

    fn add(&mut self, mut rest: &str, line: usize) -> Option<()> {
        if rest.split(separates).all(|word| ["", "pmid", "pmids", "doi", "dois", "id"].contains(&word)) {
            return Some(());
        }
        loop {
            rest = rest.trim_start_matches(separates);
            if rest.is_empty() || rest.starts_with('#') {
                return Some(());
            }
            let found = ID.captures(rest).filter(|_| !GROUPED.is_match(rest))?;
            let end = if let Some(doi) = found.name("doi") {
                let length = NEXT.find(doi.as_str()).map_or(doi.len(), |next| next.start());
                let text = doi.as_str()[..length].trim_end_matches(|c| separates(c) || ".".contains(c));
                let path = || text.split(['?', '#']).next().unwrap_or(text).trim_end_matches('/');
                let text = Doi::exact(if found.name("url").is_some() { path() } else { text })?.to_string();
                // A typeset dash or a damaged byte would make it match nothing.
                text.is_ascii().then(|| self.dois.insert(text, line))?;
                doi.start() + length
            } else {
                let pmid = found
                    .name("pmid")
                    .or(found.name("page"))?
                    .as_str()
                    .parse()
                    .ok()
                    .filter(|pmid| *pmid > 0)
                    .map(Pmid)?;
                self.pmids.insert(pmid, line);
                found.get(0)?.end()
            };
            rest = &rest[end..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BlockList;

    fn ids(text: &str) -> Option<String> {
        let list = BlockList::parse("list", text.as_bytes()).ok()?;
        Some(list.pmids.keys().map(ToString::to_string).chain(list.dois.into_keys()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn reads_lists_as_people_type_them() {
        for (text, expected) in [
            ("\u{feff}PMID\r\n1001\r\n\r\n1002.0 # the review\r1003", "1001 1002 1003"),
            ("PMID: 1001, pmid1002;\"1003\"\t1004.", "1001 1002 1003 1004"),
            ("https://pubmed.ncbi.nlm.nih.gov/1001/?from=x\nwww.ncbi.nlm.nih.gov/pubmed/1002", "1001 1002"),
            ("DOI: 10.5555/AB(1)2.\nhttps://doi.org/10.5555%2Fc+d?via=x", "10.5555/ab(1)2 10.5555/c+d"),
            ("10.5555/a,10.5555/b;1001\n1002,10.5555/c,", "1001 1002 10.5555/a 10.5555/b 10.5555/c"),
            ("10.5555/(sici)1<2::aid>3.0.co;2-#", "10.5555/(sici)1<2::aid>3.0.co;2-#"),
        ] {
            assert_eq!(ids(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_be_sure_of() {
        let lines = ["Smith 2020", "PMC123", "1001-1005", "1.2E+07", "12,345,678", "99999999999", "0", "10.5555/a–b"];
        for line in lines {
            assert_eq!(ids(&format!("1001\n{line}")), None, "{line}");
        }
        assert_eq!(ids("# nothing\n"), None);
    }
}
