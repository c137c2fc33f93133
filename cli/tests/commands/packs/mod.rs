//! Packs in real git repositories, reached by `file://` and by HTTP on loopback.

mod forge;
mod over_http;
mod repositories;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::machine::{MOSAIC, Machine};

/// A person's machine, with `mosaic` and git on its `PATH`.
pub struct Laptop(pub Machine);

impl Laptop {
    pub fn fresh() -> Self {
        let machine = Machine::fresh();
        std::os::unix::fs::symlink(MOSAIC, machine.program("mosaic")).unwrap();
        fs::write(machine.user.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n")
            .unwrap();
        Self(machine)
    }

    pub fn initialized() -> Self {
        let laptop = Self::fresh();
        laptop.succeed("mosaic init");
        laptop
    }

    /// Gives a machine that has only this one's settings and lock, as a clone of dotfiles would.
    pub fn colleague(&self) -> Self {
        let other = Self::fresh();
        fs::create_dir_all(&other.0.home).unwrap();
        for name in ["mosaic.toml", "mosaic.lock"] {
            fs::copy(self.0.home.join(name), other.0.home.join(name)).unwrap();
        }
        other
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.0.shell(script);
        command.env("PATH", format!("{}:/usr/bin:/bin", self.0.program("").display()));
        command
    }

    fn run(&self, script: &str) -> Output {
        self.shell(script).output().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, script: &str) -> String {
        said(self.run(script), 0)
    }

    /// The command has to end in an error that says `words`, and leave the home as it was.
    #[track_caller]
    fn refuse(&self, script: &str, words: &str) -> String {
        let before = files_in(&self.0.home);
        let said = said(self.run(script), 2);
        assert!(said.contains(words), "{script}: {said}");
        assert!(files_in(&self.0.home) == before, "{script} changed the home");
        said
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.home.join(path)).unwrap()
    }

    pub fn packs(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        files_in(&self.0.home.join("packs"))
    }
}

/// Returns both streams of a command that has to end with this status.
#[track_caller]
fn said(output: Output, status: i32) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

/// Gives each file's mode and bytes, by its path in the folder.
fn files_in(top: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut files = BTreeMap::new();
    let mut pending = vec![top.to_owned()];
    while let Some(path) = pending.pop() {
        let metadata = fs::symlink_metadata(&path).unwrap();
        if metadata.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let file = (metadata.permissions().mode(), fs::read(&path).unwrap());
            files.insert(path.strip_prefix(top).unwrap().to_owned(), file);
        }
    }
    files
}
