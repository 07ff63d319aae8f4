//! The documents that a manifest names, from the store or the mirror.

use crate::{DEMO_PAPER, Document, MOSS_ARTICLES, Options, Source, TEA_ARTICLES};
use goldtrace_gold::Context;
use goldtrace_model::{Code, Digest, Finding, Held, Result};
use goldtrace_sources::store::Object;
use goldtrace_sources::workspace::{Review, papers::path};
use std::{collections::HashMap, sync::LazyLock};

/// `None` if this machine does not have the file.
pub fn bytes(context: &Context<'_>, held: &Held) -> Result<Option<Vec<u8>>> {
    let origins = &context.origins;
    if let Object::Sound(bytes) = origins.store.get(held.sha256)? {
        return Ok(Some(bytes));
    }
    let found = elsewhere(context, held.sha256);
    found.as_deref().map(|bytes| origins.store.put(bytes)).transpose()?;
    Ok(found)
}

/// A copy from outside the store that needs no network.
pub fn elsewhere(context: &Context<'_>, digest: Digest) -> Option<Vec<u8>> {
    built_in(digest).map(<[u8]>::to_vec).or_else(|| context.origins.mirror.as_ref()?.find(digest))
}

/// One of the demo's invented papers, which are part of the program.
pub fn built_in(digest: Digest) -> Option<&'static [u8]> {
    static PAPERS: LazyLock<HashMap<Digest, &[u8]>> = LazyLock::new(|| {
        [TEA_ARTICLES, MOSS_ARTICLES, &[DEMO_PAPER]]
            .concat()
            .into_iter()
            .map(|bytes| (Digest::of(bytes), bytes))
            .collect()
    });
    PAPERS.get(&digest).copied()
}

/// It does not read what the store has.
pub fn is_at_hand(context: &Context<'_>, digest: Digest) -> bool {
    context.origins.store.path(digest).exists() || elsewhere(context, digest).is_some()
}

/// How a review's papers are read.
pub fn options(context: &Context<'_>, review: &Review, held: &Held) -> Options {
    Options {
        cache: Some(context.workspace.ocr_text()),
        recorded: held.reading.as_ref().and_then(|reading| reading.engine.clone()),
        language: review.config.papers.language.clone(),
        ..Options::default()
    }
}

pub fn read(context: &Context<'_>, review: &Review, held: &Held, options: &Options) -> Result<Document> {
    let Some(bytes) = bytes(context, held)? else {
        let (name, study) = (&review.name, &held.study);
        let mirror = context.origins.mirror.as_ref().map(|mirror| format!("tried {}", mirror.root().display()));
        return Err(Finding::error(Code::Unreachable, format!("cannot reach the {} of {study}", held.part))
            .in_file(path(name), None)
            .note(format!("its SHA-256 is {}", held.sha256))
            .note("tried the store")
            .note(mirror.unwrap_or_else(|| "no mirror is set".to_owned()))
            .fix(format!("run `goldtrace papers fetch {name}`, add your copy with `papers add`, or name a mirror")));
    };
    crate::read(&bytes, options).map_err(|error| error.note(format!("it is the {} of {}", held.part, held.study)))
}

/// A page that cannot be read is a warning, unless it was read before: then verdicts that rest on it would be lost.
pub fn unread(review: &Review, held: &Held, document: &Document) -> Result<Vec<Finding>> {
    let mut warnings = Vec::new();
    for page in document.pages.iter().filter(|page| page.source == Source::Unread) {
        let message = format!("page {} of the {} of {} is not read", page.number, held.part, held.study);
        let lost = held.reading.as_ref().is_some_and(|before| !before.unread_pages.contains(&page.number));
        let finding =
            if lost { Finding::error(Code::UnreadPage, message) } else { Finding::warning(Code::UnreadPage, message) };
        let finding = finding.in_file(path(&review.name), None).note(page.problem.clone().unwrap_or_default());
        if lost {
            return Err(finding
                .note("it was read when the verdicts were recorded, so they are left as they are")
                .fix("remove the cause, or copy ocr-cache/text/ from the machine that read it"));
        }
        warnings.push(finding.fix("remove the cause, or add a better copy with `goldtrace papers add`"));
    }
    Ok(warnings)
}
