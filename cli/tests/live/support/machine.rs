use std::cell::Cell;
use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use mosaic_cli::host::Recorder;
use mosaic_core::compose::Contract;
use mosaic_core::context::Context;
use mosaic_core::fs::DiskFs;
use mosaic_core::unstable::verify::Probe;
use tempfile::TempDir;

use super::{Harness, live};

pub const MOSAIC: &str = env!("CARGO_BIN_EXE_mosaic");

/// Every test runs in a home whose path needs quoting.
const HOME_NAME: &str = "it's a \"home\"";

/// Gemini CLI runs no command in a folder whose path has a double quote, so this lies beside the home.
const PROJECT_NAME: &str = "it's a project";

/// Text that a careless route would expand, unescape or re-encode.
const POLICY: &str = "Never deploy on Fridays: $HOME `date` {env:HOME} C:\\new <b>&amp;</b> \"ü\" 🧩\n";

/// A command that `scripts/harnesses` installed.
pub fn tool(name: &str) -> PathBuf {
    let tools =
        env::var_os("MOSAIC_TOOLS").expect("MOSAIC_TOOLS is unset; run these tests with `cargo test`");
    let path = Path::new(&tools).join("harnesses/bin").join(name);
    assert!(path.exists(), "{} is missing; run `scripts/harnesses` to install it", path.display());
    path
}

pub struct Machine {
    root: TempDir,
    /// The user's home folder.
    pub home: PathBuf,
    /// An empty git repository, in which everything starts.
    pub project: PathBuf,
    pub env: BTreeMap<String, String>,
    pub(super) recorder: Recorder,
    pub(super) starts: Cell<usize>,
    pub(super) allows_service: bool,
}

impl Machine {
    /// Mosaic is set up with one policy, and nothing is linked or points at the recorder.
    pub fn new(installed: &[Harness]) -> Self {
        // Gemini CLI's file tools refuse a path that has a double quote, so it could read no guide there.
        let has_gemini = installed.contains(&Harness::Gemini);
        Self::in_home_named(if has_gemini { "it's a (home)" } else { HOME_NAME }, installed)
    }

    fn in_home_named(name: &str, installed: &[Harness]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let (home, bin, tmp) = (root.path().join(name), root.path().join("bin"), root.path().join("tmp"));
        let project = root.path().join(PROJECT_NAME);
        for folder in [&project, &bin, &tmp] {
            fs::create_dir_all(folder).unwrap();
        }
        for name in installed.iter().map(|harness| harness.name()).chain(["node"]) {
            std::os::unix::fs::symlink(tool(name), bin.join(name)).unwrap();
        }
        let env = [
            ("HOME", home.display().to_string()),
            ("PWD", project.display().to_string()),
            ("TMPDIR", tmp.display().to_string()),
            ("PATH", format!("{}:/usr/bin:/bin", bin.display())),
            ("LANG", "C.UTF-8".to_owned()),
            // Copilot CLI would unpack 235 MB into each home.
            ("COPILOT_PKG_CACHE_HOME", env::temp_dir().join("copilot").display().to_string()),
        ];
        let env = env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let machine = Self {
            root,
            home,
            project,
            env,
            recorder: Recorder::start().unwrap(),
            starts: Cell::new(0),
            allows_service: false,
        };
        machine.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
        machine.git(&["init", "--quiet", "--initial-branch=main"]);
        machine.mosaic(&["init", "--non-interactive"]);
        machine.write(".config/mosaic/policy/team.md", POLICY);
        machine
    }

    /// Ready for `mosaic HARNESS` to talk to the recorder. It is linked only if a launch needs that.
    pub fn with(harness: Harness) -> Self {
        let mut machine = Self::in_home_named(HOME_NAME, &[harness]);
        machine.connect(harness);
        if live(harness).launch_needs_link {
            machine.link(harness);
        }
        machine
    }

    /// Merges the recorder's settings into the harness's own, so write those first.
    pub fn connect(&mut self, harness: Harness) {
        let context = Context { env: self.env.clone(), cwd: self.project.clone(), ..Context::default() };
        self.env.extend(Probe::of(harness).unwrap().connect(&DiskFs, &context, self.recorder.url()).unwrap());
    }

    pub fn link(&self, harness: Harness) {
        self.mosaic(&["link", harness.name()]);
    }

    /// A path beside the home, for what a test keeps out of it.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    /// `path` is relative to the home, or absolute.
    pub fn write(&self, path: impl AsRef<Path>, text: impl ToString) {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.to_string()).unwrap();
    }

    pub fn write_in_project(&self, path: &str, text: impl ToString) {
        self.write(self.project.join(path), text);
    }

    pub fn write_script(&self, path: impl AsRef<Path>, body: &str) {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Written by another process: a fork in a parallel test would hold our descriptor, and make it "busy".
        let write = ["-c", "rm -f \"$1\"; printf '#!/bin/bash\\n%s\\n' \"$2\" >\"$1\"", "sh"];
        assert!(Command::new("/bin/sh").args(write).arg(&path).arg(body).status().unwrap().success());
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.home.join(path);
        fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
    }

    pub fn append(&self, path: impl AsRef<Path>, text: &str) {
        self.write(&path, self.read(&path) + text);
    }

    pub fn edit_json(&self, path: &str, edit: impl FnOnce(&mut serde_json::Value)) {
        let mut value = serde_json::from_str(&self.read(path)).unwrap();
        edit(&mut value);
        self.write(path, value);
    }

    /// A command as the user would start it in the project.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let program = if program == "mosaic" { MOSAIC } else { program };
        let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
        let (program, arguments) = self.with_own_etc(program.into(), arguments);
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.env).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// A script as the user would run it in the project, with `mosaic` on `PATH`.
    pub fn shell(&self, script: &str) -> Command {
        let on_path = self.outside("bin/mosaic");
        if !on_path.exists() {
            std::os::unix::fs::symlink(MOSAIC, on_path).unwrap();
        }
        self.command("sh", &["-ec", script])
    }

    /// Runs `mosaic`, which has to succeed, and returns its standard output.
    pub fn mosaic(&self, arguments: &[&str]) -> String {
        self.succeed("mosaic", arguments)
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.succeed("git", arguments)
    }

    pub fn succeed(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program, arguments).output().unwrap();
        assert!(output.status.success(), "{program} {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn contract(&self, harness: Harness) -> Contract {
        serde_json::from_str(&self.mosaic(&["compose-contract", harness.name(), "--json"])).unwrap()
    }

    /// Takes the contract past 200 KiB, which no single argument or variable can hold.
    pub fn enlarge_contract(&self) {
        let line =
            |number| format!("Preference {number:04} is \"quoted\", has a \\ in it, and is like no other.\n");
        let text: String = (0..3200).map(line).collect();
        assert!(text.len() > 200 * 1024);
        self.write(".config/mosaic/USER.local.md", text);
    }
}
