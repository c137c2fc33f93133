//! One command over several harnesses. Each is planned and written alone, so that a faulty one stops only itself.

use super::event::LinkEvent;
use super::plan::LinkPlan;
use super::record::LinksRecord;
use super::report::LinkReport;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::{Error, Result};

pub(super) struct LinkBatch<'a> {
    pub store: &'a Store<'a>,
    pub action: Action,
    /// The number of the change that this one reverts.
    pub undoes: Option<u32>,
    pub dry_run: bool,
}

impl LinkBatch<'_> {
    /// Returns the report and the change's number in the history. It fails if any harness does, once the rest are done.
    pub(super) fn run(
        &self,
        harnesses: &[Harness],
        build: impl Fn(&Home, Harness, &mut LinkPlan) -> Result<()>,
    ) -> Result<(LinkReport, Option<u32>)> {
        let Self { store, dry_run, .. } = *self;
        // A fault of the home's own is no harness's.
        store.read(|_| LinksRecord::read(store))?;
        let mut report = LinkReport { harnesses: Vec::new(), changed: false, steps: Vec::new() };
        let mut event = LinkEvent::new(store, self.action, self.undoes);
        let mut failures = Vec::new();
        for &harness in harnesses {
            let plan = match LinkPlan::carry_out(store, dry_run, |home, plan| build(home, harness, plan)) {
                Ok(plan) => plan,
                Err(error) => {
                    failures.push((harness, error));
                    continue;
                }
            };
            let mut folders = plan.last.folders(harness);
            folders.retain(|dir, _| plan.taken_over.as_ref() != Some(dir));
            let steps = plan.steps(dry_run);
            if event.note(store, harness, &folders, &plan.next.folders(harness)) {
                event.files.extend(steps.iter().map(|step| (store.context.display(&step.path), step.kind)));
            }
            if self.action != Action::Unlink || !folders.is_empty() || !steps.is_empty() {
                report.harnesses.push(harness);
            }
            report.changed |= !plan.is_empty();
            report.steps.extend(steps);
            plan.notices.into_iter().for_each(|notice| store.notify(notice));
        }
        // An undo that failed somewhere is not yet done, so the next one tries it again.
        let is_history =
            if self.undoes.is_some() { failures.is_empty() } else { !event.harnesses().is_empty() };
        let number = (is_history && !dry_run).then(|| self.remember(&event)).flatten();
        self.failure(&report.harnesses, failures).map_or(Ok((report, number)), Err)
    }

    /// The links stand whether or not this works.
    fn remember(&self, event: &LinkEvent) -> Option<u32> {
        let say = |error| {
            let message = format!("this change is made, but the history cannot list it: {error}");
            self.store.notify(Notice::new(NoticeCode::Skipped, message));
        };
        event.write(self.store).map_err(say).ok()
    }

    /// Makes one error of the first failure. Its message carries the rest, since an error is all that a program gets.
    fn failure(&self, done: &[Harness], failures: Vec<(Harness, Error)>) -> Option<Error> {
        let (_, first) = failures.first()?;
        let mut error = first.clone();
        for (harness, other) in failures.iter().filter(|(_, other)| other != first) {
            let hint = other.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
            error.message += &format!("\n{harness} fails too: {other}{hint}");
        }
        if !done.is_empty() {
            let names =
                |list: Vec<Harness>| list.into_iter().map(Harness::name).collect::<Vec<_>>().join(", ");
            let failed = names(failures.iter().map(|(harness, _)| *harness).collect());
            let done = names(done.to_vec());
            let action = self.action.name();
            error.message += &if self.dry_run {
                format!("\n`{action}` would fail for {failed}, and work for {done}")
            } else {
                format!("\n`{action}` failed for {failed}, and is done for {done}")
            };
        }
        Some(error)
    }
}
