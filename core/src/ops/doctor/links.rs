//! Whether each harness is there and linked, as `link` judges it, and the repair of links.

use super::programs;
use crate::base::fs;
use crate::base::host::Host;
use crate::base::notice::{Notice, NoticeCode};
use crate::checks::{Finding, FindingCode, Findings};
use crate::delivery::link::{self, LinkState, LinkStatus};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::{Home, Store};
use crate::ops::link::LinkRequest;
use crate::ops::operation::Operation;
use crate::{Code, Result};

const FIX: &str = "run `mosaic doctor --fix`";

pub(crate) fn check(home: &Home, findings: &mut Findings) {
    for harness in Harness::supported() {
        match link::status_in(home, harness).and_then(|status| judge(home.store, status)) {
            Ok(Some(finding)) => findings.push(finding.about(harness)),
            Ok(None) => {}
            // Whatever keeps the contract from being composed has a finding already.
            Err(error) if error.path.as_deref().is_some_and(|path| findings.has_error_at(path)) => {}
            Err(error) if error.code == Code::BlockDamaged => {
                findings.push(Finding::from_error(FindingCode::LinkStale, error).about(harness));
            }
            Err(error) => findings.push(Finding::from_error(FindingCode::Unreadable, error)),
        }
    }
}

fn judge(
    store: &Store,
    LinkStatus { harness, state, path, cause, .. }: LinkStatus,
) -> Result<Option<Finding>> {
    let facts = harness.facts()?;
    let named = path.as_ref().map(|path| format!("{}: ", store.context.display(path))).unwrap_or_default();
    let cause = cause.as_deref().map(|cause| cause.strip_prefix(&named).unwrap_or(cause)).unwrap_or_default();
    let faulty = |code| {
        let message = format!("{}: {cause}", facts.title);
        match fs::exists(store.fs, &store.path(layout::MANIFEST)) {
            Ok(true) => Finding::new(code, message, FIX).fixable(true),
            _ => Finding::new(
                code,
                message,
                "run `mosaic init --link`, or `mosaic unlink` to do without Mosaic",
            ),
        }
    };
    let finding = match state {
        LinkState::Current => return Ok(None),
        LinkState::Unlinked if harness.is_installed(store.fs, store.context) => {
            let message = format!("a bare `{}` gets no contract", facts.program);
            Finding::new(FindingCode::HarnessUnlinked, message, format!("run `mosaic link {harness}`"))
        }
        LinkState::Unlinked => Finding::new(
            FindingCode::HarnessAbsent,
            format!("{} is not on PATH", facts.title),
            facts.install_hint(),
        ),
        LinkState::Stale | LinkState::Missing => faulty(FindingCode::LinkStale),
        LinkState::ProgramMissing => faulty(FindingCode::HookBroken),
        LinkState::Shadowed => {
            let message = format!("this hides the link from a bare `{}`: {cause}", facts.program);
            Finding::new(
                FindingCode::LinkShadowed,
                message,
                "remove that file or setting, unless you mean it",
            )
        }
    };
    Ok(Some(Finding { path, ..finding }))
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
