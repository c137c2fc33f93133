//! What only running a program can tell: a harness's version, and whether the linked hooks' guard works.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::Result;
use crate::base::host::{Ending, Exit, Host, Start};
use crate::checks::{Finding, FindingCode, secrets};
use crate::delivery::link::{self, LinkState};
use crate::delivery::version::{self, InstalledVersion};
use crate::harness::Harness;
use crate::harness::driver::releases::VersionSupport;
use crate::home::layout;
use crate::home::store::Store;

/// Runs processes, each to its end or to a time-out, in an empty folder in place of their `cwd`.
pub type Runner = fn(&[Start]) -> Vec<Exit>;

/// The host of a caller that brings only a runner.
pub(super) struct RunnerHost(pub Runner);

impl Host for RunnerHost {
    fn run(&self, starts: &[Start], _: Duration) -> Result<Vec<Exit>> {
        Ok(self.0(starts))
    }
}

const TIMEOUT: Duration = Duration::from_secs(10);

/// The guard only judges this, and must deny it under that gate.
const FORBIDDEN: &str = "git commit --no-verify";
const GATE: &str = "gate:no-bypass";

fn start(store: &Store, program: &Path, arguments: Vec<String>) -> Start {
    Start {
        program: program.to_owned(),
        arguments,
        env: store.context.env.clone(),
        cwd: store.context.cwd.clone(),
    }
}

/// A host that cannot run programs finds nothing.
pub(crate) fn check(store: &Store, host: &dyn Host) -> Vec<Finding> {
    let installed = Harness::supported()
        .filter_map(|harness| Some((harness, harness.find_program(store.fs, store.context)?)));
    let (harnesses, starts): (Vec<_>, Vec<_>) =
        installed.map(|(harness, program)| (harness, version::question(store, harness, &program))).unzip();
    let exits = harnesses.into_iter().zip(&starts).zip(host.run(&starts, TIMEOUT).unwrap_or_default());
    let versions = exits.filter_map(|((harness, start), exit)| {
        Some(judge_version(harness, &exit)?.at(&start.program).about(harness))
    });
    versions.chain(check_hook(store, host)).collect()
}

fn judge_version(harness: Harness, exit: &Exit) -> Option<Finding> {
    let driver = harness.driver().ok()?;
    let facts = driver.facts;
    let least = &driver.releases.ranges.first()?.least;
    match exit.version() {
        Some(version) => outdated(harness, &InstalledVersion::judged(&driver.releases, version)),
        // A wrapper may answer with anything, and a busy machine late.
        None if matches!(exit.ending, Ending::Failed(_)) => {
            let message = format!("`{} --version` {}", facts.program, outcome(exit));
            Some(Finding::new(FindingCode::HarnessBroken, message, facts.install_hint()))
        }
        None => {
            let message = format!("`{} --version` {}", facts.program, outcome(exit));
            Some(Finding::new(
                FindingCode::HarnessVersionUnknown,
                message,
                format!("see that it is {least} or newer"),
            ))
        }
    }
}

/// A newer major version is no known fault, so it is left to the notice of a launch.
pub(super) fn outdated(harness: Harness, installed: &InstalledVersion) -> Option<Finding> {
    let is_old = matches!(installed.support, VersionSupport::TooOld { .. });
    let (message, hint) = installed.concern(harness).filter(|_| is_old)?;
    Some(Finding::new(FindingCode::HarnessOutdated, message, hint))
}

fn outcome(exit: &Exit) -> String {
    let said = exit.output.lines().find(|line| !line.trim().is_empty()).map(secrets::mask);
    let said = said.map(|line| format!(", saying \"{:.120}\"", line.trim())).unwrap_or_default();
    match &exit.ending {
        Ending::Succeeded => format!("ended{said}"),
        Ending::Failed(status) => format!("failed ({status}){said}"),
        Ending::TimedOut => "did not end in time".to_owned(),
    }
}

pub(crate) fn hook_fails(store: &Store, host: &dyn Host) -> bool {
    check_hook(store, host).is_some()
}

/// Every link calls the same program, so it is tried once. One that is gone is for the link's status to report.
fn check_hook(store: &Store, host: &dyn Host) -> Option<Finding> {
    let states: Vec<_> = Harness::supported()
        .flat_map(|harness| link::status(store, harness))
        .map(|status| status.state)
        .collect();
    let program = store.path(layout::PROGRAM);
    if states.iter().all(|state| *state == LinkState::Unlinked)
        || states.contains(&LinkState::ProgramMissing)
        || crate::base::fs::exists(store.fs, &program) != Ok(true)
    {
        return None;
    }
    let call = json!({ "tool_input": { "command": FORBIDDEN }, "tool_name": "Bash" });
    // This denial is no agent's, so it stays out of the guard's log.
    let script = format!(r#"printf %s "$0" | XDG_STATE_HOME={} "$@""#, crate::home::store::NOWHERE);
    let mut arguments = vec!["-c".to_owned(), script, call.to_string()];
    arguments.extend(link::guard_command(store, Harness::Generic));
    let exit = host.run(&[start(store, "/bin/sh".as_ref(), arguments)], TIMEOUT).ok()?.pop()?;
    let denies = matches!(exit.ending, Ending::Failed(_)) && exit.output.contains(GATE);
    (!denies).then(|| {
        let message = format!(
            "linked harnesses call this guard, and given `{FORBIDDEN}` to deny, it {}",
            outcome(&exit)
        );
        Finding::new(FindingCode::HookBroken, message, "run `mosaic doctor --fix`").at(program).fixable(true)
    })
}
