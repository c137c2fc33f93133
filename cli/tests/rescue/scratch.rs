use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const MOSAIC: &str = env!("CARGO_BIN_EXE_mosaic");

/// A project with a second branch, a submodule and a worktree, in which everything is committed.
pub const COMMITTED: &str = r#"
printf '[user]\nname = T\nemail = t@example.com\n[protocol "file"]\nallow = always\n[init]\ntemplateDir =\n' > ~/.gitconfig
git init -q -b main ~/library && cd ~/library && echo 1 > lib.txt && git add . && git commit -qm one
git init -q -b main ~/project && cd ~/project && mkdir -p src/deep
for file in a.txt staged.txt both.txt clean.txt run.sh image.bin quiet.txt src/deep/b.txt 'src/[id] it.txt'; do echo 1 > "$file"; done
ln -s a.txt link && printf '.env\nlocal/\ndist/\nnode_modules/\n*.log\n' > .gitignore
git submodule -q add ~/library sub && git add . && git commit -qm one
git switch -qc other && echo 2 | tee new.txt > clean.txt && git add . && git commit -qm two && git switch -q main
git worktree add -q -b side .trees/side && mkdir -p .git/info && echo .trees > .git/info/exclude
mkdir dist node_modules && echo built | tee dist/app.js node_modules/x.js > debug.log
"#;

/// Every kind of work that git could not bring back. Each has the word UNSAVED in it, and no two are alike.
pub const UNSAVED: &str = r#"
cd ~/project && mkdir -p notes/old local
work() { for file; do echo "UNSAVED $file" > "$file"; done; }
echo 'STAGED alone' > both.txt && work staged.txt added.txt && git add both.txt staged.txt added.txt
work a.txt both.txt run.sh src/deep/b.txt 'src/[id] it.txt' new.txt notes/old/n.md $'odd\nname ü' src/deep/c.bak
work .env local/db.json sub/lib.txt sub/new.txt .trees/side/a.txt .trees/side/new.txt .trees/side/.env
chmod 755 run.sh && chmod 600 .env && printf 'UNSAVED\0\377\r\n' > image.bin
ln -sfn UNSAVED-target link && ln -s UNSAVED-elsewhere notes/link
"#;

pub struct Scratch(TempDir);

/// A file's mode and bytes, or a link's target.
pub type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Scratch {
    pub fn new(scripts: &[&str]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(scratch.path("project")).unwrap();
        fs::create_dir(scratch.outside("bin")).unwrap();
        std::os::unix::fs::symlink(MOSAIC, scratch.outside("bin/mosaic")).unwrap();
        scratch.succeed(&format!("set -e\n{}", scripts.concat()));
        scratch
    }

    /// Returns a path in the user's home folder.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.outside("user").join(relative)
    }

    pub fn outside(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Runs a script in the project.
    pub fn bash(&self, script: &str) -> Output {
        let mut command = Command::new("bash");
        command.args(["-c", script]).current_dir(self.path("project")).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{}:/usr/bin:/bin", self.outside("bin").display()));
        command.env("HOME", self.outside("user")).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        command.output().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, script: &str) -> String {
        let output = self.bash(script);
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Has the hook judge a command, as Claude Code would. `wrapper` goes before the hook's command line.
    pub fn hook_under(&self, wrapper: &str, command: &str) -> Output {
        let call =
            json!({"cwd": self.path("project"), "tool_name": "Bash", "tool_input": {"command": command}});
        fs::write(self.outside("call.json"), call.to_string()).unwrap();
        self.bash(&format!("{wrapper} mosaic guard --harness claude < ~/../call.json"))
    }

    pub fn hook(&self, command: &str) -> Output {
        self.hook_under("", command)
    }

    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("mosaic {command} --json"))).unwrap()
    }

    pub fn has_state(&self) -> bool {
        self.path(".local").exists()
    }

    /// The files below the project that have the word UNSAVED in them.
    pub fn unsaved(&self) -> Files {
        let mut files = Files::new();
        gather(&self.path("project"), &mut files);
        files.retain(|_, (_, bytes)| bytes.starts_with(b"UNSAVED"));
        files
    }
}

fn gather(path: &Path, files: &mut Files) {
    let metadata = fs::symlink_metadata(path).unwrap();
    if metadata.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|entry| !entry.ends_with(".git")).for_each(|entry| gather(&entry, files));
    } else {
        let link = fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes());
        files.insert(
            path.to_owned(),
            (metadata.permissions().mode(), link.or_else(|_| fs::read(path)).unwrap()),
        );
    }
}

pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}
