use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use mosaic_core::harness::Harness;
use tempfile::TempDir;

pub const MOSAIC: &str = env!("CARGO_BIN_EXE_mosaic");

pub struct Machine {
    root: TempDir,
    /// The user's home folder, whose name needs quoting.
    pub user: PathBuf,
    pub home: PathBuf,
}

impl Machine {
    pub fn fresh() -> Self {
        let root = tempfile::tempdir().unwrap();
        let user = root.path().join("it's a \"$HOME\"");
        fs::create_dir(&user).unwrap();
        fs::create_dir(root.path().join("bin")).unwrap();
        let machine = Self { root, home: user.join(".config/mosaic"), user };
        let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/commands/stand-in");
        for harness in Harness::supported() {
            std::os::unix::fs::symlink(&stand_in, machine.program(harness.name())).unwrap();
        }
        machine
    }

    pub fn initialized() -> Self {
        let machine = Self::fresh();
        machine.succeed(&["init"], "");
        machine
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.root.path().join("bin").join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.user).env("PATH", self.root.path().join("bin"));
        command.current_dir(&self.user).stdin(Stdio::null());
        command
    }

    /// Runs a script, in which each harness only prints a version.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-ec", script]).env("STAND_IN", "echo 999.0.0");
        command
    }

    /// `script` is what a harness does if it is started.
    pub fn mosaic(&self, arguments: &[&str], script: &str) -> Command {
        let mut command = self.command(MOSAIC);
        command.args(arguments).env("STAND_IN", script);
        command
    }

    pub fn succeed(&self, arguments: &[&str], script: &str) -> String {
        let output = self.mosaic(arguments, script).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// A session that has printed one line, which is returned, and lasts until its input is closed.
    pub fn session(&self, arguments: &[&str], script: &str) -> (Child, String) {
        let mut command = self.mosaic(arguments, &format!("{script}; read -r _"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (child, line.trim_end().to_owned())
    }
}

#[track_caller]
pub fn assert_refused(output: &Output, words: &str) {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
}
