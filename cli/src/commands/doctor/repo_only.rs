//! `mosaic doctor --repo-only`.

use mosaic_core::Result;
use mosaic_core::doctor::DoctorRepoRequest;

use super::{chart, findings};
use crate::args::Format;
use crate::output;
use crate::session::Session;

/// Returns whether the repository passed.
pub fn run(session: &Session, format: Format) -> Result<bool> {
    let report = session.report(DoctorRepoRequest::default(), format, |report| {
        let parts = [
            chart::instructions(session, &report.instructions),
            findings::list(session, &report.findings, false),
            findings::accepted(session, &report.accepted),
            findings::summary(&report.findings),
        ];
        output::print(&parts.concat())
    })?;
    Ok(report.passed)
}
