//! How a harness is brought to honour the [`Grant`], and how `verify` sees that it does.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::args::LaunchArgs;
use super::config_dir::ConfigDir;
use super::probe::ScriptedCall;
use crate::home::grant::{FileUse, Grant};

/// The event at which a hook may approve a call that the harness would ask about. It follows the guard's event.
pub(crate) const APPROVAL_EVENT: &str = "PermissionRequest";

pub(crate) struct AccessRoute {
    /// Makes the call by which the model reads a file, as its runtime note tells it to.
    pub read: fn(path: &str) -> ScriptedCall,
    /// Only a harness that cannot read the guides in place has copies.
    pub copies: Option<GuideCopies>,
    /// Speaks to a call that the guard has passed. Without it, the guard's answer stands.
    pub answer: Option<fn(&PassedCall) -> Option<AccessAnswer>>,
    /// Whether a launch with these arguments needs `memory/` to exist.
    pub needs_memory_folder: fn(&LaunchArgs) -> bool,
}

impl AccessRoute {
    /// Describes a harness that reads and writes wherever the user can, so that there is nothing to grant.
    pub(crate) const fn unrestricted(read: fn(&str) -> ScriptedCall) -> Self {
        Self { read, copies: None, answer: None, needs_memory_folder: |_| false }
    }
}

pub(crate) struct GuideCopies {
    /// The folder that stands for the home, relative to the config folder.
    pub folder: &'static str,
    /// Makes the call that opens the folder to the model.
    pub open: fn() -> ScriptedCall,
}

type UsedPaths = Vec<(PathBuf, FileUse)>;

/// A tool call to which the guard has no objection.
pub(crate) struct PassedCall<'a> {
    pub config_dir: &'a ConfigDir<'a>,
    pub grant: &'a Grant,
    /// All that the harness wrote to the hook.
    pub input: &'a Value,
    /// Lists the paths that the call would change or may read, unless the guard cannot tell.
    pub used_paths: &'a dyn Fn() -> Option<UsedPaths>,
}

impl PassedCall<'_> {
    pub(crate) fn tool(&self) -> &str {
        self.input["tool_name"].as_str().unwrap_or_default()
    }

    /// Returns the path in one of the tool's arguments, made absolute and otherwise as it is spelled.
    pub(crate) fn path(&self, argument: &str) -> Option<PathBuf> {
        let path = self.input["tool_input"][argument].as_str()?;
        Some(match path.strip_prefix("~/") {
            Some(rest) => self.config_dir.context.user_home().ok()?.join(rest),
            None => Path::new(self.input["cwd"].as_str().unwrap_or_default()).join(path),
        })
    }

    pub(crate) fn is_granted(&self, path: &Path, wanted: FileUse) -> bool {
        self.grant.covers(self.config_dir.fs, path, wanted)
    }

    pub(crate) fn is_planning(&self) -> bool {
        self.input["permission_mode"] == "plan"
    }
}

pub(crate) enum AccessAnswer {
    /// The hook prints `output` to spare the call its prompt, once the `folders` exist.
    Allow { output: Value, folders: Vec<PathBuf> },
    /// The hook prints `output` to have the tool read a copy, once `name` in `folder` holds these bytes.
    Redirect { output: Value, folder: PathBuf, name: PathBuf, bytes: Vec<u8> },
    /// The harness can only grant more than Mosaic may, and this call would use the excess.
    Refuse(String),
}

impl AccessAnswer {
    /// Approves a call at the [`APPROVAL_EVENT`].
    pub(crate) fn approval(folders: Vec<PathBuf>) -> Self {
        let output = json!({ "decision": { "behavior": "allow" }, "hookEventName": APPROVAL_EVENT });
        Self::Allow { output: json!({ "hookSpecificOutput": output }), folders }
    }

    pub(crate) fn beyond_the_grant(path: &Path) -> Self {
        Self::Refuse(format!(
            "Mosaic lets you read the guides and keep notes in memory/, and this goes beyond that: {}\n  \
             Instead: ask the user, or show them the change that you propose.",
            path.display()
        ))
    }
}
