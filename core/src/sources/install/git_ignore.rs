//! The `.gitignore` that a home starts with, so that `git add -A` takes only what is the user's and safe to share.

use crate::Result;
use crate::base::fs;
use crate::base::path::RelPath;
use crate::home::entry::{Entry, File};
use crate::home::layout;
use crate::home::plan::{Plan, Reason};
use crate::home::settings::Settings;
use crate::sources::source::Source;

/// Nothing of the user's is read from these, so they are left out whole.
const FRAMEWORK_FOLDERS: [&str; 4] = ["adapters", "examples", "runtime", "templates"];

pub(super) fn seed(plan: &mut Plan, source: &Source) -> Result<()> {
    let path = RelPath::new(layout::GIT_IGNORE)?;
    if plan.kind(&path)?.is_none() {
        plan.set(&path, Entry::File(File::new(contents(plan, source).into_bytes(), fs::PUBLIC_FILE)))?;
        plan.explain(&path, Reason::Seeded);
    }
    Ok(())
}

fn contents(plan: &Plan, source: &Source) -> String {
    let mut text =
        "# Mosaic wrote this once, and it is yours to edit.\n\n# Private, or for this machine only.\n"
            .to_owned();
    text.extend(layout::UNSHARED.map(|pattern| format!("/{pattern}\n")));
    if Settings::first_shared_secret(plan.home.store.fs, plan.home.store.root()).is_some() {
        text += &format!(
            "\n# This holds a secret. Move that to {}, then delete the next line.\n/{}\n",
            layout::LOCAL_SETTINGS,
            layout::SETTINGS
        );
    }
    text += "\n# Installed. `mosaic init` puts these back in a clone.\n";
    text.extend(FRAMEWORK_FOLDERS.map(|folder| format!("/{folder}/\n")));
    for path in source.files.keys() {
        if !path.as_str().split_once('/').is_some_and(|(top, _)| FRAMEWORK_FOLDERS.contains(&top)) {
            text += &format!("/{}\n", path.as_str().replace('[', "\\["));
        }
    }
    text
}
