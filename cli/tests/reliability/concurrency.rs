//! Many processes on one home.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::thread;

use crate::machine::{COMPOSE, Machine, Outcome, UPGRADE};

const PROCESSES: usize = 20;

#[test]
fn twenty_upgrades_and_twenty_readers_never_see_a_mixed_contract() {
    let machine = Machine::installed();
    let old = machine.succeed(COMPOSE);
    machine.succeed(UPGRADE);
    let (new, upgraded) = (machine.succeed(COMPOSE), machine.home());
    assert!(old.matches("of v1").count() == 3 && new.matches("of v2").count() == 3);

    thread::scope(|scope| {
        let (machine, old, new) = (&machine, &old, &new);
        let writers: Vec<_> = (0..PROCESSES)
            .map(|first| {
                scope.spawn(move || {
                    for turn in first..first + 4 {
                        machine.succeed(&format!("upgrade --once --source v{}", 1 + turn % 2));
                    }
                })
            })
            .collect();
        let writers = std::sync::Arc::new(writers);
        for _ in 0..PROCESSES {
            let writers = writers.clone();
            scope.spawn(move || {
                // Bounded, since readers that never pause could keep a writer waiting.
                for _ in (0..25)
                    .take_while(|&turn| turn == 0 || !writers.iter().all(|writer| writer.is_finished()))
                {
                    let contract = machine.succeed(COMPOSE);
                    assert!(contract == *old || contract == *new, "{contract}");
                }
            });
        }
    });
    machine.succeed(UPGRADE);
    assert!(machine.home() == upgraded, "something was left over, or saved as an edit");
}

#[test]
fn of_twenty_first_installs_exactly_one_installs() {
    let machine = Machine::new();
    let children: Vec<_> = (0..PROCESSES).map(|_| machine.command(&[], UPGRADE).spawn().unwrap()).collect();
    let outcomes: Vec<Outcome> =
        children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    let saying =
        |words| outcomes.iter().filter(|run| run.code == Some(0) && run.stdout.contains(words)).count();
    assert_eq!((saying("Installed"), saying("Nothing to change")), (1, PROCESSES - 1), "{outcomes:#?}");
}

#[test]
fn a_process_that_waits_for_the_lock_says_so_first_and_then_goes_on() {
    let machine = Machine::lived_in();
    for (arguments, held_exclusively) in [(COMPOSE, true), (UPGRADE, false)] {
        let before = machine.home();
        let lock = File::open(machine.path("home/.state/lock")).unwrap();
        if held_exclusively { lock.lock() } else { lock.lock_shared() }.unwrap();
        let mut child = machine.command(&[], arguments).spawn().unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
        let notice = stderr.next().unwrap().unwrap();
        assert!(notice.contains(&format!("waiting for process {} ", std::process::id())), "{notice}");
        assert!(child.try_wait().unwrap().is_none() && machine.home() == before);
        lock.unlock().unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
}

#[test]
fn readers_do_not_wait_for_each_other() {
    let machine = Machine::lived_in();
    let lock = File::open(machine.path("home/.state/lock")).unwrap();
    lock.lock_shared().unwrap();
    let outcome = machine.run(COMPOSE);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
}
