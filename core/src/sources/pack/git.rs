//! Packs in git repositories, fetched into a cache that may be deleted at any time.
//!
//! Nothing is ever checked out: files are read as blobs, so no hook, filter, attribute or submodule comes into play.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::tree::{SourceTree, TreeNode};
use crate::base::digest::Digest;
use crate::base::fs::{self, Lock, LockMode};
use crate::base::host::{GitCall, GitOutput};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::{limits, text};
use crate::home::pack_address::Remote;
use crate::home::packs::lock::is_commit;
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// The number is the version of the cache's layout.
const CACHE: &str = "mosaic/git-v1";
const REPOSITORY: &str = "repository";
/// This file is there only while no fetch is under way, so one that was killed leaves a cache that is made anew.
const READY: &str = "ready";
const MOST_LINK_BYTES: u64 = 4096;

const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

/// The password reaches git through its environment, so it is in no argument list.
const LOGIN_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$MOSAIC_GIT_USER" "$MOSAIC_GIT_PASSWORD"; }; f"#;

#[derive(Debug, Clone)]
pub(super) struct Revision {
    pub commit: String,
    pub is_tag: bool,
}

/// One remote's cache, locked against other processes. The home's lock is not held meanwhile.
pub(super) struct GitCache<'a> {
    store: &'a Store<'a>,
    remote: &'a Remote,
    folder: PathBuf,
    _lock: Lock,
}

impl<'a> GitCache<'a> {
    pub(super) fn open(store: &'a Store<'a>, remote: &'a Remote) -> Result<Self> {
        // A surface without git says so here, before anything is written.
        store.host.run_git(&GitCall { arguments: vec!["--version".to_owned()], ..GitCall::default() })?;
        let folder = store.context.cache_dir()?.join(CACHE).join(format!("{:.32}", Digest::of(&remote.url)));
        fs::create_dirs(store.fs, &folder, fs::PRIVATE_DIR)?;
        let lock_file = folder.join("lock");
        fs::allow_existing(store.fs.create_file(&lock_file, b"", fs::PRIVATE_FILE))?;
        let waiting = || {
            store.notify(Notice::new(
                NoticeCode::Waiting,
                format!("waiting for another fetch of {}", remote.url),
            ))
        };
        let _lock = store.fs.lock(&lock_file, LockMode::Exclusive, &waiting)?;
        let cache = Self { store, remote, folder, _lock };
        if !fs::exists(store.fs, &cache.folder.join(READY))? {
            cache.empty()?;
        }
        Ok(cache)
    }

    pub(super) fn empty(&self) -> Result<()> {
        let fs = self.store.fs;
        fs::remove_all(fs, &self.folder.join(READY))?;
        fs::remove_all(fs, &self.folder.join(REPOSITORY))?;
        self.local(&["init", "--bare", "--quiet", "--template="], Vec::new())?;
        fs.create_file(&self.folder.join(READY), b"", fs::PRIVATE_FILE)
    }

    pub(super) fn has(&self, commit: &str) -> bool {
        self.local(
            &["rev-parse", "--verify", "--quiet", &format!("{}^{{commit}}", keeper(commit))],
            Vec::new(),
        )
        .is_ok()
    }

    /// Asks the remote where a ref leads now. Without one, that is its default branch.
    pub(super) fn resolve(&self, reference: Option<&str>) -> Result<Revision> {
        let reference = reference.unwrap_or("HEAD");
        if is_commit(reference) {
            let commit = reference.to_lowercase();
            return self.fetch_commit(&commit).map(|()| Revision { commit, is_tag: false });
        }
        self.fetch("--depth=1", &[reference], reference)?;
        let fetched =
            self.store.fs.read(&self.folder.join(REPOSITORY).join("FETCH_HEAD"), limits::LAYER_BYTES)?;
        let is_tag =
            text::lossy(&fetched.bytes).split('\t').nth(2).is_some_and(|what| what.starts_with("tag '"));
        Ok(Revision { commit: self.keep("FETCH_HEAD")?, is_tag })
    }

    pub(super) fn fetch_commit(&self, commit: &str) -> Result<()> {
        match self.fetch("--depth=1", &[commit], commit) {
            // Some servers hand out only what a branch or a tag leads to, so the commit is sought in all of their history.
            Err(error) if error.code == Code::SourceMissing => {
                let everything = ["+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"];
                self.fetch(&format!("--depth={}", i32::MAX), &everything, commit)?;
                self.keep(commit).map(drop).map_err(|_| error)
            }
            fetched => fetched.and_then(|()| self.keep(commit).map(drop)),
        }
    }

    /// Gives a commit a ref of its own, which shows from then on that all of it is here.
    fn keep(&self, name: &str) -> Result<String> {
        let output = self.local(&["rev-parse", "--verify", &format!("{name}^{{commit}}")], Vec::new())?;
        let commit = text::lossy(&output).trim().to_owned();
        self.local(&["update-ref", &keeper(&commit), &commit], Vec::new())?;
        Ok(commit)
    }

    fn fetch(&self, depth: &str, refspecs: &[&str], wanted: &str) -> Result<()> {
        let url = &self.remote.url;
        let attempt = |depth: Option<&str>| {
            let progress = self.store.host.is_attended().then_some("--progress");
            let options =
                ["fetch", "--no-tags", "--no-recurse-submodules"].into_iter().chain(progress).chain(depth);
            let mut call =
                self.call(&options.chain(["--", url]).chain(refspecs.iter().copied()).collect::<Vec<_>>());
            call.is_remote = true;
            self.log_in(&mut call);
            self.store.host.run_git(&call)
        };
        let ready = self.folder.join(READY);
        fs::remove_all(self.store.fs, &ready)?;
        let mut output = attempt(Some(depth))?;
        if !output.succeeded && output.stderr.contains("does not support shallow") {
            output = attempt(None)?;
        }
        self.store.fs.create_file(&ready, b"", fs::PRIVATE_FILE)?;
        let says = |words: &[&str]| words.iter().any(|word| output.stderr.contains(word));
        if output.succeeded {
            Ok(())
        } else if says(&["couldn't find remote ref", "not our ref", "unadvertised object", "invalid refspec"])
        {
            Err(Error::new(Code::SourceMissing, format!("{url} has no branch, tag or commit {wanted:?}"))
                .hint("check the ref; a commit needs its full id"))
        } else if says(&["fatal: not a git repository: ", "is corrupt", "bad object", ".lock'"]) {
            Err(self.damaged(&output))
        } else {
            let hint = format!(
                "check the address, and that `git ls-remote {url}` works with no prompt; nothing was changed"
            );
            Err(Error::new(Code::Unreachable, format!("cannot fetch {url}: {}", complaint(&output)))
                .hint(hint))
        }
    }

    /// Offers a URL's password to that host alone. The user's helpers are set aside, because git would have them store it.
    fn log_in(&self, call: &mut GitCall) {
        let Some(login) = &self.remote.login else { return };
        let site = self.remote.url.split('/').take(3).collect::<Vec<_>>().join("/");
        let helpers = ["credential.helper=".to_owned(), format!("credential.{site}.helper={LOGIN_HELPER}")];
        call.arguments.splice(..0, helpers.into_iter().flat_map(|setting| ["-c".to_owned(), setting]));
        call.env.insert("MOSAIC_GIT_USER".to_owned(), login.user.clone());
        call.env.insert("MOSAIC_GIT_PASSWORD".to_owned(), login.password.clone());
    }

    /// Lists one folder of a commit that is in the cache.
    pub(super) fn tree(&self, commit: &str, folder: &str, place: PathBuf) -> Result<SourceTree<'_>> {
        let listing = self.local(&["ls-tree", "-r", "-z", "--long", commit], Vec::new())?;
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut nodes = BTreeMap::new();
        let mut links = Vec::new();
        for row in String::from_utf8_lossy(&listing).split_terminator('\0') {
            let Some((facts, path)) = row.split_once('\t') else { continue };
            let Some(path) = path.strip_prefix(&prefix) else { continue };
            let [mode, _, key, len] = facts.split_whitespace().collect::<Vec<_>>()[..] else { continue };
            let node = match (mode, len.parse()) {
                _ if path.split('/').any(fs::is_junk) => continue,
                ("160000", _) => TreeNode::Unusable("a submodule, which is never fetched"),
                (_, Err(_)) => return Err(self.lost(key)),
                ("120000", Ok(len)) => {
                    links.extend((len <= MOST_LINK_BYTES).then(|| (path.to_owned(), key.to_owned())));
                    TreeNode::Link { target: String::new() }
                }
                (_, Ok(len)) => TreeNode::File { key: key.to_owned(), len, executable: mode == "100755" },
            };
            nodes.insert(path.to_owned(), node);
        }
        let targets = self.blobs(&links.iter().map(|(_, key)| key.as_str()).collect::<Vec<_>>())?;
        for ((path, _), target) in links.into_iter().zip(targets) {
            nodes.insert(path, TreeNode::Link { target: text::lossy(&target) });
        }
        SourceTree::new(nodes, place, Box::new(|keys| self.blobs(keys)))
    }

    /// Each blob comes as a line of `ID blob LENGTH`, its bytes, and a newline.
    fn blobs(&self, keys: &[&str]) -> Result<Vec<Vec<u8>>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.local(&["cat-file", "--batch"], (keys.join("\n") + "\n").into_bytes())?;
        let mut rest = output.as_slice();
        let mut next = || {
            let (header, body) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
            let (bytes, after) =
                body.split_at_checked(str::from_utf8(header).ok()?.split_whitespace().nth(2)?.parse().ok()?)?;
            rest = after.get(1..)?;
            Some(bytes.to_vec())
        };
        keys.iter().map(|key| next().ok_or_else(|| self.lost(key))).collect()
    }

    fn call(&self, arguments: &[&str]) -> GitCall {
        let repository = format!("--git-dir={}", self.folder.join(REPOSITORY).display());
        let settings = SETTINGS.into_iter().flat_map(|setting| ["-c", setting]);
        let arguments = settings.chain([repository.as_str()]).chain(arguments.iter().copied());
        let mut env = self.store.context.env.clone();
        // A failure is told from another by git's words.
        env.insert("LC_ALL".to_owned(), "C".to_owned());
        GitCall { arguments: arguments.map(str::to_owned).collect(), env, ..GitCall::default() }
    }

    fn local(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        let output = self.store.host.run_git(&GitCall { input, ..self.call(arguments) })?;
        if output.succeeded { Ok(output.stdout) } else { Err(self.damaged(&output)) }
    }

    fn damaged(&self, output: &GitOutput) -> Error {
        damage(&self.folder, &complaint(output))
    }

    fn lost(&self, object: &str) -> Error {
        damage(&self.folder, &format!("it lacks the object {object}"))
    }
}

fn damage(cache: &Path, cause: &str) -> Error {
    Error::new(Code::StateDamaged, format!("git cannot use this cache: {cause}"))
        .at(cache)
        .hint("delete the folder, and try again with the network")
}

fn keeper(commit: &str) -> String {
    format!("refs/kept/{commit}")
}

/// Picks what went wrong out of git's progress and advice.
fn complaint(output: &GitOutput) -> String {
    const MOST_LINES: usize = 3;
    let lines = output.stderr.split(['\n', '\r']).map(str::trim);
    let is_telling = |line: &&str| !line.is_empty() && !line.contains("% (") && !line.contains("askpass");
    let lines: Vec<_> =
        lines.filter(is_telling).take_while(|line| !line.starts_with("Please make sure")).collect();
    let last = lines[lines.len().saturating_sub(MOST_LINES)..].iter();
    text::secrets::mask(&last.map(|line| line.trim_start_matches("fatal: ")).collect::<Vec<_>>().join("; "))
}
