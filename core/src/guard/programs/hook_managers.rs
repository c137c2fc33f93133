//! The programs that install git's hooks and take them out again.

use std::path::PathBuf;

use crate::guard::action::Invocation;

/// The hooks that one manager keeps in one folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HookSet {
    manager: String,
    folder: PathBuf,
    types: Vec<String>,
}

pub(crate) enum Installing {
    In,
    Out,
}

impl HookSet {
    pub(crate) fn managed_by(invocation: &Invocation) -> Option<(Self, Installing)> {
        let manager =
            invocation.program.filter(|name| ["pre-commit", "prek", "lefthook", "husky"].contains(name))?;
        let arguments = invocation.arguments;
        let direction = match arguments.operands.first()?.text.as_str() {
            "install" if !invocation.is_guess && !arguments.has_any(&["--help", "-h"]) => Installing::In,
            "uninstall" => Installing::Out,
            _ => return None,
        };
        let types =
            arguments.values("-t").chain(arguments.values("--hook-type")).map(str::to_owned).collect();
        Some((Self { manager: manager.to_owned(), folder: invocation.folder.to_owned(), types }, direction))
    }
}
