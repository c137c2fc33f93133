//! Turns a harness's tool call into the terms that the guard judges.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::action::{PathRead, TextSearch};
use super::budget::WorkBudget;
use super::corrected_path::corrected;
use super::judge::ToolCall;
use super::lookup::{Lookup, join};
use super::machine::Machine;
use super::rules::ToolName;
use crate::base::context::Context;
use crate::harness::Harness;
use crate::harness::driver::config_dir::strings;
use crate::harness::driver::protocol::{HookInput, check_input_size};
use crate::harness::driver::tools::ToolKind;
use crate::{Code, Error, Result};

impl HookInput {
    pub(super) fn read(harness: Harness, text: &str) -> Result<Self> {
        check_input_size(text)?;
        harness.hook_protocol().read_call(text)
    }

    /// Returns the folder that the agent works in.
    pub(super) fn folder(&self, context: &Context) -> PathBuf {
        join(&context.cwd, self.cwd.as_deref().unwrap_or_default())
    }

    /// A tool that no rule can be about gives `None`.
    pub(super) fn call(&self, harness: Harness, machine: &Machine) -> Result<Option<ToolCall<'_>>> {
        let context = machine.context;
        // Where several tools share a name, the call's arguments tell which one it is.
        let named = harness.tools().filter(|tool| tool.names.contains(&self.tool_name.as_str()));
        let folder = self.folder(context);
        let Some(tool) = named.min_by_key(|tool| self.optional(tool.main_argument()).is_none()) else {
            return Ok(self.mcp_name(harness).map(|name| ToolCall::Mcp {
                name,
                spelled: &self.tool_name,
                folder,
            }));
        };
        Ok(match tool.kind {
            ToolKind::MaybeShell { command } => {
                self.optional(command).map(|command| ToolCall::Shell { command, folder })
            }
            ToolKind::Shell { command, folder: argument } => {
                let inner = argument.and_then(|name| self.optional(name)).unwrap_or_default();
                Some(ToolCall::Shell {
                    command: self.required(command)?,
                    folder: locate(inner, &folder, context),
                })
            }
            ToolKind::Edit { path, mention } => {
                let path = self.required(path)?.trim();
                let path = mention.and_then(|mark| path.strip_prefix(mark)).unwrap_or(path);
                Some(ToolCall::Edit {
                    paths: vec![locate(path, &folder, context)],
                    arguments: &self.tool_input,
                })
            }
            ToolKind::CorrectingEdit { path, searches } => {
                let path = self.required(path)?;
                let lookup = Lookup::new(machine.fs, WorkBudget::for_input(0, machine.deadline));
                let located = locate(path.trim(), &folder, context);
                Some(ToolCall::Edit {
                    paths: corrected(path, located, &folder, searches, &lookup),
                    arguments: &self.tool_input,
                })
            }
            ToolKind::Patch { text } => Some(ToolCall::Patch { text: self.required(text)?, folder }),
            ToolKind::Read { paths } => {
                let lookup = Lookup::new(machine.fs, WorkBudget::for_input(0, machine.deadline));
                let given = paths.iter().filter_map(|name| self.optional(name));
                // Several harnesses correct a path, and for the others the corrections lead nowhere.
                let reached = given.flat_map(|path| {
                    let mentioned = locate(path.trim().trim_start_matches('@'), &folder, context);
                    corrected(path, mentioned, &folder, false, &lookup)
                });
                let reads = reached.map(|path| PathRead { path, search: None }).collect();
                Some(ToolCall::Read { reads, folder })
            }
            ToolKind::Search { path, include, shows_lines } => shows_lines(&self.tool_input).then(|| {
                let mut search = TextSearch {
                    expressions: self.optional("pattern").map(str::to_owned).into_iter().collect(),
                    enters_folders: true,
                    skips_ignored: self.tool_input["no_ignore"] != true,
                    ..TextSearch::default()
                };
                let globs = include.iter().filter_map(|name| self.optional(name));
                globs.flat_map(str::split_whitespace).for_each(|glob| search.add_glob(glob));
                let mut places: Vec<_> = strings(&self.tool_input[path]).collect();
                if places.is_empty() {
                    places.push(self.optional(path).unwrap_or_default());
                }
                let search = Rc::new(search);
                let read = |place: &str| PathRead {
                    path: locate(place.trim_start_matches('@'), &folder, context),
                    search: Some(Rc::clone(&search)),
                };
                ToolCall::Read { reads: places.into_iter().map(read).collect(), folder }
            }),
            ToolKind::Mcp { .. } => None,
        })
    }

    fn mcp_name(&self, harness: Harness) -> Option<ToolName> {
        /// No provider takes a name that needs more, and each reading costs a match.
        const MAX_READINGS: usize = 32;
        let stated = ["server_name", "tool_name"].map(|key| self.mcp_context[key].as_str());
        if let [Some(server), Some(tool)] = stated {
            return Some(ToolName(vec![format!("{server}/{tool}")]));
        }
        let mut readings = Vec::new();
        for tool in harness.tools() {
            let ToolKind::Mcp { prefix, separator } = tool.kind else { continue };
            let Some(name) =
                self.tool_name.get(..self.tool_name.floor_char_boundary(256))?.strip_prefix(prefix)
            else {
                continue;
            };
            for (end, _) in name.match_indices(separator).take(MAX_READINGS) {
                let (server, tool) = (&name[..end], &name[end + separator.len()..]);
                // A plugin's server has the plugin's name before its own.
                let in_plugin = server.strip_prefix("plugin_").unwrap_or_default();
                let own = in_plugin.match_indices('_').map(|(start, _)| &in_plugin[start + 1..]);
                readings.extend(own.chain([server]).map(|server| format!("{server}/{tool}")));
            }
        }
        readings.truncate(MAX_READINGS);
        (!readings.is_empty()).then_some(ToolName(readings))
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
