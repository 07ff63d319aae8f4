//! Runs the README and docs/tutorial.md as a reader would. In the tutorial, a code block's first line says what to do:
//!
//! - `console`: run each `$` line, and expect the lines below it. `…` stands for any lines, or any rest of a line.
//! - `LANGUAGE write FILE`, `append FILE`, `in FILE`: write it, add it, or expect it in the file.
#![cfg(unix)]

use crate::support::Workspace;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tutorial.md");

fn shows(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        (["…", rest @ ..], _) => (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..])),
        ([line, rest @ ..], [own, others @ ..]) => {
            line.strip_suffix('…').map_or(line == own, |start| own.starts_with(start)) && shows(rest, others)
        }
        _ => expected.is_empty() && printed.is_empty(),
    }
}

fn filled(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

/// A command fails exactly when the page shows an error below it.
fn run(workspace: &Workspace, line: &str, expected: &str) {
    let binary = Path::new(env!("CARGO_BIN_EXE_goldtrace")).parent().unwrap();
    let path =
        format!("{}:{}:{}", workspace.path("../bin").display(), binary.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(workspace.path("")).env_clear();
    shell.env("PATH", path).env("HOME", workspace.path("..")).env("GOLDTRACE_OFFLINE", "1");
    let done = shell.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
    let printed = String::from_utf8(done.stdout).unwrap();
    assert!(
        shows(&filled(expected), &filled(&printed)),
        "$ {line}\n-- the page shows\n{expected}\n-- it prints\n{printed}"
    );
    assert_eq!(done.status.success(), !expected.contains("error["), "$ {line}\n{printed}");
}

fn reader() -> Workspace {
    let workspace = Workspace::empty();
    workspace.write("../.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    // Stand-ins for the programs that open a browser.
    for opener in ["../bin/xdg-open", "../bin/open"] {
        workspace.write(opener, "#!/bin/sh\n");
        std::fs::set_permissions(workspace.path(opener), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    workspace
}

/// The first block is run by `.ci/run` and `scripts/check-install`, and Inspect's by `tests/python/test_inspect.py`.
#[test]
fn the_readme_leads_from_the_demo_to_a_miss_in_its_paper_and_to_a_new_review() {
    let blocks = include_str!("../../../README.md").split("\n```sh\n").skip(2);
    let blocks = blocks.map(|it| it.split_once("\n```").unwrap().0).filter(|it| !it.starts_with("inspect "));
    let workspace = reader();
    run(&workspace, &format!("set -e\n{}", Vec::from_iter(blocks).join("\n")), "…");
    let miss = workspace.read("../results/extraction-1-other-wrong-numbers-1.html");
    assert!(
        miss.contains("page 1") && miss.contains(".goldtrace/report/reviews/demo/study-alder-2011.html#"),
        "{miss}"
    );
    assert!(workspace.read("../demo/gold/mine/extraction.jsonl").contains("Hazel 2019"));
}

#[test]
fn the_tutorial_does_what_it_shows() {
    let workspace = reader();
    for block in std::fs::read_to_string(PAGE).unwrap().split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match info.split(' ').collect::<Vec<_>>()[..] {
            ["console"] => {
                for step in format!("\n{body}\n").split("\n$ ").skip(1) {
                    let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
                    run(&workspace, line, expected);
                }
            }
            [_, "write", file] => workspace.write(file, format!("{body}\n")),
            [_, "append", file] => workspace.append(file, body),
            [_, "in", file] => {
                assert!(workspace.read(file).contains(body), "{body}\n-- {file}\n{}", workspace.read(file))
            }
            _ => panic!("the block {info:?} would not be checked"),
        }
    }
    assert_eq!(workspace.gold("walking", "extraction").number(3, "Intervention mean"), 3.2);
}

#[test]
fn other_output_is_noticed() {
    assert!(shows(&["a…", "…", "d"], &["ab", "c", "d"]));
    assert!(!shows(&["a", "…", "d"], &["ab", "c", "d"]) && !shows(&["a"], &["a", "b"]) && !shows(&["…", "e"], &["d"]));
}
