//! Compares what a build made with what is on disk, and puts it there.

use goldtrace_model::id::{self, SLUG_VERSION};
use goldtrace_model::{Code, Digest, Finding, Manifest, Released, Result, Task};
use goldtrace_sources::store::{self, Staged, Stamp};
use goldtrace_sources::workspace::{Workspace, is_plain_path};
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Lists the public reviews' files. A private review has such a list in its own folder.
pub const SUMS: &str = "SHA256SUMS";
const WRITERS: usize = 8;
/// How much new gold waits in memory for the writers. More goes to the staging folder as it is made.
const HELD_BYTES: usize = 32 << 20;

/// A file of the new `gold/`.
pub struct Planned {
    pub digest: Digest,
    content: Content,
}

enum Content {
    /// The file on disk is already right.
    Kept,
    Held(Vec<u8>),
    /// It is in the staging folder, or a check has no use for it.
    Placed,
}

/// The staging folder of one build. It is made when it is first needed, and never for a check.
pub struct Staging<'a> {
    workspace: &'a Workspace,
    check: bool,
    made: AtomicUsize,
    staged: OnceLock<Result<Staged>>,
}

impl<'a> Staging<'a> {
    pub fn new(workspace: &'a Workspace, check: bool) -> Self {
        Self { workspace, check, made: AtomicUsize::new(0), staged: OnceLock::new() }
    }

    fn begin(workspace: &Workspace) -> Result<Staged> {
        Staged::beside(&workspace.path("gold"))
    }

    /// `bytes` is `None` where the file on disk is already right.
    pub fn plan(&self, name: &str, digest: Digest, bytes: Option<Vec<u8>>) -> Result<Planned> {
        let content = match bytes {
            None => Content::Kept,
            Some(_) if self.check => Content::Placed,
            Some(bytes) if self.made.fetch_add(bytes.len(), Ordering::Relaxed) + bytes.len() <= HELD_BYTES => {
                Content::Held(bytes)
            }
            Some(bytes) => {
                let staged = self.staged.get_or_init(|| Self::begin(self.workspace));
                staged.as_ref().map_err(Clone::clone)?.write(name, &bytes)?;
                Content::Placed
            }
        };
        Ok(Planned { digest, content })
    }
}

/// `gold/` as it is, and as it should be. Paths are relative to it.
pub struct Gold<'a> {
    workspace: &'a Workspace,
    pub planned: BTreeMap<String, Planned>,
    /// The files that goldtrace wrote and the new `gold/` does not have.
    dropped: Vec<String>,
}

impl<'a> Gold<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, planned: BTreeMap::new(), dropped: Vec::new() }
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if !is_plain_path(name) {
            return Err(Finding::error(Code::BadInput, format!("{name:?} cannot be a file of gold/"))
                .fix("delete .goldtrace/cache/, and run a whole `goldtrace rebuild`"));
        }
        store::read_if_present(&self.workspace.path("gold").join(name))
    }

    /// The gold for reading, which may be none.
    pub fn released(self) -> Result<Released<'a>> {
        self.refuse_newer()?;
        Ok(Released::new(self.sums()?, move |name| self.read(name)))
    }

    /// As [`Released::lines`], holding one at a time.
    pub fn each_line<T: DeserializeOwned>(
        &self,
        gold: &Released<'_>,
        [review, file]: [&str; 2],
        mut each: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let path = self.workspace.path("gold").join(review).join(file);
        let Some(sound) = gold.digest(review, file).and_then(|sum| store::open_sound(&path, sum)) else {
            return gold.lines(review, file)?.into_iter().try_for_each(each);
        };
        let mut lines = serde_json::Deserializer::from_reader(std::io::BufReader::new(sound)).into_iter();
        lines.try_for_each(|line| each(line.map_err(|error| Finding::io("read", &path, &error.into()))?))
    }

    /// Refuses gold that a newer release wrote. Only the start of a manifest is read, unless it is not as this one writes it.
    pub fn refuse_newer(&self) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Slugs {
            slug_version: u32,
        }
        let own = format!("{{\n  \"format\": {},\n  \"slug_version\": {SLUG_VERSION},", Manifest::FORMAT);
        for review in std::fs::read_dir(self.workspace.path("gold")).into_iter().flatten().flatten() {
            let (file, mut start) = (review.path().join(Manifest::FILE), vec![0; own.len()]);
            if !file.is_file()
                || File::open(&file).and_then(|mut it| it.read_exact(&mut start)).is_err()
                || start == own.as_bytes()
            {
                continue;
            }
            let (path, bytes) =
                (format!("gold/{}/{}", review.file_name().display(), Manifest::FILE), store::read(&file)?);
            goldtrace_sources::workspace::refuse_newer(&path, &bytes, Manifest::FORMAT)?;
            if let Ok(Slugs { slug_version: found }) = serde_json::from_slice(&bytes)
                && found > SLUG_VERSION
            {
                let message =
                    format!("its ids have slug version {found}, and this goldtrace reads up to {SLUG_VERSION}");
                return Err(Finding::error(Code::BadConfig, message)
                    .in_file(path, None)
                    .fix("a newer goldtrace wrote it: upgrade goldtrace"));
            }
        }
        Ok(())
    }

    pub fn holds(&self, name: &str, digest: Digest) -> Result<bool> {
        Ok(self.read(name)?.is_some_and(|bytes| Digest::of(bytes) == digest))
    }

    pub fn plan(&mut self, name: String, bytes: Vec<u8>) -> Result<()> {
        let digest = Digest::of(&bytes);
        let content = if self.read(&name)?.as_ref() == Some(&bytes) { Content::Kept } else { Content::Held(bytes) };
        self.planned.insert(name, Planned { digest, content });
        Ok(())
    }

    /// Whether the sums say that a file has this hash. It does not read the file.
    pub fn lists(&self, name: &str, digest: Digest) -> Result<bool> {
        let line = format!("{digest}  {name}\n");
        Ok(self.read(SUMS)?.is_some_and(|sums| memchr::memmem::find(&sums, line.as_bytes()).is_some()))
    }

    /// Whether the sums, the folder and a sound manifest all show that the review's last build did not have the task.
    pub fn was_built_without(&self, review: &str, task: Task) -> Result<bool> {
        let (file, manifest) = (format!("{review}/{}", task.files()[0]), Manifest::path(review));
        let has = |bytes: &[u8], text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
        let Some((sums, stated)) = self.read(SUMS)?.zip(self.read(&manifest)?) else { return Ok(false) };
        Ok(!has(&stated, &format!("\"{task}\": {{"))
            && has(&sums, &format!("{}  {manifest}\n", Digest::of(&stated)))
            && !has(&sums, &format!("  {file}\n"))
            && self.read(&file)?.is_none())
    }

    /// The reviews that were last built as private.
    pub fn private_reviews(&self) -> Vec<String> {
        let folders = std::fs::read_dir(self.workspace.path("gold")).into_iter().flatten().flatten();
        let names = folders.filter_map(|folder| folder.file_name().into_string().ok());
        names.filter(|review| self.has_mark(review, SUMS).unwrap_or(false)).collect()
    }

    /// What all the `SHA256SUMS` list.
    pub fn sums(&self) -> Result<BTreeMap<String, Digest>> {
        let mut lists = self.read(SUMS)?.unwrap_or_default();
        for review in self.private_reviews() {
            lists.extend(self.read(&format!("{review}/{SUMS}"))?.unwrap_or_default());
        }
        Ok(Released::listed(&String::from_utf8_lossy(&lists)).filter(|(name, _)| parts(name).is_some()).collect())
    }

    /// A file that a partial build takes over, which must still be what the last build wrote.
    pub fn carried(&self, name: &str, sums: &BTreeMap<String, Digest>) -> Result<Vec<u8>> {
        self.read(name)?.filter(|bytes| sums.get(name) == Some(&Digest::of(bytes))).ok_or_else(|| {
            Finding::error(
                Code::GoldDiffers,
                format!("gold/{name} does not match gold/{SUMS}, so a partial build cannot carry it over"),
            )
            .fix("run a whole `goldtrace rebuild`")
        })
    }

    /// Takes over every file that `keep` names.
    pub fn carry(&mut self, keep: impl Fn(&str) -> bool) -> Result<()> {
        let sums = self.sums()?;
        for name in sums.keys().cloned().chain(self.own_files(&sums)?).filter(|name| !is_sums(name) && keep(name)) {
            if !self.planned.contains_key(&name) {
                let digest = Digest::of(self.carried(&name, &sums)?);
                self.planned.insert(name, Planned { digest, content: Content::Kept });
            }
        }
        Ok(())
    }

    /// How many files `SHA256SUMS` lists, and those that are missing, differ or are not listed.
    pub fn against_sums(&self) -> Result<(usize, Vec<String>)> {
        let sums = self.sums()?;
        let mut differing = self.own_files(&sums)?;
        differing.retain(|name| !is_sums(name) && !sums.contains_key(name));
        for (name, digest) in &sums {
            differing.extend((!self.holds(name, *digest)?).then(|| name.clone()));
        }
        Ok((sums.len(), differing))
    }

    /// Whether a file shows by its content that goldtrace wrote it for this review.
    fn has_mark(&self, review: &str, file: &str) -> Result<bool> {
        let (file, mark) = match file {
            SUMS => (SUMS, format!("  {review}/{}\n", Manifest::FILE)),
            lines if lines.ends_with(".jsonl") => (lines, format!("{{\"id\":\"{review}/")),
            // A pool is only ids, so the manifest beside it speaks for it.
            _ => (Manifest::FILE, format!("\n  \"review\": \"{review}\",")),
        };
        Stamp(&mark).is_at(&self.workspace.path("gold").join(review).join(file))
    }

    /// The files in the reviews' folders that goldtrace wrote. Any other file is a user's, and stays where it is.
    fn own_files(&self, sums: &BTreeMap<String, Digest>) -> Result<Vec<String>> {
        let mut own = Vec::new();
        for name in store::list_files(&self.workspace.path("gold"))? {
            let Some((review, file)) = parts(&name) else { continue };
            if sums.contains_key(&name) || self.has_mark(review, file)? {
                own.push(name);
            }
        }
        Ok(own)
    }

    /// Adds the sums, and gives the files that would be written or removed.
    pub fn seal(&mut self, private: &[String]) -> Result<Vec<String>> {
        let (folder, own) = (self.workspace.path("gold"), self.own_files(&self.sums()?)?);
        let mut lists = BTreeMap::from([(SUMS.to_owned(), String::new())]);
        for (name, file) in &self.planned {
            let review = private.iter().find(|review| *review == id::review_of(name));
            let list = review.map_or(SUMS.to_owned(), |review| format!("{review}/{SUMS}"));
            lists.entry(list).or_default().push_str(&format!("{}  {name}\n", file.digest));
        }
        if own.is_empty() {
            Stamp(Manifest::FILE).claim(&folder.join(SUMS))?;
        }
        lists.into_iter().try_for_each(|(name, list)| self.plan(name, list.into_bytes()))?;
        let written = self.planned.iter().filter(|(_, file)| !matches!(file.content, Content::Kept));
        let written: Vec<&String> = written.map(|(name, _)| name).collect();
        let is_users =
            |name: &&&String| **name != SUMS && own.binary_search(name).is_err() && folder.join(name).exists();
        if let Some(name) = written.iter().find(is_users) {
            return Err(store::in_the_way(&folder.join(name)));
        }
        self.dropped = own.into_iter().filter(|name| !self.planned.contains_key(name)).collect();
        Ok(written.into_iter().chain(&self.dropped).map(|name| format!("gold/{name}")).collect())
    }

    pub fn publish(&self, staging: Staging<'_>) -> Result<()> {
        let staged = staging.staged.into_inner().unwrap_or_else(|| Staging::begin(self.workspace))?;
        // Flushing is waiting, not work, so it takes more threads than there are cores.
        let files: Vec<_> = self.planned.iter().collect();
        let place = |(name, file): &(&String, &Planned)| match &file.content {
            Content::Kept => staged.keep(name),
            Content::Held(bytes) => staged.write(name, bytes),
            Content::Placed => Ok(()),
        };
        std::thread::scope(|scope| {
            let shares = files.chunks(files.len().div_ceil(WRITERS).max(1));
            let writers: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().try_for_each(place))).collect();
            writers
                .into_iter()
                .try_for_each(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        staged.keep_rest(&self.dropped)?;
        staged.publish()
    }
}

/// The gold for reading, which must be there.
pub fn released(workspace: &Workspace) -> Result<Released<'_>> {
    let none = || Finding::error(Code::Usage, "this workspace has no gold yet").fix("run `goldtrace rebuild`");
    Some(Gold::new(workspace).released()?).filter(|gold| !gold.reviews().is_empty()).ok_or_else(none)
}

/// The review and the file, if a build can write a file of this name.
fn parts(name: &str) -> Option<(&str, &str)> {
    let (review, file) = name.split_once('/').filter(|_| is_plain_path(name))?;
    let known = [SUMS, Manifest::FILE].contains(&file) || Task::ALL.iter().any(|task| task.files().contains(&file));
    known.then_some((review, file))
}

fn is_sums(name: &str) -> bool {
    parts(name).is_some_and(|(_, file)| file == SUMS)
}

#[test]
fn gold_that_is_too_large_to_hold_is_published_with_the_rest_and_a_check_writes_none() {
    let root = tempfile::tempdir().unwrap();
    let workspace = Workspace::at(root.path());
    let files = [("a/held", vec![1]), ("b/large", vec![2; HELD_BYTES]), ("c/later", vec![3])];
    for check in [true, false] {
        let (mut gold, staging) = (Gold::new(&workspace), Staging::new(&workspace, check));
        for (name, bytes) in &files {
            gold.planned.insert((*name).to_owned(), staging.plan(name, Digest::of(name), Some(bytes.clone())).unwrap());
        }
        assert_eq!(gold.seal(&[]).unwrap(), ["gold/SHA256SUMS", "gold/a/held", "gold/b/large", "gold/c/later"]);
        assert_eq!((staging.staged.get().is_none(), workspace.path("gold").exists()), (check, false));
        if !check {
            gold.publish(staging).unwrap();
            assert!(files.iter().all(|(name, bytes)| gold.read(name).unwrap().as_ref() == Some(bytes)));
        }
    }
}
