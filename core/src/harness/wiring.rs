//! A launch and a link, as an adapter describes them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::calls::shell_line;
use super::{Calls, Harness, LaunchArgs, Payload};
use crate::base::digest::Digest;
use crate::base::notice::{Notice, NoticeCode};

/// Somewhere private to put a file that a harness will read.
pub(super) trait FileSink {
    fn keep(&mut self, name: &str, text: String) -> PathBuf;
}

pub(crate) struct Launch {
    pub calls: Calls,
    pub yolo: bool,
    /// Whether this home has a link in the configuration folder.
    pub linked: bool,
    /// Where the folders of launch files go.
    pub root: PathBuf,
    pub args: LaunchArgs,
    pub env: BTreeMap<String, String>,
    pub files: BTreeMap<PathBuf, String>,
    pub notices: Vec<Notice>,
}

impl Launch {
    /// Puts files in a folder that is named by their names and content.
    pub(super) fn keep_folder(&mut self, files: Vec<(&str, String)>) -> PathBuf {
        let listing: String = files.iter().map(|(name, text)| format!("{name}\0{text}\0")).collect();
        let folder = self.root.join(format!("{:.16}", Digest::of(listing)));
        self.files.extend(files.into_iter().map(|(name, text)| (folder.join(name), text)));
        folder
    }

    /// For the user's own choice to do without hooks, which a launch respects.
    pub(super) fn unguarded(&mut self, cause: &str) {
        self.note(&format!("the guard is off in this session, because {cause}"));
    }

    pub(super) fn note(&mut self, message: &str) {
        self.notices.push(Notice::new(NoticeCode::Delivery, message));
    }
}

impl FileSink for Launch {
    fn keep(&mut self, name: &str, text: String) -> PathBuf {
        self.keep_folder(vec![(name, text)]).join(name)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LinkItem {
    pub path: PathBuf,
    pub content: LinkContent,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum LinkContent {
    /// A file of Mosaic's own.
    File(String),
    Symlink(PathBuf),
    /// A managed block in the user's Markdown.
    Block(String),
    /// One handler per event in the user's JSON hooks file.
    Hooks(Vec<(&'static str, Value)>),
    /// Entries in the user's TOML.
    Entries(Vec<super::edit::toml::TomlEntry>),
}

pub(crate) struct Link {
    pub calls: Calls,
    /// This harness's folder in the home's state.
    pub state: PathBuf,
    /// Whether the user lets personal text into a git work tree.
    pub allow_git: bool,
    /// Who else would get what is put in the adapter's host file.
    pub other_reader: Option<Harness>,
    pub items: Vec<LinkItem>,
    pub notices: Vec<Notice>,
}

impl Link {
    pub(super) fn place(&mut self, path: PathBuf, content: LinkContent) {
        self.items.push(LinkItem { path, content });
    }

    pub(super) fn place_files(&mut self, folder: &Path, files: Vec<(&str, String)>) {
        for (name, text) in files {
            self.place(folder.join(name), LinkContent::File(text));
        }
    }

    /// The text stays in the home, since a configuration folder is often in a dotfiles repository.
    pub(super) fn place_contract(&mut self, path: PathBuf, text: String) {
        let target = self.keep("contract.md", text);
        self.place(path, LinkContent::Symlink(target));
    }
}

impl FileSink for Link {
    fn keep(&mut self, name: &str, text: String) -> PathBuf {
        let path = self.state.join(name);
        self.place(path.clone(), LinkContent::File(text));
        path
    }
}

impl Payload {
    /// The contract for a file that people come across.
    pub(super) fn linked_copy(&self) -> String {
        self.introduced(&self.contract)
    }

    /// The same for a harness that expands `@imports` and drops comments anywhere but in code.
    pub(super) fn literal_copy(&self) -> String {
        let text = &self.contract;
        let imports = text.match_indices('@').any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric));
        if !imports && !text.contains("<!--") {
            return self.linked_copy();
        }
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest.max(2) + 1);
        self.introduced(&format!(
            "Follow all of it; the fence only keeps it verbatim.\n\n{fence}\n{text}{fence}\n"
        ))
    }

    fn introduced(&self, text: &str) -> String {
        format!("Mosaic writes this contract from {}, so make any change there.\n\n{text}", self.origin)
    }

    /// The MCP servers as `{name: {command, args}}`. A server's variables often hold secrets, so they go
    /// into a private script that starts it, and stay out of argument lists and configuration folders.
    pub(super) fn server_commands(&self, sink: &mut dyn FileSink) -> Map<String, Value> {
        let mut servers = Map::new();
        for (name, server) in &self.servers {
            let (mut command, mut args) = (server.command.as_str(), server.args.clone());
            if !server.env.is_empty() {
                let export = |(name, value)| format!("export {}\n", shell_line(&[format!("{name}={value}")]));
                let exports: String = server.env.iter().map(export).collect();
                let script = format!("{exports}exec {} \"$@\"\n", shell_line(&[command]));
                args.insert(0, sink.keep(&format!("mcp-{name}.sh"), script).display().to_string());
                command = "/bin/sh";
            }
            servers.insert(name.clone(), json!({ "args": args, "command": command }));
        }
        servers
    }
}

/// A JSON file's text.
pub(super) fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}
