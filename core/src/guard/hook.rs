//! Reads the tool call that a harness hands to its pre-tool hook.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::judge::ToolCall;
use super::lookup::join;
use crate::base::context::Context;
use crate::base::limits;
use crate::harness::Harness;
use crate::{Code, Error, Result};

/// A tool that the guard judges, and the arguments that matter.
#[derive(Clone, Copy)]
enum Tool {
    Shell {
        folder: Option<&'static str>,
    },
    /// A shell tool with other uses, in which it has no command.
    MaybeShell,
    Edit {
        path: &'static str,
    },
    Patch {
        text: &'static str,
    },
}

fn tool(harness: Harness, name: &str) -> Option<Tool> {
    use Harness::{Claude, Codex, Gemini, Generic, Opencode, Pi};
    Some(match (harness, name) {
        (Claude | Codex, "Bash") | (Pi, "bash") => Tool::Shell { folder: None },
        (Claude, "Monitor" | "PowerShell") | (Pi, "powershell") => Tool::MaybeShell,
        (Claude, "Write" | "Edit" | "MultiEdit") | (Gemini, "write_file" | "replace") => {
            Tool::Edit { path: "file_path" }
        }
        (Claude, "NotebookEdit") => Tool::Edit { path: "notebook_path" },
        (Codex, "apply_patch") => Tool::Patch { text: "command" },
        (Opencode, "bash") => Tool::Shell { folder: Some("workdir") },
        (Opencode, "write" | "edit" | "multiedit") => Tool::Edit { path: "filePath" },
        (Opencode, "apply_patch" | "patch") => Tool::Patch { text: "patchText" },
        (Pi, "write" | "edit") => Tool::Edit { path: "path" },
        (Gemini, "run_shell_command") => Tool::Shell { folder: Some("dir_path") },
        // Any other tool may send the names and arguments of whichever harness it resembles.
        (Generic, _) => {
            return [Claude, Codex, Pi, Gemini].into_iter().find_map(|harness| tool(harness, name));
        }
        _ => return None,
    })
}

#[derive(Deserialize)]
pub(crate) struct HookInput {
    cwd: Option<String>,
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
}

impl HookInput {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.len() as u64 > limits::HOOK_INPUT_BYTES {
            let message = format!(
                "the hook's input is over the limit of {}",
                limits::describe(limits::HOOK_INPUT_BYTES)
            );
            return Err(Error::new(Code::TooLarge, message).hint("do the work in smaller steps"));
        }
        serde_json::from_str(text).map_err(|cause| {
            Error::new(Code::InvalidJson, format!("the hook's input is not a tool call: {cause}"))
                .hint("send a JSON object with `cwd`, `tool_name` and `tool_input`")
        })
    }

    /// The folder that the agent works in.
    pub(crate) fn folder(&self, context: &Context) -> PathBuf {
        join(&context.cwd, self.cwd.as_deref().unwrap_or_default())
    }

    /// `None` for a tool that neither runs commands nor changes files.
    pub(crate) fn call(&self, harness: Harness, context: &Context) -> Result<Option<ToolCall<'_>>> {
        let Some(tool) = tool(harness, &self.tool_name) else { return Ok(None) };
        let folder = self.folder(context);
        Ok(Some(match tool {
            Tool::MaybeShell => {
                return Ok(self.optional("command").map(|command| ToolCall::Shell { command, folder }));
            }
            Tool::Shell { folder: key } => {
                let inner = key.and_then(|key| self.optional(key)).unwrap_or_default();
                ToolCall::Shell {
                    command: self.required("command")?,
                    folder: locate(inner, &folder, context),
                }
            }
            Tool::Edit { path } => {
                let path = self.required(path)?.trim();
                // Pi also takes a path as it is mentioned in a prompt.
                let path = path.strip_prefix('@').filter(|_| harness == Harness::Pi).unwrap_or(path);
                ToolCall::Edit { path: locate(path, &folder, context) }
            }
            Tool::Patch { text } => ToolCall::Patch { text: self.required(text)?, folder },
        }))
    }

    fn optional(&self, key: &str) -> Option<&str> {
        self.tool_input.get(key)?.as_str()
    }

    fn required(&self, key: &str) -> Result<&str> {
        self.optional(key).ok_or_else(|| {
            Error::new(
                Code::InvalidRequest,
                format!("the call to `{}` has no text in `{key}`", self.tool_name),
            )
            .hint("give the tool that argument; if the harness has renamed it, update Mosaic")
        })
    }
}

/// Tools expand `~` and `file://` themselves.
fn locate(path: &str, folder: &Path, context: &Context) -> PathBuf {
    let path = path.strip_prefix("file://").unwrap_or(path);
    match (path.strip_prefix("~/").or((path == "~").then_some("")), context.user_home()) {
        (Some(rest), Ok(home)) => join(&home, rest),
        _ => join(folder, path),
    }
}
