//! A scratch folder with two releases of a framework and a lived-in home.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use mosaic_core::fs::{DiskFs, Fs, Kind, MemoryNode};
use tempfile::TempDir;

pub const MOSAIC: &str = env!("CARGO_BIN_EXE_mosaic");

pub type Tree = BTreeMap<PathBuf, MemoryNode>;

/// All that is under `root`, by relative path.
pub fn tree(fs: &dyn Fs, root: &Path) -> Tree {
    let mut nodes = Tree::new();
    for (name, kind) in fs.list(root).unwrap() {
        let path = root.join(&name);
        let mode = fs.stat(&path).unwrap().unwrap().mode;
        let node = match kind {
            Kind::File => MemoryNode::File { bytes: fs.read(&path, u64::MAX).unwrap().bytes, mode },
            Kind::Symlink => MemoryNode::Symlink { target: fs.read_link(&path).unwrap() },
            Kind::Special => MemoryNode::Special,
            Kind::Dir => {
                nodes.extend(
                    tree(fs, &path).into_iter().map(|(inner, node)| (Path::new(&name).join(inner), node)),
                );
                MemoryNode::Dir { mode }
            }
        };
        nodes.insert(name.into(), node);
    }
    nodes
}

pub struct Machine(TempDir);

impl Machine {
    /// From `v1` to `v2` files change, come and go, a file becomes a folder and a folder a file.
    pub fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        for (release, paths) in [
            ("v1", ["guides/old.md", "tools/a", "tools/b/in"]),
            ("v2", ["guides/new.md", "tools/a/in", "tools/b"]),
        ] {
            let resident = ["defaults/CONSTITUTION.md", "defaults/AGENTS.md", "runtime/generic/RUNTIME.md"];
            for path in resident.into_iter().chain(paths).chain(["tools/run"]) {
                machine.write(&format!("{release}/{path}"), &format!("{path} of {release}\n"));
            }
        }
        machine.chmod("v2/tools/run", 0o755);
        machine
    }

    pub fn installed() -> Self {
        let machine = Self::new();
        machine.succeed("upgrade --once --source v1");
        machine
    }

    /// `v1`, with files of the user's, edits to the framework's, and a link in place of one.
    pub fn lived_in() -> Self {
        let machine = Self::installed();
        for path in
            ["SOUL.md", "credentials.json", "memory/note.md", "AGENTS.md", "guides/old.md", "tools/b/mine"]
        {
            machine.write(&format!("home/{path}"), &format!("my {path}\n"));
        }
        fs::remove_file(machine.path("home/tools/run")).unwrap();
        symlink("../SOUL.md", machine.path("home/tools/run")).unwrap();
        machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    pub fn chmod(&self, relative: &str, mode: u32) {
        fs::set_permissions(self.path(relative), Permissions::from_mode(mode)).unwrap();
    }

    /// The home but for its history, which holds times.
    pub fn home(&self) -> Tree {
        let mut home = tree(&DiskFs, &self.path("home"));
        home.retain(|path, _| !path.starts_with(".state/history"));
        home
    }

    /// Runs Mosaic under `wrapper`. The time limit turns a hang into a failure.
    pub fn command(&self, wrapper: &[&str], arguments: &str) -> Command {
        let mut command = Command::new("/usr/bin/timeout");
        command.arg("120").args(wrapper).arg(MOSAIC).args(arguments.split(' '));
        command
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.0.path())
            .env("MOSAIC_HOME", self.path("home"));
        command.current_dir(self.0.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(&[], arguments).output().unwrap().into()
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "{arguments}: {outcome:?}");
        outcome.stdout
    }
}

#[derive(Debug)]
pub struct Outcome {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

pub const UPGRADE: &str = "upgrade --once --source v2";
pub const COMPOSE: &str = "compose-contract generic";
