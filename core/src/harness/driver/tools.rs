//! A harness's tools, as far as the guard has to know them.

use serde_json::Value;

pub(crate) struct Tool {
    /// The names under which the hook is told of it.
    pub names: &'static [&'static str],
    pub kind: ToolKind,
}

/// What a tool does. Each text is the name of the argument that holds that part of a call.
#[derive(Clone, Copy)]
pub(crate) enum ToolKind {
    Shell {
        command: &'static str,
        folder: Option<&'static str>,
    },
    /// A shell tool with other uses, in which it has no command.
    MaybeShell {
        command: &'static str,
    },
    /// `mention` is a mark that the tool drops from the start of a path.
    Edit {
        path: &'static str,
        mention: Option<char>,
    },
    /// An edit tool that corrects its path after the hook has seen it. It drops a leading `@` and decodes `%20`, and
    /// if it `searches`, takes a path that is not there for the end of one further down.
    CorrectingEdit {
        path: &'static str,
        searches: bool,
    },
    Patch {
        text: &'static str,
    },
    /// Any of these arguments may name the file.
    Read {
        paths: &'static [&'static str],
    },
    /// Looks for the expression in `pattern`, in hidden files too but not in ignored ones. `path` may be a list.
    Search {
        path: &'static str,
        include: &'static [&'static str],
        shows_lines: fn(arguments: &Value) -> bool,
    },
    /// Stands for every tool of an MCP server, whose name is the prefix, the server, the separator and the tool.
    Mcp {
        prefix: &'static str,
        separator: &'static str,
    },
}

impl Tool {
    pub(crate) const fn shell(names: &'static [&'static str], folder: Option<&'static str>) -> Self {
        Self { names, kind: ToolKind::Shell { command: "command", folder } }
    }

    pub(crate) const fn edit(names: &'static [&'static str], path: &'static str) -> Self {
        Self { names, kind: ToolKind::Edit { path, mention: None } }
    }

    pub(crate) const fn read(names: &'static [&'static str], paths: &'static [&'static str]) -> Self {
        Self { names, kind: ToolKind::Read { paths } }
    }

    pub(crate) const fn search(names: &'static [&'static str], include: &'static [&'static str]) -> Self {
        Self { names, kind: ToolKind::Search { path: "path", include, shows_lines: |_| true } }
    }

    pub(crate) const fn mcp(prefix: &'static str, separator: &'static str) -> Self {
        Self { names: &[], kind: ToolKind::Mcp { prefix, separator } }
    }

    /// Returns the name of the argument that says what a call acts on.
    pub(crate) fn main_argument(&self) -> &'static str {
        match self.kind {
            ToolKind::Shell { command: name, .. }
            | ToolKind::MaybeShell { command: name }
            | ToolKind::Edit { path: name, .. }
            | ToolKind::CorrectingEdit { path: name, .. }
            | ToolKind::Search { path: name, .. }
            | ToolKind::Patch { text: name } => name,
            ToolKind::Read { paths } => paths.first().copied().unwrap_or_default(),
            ToolKind::Mcp { .. } => "",
        }
    }
}

/// The text that an edit tool would leave in a file, where its arguments settle that. Tools loosen their search for
/// a text that is not there exactly once, so such a call settles nothing.
pub(crate) fn edited_text(arguments: &Value, before: &str) -> Option<String> {
    const PAIRS: [[&str; 2]; 3] =
        [["old_string", "new_string"], ["oldString", "newString"], ["oldText", "newText"]];
    let listed = arguments["edits"].as_array().into_iter().flatten();
    let pairs = [arguments]
        .into_iter()
        .chain(listed)
        .flat_map(|edit| PAIRS.map(|pair| pair.map(|name| edit[name].as_str())));
    let pairs: Vec<_> = pairs.filter(|pair| *pair != [None; 2]).collect();
    match (arguments["content"].as_str(), &pairs[..]) {
        (Some(content), []) if arguments["edits"].is_null() => Some(content.to_owned()),
        (None, [[Some(old), Some(new)]]) if !old.is_empty() && before.matches(old).count() == 1 => {
            Some(before.replacen(old, new, 1))
        }
        _ => None,
    }
}
