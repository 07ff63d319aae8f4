//! The commands in `--help`, by who uses them.

use clap::Command;
use std::fmt::Write;

const GROUPS: &[(&str, &[&str])] = &[
    ("To evaluate models", &["tasks", "fetch", "export", "tools", "grade", "results", "experiment"]),
    ("To audit the answers", &["report", "explain", "check", "audit", "pool"]),
    ("To contribute a review", &["init", "add", "accept", "retire", "papers", "records", "search"]),
    (
        "To maintain the benchmark",
        &["rebuild", "status", "diff", "update", "release", "selftest", "leaks", "plan", "verify", "gc"],
    ),
    ("To set up a shell or an editor", &["schema", "completions", "man"]),
];

/// clap has one heading for all commands, so the list is part of the template.
pub fn grouped(root: Command) -> Command {
    let mut list = String::new();
    for (heading, names) in GROUPS {
        let _ = writeln!(list, "{heading}:");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let _ = writeln!(list, "  {:12} {}", command.get_name(), command.get_about().unwrap_or_default());
        }
        list.push('\n');
    }
    root.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Options:\n{{options}}{{after-help}}"))
}

#[test]
fn every_command_is_in_one_group() {
    for command in super::examples::command().get_subcommands() {
        let groups = GROUPS.iter().filter(|(_, names)| names.contains(&command.get_name()));
        assert_eq!(groups.count(), 1, "{}", command.get_name());
    }
}
