//! The one place that runs the system's git.

use std::path::Path;
use std::process::{Command, Stdio};

use mosaic_core::unstable::host::GitOutput;
use mosaic_core::unstable::text;
use mosaic_core::{Error, Result};

/// Inside a git hook these name the hook's repository, and would outrank the folder that is asked for.
const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

pub(super) fn run(folder: &Path, arguments: &[&str]) -> Result<GitOutput> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let failure = |cause| Error::io("start this program", "git".as_ref(), cause).hint("install git");
    let output = command.output().map_err(failure)?;
    Ok(GitOutput {
        succeeded: output.status.success(),
        stdout: output.stdout,
        stderr: text::lossy(&output.stderr),
    })
}
