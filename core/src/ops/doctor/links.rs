//! Each harness's assessment as findings, and the repair of faulty links.

use super::programs;
use crate::Result;
use crate::base::fs;
use crate::base::host::Host;
use crate::base::notice::{Notice, NoticeCode};
use crate::checks::{Finding, FindingCode, Findings};
use crate::delivery::assessment::Assessment;
use crate::delivery::fault::{Fault, FaultKind};
use crate::delivery::link::{self, LinkState};
use crate::harness::{Facts, Harness};
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::link::LinkRequest;
use crate::ops::operation::Operation;

const FIX: &str = "run `mosaic doctor --fix`";

pub(crate) fn check(store: &Store, present: &[Assessment], findings: &mut Findings) {
    if present.is_empty() {
        let programs: Vec<_> =
            Harness::supported().flat_map(Harness::facts).map(|facts| facts.program).collect();
        let fix = format!(
            "install one of {}; `mosaic doctor --repo-only` checks a repository without any",
            programs.join(", ")
        );
        findings.push(Finding::new(FindingCode::HarnessAbsent, "no harness is on PATH", fix));
    }
    for Assessment { harness, link, faults, .. } in present {
        let Ok(facts) = harness.facts() else { continue };
        if *link == LinkState::Unlinked {
            let message = format!("a bare `{}` gets no contract and no guard", facts.program);
            let fix = format!("run `mosaic link {harness}`");
            findings.push(Finding::new(FindingCode::HarnessUnlinked, message, fix).about(*harness));
        }
        for fault in faults {
            // Whatever keeps the contract from being composed, or a file from being read, may have a finding already.
            let is_known = matches!(fault.kind, FaultKind::Unrefreshable | FaultKind::Unreadable)
                && fault.path.as_deref().is_some_and(|path| findings.has_error_at(path));
            for finding in judge(store, facts, *harness, fault).into_iter().filter(|_| !is_known) {
                findings.push(Finding { path: fault.path.clone(), line: fault.line, ..finding });
            }
        }
    }
}

fn judge(store: &Store, facts: Facts, harness: Harness, fault: &Fault) -> Vec<Finding> {
    let Fault { cause, fix, bare, launched, .. } = fault;
    let of_link = |cause: &str| match bare.any() {
        true => format!("a bare `{}` gets {bare}: {cause}", facts.program),
        false => format!("{}: {cause}", facts.title),
    };
    let mendable = |code| match fs::exists(store.fs, &store.path(layout::MANIFEST)) {
        Ok(true) => Finding::new(code, of_link(cause), FIX).fixable(true),
        _ => Finding::new(
            code,
            of_link(cause),
            "run `mosaic init --link`, or `mosaic unlink` to do without Mosaic",
        ),
    };
    let on_link = match fault.kind {
        // The checks of the home report these.
        FaultKind::Home => return Vec::new(),
        FaultKind::Unreadable => return vec![Finding::new(FindingCode::Unreadable, cause, fix)],
        FaultKind::Switch => bare.any().then(|| Finding::new(FindingCode::LinkShadowed, of_link(cause), fix)),
        FaultKind::Stale | FaultKind::Missing => Some(mendable(FindingCode::LinkStale)),
        FaultKind::ProgramMissing => Some(mendable(FindingCode::HookBroken)),
        FaultKind::Unrefreshable => {
            let message = of_link(&format!("the link cannot be refreshed: {cause}"));
            Some(Finding::new(FindingCode::LinkStale, message, fix))
        }
    };
    let on_launch = launched.any().then(|| {
        Finding::new(FindingCode::LaunchImpaired, format!("`mosaic {harness}` gets {launched}: {cause}"), fix)
    });
    on_link.into_iter().chain(on_launch).map(|finding| finding.about(harness)).collect()
}

/// Links again whatever is linked and faulty, and returns those harnesses.
pub(crate) fn repair(store: &Store, dry_run: bool, host: &dyn Host) -> Result<Vec<Harness>> {
    let program = store.path(layout::PROGRAM);
    let has_spare = store.context.program.as_ref().is_some_and(|own| *own != program);
    let is_broken = has_spare && programs::hook_fails(store, host);
    if is_broken && !dry_run {
        // Its size and time may be those of a sound copy, so only its absence gets it replaced.
        store.fs.remove_file(&program)?;
    }
    let is_faulty = |harness: &Harness| {
        link::status(store, *harness).is_ok_and(|status| match status.state {
            LinkState::Stale | LinkState::Missing | LinkState::ProgramMissing => true,
            LinkState::Current | LinkState::Shadowed => is_broken,
            LinkState::Unlinked => false,
        })
    };
    let mut faulty: Vec<_> = Harness::supported().filter(is_faulty).collect();
    faulty.retain(|&harness| {
        let outcome = LinkRequest { harnesses: vec![harness], allow_git: false, dry_run }.run(store);
        let say = |error| {
            store.notify(Notice::new(NoticeCode::Delivery, format!("cannot link {harness} again: {error}")))
        };
        outcome.map_err(say).is_ok()
    });
    Ok(faulty)
}
