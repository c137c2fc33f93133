//! Whether a repository's policy file may be opened. Anyone may have written it, or the link in its place.

use std::path::Path;

use crate::base::fs;
use crate::guard::lookup::Lookup;
use crate::guard::machine::Machine;
use crate::{Code, Error, Result};

/// Where a repository keeps its policy.
pub(crate) const REPOSITORY_POLICY: &str = ".mosaic/policy.toml";

const ADMINISTRATOR: u32 = 0;

pub(crate) fn is_repository_policy(path: &Path) -> bool {
    path.ends_with(REPOSITORY_POLICY)
}

/// Whether the file or its folder belongs to someone who owns neither the user's home nor the folder that the
/// agent works in. A container's user often differs from the owner of the project that is mounted in it.
pub(super) fn is_another_users(
    path: &Path,
    working_folder: &Path,
    machine: &Machine,
    lookup: &Lookup,
) -> bool {
    let owns = |owner, folder: &Path| machine.fs.owner(&lookup.real(folder)) == Some(owner);
    let mut owners = path.ancestors().take(2).filter_map(|path| machine.fs.owner(path));
    owners.any(|owner| {
        owner != ADMINISTRATOR
            && !owns(owner, working_folder)
            && !machine.context.user_home().is_ok_and(|home| owns(owner, &home))
    })
}

/// Refuses a link to anything but a TOML file of the same repository. A parser's complaint quotes what it read, so
/// a link to a file of secrets would show them to the agent.
pub(super) fn check_link(folder: &Path, machine: &Machine, lookup: &Lookup) -> Result<()> {
    let path = folder.join(REPOSITORY_POLICY);
    let real_folder = lookup.real(folder);
    let target = lookup.real(&path);
    if target == real_folder.join(REPOSITORY_POLICY) {
        return Ok(());
    }
    let root = fs::repository_root(machine.fs, &real_folder)?.unwrap_or(&real_folder);
    // A repository of dotfiles has every secret of the user's inside it.
    let holds_home = machine.context.user_home().is_ok_and(|home| lookup.real(&home).starts_with(root));
    let is_own = target.starts_with(root) && !holds_home && !target.starts_with(lookup.real(machine.home));
    let name = target.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if is_own && name.ends_with(".toml") && !name.contains("credentials") && !name.contains("secret") {
        return Ok(());
    }
    Err(Error::new(
        Code::InvalidPolicy,
        "this is a link to something other than the repository's own rules, so it is not opened",
    )
    .at(path)
    .hint("put the rules in the file itself, or in the home's policy/"))
}
