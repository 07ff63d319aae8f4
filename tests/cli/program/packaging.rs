//! Help pages, annotations, completions, the manual, and manners in pipes.

use crate::support::{Output, Repo, Workspace};
use std::io;

fn demo() -> Workspace {
    let workspace = Workspace::empty();
    workspace.run("init --demo").succeeds();
    workspace
}

#[test]
fn a_code_has_a_page_without_a_workspace() {
    let folder = Workspace::empty();
    let page = folder.run("help fact-changed").succeeds().says("--changed --reason").stdout;
    assert_eq!(folder.run("explain fact-changed").succeeds().stdout, page);
    assert_eq!(folder.json("help fact-changed").succeeds().json["help"], page);
    folder.run("help codes").succeeds().says("An accepted fact is gone.");
    folder.run("help fact-chnged").exits(2).says("did you mean \"fact-changed\"");
    folder.run("help search query").succeeds().says("goldtrace search query 'insomnia[tiab]'");
    folder.run("fact-changed").exits(2);
}

#[test]
fn a_review_named_like_a_code_is_explained_as_a_review() {
    let workspace = Workspace::new();
    workspace.write("pipelines/curation.toml", "format = 1\n");
    workspace.run("explain curation").exits(2).says("upstream-pins/curation.toml is missing");
}

#[test]
fn findings_point_to_help_once_and_quiet_leaves_only_errors() {
    let workspace = demo();
    let loud = workspace.run("check").succeeds();
    assert_eq!(loud.stderr.matches("goldtrace help ").count(), 1, "{loud}");
    let quiet = workspace.run("check -q").succeeds();
    assert_eq!((quiet.stdout, quiet.stderr), (loud.stdout, String::new()));
    workspace.append("pipelines/demo.toml", "\n[nonsense]\n");
    workspace.run("check --quiet").exits(2).says("error[bad-config]");
}

#[test]
fn annotations_name_files_from_the_repositorys_root() {
    let folder = Workspace::empty();
    Repo::init(&folder.path("repo"));
    folder.run("-C repo/a,b init --demo").succeeds();
    let checked = folder.run("-C repo/a,b check --github").succeeds();
    let warnings = checked.stdout.lines().filter(|line| line.starts_with("::warning file=a%2Cb/"));
    assert_eq!(
        warnings.count(),
        ["quarantine[", "warning["].map(|it| checked.stderr.matches(it).count()).iter().sum::<usize>(),
        "{checked}"
    );
    checked.says("file=a%2Cb/pipelines/demo.toml,title=quarantine[implausible]::demo: row 14");

    folder.write("repo/a,b/pipelines/demo.toml", "format = 1\n\"100%\\n::error::x\" = 1\n");
    let start = "::error file=a%2Cb/pipelines/demo.toml,line=2,title=error[bad-config]::";
    let failed = Output::of(folder.command("rebuild --check --github").current_dir(folder.path("repo/a,b/gold")));
    assert!(failed.stdout.starts_with(start) && failed.stdout.lines().count() == 1, "{failed}");
    assert!(!failed.stderr.contains("\n::"), "{failed}");
    failed.exits(2).says("100%25%0A::error::x");
    assert!(folder.json("-C repo/a,b check --github").exits(2).stderr.contains(start));
}

#[test]
fn completions_and_the_manual_cover_nested_commands() {
    let folder = Workspace::empty();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        folder.run(&format!("completions {shell}")).succeeds().says("date-field");
    }
    folder.run("man").succeeds().says(".SH \"goldtrace papers locate\"");
    folder.run("man --out share/man1").succeeds();
    assert!(folder.read("share/man1/goldtrace.1").contains("goldtrace\\-rebuild(1)"));
    assert!(folder.read("share/man1/goldtrace-search-query.1").contains("insomnia[tiab]"));
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let folder = Workspace::empty();
    let coloured = |variables: &[&str]| {
        let mut command = folder.command("--help");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        Output::of(&mut command).succeeds().stdout.contains('\x1b')
    };
    assert!(!coloured(&[]) && coloured(&["CLICOLOR_FORCE"]) && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let workspace = demo();
    workspace.write("paper.pdf", crate::support::reports::pdf_of("10.5555/a"));
    for line in [
        "--help",
        "help codes",
        "schema",
        "completions bash",
        "man",
        "status",
        "explain demo -q",
        "check --json -q",
        "search show demo",
        "search query all[sb] --index .goldtrace/demo/index -q",
        "records convert .goldtrace/demo/records.nbib",
        "records dedup .goldtrace/demo/records.nbib",
        "papers read paper.pdf --no-ocr",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let done = workspace.command(line).stdout(writer).output().unwrap();
        assert_eq!((done.status.code(), &*String::from_utf8_lossy(&done.stderr)), (Some(0), ""), "{line}");
    }
}
