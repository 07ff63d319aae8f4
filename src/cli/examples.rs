//! The examples that `--help` and the manual show.

use super::args::Cli;
use clap::{Command, CommandFactory};
use std::fmt::Write;

/// What each does, and its words after `goldtrace`. It is shown under the command that it starts with.
const EXAMPLES: &[(&str, &str)] = &[
    ("Make a workspace with an invented review", "init --demo"),
    ("Start from a spreadsheet", "add sleep --table trials.xlsx"),
    ("Start from a release", "add sleep --repo https://example.org/lab/sleep --tag 1.0.0"),
    ("See what is wrong with one review", "check demo"),
    ("Annotate a pull request", "check --github"),
    ("Accept all that passes the gates", "accept demo --all"),
    ("Take new values", "accept demo --changed --reason 'The release corrects two SDs.'"),
    ("Retire one study's results", "retire demo/alder-2011 --reason 'The trial was retracted.'"),
    ("Build everything", "rebuild"),
    ("Prove that the committed gold is what the sources give", "rebuild --check"),
    ("See what a build would do", "status"),
    ("Follow a study's numbers to their cells", "explain demo 'Alder, 2011'"),
    ("Read about a finding's code", "explain fact-changed"),
    ("Get all that the tasks need", "fetch --email you@example.org"),
    ("Look for a new review's papers and abstracts", "fetch sleep --new --email you@example.org"),
    ("See what can be run", "tasks"),
    ("Count a release's test split", "tasks --release 1.1 --split test"),
    ("Freeze it", "release 1.2"),
    ("See what a release would change", "diff sleep --tag 1.1.0"),
    ("Compare with a new spreadsheet", "diff sleep --table trials.xlsx"),
    ("Take a release; changed facts then wait for `accept`", "update sleep --tag 1.1.0"),
    ("Open the report", "report --open"),
    ("See the papers' pages, in a local report", "report sleep --with-documents"),
    ("Draw a sample to check", "audit draw --size 50 --out sheet.csv"),
    ("Record a filled sheet", "audit read sheet.csv"),
    ("See the error rates", "audit report"),
    ("Write the corrections into the configs", "audit fix --apply"),
    ("Scan the workspace and its commits", "leaks --history"),
    ("Scan an export", "leaks tasks/"),
    ("Run a review's search on PubMed", "search replay sleep --email you@example.org"),
    ("Run it on an offline index", "search replay sleep --index pubmed-index"),
    ("Print the demo's query", "search show demo"),
    ("Save a translation", "search translate ovid.txt > pubmed.txt"),
    ("Index a file of PubMed's baseline", "search index pubmed25n0001.xml.gz --out pubmed-index"),
    ("Index one file, as a job on a cluster", "search index pubmed25n0001.xml.gz --part --out 0001.part"),
    ("Join the jobs' parts", "search merge 0001.part 0002.part --out pubmed-index"),
    ("Search up to a day", "search query 'insomnia[tiab]' --index pubmed-index --until 2023-05-01"),
    ("Serve PubMed as it was on a day", "search serve --index pubmed-index --until 2023-05-01 --port 8080"),
    ("Convert a reference manager's export", "records convert export.ris > records.jsonl"),
    ("Find duplicates across two databases", "records dedup pubmed.nbib embase.ris"),
    ("Add a labelled set", "records import sleep --table screened.csv --final included"),
    ("Fetch every open report", "papers fetch sleep --email you@example.org"),
    ("Add one report", "papers add sleep 'Alder, 2011' alder.pdf"),
    ("Match a folder of reports to their studies", "papers add sleep pdfs/"),
    ("Forget a study's document", "papers remove sleep 'Alder, 2011'"),
    ("Read a scan", "papers read scan.pdf --ocr"),
    ("Find a mean, its SD and n", "papers locate alder.pdf 12.4 5.1 48"),
    ("Look for every fact in its paper", "papers ground sleep"),
    ("Read a quarter of the scans", "papers ocr --shard 1/4"),
    ("See what heavy work there is", "plan"),
    ("Write it for Snakemake, with PubMed's baseline", "plan --snakemake --baseline pubmed/baseline --replay"),
    #[cfg(feature = "experiment")]
    ("See what can be screened", "experiment sets"),
    #[cfg(feature = "experiment")]
    ("Start an experiment on one set", "experiment new shots demo"),
    #[cfg(feature = "experiment")]
    ("See a prompt and the cost", "experiment run shots --dry-run"),
    #[cfg(feature = "experiment")]
    ("Share a run between workers", "experiment run shots --database postgres://lab@db.example.org/runs"),
    #[cfg(feature = "experiment")]
    ("See how far each run is", "experiment list"),
    #[cfg(feature = "experiment")]
    ("Compare two experiments", "experiment report shots baselines"),
    #[cfg(feature = "experiment")]
    ("Do all this in a browser", "experiment serve"),
    ("Fit a random-effects model", "pool effects.csv --measure SMD --model REML --knha"),
    ("Score an answer, and keep the receipt", "grade extraction answer.csv --review demo --receipt r.json"),
    ("Score against your own file", "grade screening answer.csv --reference labels.csv"),
    ("Score a model's replies to instances", "grade instances replies.jsonl --from instances"),
    ("Compare the models that Inspect has run", "results logs --prices prices.toml"),
    ("Compare two files of replies", "results old=a.jsonl new=b.jsonl --release 1.1"),
    ("Also write pages with each system's mistakes", "results logs --out results"),
    ("Serve the demo's whole review to agents", "tools demo-moss --port 8080"),
    ("Test the graders on one review", "selftest demo"),
    ("Write tasks for Harbor", "export harbor --out tasks --review demo"),
    ("Write a release's instances", "export jsonl --out instances --release 1.1"),
    ("Write tables", "export parquet --out tables"),
    ("Look for damage", "verify"),
    ("Mend it from a mirror", "verify --repair --mirror sources/"),
    ("See what could go", "gc --dry-run"),
    ("Refresh a workspace's copy", "schema > config.schema.json"),
    ("Install for bash", "completions bash > ~/.local/share/bash-completion/completions/goldtrace"),
    ("Read the manual", "man | man -l -"),
    ("Install it", "man --out ~/.local/share/man/man1"),
];

/// The command line, with its examples.
pub fn command() -> Command {
    super::groups::grouped(with_examples(Cli::command(), ""))
}

fn with_examples(command: Command, path: &str) -> Command {
    if command.has_subcommands() {
        return command.mut_subcommands(|inner| {
            let path = format!("{path}{} ", inner.get_name());
            with_examples(inner, &path)
        });
    }
    let mut text = String::new();
    for (what, line) in EXAMPLES.iter().filter(|(_, line)| format!("{line} ").starts_with(path)) {
        let _ = write!(text, "\n  # {what}\n  goldtrace {line}");
    }
    if text.is_empty() {
        return command;
    }
    let own = command.get_after_help().map(|own| format!("{own}\n\n")).unwrap_or_default();
    command.after_help(format!("{own}Examples:{text}"))
}

/// A command and all below it.
pub fn tree(command: &Command) -> Vec<&Command> {
    [command].into_iter().chain(command.get_subcommands().flat_map(tree)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_parses() {
        for (_, line) in EXAMPLES {
            let parts = line.split(['>', '|']).next().unwrap().split('\'').enumerate();
            let words =
                parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
            if let Err(error) = command().try_get_matches_from(["goldtrace"].into_iter().chain(words)) {
                panic!("goldtrace {line}\n{error}");
            }
        }
    }

    #[test]
    fn every_command_has_an_example_and_every_argument_a_description() {
        let (root, mut lacking) = (command(), Vec::new());
        for command in tree(&root) {
            let name = command.get_name();
            let shown = command.get_after_help().is_some_and(|text| text.to_string().contains("Examples:"));
            if !shown && !command.has_subcommands() {
                lacking.push(format!("{name} needs a row in EXAMPLES"));
            }
            for argument in command.get_arguments() {
                if argument.get_help().is_none_or(|help| help.to_string().starts_with('[')) {
                    lacking.push(format!("{name}: {} needs a description", argument.get_id()));
                }
            }
        }
        assert!(lacking.is_empty(), "{lacking:#?}");
    }
}
