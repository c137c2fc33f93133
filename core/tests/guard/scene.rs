//! A machine in memory: an installed home, a project on `feature`, and a clone on `main`.

use std::path::Path;

use mosaic_core::Result;
use mosaic_core::context::Context;
use mosaic_core::fs::{MemoryFs, MemoryNode};
use mosaic_core::guard::{Decision, GuardExplainRequest, GuardRequest};
use mosaic_core::harness::Harness;
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::upgrade::UpgradeRequest;
use serde_json::{Value, json};

pub const HOME: &str = "/home/u/.config/mosaic";
pub const PROJECT: &str = "/home/u/project";
pub const ALIASES: &str = "[alias]\n\tci = commit\n\tpf = \"push --force\" ; careful\n";

pub struct Scene {
    pub fs: MemoryFs,
    pub context: Context,
}

impl Scene {
    /// With no Mosaic home.
    pub fn bare() -> Self {
        let context = Context {
            env: [("HOME".into(), "/home/u".into())].into(),
            cwd: PROJECT.into(),
            ..Context::default()
        };
        let scene = Self { fs: MemoryFs::default(), context };
        for (folder, branch) in [(PROJECT, "feature"), ("/home/u/on-main", "main")] {
            scene.write(format!("{folder}/.git/HEAD"), format!("ref: refs/heads/{branch}\n"));
            scene
                .write(format!("{folder}/.git/refs/remotes/origin/HEAD"), "ref: refs/remotes/origin/trunk\n");
            for file in [
                "file.txt",
                "src/a",
                ".mosaic/policy.toml",
                ".git/hooks/pre-commit",
                ".git/hooks/pre-commit.sample",
            ] {
                scene.write(format!("{folder}/{file}"), "");
            }
        }
        scene.write("/home/u/husky/.git/config", "[core]\nhooksPath = .husky/_\n");
        scene.write("/home/u/husky/scripts/git/pre-push", "");
        scene.write("/home/u/.gitconfig", ALIASES);
        scene
    }

    pub fn new() -> Self {
        let scene = Self::bare();
        scene.run(UpgradeRequest::default()).unwrap();
        scene
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.fs.insert(path, MemoryNode::File { bytes: bytes.into(), mode: 0o644 });
    }

    pub fn link(&self, path: impl AsRef<Path>, target: &str) {
        self.fs.insert(path, MemoryNode::Symlink { target: target.into() });
    }

    pub fn store(&self) -> Store<'_> {
        Store::open(&self.fs, &self.context, &|_| {}).unwrap()
    }

    pub fn run<O: Operation>(&self, request: O) -> Result<O::Response> {
        request.run(&self.store())
    }

    pub fn explain(&self, command: &str) -> Decision {
        self.run(GuardExplainRequest { command: command.into(), cwd: None }).unwrap()
    }

    pub fn hook(&self, harness: Harness, tool: &str, input: Value) -> Result<Decision> {
        let input = json!({ "cwd": PROJECT, "tool_name": tool, "tool_input": input }).to_string();
        self.run(GuardRequest { harness, input })
    }

    /// The rules that deny a command.
    pub fn denies(&self, command: &str) -> Vec<String> {
        rules(&self.hook(Harness::Claude, "Bash", json!({ "command": command })).unwrap())
    }
}

pub fn rules(decision: &Decision) -> Vec<String> {
    decision.denials.iter().map(|denial| denial.rule.clone()).collect()
}
