//! `scopedInstructions`: what the hook after a tool call adds, once the agent has touched a file with instructions.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::hook::HookReply;
use super::operation::Operation;
use crate::base::digest::Digest;
use crate::base::fs::{self, Kind};
use crate::delivery::{launch_files, link};
use crate::harness::Harness;
use crate::harness::driver::protocol::{check_input_size, parse_input};
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::{Asset, AssetKind};
use crate::home::shelves;
use crate::home::store::Store;
use crate::{Code, Result, guard};

/// The names under which the harnesses' tools take one file.
const PATH_ARGUMENTS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];
const SEPARATOR: &str = "\n";

/// Answers the hook that follows a tool call. Each instruction is sent once in a conversation. An input without a tool
/// says that the conversation was compacted, and so has lost what was sent.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScopedInstructionsRequest {
    pub harness: Harness,
    /// The JSON that the harness wrote to the hook.
    pub input: String,
}

impl Operation for ScopedInstructionsRequest {
    const NAME: &str = "scopedInstructions";
    type Response = HookReply;

    fn run(self, store: &Store) -> Result<HookReply> {
        let driver = self.harness.driver()?;
        check_input_size(&self.input)?;
        let input: Value = parse_input(&self.input)?;
        let sent = SentInstructions::of(store, &input)?;
        if input["tool_name"].is_null() {
            sent.forget()?;
            return Ok(HookReply { output: String::new() });
        }
        let touched = self.touched_files(store, &input);
        let catalog = if touched.is_empty() {
            Default::default()
        } else {
            shelves::catalog_of(store, AssetKind::Instruction)
        };
        let holds = |asset: &&Asset| {
            PathScope::of(&asset.front, &asset.file)
                .ok()
                .flatten()
                .is_some_and(|scope| touched.iter().any(|path| scope.covers(path)))
        };
        let config_dir = link::config_dir_of(store, self.harness)?;
        let due: Vec<_> = catalog
            .of_kind(AssetKind::Instruction)
            .filter(holds)
            .filter(|asset| driver.own.twin_of(&config_dir, asset).is_none())
            .filter(|asset| sent.is_new(asset))
            .collect();
        let text = within(driver.assets.hook_text_bytes.unwrap_or(usize::MAX), &due);
        let event = input["hook_event_name"].as_str().unwrap_or_default();
        Ok(HookReply { output: driver.protocol.after_tool_output(event, &text) })
    }
}

impl ScopedInstructionsRequest {
    /// Names each file from its repository's root, and from the working folder.
    fn touched_files(&self, store: &Store, input: &Value) -> Vec<String> {
        let cwd = store.context.cwd.join(input["cwd"].as_str().unwrap_or_default());
        let named = PATH_ARGUMENTS
            .iter()
            .filter_map(|name| input["tool_input"][name].as_str())
            .map(|path| cwd.join(path));
        let used = guard::used_paths(store, self.harness, &self.input).unwrap_or_default();
        let real = |path: &Path| fs::resolve(store.fs, path).ok();
        let real_cwd = real(&cwd);
        let mut names = Vec::new();
        for file in named.chain(used.into_iter().map(|(path, _)| path)).filter_map(|path| real(&path)) {
            if fs::kind_of(store.fs, &file) == Ok(Some(Kind::File)) {
                let root = fs::repository_root(store.fs, file.parent().unwrap_or(&file)).ok().flatten();
                let inside = root
                    .into_iter()
                    .chain(real_cwd.as_deref())
                    .filter_map(|base| file.strip_prefix(base).ok());
                names.extend(inside.map(|path| path.to_string_lossy().into_owned()));
            }
        }
        names
    }
}

/// Joins the instructions. Each for which there is no room is named, for the agent to read.
fn within(limit: usize, due: &[&Asset]) -> String {
    let mut texts: Vec<_> = due.iter().map(|asset| asset.as_message()).collect();
    let mut size: usize = texts.iter().map(|text| text.len() + SEPARATOR.len()).sum();
    let mut longest_first: Vec<_> = texts.iter_mut().zip(due).collect();
    longest_first.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
    for (text, asset) in longest_first {
        if size > limit.saturating_add(SEPARATOR.len()) {
            let pointer = format!(
                "Read {} now. Its instructions hold for the file that you just used.\n",
                asset.file.display()
            );
            size = size + pointer.len() - text.len();
            *text = pointer;
        }
    }
    texts.join(SEPARATOR)
}

/// What one conversation has been sent, as an empty file for each text, among the launch files.
struct SentInstructions<'a> {
    store: &'a Store<'a>,
    root: PathBuf,
    /// A harness that does not name its conversation gets each instruction every time.
    folder: Option<PathBuf>,
}

impl<'a> SentInstructions<'a> {
    /// A subagent has a conversation of its own.
    fn of(store: &'a Store, input: &Value) -> Result<Self> {
        let root = launch_files::root(store)?;
        let name =
            |session: &str| format!("sent-{:.16}", Digest::of(format!("{session}\0{}", input["agent_id"])));
        Ok(Self { store, folder: input["session_id"].as_str().map(|session| root.join(name(session))), root })
    }

    /// Marks the instruction as sent. Of two hooks that run side by side only one can create the mark.
    fn is_new(&self, asset: &Asset) -> bool {
        let Some(folder) = &self.folder else { return true };
        if fs::create_dirs(self.store.fs, folder, fs::PRIVATE_DIR).is_ok_and(|created| !created.is_empty()) {
            launch_files::prune(self.store, &self.root, self.store.host);
        }
        let mark = folder.join(format!("{:.16}", Digest::of(&asset.text)));
        !self
            .store
            .fs
            .create_file(&mark, b"", fs::PRIVATE_FILE)
            .is_err_and(|error| error.code == Code::AlreadyExists)
    }

    fn forget(&self) -> Result<()> {
        self.folder.as_ref().map_or(Ok(()), |folder| fs::remove_all(self.store.fs, folder))
    }
}
