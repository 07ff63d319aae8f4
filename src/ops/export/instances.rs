//! The ready instances, with their papers as files and as text.

use super::{Carried, Exported, Request, in_order};
use goldtrace_gold::Context;
use goldtrace_model::{Code, Finding, Result};
use goldtrace_papers::{Ocr, Options, held};
use goldtrace_publish::benchmark::Benchmark;
use goldtrace_publish::export::{Files, Format, harbor_instances, jsonl};
use std::collections::{BTreeMap, BTreeSet};

pub fn files(
    context: &Context<'_>,
    request: &Request<'_>,
    benchmark: &Benchmark,
    exported: &mut Exported,
) -> Result<Files> {
    if benchmark.instances.is_empty() {
        return Err(
            Finding::error(Code::Usage, "no instance is ready to export").fix("run `goldtrace tasks` to see why")
        );
    }
    let (mut papers, mut carried) = (BTreeMap::new(), BTreeSet::new());
    for instance in &benchmark.instances {
        for paper in instance.papers() {
            if carried.insert(Carried::of(&instance.review, paper)) {
                let damaged =
                    || Finding::error(Code::Unreachable, format!("the {} of {} is damaged", paper.part, paper.study));
                papers.insert(
                    paper.sha256,
                    held::bytes(context, paper)?.ok_or_else(|| damaged().fix("run `goldtrace verify --repair`"))?,
                );
            }
        }
    }
    exported.count(benchmark);
    exported.instances = true;
    exported.documents = carried.into_iter().collect();
    // OCR would give other bytes on another machine.
    let options = Options { ocr: Ocr::Never, ..Options::default() };
    let read = in_order(&papers.into_iter().collect::<Vec<_>>(), |(digest, bytes)| {
        let text = goldtrace_papers::read(bytes, &options).ok().map(|document| document.markdown());
        Ok((*digest, (bytes.as_slice().into(), text.filter(|text| !text.trim().is_empty()))))
    })?;
    let papers = read.into_iter().collect();
    // Harbor's tasks stand beside the lines, which `results` and `tools` read.
    let mut files = jsonl::files(benchmark, &papers);
    if request.format == Format::Harbor {
        files.extend(harbor_instances::files(benchmark, &papers, request.tools));
    }
    Ok(files)
}
