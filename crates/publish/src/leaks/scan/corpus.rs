//! The text that may not be published: what the store holds, and what pins and manifests name.

use crate::leaks::runs::{Hashed, Index};
use goldtrace_gold::Context;
use goldtrace_model::{Code, Digest, Finding, Record, Result};
use goldtrace_papers::{DEMO_PAPER, MOSS_ARTICLES, Ocr, Options, Page, TEA_ARTICLES, held, pdf::Pdf};
use goldtrace_search::eutils::records_in;
use goldtrace_sources::records::{self, labelled::source::unpacked};
use goldtrace_sources::store::{self, Object};
use goldtrace_sources::upstream::table::{Table, fold};
use goldtrace_sources::workspace::{Review, config::TableSpec};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

const ABSTRACTS: [&str; 4] = ["abstract", "abstracts", "abstract note", "ab"];

pub struct Corpus {
    pub index: Index,
    /// What each stored document is, by its hash.
    pub documents: BTreeMap<Digest, String>,
    /// How many files gave text.
    pub sources: usize,
    /// The sources that are not at hand or cannot be read, each with why.
    pub missing: Vec<String>,
}

#[derive(Default)]
struct Gathered {
    texts: Vec<Hashed>,
    documents: BTreeMap<Digest, String>,
    seen: HashSet<Digest>,
    sources: usize,
    missing: Vec<String>,
}

pub fn gather(context: &Context<'_>, reviews: &[Review], more: &[PathBuf]) -> Result<Corpus> {
    let mut all = Gathered::default();
    all.seen.extend([TEA_ARTICLES, MOSS_ARTICLES].concat().into_iter().chain([DEMO_PAPER]).map(Digest::of));
    for review in reviews.par_iter().with_max_len(1).map(|review| named(context, review)).collect::<Vec<_>>() {
        all.join(review?);
    }
    let objects = &context.origins.store;
    let unseen = objects.list()?.into_iter().filter(|digest| !all.seen.contains(digest));
    let mut files: Vec<_> = unseen.map(|it| (format!("stored file {}", it.short()), objects.path(it), false)).collect();
    for path in more {
        let inside = store::list_files(path)?.into_iter().map(|name| path.join(name));
        let paths = inside.chain((!path.is_dir()).then(|| path.clone()));
        files.extend(paths.map(|path| (path.display().to_string(), path, true)));
    }
    let read = |(name, path, given): &(String, PathBuf, bool)| loose(context, name, path, *given);
    for file in files.par_iter().with_max_len(1).map(read).collect::<Vec<_>>() {
        all.join(file?);
    }
    all.ocr(&context.workspace.ocr_text())?;
    let Gathered { texts, documents, sources, missing, .. } = all;
    Ok(Corpus { index: Index::new(texts), documents, sources, missing })
}

/// A review's papers, tables and PubMed replies.
fn named(context: &Context<'_>, review: &Review) -> Result<Gathered> {
    let (mut own, Review { name, config, pin, .. }) = (Gathered::default(), review);
    let papers = context.workspace.papers(name)?;
    for recorded in &papers.abstracts {
        let what = format!("PMID {} in {name}", recorded.pmid);
        own.seen.insert(recorded.sha256);
        match context.origins.store.get(recorded.sha256)? {
            Object::Sound(text) => own.add([Hashed::new(what, &String::from_utf8_lossy(&text))]),
            _ => own.missing.push(format!("{what}: not at hand")),
        }
    }
    for held in papers.documents.iter().chain(&papers.fulltexts).filter(|it| held::built_in(it.sha256).is_none()) {
        let what = format!("the {} of {} in {name}", held.part, held.study);
        own.seen.insert(held.sha256);
        own.documents.insert(held.sha256, what.clone());
        match held::bytes(context, held)? {
            Some(bytes) if held.is_readable() => own.paper(context, &what, &bytes),
            Some(_) => {}
            None => own.missing.push(format!("{what}: not at hand")),
        }
    }
    let support = config.rob.iter().filter_map(|block| block.long.as_ref()?.support.as_deref());
    let wording = support.chain(config.is_cochrane().then_some("Reason")).filter(|_| config.restricted);
    let mut tables = vec![(config.table.clone(), wording.collect())];
    if let Some(labels) = config.labels.as_ref().filter(|labels| labels.topic.is_none()) {
        let columns: Vec<&str> = labels.title.iter().chain(&labels.summary).map(String::as_str).collect();
        tables.push((labels.spec(&labels.file), columns));
    }
    for (spec, columns) in tables.iter().filter(|(spec, _)| !spec.file.is_empty()) {
        let what = format!("{} of {name}", spec.file);
        let read = |file: &String| {
            Ok((
                file.clone(),
                unpacked(file, &context.origins.read(name, pin, file, "table.file", &drop)?)?.into_owned(),
            ))
        };
        match pin.matching(&spec.file, "table.file")?.into_iter().map(read).collect::<Result<Vec<_>>>() {
            Ok(files) => own.table(&what, &files, spec, columns),
            Err(error) if error.code == Code::Unreachable => own.missing.push(format!("{what}: not at hand")),
            Err(error) => return Err(error),
        }
    }
    own.seen.extend(pin.files.values().filter(|_| !own.texts.is_empty() || config.labels.is_none()));
    for digest in goldtrace_search::log::replies(context.workspace, name)? {
        let stored = if let Object::Sound(body) = context.origins.store.get(digest)? { Some(body) } else { None };
        match stored.or_else(|| context.origins.mirror.as_ref()?.find(digest)) {
            Some(body) => own.records(&format!("a PubMed reply of {name}"), records_in(&body)),
            None => own.missing.push(format!("PubMed reply {} of {name}: not at hand", digest.short())),
        }
        own.seen.insert(digest);
    }
    Ok(own)
}

/// A file that nothing names, told by its content. One that the user `given` may be any export of records.
fn loose(context: &Context<'_>, name: &str, path: &Path, given: bool) -> Result<Gathered> {
    let (mut own, packed) = (Gathered::default(), store::read(path)?);
    let bytes = unpacked(name, &packed)?;
    let opens = |tag: &str| memchr::memmem::find(&bytes[..bytes.len().min(2048)], tag.as_bytes()).is_some();
    if held::built_in(Digest::of(&*bytes)).is_some() {
        return Ok(own);
    } else if Pdf::is_pdf(&bytes) || opens("<article") {
        own.documents.insert(Digest::of(&bytes), name.to_owned());
        own.paper(context, name, &bytes);
    } else if given {
        let mut found = Vec::new();
        let read = records::read(path, &mut |_, record| {
            found.push(record);
            Ok(())
        });
        own.missing.extend(read.err().map(|error| format!("{name}: {}", error.message)));
        own.records(name, found);
    } else if opens("<PubmedArticleSet") {
        own.records(name, records_in(&bytes));
    } else {
        own.table(
            name,
            &[(name.to_owned(), bytes.into_owned())],
            &TableSpec { file: name.to_owned(), ..TableSpec::default() },
            &[],
        );
    }
    Ok(own)
}

impl Gathered {
    fn join(&mut self, other: Self) {
        self.texts.extend(other.texts);
        self.documents.extend(other.documents);
        self.seen.extend(other.seen);
        self.sources += other.sources;
        self.missing.extend(other.missing);
    }

    fn add(&mut self, texts: impl IntoIterator<Item = Option<Hashed>>) {
        let before = self.texts.len();
        self.texts.extend(texts.into_iter().flatten());
        self.sources += usize::from(self.texts.len() > before);
    }

    fn paper(&mut self, context: &Context<'_>, name: &str, bytes: &[u8]) {
        let document = match goldtrace_papers::read(bytes, &Options { ocr: Ocr::Never, ..Options::default() }) {
            Ok(document) => document,
            Err(error) => return self.missing.push(format!("{name}: {}", error.message)),
        };
        let mut parts: Vec<&str> = document.paragraphs.iter().map(|it| it.text.text.as_str()).collect();
        for table in &document.tables {
            parts.push(&table.caption.text);
            parts.extend(table.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.text.text.as_str()));
        }
        let text = Hashed::new(name.to_owned(), &parts.join("\n"));
        let scanned = text.is_none() && !document.pages.is_empty();
        if scanned && !context.workspace.ocr_text().join(Digest::of(bytes).to_string()).exists() {
            self.missing.push(format!("{name}: a scan that OCR has not read"));
        }
        self.add([text]);
    }

    fn records(&mut self, name: &str, records: Vec<Record>) {
        self.add(records.iter().flat_map(|record| {
            let which = record.pmid.map_or("a record".to_owned(), |pmid| format!("PMID {pmid}"));
            let texts = [&record.title, &record.summary].into_iter().chain(&record.other_abstracts);
            texts.map(move |text| Hashed::new(format!("{which} in {name}"), text))
        }));
    }

    /// The `named` columns, and any that is called an abstract. A table need not have either.
    fn table(&mut self, name: &str, files: &[(String, Vec<u8>)], spec: &TableSpec, named: &[&str]) {
        let anchors = [named, &ABSTRACTS, &["study", "title"]].concat();
        let table = match Table::read_all(files, spec, &anchors) {
            Ok(table) => table,
            Err(_) if named.is_empty() => return,
            Err(error) => return self.missing.push(format!("{name}: {}", error.message)),
        };
        let wanted = |head: &str| head.contains("abstract") || head == "ab" || named.iter().any(|it| fold(it) == head);
        let columns = table.header.iter().enumerate().filter(|(_, head)| wanted(&fold(head)));
        self.add(columns.flat_map(|(column, head)| {
            let rows = table.rows.iter().zip(1..);
            rows.map(move |(row, at)| Hashed::new(format!("{name}, row {at}, column {head}"), row.get(column)))
        }));
    }

    fn ocr(&mut self, folder: &Path) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Entry {
            document: Digest,
            page: Page,
        }
        for name in store::list_files(folder)? {
            let path = folder.join(&name);
            let bytes = store::read(&path)?;
            goldtrace_sources::workspace::refuse_newer(&path, &bytes, goldtrace_papers::OCR_FORMAT)?;
            let Entry { document, page } = serde_json::from_slice(&bytes).map_err(|_| {
                Finding::error(Code::BadInput, "an entry of the OCR cache is damaged")
                    .in_file(path.display().to_string(), None)
                    .fix("restore it, or delete it to have the page read again")
            })?;
            if document != Digest::of(DEMO_PAPER) {
                let words: Vec<&str> = page.words.iter().map(|word| word.text.as_str()).collect();
                let of = self.documents.get(&document).cloned().unwrap_or_else(|| document.short());
                // Lines in the order of the page, and paragraphs in the order of reading.
                let read = goldtrace_papers::layout::arrange(std::slice::from_ref(&page)).0;
                let read: Vec<&str> = read.iter().map(|it| it.text.text.as_str()).collect();
                let text = [words, read].concat().join(" ");
                self.add([Hashed::new(format!("page {} of {of}", page.number), &text)]);
            }
        }
        Ok(())
    }
}
