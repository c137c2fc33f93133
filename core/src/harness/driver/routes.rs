//! A harness's routes: how the contract and the guard get into it on a launch and by a link.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use super::args::LaunchArgs;
use super::blockers::Blocker;
use super::calls::{Calls, portable_line};
use super::config_dir::ConfigDir;
use super::switches::Switch;
use super::tree::{FileTree, TreeLeaf};
use crate::Result;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::harness::edit::members::JsonMember;
use crate::harness::edit::toml::TomlEntry;
use crate::home::catalog::Catalog;
use crate::home::grant::Grant;
use crate::home::pack_settings::Declaration;
use crate::home::settings::McpServer;

/// The name of a link's copy of the contract, in the home's state.
pub(crate) const LINKED_CONTRACT: &str = "contract.md";

/// The folder there that holds a link's trees.
pub(crate) const LINKED_TREES: &str = "trees";

pub(crate) trait Routes: Sync {
    /// Lists what a link adds whole, relative to the config folder.
    fn own_paths(&self) -> &'static [&'static str];

    /// Lists the user's files there that hold the guard's hook or can switch it off.
    fn guard_files(&self) -> &'static [&'static str];

    /// Names the user's file there in which a link would put the contract, if it needs one.
    fn host_file(&self) -> Option<&'static str> {
        None
    }

    /// Whether the harness takes nothing for a single launch, so that a launch relies on the link.
    fn launch_needs_link(&self) -> bool {
        false
    }

    /// Adds to the user's arguments whatever delivers the payload once, linked or not.
    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()>;

    /// Lists the items that deliver the payload to a bare start. Each comes after those it refers to.
    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()>;

    /// Some harnesses read a link before their start hook has refreshed it. This returns what such a one has read.
    fn copy_read_at_start(&self, _config_dir: &ConfigDir, _payload: &Payload) -> Option<ReadCopy> {
        None
    }

    /// Splits the law into as many parts as the harness needs hooks to carry it to a subagent.
    fn subagent_parts(&self, law: &[String]) -> Vec<String> {
        vec![law.join("\n")]
    }

    /// Says what to delete by hand to be rid of a link whose home is gone.
    fn leftovers(&self, dir: &Path) -> String {
        let paths = self.own_paths().iter().map(|path| dir.join(path).display().to_string());
        paths.collect::<Vec<_>>().join(" and ")
    }

    /// Lists the folders that launches have had to leave in the config folder, each with its symlink to launch files.
    fn launch_leftovers(&self, _config_dir: &ConfigDir) -> Vec<(PathBuf, PathBuf)> {
        Vec::new()
    }

    /// Says what the user should know before the link is taken back.
    fn unlink_notice(&self, _config_dir: &ConfigDir) -> Option<Notice> {
        None
    }
}

/// The copy of the contract that a harness has read, beside what that copy should say now.
pub(crate) struct ReadCopy {
    pub read: String,
    pub current: String,
}

/// What Mosaic delivers.
#[derive(Default)]
pub(crate) struct Payload {
    pub contract: String,
    /// The constitution and each policy, labelled: the least that a subagent gets.
    pub law: Vec<String>,
    /// The user's own instructions that always hold, labelled.
    pub instructions: Vec<String>,
    /// The contract without its scoped packs, if it has any. A link holds this, being one set of files for every folder.
    pub unscoped_contract: Option<String>,
    /// What the scoped packs add to that, labelled. On a bare start, a hook sends it.
    pub scoped: Vec<String>,
    pub servers: BTreeMap<String, McpServer>,
    /// The pack of each server that is not the home's own.
    pub server_packs: BTreeMap<String, Declaration>,
    /// The mistake in each server that is left out, by name.
    pub server_faults: BTreeMap<String, crate::Error>,
    /// The home's path, as people read it.
    pub origin: String,
    pub grant: Grant,
    pub catalog: Catalog,
    /// Whether the harness needs the hook that follows a tool call.
    pub has_scoped_instructions: bool,
    /// The config folders that share the link which is being planned.
    pub linked_folders: Vec<PathBuf>,
}

/// Somewhere private to put a file that a harness will read.
pub(crate) trait FileSink {
    fn keep(&mut self, name: &str, text: String) -> PathBuf;

    /// Keeps a folder, and returns its path. A link reaches it by `name`, which stays the same as the tree changes.
    fn keep_named_tree(&mut self, name: &str, tree: FileTree) -> PathBuf;

    /// Keeps a script, and returns the arguments that have `/bin/sh` run it. The script's own may follow them.
    fn keep_script(&mut self, name: &str, text: String) -> Vec<String> {
        vec![self.keep(name, text).display().to_string()]
    }
}

pub(crate) struct Launch {
    pub calls: Calls,
    pub yolo: bool,
    /// The installed version, where that is known.
    pub version: Option<Version>,
    /// Whether this home has a link in the configuration folder.
    pub linked: bool,
    /// The switches in effect that bear on a launch.
    pub blockers: Vec<Blocker>,
    /// Whether the arguments start a conversation, which alone can go without the contract or the guard.
    pub converses: bool,
    /// Where the folders of launch files go.
    pub root: PathBuf,
    /// The trees that a link keeps current already, by their folder's name, each with the symlink that leads to it.
    pub linked_trees: BTreeMap<String, PathBuf>,
    pub args: LaunchArgs,
    pub env: BTreeMap<String, String>,
    pub files: BTreeMap<PathBuf, String>,
    pub symlinks: BTreeMap<PathBuf, PathBuf>,
    pub notices: Vec<Notice>,
}

impl Launch {
    /// Starts a plan for a conversation with no arguments, in a harness of which nothing is known.
    pub(crate) fn new(calls: Calls, root: PathBuf) -> Self {
        Self {
            calls,
            yolo: false,
            version: None,
            linked: false,
            blockers: Vec::new(),
            converses: true,
            root,
            linked_trees: BTreeMap::new(),
            args: LaunchArgs::new(Vec::new()),
            env: BTreeMap::new(),
            files: BTreeMap::new(),
            symlinks: BTreeMap::new(),
            notices: Vec::new(),
        }
    }

    /// Puts files in a folder that is named by their names and content.
    pub(crate) fn keep_folder(&mut self, files: Vec<(&str, String)>) -> PathBuf {
        self.keep_tree(FileTree::of_files(files))
    }

    pub(crate) fn keep_tree(&mut self, tree: FileTree) -> PathBuf {
        let name = tree.folder_name();
        if let Some(linked) = self.linked_trees.get(&name) {
            return linked.clone();
        }
        let folder = self.root.join(name);
        self.put_tree(&folder, tree);
        folder
    }

    pub(crate) fn put_tree(&mut self, folder: &Path, tree: FileTree) {
        for (name, leaf) in tree.leaves {
            match leaf {
                TreeLeaf::File(text) => drop(self.files.insert(folder.join(name), text)),
                TreeLeaf::Symlink(target) | TreeLeaf::Copy { source: target, .. } => {
                    drop(self.symlinks.insert(folder.join(name), target))
                }
            }
        }
    }

    pub(crate) fn meets(&self, switch: &Switch) -> bool {
        self.blockers.iter().any(|blocker| blocker.switch.id == switch.id)
    }

    /// Leaves the user's arguments as they are.
    pub(crate) fn pass_through(&mut self) {
        self.route("none", "this subcommand starts no conversation");
        self.converses = false;
    }

    /// Tells the user that `option` starts the session somewhere that Mosaic's files are not.
    pub(crate) fn elsewhere(&mut self, option: &str) {
        self.note(&format!(
            "with `{option}` the session runs elsewhere, and local files do not reach there: it has your contract \
             and the guard only if Mosaic is linked on that machine"
        ));
    }

    /// Tells the debug log which route the launch takes, and why.
    pub(crate) fn route(&self, route: &str, because: &str) {
        log::debug!("route: {route}, because {because}");
    }

    pub(crate) fn note(&mut self, message: &str) {
        self.notices.push(Notice::new(NoticeCode::Delivery, message));
    }
}

impl FileSink for Launch {
    fn keep(&mut self, name: &str, text: String) -> PathBuf {
        self.keep_folder(vec![(name, text)]).join(name)
    }

    fn keep_named_tree(&mut self, _name: &str, tree: FileTree) -> PathBuf {
        self.keep_tree(tree)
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
    Entries(Vec<TomlEntry>),
    /// Members of objects in the user's JSON settings.
    Members(Vec<JsonMember>),
}

pub(crate) struct Link {
    pub calls: Calls,
    /// This harness's folder in the home's state.
    pub state: PathBuf,
    /// Whether the user lets personal text into a git work tree.
    pub allow_git: bool,
    /// Another harness that would get what is put in this one's host file.
    pub other_reader: Option<Harness>,
    pub items: Vec<LinkItem>,
    /// The folders in the home's state to which items lead.
    pub trees: Vec<(PathBuf, FileTree)>,
    pub notices: Vec<Notice>,
}

impl Link {
    pub(crate) fn place(&mut self, path: PathBuf, content: LinkContent) {
        self.items.push(LinkItem { path, content });
    }

    pub(crate) fn place_files(&mut self, folder: &Path, files: Vec<(&str, String)>) {
        for (name, text) in files {
            self.place(folder.join(name), LinkContent::File(text));
        }
    }

    /// Has a symlink lead to a tree, unless the tree is empty.
    pub(crate) fn place_tree(&mut self, path: PathBuf, name: &str, tree: FileTree) {
        if !tree.is_empty() {
            let target = self.keep_named_tree(name, tree);
            self.place(path, LinkContent::Symlink(target));
        }
    }

    /// The text stays in the home, since a configuration folder is often in a dotfiles repository.
    pub(crate) fn place_contract(&mut self, path: PathBuf, text: String) {
        let target = self.keep(LINKED_CONTRACT, text);
        self.place(path, LinkContent::Symlink(target));
    }
}

impl FileSink for Link {
    fn keep(&mut self, name: &str, text: String) -> PathBuf {
        let path = self.state.join(name);
        self.place(path.clone(), LinkContent::File(text));
        path
    }

    fn keep_named_tree(&mut self, name: &str, tree: FileTree) -> PathBuf {
        let folder = self.state.join(LINKED_TREES).join(tree.folder_name());
        self.place(self.state.join(name), LinkContent::Symlink(folder.clone()));
        self.trees.push((folder, tree));
        self.state.join(name)
    }

    /// A harness starts a server with no shell, so the one that runs the script expands `~/` too.
    fn keep_script(&mut self, name: &str, text: String) -> Vec<String> {
        let path = self.keep(name, text);
        let path = self.calls.spell(&path);
        if path.starts_with("~/") {
            vec!["-c".into(), portable_line(&[".", &path]), "sh".into()]
        } else {
            vec![path]
        }
    }
}

impl Payload {
    pub(crate) fn linked_contract(&self) -> &str {
        self.unscoped_contract.as_ref().unwrap_or(&self.contract)
    }

    /// Returns the contract for a file that people come across.
    pub(crate) fn linked_copy(&self) -> String {
        self.introduced(self.linked_contract())
    }

    /// Returns the same for a harness that expands `@imports` and drops comments anywhere but in code.
    pub(crate) fn literal_copy(&self) -> String {
        let text = self.linked_contract();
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

    /// Returns the home that a linked copy says it comes from, as people read it.
    pub(crate) fn origin_of(copy: &str) -> Option<&str> {
        copy.strip_prefix("Mosaic writes this contract from ")?
            .lines()
            .next()?
            .rsplit_once(", so ")
            .map(|(home, _)| home)
    }

    fn introduced(&self, text: &str) -> String {
        format!("Mosaic writes this contract from {}, so make any change there.\n\n{text}", self.origin)
    }
}

/// Formats a value as the text of a JSON file.
pub(crate) fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}
