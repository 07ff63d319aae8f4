//! The folder of an export or of results. It is replaced whole, and only if the same command wrote all that it holds.

use super::Exported;
use goldtrace_model::{Code, Digest, Finding, Result};
use goldtrace_publish::export::{CANARY, File, Files};
use goldtrace_sources::store::{self, Staged};
use goldtrace_sources::workspace::{Workspace, refuse_newer_file};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const SUMS: &str = "SHA256SUMS";
/// Left by Python and Finder, and of no worth.
const LITTER: [&str; 2] = ["__pycache__", ".DS_Store"];

pub struct Folder(PathBuf);

impl Folder {
    /// `listing` names the file that the command always writes.
    pub fn claim(out: &Path, listing: &str, workspace: Option<&Workspace>) -> Result<Self> {
        let refuse = |why: &str| Finding::error(Code::Usage, format!("cannot export to {}: {why}", out.display()));
        let path = real(out);
        let owned = ["gold", "pipelines", "upstream-pins", "releases", ".goldtrace"];
        if let Some(name) = owned.iter().find(|name| workspace.is_some_and(|it| path.starts_with(real(&it.path(name)))))
        {
            return Err(refuse(&format!("{name}/ belongs to the workspace")).fix("name another folder"));
        }
        if std::env::current_dir().is_ok_and(|here| here.starts_with(&path)) {
            return Err(Finding::error(Code::Usage, "an export replaces its folder, which holds the current one")
                .fix("name a folder below this one, or run the command from outside it"));
        } else if path.exists() && !path.is_dir() {
            return Err(refuse("it is a file").fix("name a folder"));
        }
        refuse_newer_file(&path.join(Exported::FILE), Exported::FORMAT)?;
        match foreign(&path, listing)? {
            None => Ok(Self(path)),
            Some(why) => Err(refuse(&why).fix("name a new or empty folder, or move your files out of this one")),
        }
    }

    pub fn publish(&self, files: &Files, grader: &[u8]) -> Result<()> {
        let parent = self.0.parent().unwrap_or(&self.0);
        let scratch = fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(".goldtrace-export").tempdir_in(parent))
            .map_err(|error| Finding::io("write in", parent, &error))?;
        let staged = Staged::begin(&self.0, &scratch.path().join("staging"))?;
        let (mut sums, grader_sum) = (format!("# {CANARY}\n"), Digest::of(grader));
        let mut first_grader: Option<PathBuf> = None;
        for (name, file) in files {
            staged.place(name, |path| match file {
                File::Data(bytes) => fs::write(path, bytes),
                File::Paper(bytes) => fs::write(path, bytes),
                File::Script(text) => write_program(path, text.as_bytes()),
                // Each task must hold the grader, but the disk need not hold it twice.
                File::Grader if first_grader.as_ref().is_some_and(|first| fs::hard_link(first, path).is_ok()) => Ok(()),
                File::Grader => write_program(first_grader.insert(path.to_owned()), grader),
            })?;
            let sum = match file {
                File::Data(bytes) => Digest::of(bytes),
                File::Paper(bytes) => Digest::of(bytes),
                File::Script(text) => Digest::of(text),
                File::Grader => grader_sum,
            };
            sums.push_str(&format!("{sum}  {name}\n"));
        }
        staged.write(SUMS, sums.as_bytes())?;
        staged.publish()
    }
}

/// The path with every link resolved, as far as it exists.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.to_owned(),
    })
}

/// Why replacing the folder would lose something, if it would.
fn foreign(folder: &Path, listing: &str) -> Result<Option<String>> {
    if !folder.exists() {
        return Ok(None);
    }
    let sums = store::read_if_present(&folder.join(SUMS))?.unwrap_or_default();
    let sums = String::from_utf8_lossy(&sums);
    let ours = sums.strip_prefix(&format!("# {CANARY}\n")).unwrap_or_default();
    let sums: HashMap<&str, &str> =
        ours.lines().filter_map(|line| line.split_once("  ")).map(|(a, b)| (b, a)).collect();
    let earlier = sums.contains_key(listing);
    let kept = |entry: &walkdir::DirEntry| !LITTER.iter().any(|name| entry.file_name() == *name);
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(kept) {
        let entry = entry.map_err(|error| Finding::io("list", folder, &error.into()))?;
        let parts = entry.path().iter().skip(folder.iter().count()).map(|part| part.to_string_lossy());
        let name = parts.collect::<Vec<_>>().join("/");
        let why = match sums.get(name.as_str()) {
            _ if !earlier => "it is not empty, and is not an earlier export".to_owned(),
            _ if entry.file_type().is_dir() || name == SUMS => continue,
            None => format!("it holds {name}, which is no part of the earlier export"),
            // There may be a link to the grader in every task.
            Some(_) if name.ends_with("bin/goldtrace") => continue,
            Some(sum) if Digest::of(store::read(entry.path())?).to_string() == *sum => continue,
            Some(_) => format!("{name} was changed after the earlier export"),
        };
        return Ok(Some(why));
    }
    Ok(None)
}

fn write_program(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, bytes)
}
