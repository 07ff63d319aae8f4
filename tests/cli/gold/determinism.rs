//! The same pins give the same bytes, wherever and however they are built.

use crate::support::trial::TABLE;
use crate::support::{Output, Workspace, real};

/// Rebuilds a copy of `original`'s configs, ledgers and pins in `copy`, cold and warm, under several settings.
fn assert_reproducible(original: &Workspace, copy: &Workspace) {
    let built = |workspace: &Workspace| (workspace.files("gold"), workspace.files("reports"));
    let expected = built(original);
    assert!(expected.0.len() > 4 && !expected.1.is_empty());
    for folder in ["pipelines", "upstream-pins", "searches", "ocr-cache"] {
        original.files(folder).iter().for_each(|(path, bytes)| copy.write(&format!("{folder}/{path}"), bytes));
    }
    for (threads, locale, zone) in [("1", "C", "UTC"), ("2", "tr_TR.UTF-8", "Pacific/Kiritimati")] {
        for cache in ["cold", "warm"] {
            let settings = [("RAYON_NUM_THREADS", threads), ("LC_ALL", locale), ("TZ", zone)];
            Output::of(copy.command("rebuild").envs(settings)).succeeds();
            assert!(built(copy) == expected, "{settings:?} with a {cache} cache gives other bytes");
            copy.remove("gold");
            copy.remove("reports");
        }
        copy.remove(".goldtrace");
    }
}

#[test]
fn invented_reviews_build_the_same_anywhere() {
    let original = Workspace::empty();
    original.run("init --demo").succeeds();
    // The site counts what is ready on its machine, and the copy gets no index.
    original.remove(".goldtrace/demo");
    original.remove(".goldtrace/demo-moss");
    original.add_trial("trial", &TABLE.replace(",38,", ",38.5,"));
    original.build("trial");
    assert_reproducible(&original, &Workspace::empty());
}

#[test]
fn real_reviews_build_the_same_anywhere() {
    let mirror = mirror!();
    let original = Workspace::release(&mirror, "gad", "23.0.4");
    original.run(&format!("add ed --repo {} --tag 25.0.0", real::url("ed"))).succeeds();
    original.run("accept ed --all").succeeds();
    original.build("gad");
    assert_reproducible(&original, &Workspace::empty().with_mirror(&mirror));
}

#[test]
fn the_order_of_rows_changes_no_id_or_value() {
    let mut lines: Vec<_> = TABLE.lines().collect();
    lines[1..].reverse();
    let [forward, backward] = [TABLE, &lines.join("\n")].map(|table| {
        let workspace = Workspace::trial_of(table);
        workspace.build("trial");
        workspace.read("pipelines/trial.ledger")
    });
    assert_eq!(forward.lines().count(), 14);
    assert_eq!(forward, backward);
}
