//! The same checks on both databases. All the data is invented.

#[allow(dead_code, reason = "the CLI tests use the rest")]
#[path = "../../../../tests/cli/support/postgres.rs"]
mod server;

use super::*;
use crate::Backend;
use goldtrace_model::Decision;

fn open(place: &str) -> Db {
    Db::open(place, Net::new(false)).unwrap()
}

fn item(at: u32) -> Item {
    Item {
        key: format!("k{at}"), title: "a\0é'$1".into(), r#abstract: "".into(), gold: Decision::Include, weight: 2.0
    }
}

fn answer(said: Said) -> Answer {
    let reply = Some("no\0".to_owned());
    Answer {
        said,
        score: Some(1.0),
        reply,
        prompt_tokens: Some(3),
        completion_tokens: None,
        latency_ms: Some(u32::MAX),
    }
}

fn answers(jobs: &[Job], said: Said) -> Vec<(Job, Answer)> {
    jobs.iter().map(|job| (*job, answer(said))).collect()
}

/// Two arms and two repeats.
fn stored(db: &mut Db, id: &str, sizes: &[u32]) -> Run {
    let arm = Arm { name: "a".into(), backend: Backend::Random, features: BTreeMap::new(), varied: BTreeMap::new() };
    let sets = sizes.iter().map(|&records| SetInfo {
        told: BTreeMap::new(),
        review: "r".into(),
        digest: Digest::of(""),
        records,
        shots: 0,
        prompts: Vec::new(),
    });
    let (arms, sets) = (vec![arm; 2], sets.collect());
    let run =
        Run { id: id.into(), name: id.into(), seed: u64::MAX, repeats: 2, fn_weight: 4.0, arms, sets, started: None };
    db.store(&run, sizes.iter().map(|&size| (0..size).map(item).map(Ok))).unwrap();
    run
}

fn workers_that_start_together_share_every_job_once(place: &str) {
    let gate = std::sync::Barrier::new(3);
    let work = || {
        gate.wait();
        let mut db = open(place);
        let (run, mut mine) = (stored(&mut db, "shared", &[1100, 0, 7]), Vec::new());
        loop {
            let jobs = db.claim(&run, 1, 50).unwrap();
            if jobs.is_empty() {
                return mine;
            }
            db.put(&run, &answers(&jobs, Said::Include)).unwrap();
            mine.extend(jobs);
        }
    };
    let mut all = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(work)).map(|it| it.join().unwrap())).concat();
    assert_eq!(all.len(), 2214);
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 2214);
    let mut db = open(place);
    let [run] = db.runs().unwrap().try_into().unwrap();
    let standing = Standing { total: 4428, done: 2214, unparseable: 0, failed: 0, tokens: 6642 };
    assert_eq!(db.standing(&run, None).unwrap(), standing);
    assert_eq!(db.standing(&run, Some(0)).unwrap(), Standing { total: 2214, ..Standing::default() });
}

fn claims_end_with_their_connection(place: &str) {
    let (mut first, mut second) = (open(place), open(place));
    let run = stored(&mut first, "claims", &[5]);
    let held = first.claim(&run, 0, 4).unwrap();
    let rest = second.claim(&run, 0, usize::MAX).unwrap();
    assert_eq!((held.len(), rest.len()), (4, 6));
    assert_eq!((first.claim(&run, 0, 9).unwrap(), second.claim(&run, 0, 9).unwrap()), (vec![], vec![]));
    first.put(&run, &answers(&held[..1], Said::Exclude)).unwrap();
    drop(first);
    assert_eq!(second.claim(&run, 0, 9).unwrap(), held[1..]);

    second.put(&run, &answers(&rest[..2], Said::Failed)).unwrap();
    second.put(&run, &answers(&rest[2..3], Said::Unparseable)).unwrap();
    assert_eq!(second.standing(&run, Some(0)).unwrap().failed, 2);
    assert_eq!(second.forget_failed(&run).unwrap(), 2);
    let standing = Standing { total: 10, done: 2, unparseable: 1, failed: 0, tokens: 6 };
    assert_eq!(second.standing(&run, Some(0)).unwrap(), standing);
    assert_eq!(second.claim(&run, 0, 9).unwrap(), rest[..2]);
}

fn the_first_result_comes_back_as_it_was(place: &str) {
    let mut db = open(place);
    let run = stored(&mut db, "first", &[2]);
    assert_eq!(db.items(&run, 0).unwrap(), [item(0), item(1)]);
    let [one, two, stray] = [0, 1, 2].map(|item| Job { arm: 0, set: 0, repeat: 1, item });
    let huge = Answer { reply: Some("é\0".repeat(1 << 20)), score: None, ..answer(Said::MaybeInclude) };
    let bare = Answer { reply: None, ..answer(Said::Exclude) };
    db.put(&run, &[(two, huge.clone()), (two, answer(Said::Failed))]).unwrap();
    db.put(&run, &[(two, answer(Said::Failed)), (one, bare.clone())]).unwrap();
    assert!(db.put(&run, &answers(&[stray], Said::Include)).is_err());
    assert!(db.results(&run, 0, 0).unwrap() == [(one, bare), (two, huge)]);
    assert_eq!(db.standing(&run, Some(0)).unwrap(), Standing { total: 4, done: 2, tokens: 6, ..Standing::default() });
    let newest = db.runs().unwrap().remove(0);
    assert_eq!((newest.id.as_str(), newest.seed), ("first", u64::MAX));
}

fn check(place: &str) {
    workers_that_start_together_share_every_job_once(place);
    claims_end_with_their_connection(place);
    the_first_result_comes_back_as_it_was(place);
}

#[test]
fn sqlite_keeps_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    check(folder.path().join("new/é.sqlite").to_str().unwrap());
}

#[test]
fn postgres_keeps_the_contract() {
    let Some(server) = server::Postgres::start() else { return };
    check(&server.url);
}
