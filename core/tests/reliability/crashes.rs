//! Every scenario under every fault, and the proof that the suite notices a missing flush.

use std::collections::BTreeSet;
use std::path::Path;

use mosaic_core::fs::MemoryFs;

use crate::explore::{Explorer, Verdict};
use crate::scenarios::{self, Scenario};
use crate::sim::{Call, FlushSite, Sim};
use crate::world;

fn crash(explorer: &mut Explorer) -> Verdict {
    explorer.crash_everywhere()?;
    explorer.crash_while_taking_back()
}

/// With `--nocapture` this prints the counts in `docs/reliability.md`.
fn survives(scenario: Scenario) {
    let mut explorer = Explorer::new(&scenario, None);
    if let Err(fault) = crash(&mut explorer).and_then(|()| explorer.fail_everywhere()) {
        panic!("{}: {fault}", scenario.name);
    }
    let calls = explorer.calls().len();
    let states = explorer.distinct_states();
    println!("{}: {calls} calls, {:?}, {states} distinct states", scenario.name, explorer.counts);
}

macro_rules! survive {
    ($($scenario:ident),*) => {$(
        #[test]
        fn $scenario() {
            survives(scenarios::$scenario());
        }
    )*};
}

survive!(
    install,
    lived_in_upgrade,
    migration,
    undoing,
    config_through_link,
    pruning,
    recovery,
    recovery_after_an_edit,
    damaged_journal,
    pack_adding,
    pack_updating,
    pack_removing
);

/// Finds every call of `flush` in the store and in `fs::replace` by reading the source, so that none goes
/// untested.
fn flush_sites() -> Vec<FlushSite> {
    let files = [
        ("core/src/home/store/commit.rs", include_str!("../../src/home/store/commit.rs")),
        ("core/src/home/store/recover.rs", include_str!("../../src/home/store/recover.rs")),
        ("core/src/base/fs/mod.rs", include_str!("../../src/base/fs/mod.rs")),
    ];
    let sites = |(file, source): (&'static str, &'static str)| {
        (1..)
            .zip(source.lines())
            .filter(|(_, line)| line.contains(".flush("))
            .map(move |(line, _)| (file, line))
    };
    files.into_iter().flat_map(sites).collect()
}

#[test]
fn leaving_out_any_one_flush_is_caught() {
    let scenarios = scenarios::ALL.map(|scenario| scenario());
    let sites = flush_sites();
    let calls: Vec<_> = scenarios.iter().map(|scenario| Explorer::new(scenario, None).calls()).collect();
    for call in calls.iter().flatten() {
        assert!(!matches!(call, Call::Flush(site) if !sites.contains(site)), "{call:?} is not listed");
    }
    for site in sites {
        let mut faults = scenarios.iter().filter_map(|scenario| {
            Some((scenario.name, crash(&mut Explorer::new(scenario, Some(site))).err()?))
        });
        let (name, fault) = faults.next().unwrap_or_else(|| panic!("nothing needs the flush at {site:?}"));
        println!("without {site:?}, {name}: {fault}");
    }
}

#[test]
fn the_number_of_flushes_does_not_grow_with_the_files() {
    let flushes = |files: usize| {
        let fs = world::installed();
        for n in 0..files {
            fs.insert(format!("/v2/guides/{n}/guide.md"), world::file("text"));
        }
        let sim = Sim::observing(fs, &|_: &MemoryFs, _, _: &Path| {});
        world::upgrade(&sim, "/v2").unwrap();
        sim.calls.take().into_iter().filter(|call| matches!(call, Call::Flush(_))).count()
    };
    assert_eq!(BTreeSet::from([0, 40].map(flushes)), [4].into());
}
