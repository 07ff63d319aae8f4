//! Full-text gold from a Cochrane review's lists of included and excluded studies.

use super::{Candidate, Compiled, Origin, Reading, Sheet};
use goldtrace_model::{
    Basis, Code, Decision, DecisionFact, Doi, FactId, Finding, Pmid, Result, Stage, Wording, id::slug,
};
use goldtrace_sources::upstream::table::Table;
use std::collections::BTreeMap;

pub fn compile(table: &Table, reading: Reading<'_>, origin: &Origin) -> Result<Compiled<DecisionFact>> {
    let sheet = Sheet::new(table, reading)?;
    let [name, status, reason, doi, pmid] = sheet.columns(["Study", "Status", "Reason", "DOI", "PMID"], "table")?;
    let mut listed: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for row in (0..table.rows.len()).filter(|row| !table.raw(*row, status).is_empty()) {
        listed.entry(slug(table.raw(row, name))).or_default().push(row);
    }
    let mut out = Compiled { candidates: Vec::new(), findings: Vec::new(), incomplete: Vec::new() };
    for (record, rows) in listed {
        let (id, row) = (FactId::new(format!("{}/fulltext/{record}", reading.review)), rows[0]);
        let cells: Vec<_> = rows.iter().map(|row| table.cell(*row, name)).collect();
        if rows.len() > 1 {
            let finding = Finding::gate(Code::AmbiguousIdentity, format!("the review lists {record} more than once"));
            out.findings.push(finding.at_all(cells.clone()).about([id.clone()]).fix("it stays out of gold"));
        }
        let is_included = table.raw(row, status) == "included";
        let fact = (rows.len() == 1).then(|| DecisionFact {
            id: id.clone(),
            record,
            pmid: sheet.text(row, pmid).and_then(Pmid::parse),
            doi: sheet.text(row, doi).and_then(Doi::parse),
            study: is_included.then(|| table.raw(row, name).to_owned()),
            decision: if is_included { Decision::Include } else { Decision::Exclude },
            basis: Basis::Recorded,
            stage: Stage::Fulltext,
            level: None,
            weight: None,
            commit: origin.commit.clone(),
            sha256: origin.sha256,
            pool: None,
            cells,
            reason: sheet.text(row, reason).map(|_| Wording::of(table.cell(row, reason))),
        });
        out.candidates.push(Candidate { id, fact, rows: rows.into_iter().collect(), excluded: None });
    }
    Ok(out)
}
