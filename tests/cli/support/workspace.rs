//! A temporary workspace, and the binary run in it.

use super::{Gold, Output};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use walkdir::WalkDir;

/// Relative path to content.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Every file under `folder`; none if it does not exist.
pub fn files_under(folder: &Path) -> Files {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
}

/// Paths are relative to the workspace. `..` is private to it too, and is the place for upstream files.
pub struct Workspace {
    root: PathBuf,
    mirror: Option<PathBuf>,
    offline: bool,
    _parent: TempDir,
}

impl Workspace {
    /// An empty folder.
    pub fn empty() -> Self {
        let parent = TempDir::with_prefix("goldtrace-test-").unwrap();
        let root = parent.path().join("my réviews");
        fs::create_dir(&root).unwrap();
        Self { root, mirror: None, offline: true, _parent: parent }
    }

    /// A folder after `init`.
    pub fn new() -> Self {
        let workspace = Self::empty();
        workspace.run("init").succeeds();
        workspace
    }

    /// Adds the review `demo` alone, since `init` leaves a name alone that is taken.
    pub fn init_demo(&self) {
        let others = ["pipelines/demo-tea.toml", "pipelines/demo-moss.toml"];
        others.iter().for_each(|config| self.write(config, "format = 1\n"));
        self.run("init --demo").succeeds();
        others.iter().for_each(|config| std::fs::remove_file(self.path(config)).unwrap());
    }

    /// All three demo reviews, built.
    pub fn built_demos() -> Self {
        let workspace = Self::empty();
        workspace.run("init --demo").succeeds();
        workspace.run("rebuild").succeeds();
        workspace
    }

    /// The review `demo`, built.
    pub fn built_demo() -> Self {
        let workspace = Self::empty();
        workspace.init_demo();
        workspace.run("rebuild").succeeds();
        workspace
    }

    pub fn with_mirror(self, mirror: &Path) -> Self {
        Self { mirror: Some(mirror.to_owned()), ..self }
    }

    /// Drops `--offline`. Only for a workspace whose every source is a server that the test started on loopback.
    pub fn on_loopback(self) -> Self {
        Self { offline: false, ..self }
    }

    /// The binary with the words of `line` as arguments. Single quotes keep words together.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_goldtrace"));
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("GOLDTRACE_") || upper.starts_with("GIT_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.root).env("HOME", self.path("..")).env_remove("XDG_CONFIG_HOME");
        command.env("XDG_CACHE_HOME", self.path("../.cache"));
        command.args(self.offline.then_some("--offline"));
        if let Some(mirror) = &self.mirror {
            command.arg("--mirror").arg(mirror);
        }
        for (at, part) in line.split('\'').enumerate() {
            command.args(if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        }
        command
    }

    /// The same, started by another program.
    pub fn command_under(&self, program: &str, args: &[&str], line: &str) -> Command {
        let (own, mut outer) = (self.command(line), Command::new(program));
        for (name, value) in own.get_envs() {
            match value {
                Some(value) => outer.env(name, value),
                None => outer.env_remove(name),
            };
        }
        outer.current_dir(&self.root).args(args).arg(own.get_program()).args(own.get_args());
        outer
    }

    pub fn run(&self, line: &str) -> Output {
        Output::of(&mut self.command(line))
    }

    /// Runs `line` with `--json`.
    pub fn json(&self, line: &str) -> Output {
        Output::of(self.command(line).arg("--json"))
    }

    /// Each line with its exit status and all that it prints, for a snapshot.
    pub fn transcript(&self, lines: &[&str]) -> String {
        let run = |line: &&str| {
            let Output { status, stdout, stderr, .. } = self.run(line);
            format!("$ goldtrace {line}\n{stderr}{stdout}[exit {}]\n\n", status.unwrap())
        };
        lines.iter().map(run).collect::<String>().replace(self.root.to_str().unwrap(), "WORKSPACE")
    }

    /// `accept --all`, then `rebuild`, whose JSON output it gives.
    #[track_caller]
    pub fn build(&self, review: &str) -> Output {
        self.run(&format!("accept {review} --all")).succeeds();
        self.json("rebuild").succeeds()
    }

    /// Asserts that `line` exits 1 with an error of this code, and leaves `gold/` and `pipelines/` as they were.
    #[track_caller]
    pub fn refuses(&self, line: &str, code: &str) -> Output {
        let before = (self.files("gold"), self.files("pipelines"));
        let output = self.json(line).exits(1).reports("error", code);
        assert!(before == (self.files("gold"), self.files("pipelines")), "a refused `{line}` changed files");
        output
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn append(&self, path: &str, more: &str) {
        self.write(path, format!("{}\n{more}\n", self.read(path)));
    }

    /// Replaces the first `from`, which must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} does not hold {from:?}");
        self.write(path, text.replacen(from, to, 1));
    }

    /// Deletes a folder, which must be there.
    #[track_caller]
    pub fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }

    pub fn files(&self, folder: &str) -> Files {
        files_under(&self.path(folder))
    }

    /// The lines of `gold/REVIEW/FILE.jsonl`.
    #[track_caller]
    pub fn gold(&self, review: &str, file: &str) -> Gold {
        Gold::read(&self.root, review, file)
    }
}
