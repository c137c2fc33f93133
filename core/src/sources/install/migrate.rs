//! The extra steps that take a home over from the earlier installer, which had a bash and a TypeScript
//! version.
//!
//! What it shipped is unknown, so the rest is an ordinary upgrade in which whatever differs is saved.

use crate::base::fs::Kind;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::record;
use crate::home::entry::Entry;
use crate::home::layout;
use crate::home::plan::{Plan, Reason};
use crate::home::store::Home;
use crate::{Code, Error, Result};

/// Reads the earlier installer's version. Version 1 had no version file.
fn version(home: &Home) -> Result<u32> {
    let path = home.store.path(layout::VERSION_FILE);
    let Some(text) = home.text(layout::VERSION_FILE)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(1);
    };
    let version: u32 = text.trim().parse().map_err(|_| {
        Error::new(Code::InvalidValue, "this should hold the earlier installer's version, a whole number")
            .at(&path)
            .hint("write 1, 2 or 3 in it")
    })?;
    record::check_format(version, layout::LAYOUT_VERSION, &path)?;
    Ok(version.max(1))
}

pub(crate) fn plan(plan: &mut Plan) -> Result<()> {
    let version = version(plan.home)?;
    plan.migrating_from = Some(version);
    if version == 1 {
        retire_launchers(plan)?;
        // A `rails` folder holds scripts that hooks may still call. A `rails` link was only an alias of
        // `tools`.
        let rails = RelPath::new("rails")?;
        if plan.kind(&rails)? == Some(Kind::Symlink) {
            plan.set(&rails, Entry::Absent)?;
            plan.explain(&rails, Reason::Predecessor);
        }
    }
    carry_over_persona(plan)?;
    plan.set_aside(&RelPath::new(layout::DEFAULTS)?, Reason::Predecessor)
}

fn retire_launchers(plan: &mut Plan) -> Result<()> {
    let bin = RelPath::new("bin")?;
    let entries = plan.names_in(Some(&bin))?;
    for (name, _) in entries.iter().filter(|(name, _)| name.starts_with("mosaic")) {
        plan.set_aside(&bin.join(name)?, Reason::Predecessor)?;
        plan.remove_if_empty(&bin)?;
    }
    Ok(())
}

fn carry_over_persona(plan: &mut Plan) -> Result<()> {
    let soul = RelPath::new(layout::SOUL)?;
    if plan.kind(&soul)?.is_none()
        && let Some(persona) = plan.user_file(&RelPath::new(layout::DEFAULTS)?.join(layout::SOUL)?)?
    {
        plan.write_user_file(&soul, None, persona.bytes().to_vec(), Reason::CarriedOver)?;
        let message =
            "SOUL.md is now the persona that the earlier installer shipped; review it, it may not be yours";
        plan.notify(Notice::new(NoticeCode::Review, message).at(plan.home.store.path(layout::SOUL)));
    }
    Ok(())
}
