//! Small homes and sources in memory, and the commands that the tests run on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mosaic_core::compose::ComposeRequest;
use mosaic_core::config::ConfigSetRequest;
use mosaic_core::context::Context;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode, PUBLIC_FILE};
use mosaic_core::harness::Harness;
use mosaic_core::history::UndoRequest;
use mosaic_core::notice::Notice;
use mosaic_core::operation::Operation;
use mosaic_core::plan::ChangeReport;
use mosaic_core::store::Store;
use mosaic_core::upgrade::UpgradeRequest;
use mosaic_core::{Code, Error, Result};

use crate::sim::{Call, Sim};

pub const HOME: &str = "/u/m";

pub type Tree = BTreeMap<PathBuf, MemoryNode>;

/// Resolves a relative path against the home.
pub fn at(path: &str) -> PathBuf {
    Path::new(HOME).join(path)
}

pub fn file(text: &str) -> MemoryNode {
    MemoryNode::File { bytes: text.into(), mode: PUBLIC_FILE }
}

/// Each entry is `path=text`, `path*=text` for an executable, or `path->target`.
pub fn put(fs: &MemoryFs, folder: &str, entries: &[&str]) {
    for entry in entries {
        let (path, node) = match (entry.split_once('='), entry.split_once("->")) {
            (Some((path, text)), _) => match path.strip_suffix('*') {
                Some(path) => (path, MemoryNode::File { bytes: text.into(), mode: 0o755 }),
                None => (path, file(text)),
            },
            (None, Some((path, target))) => (path, MemoryNode::Symlink { target: target.into() }),
            (None, None) => panic!("not an entry: {entry}"),
        };
        fs.insert(Path::new(folder).join(path), node);
    }
}

pub fn text(fs: &dyn Fs, path: &str) -> String {
    String::from_utf8(fs.read(&at(path), u64::MAX).unwrap().bytes).unwrap()
}

pub fn has(fs: &dyn Fs, path: &str) -> bool {
    fs.stat(&at(path)).unwrap().is_some()
}

/// Everything outside `.state/`.
pub fn visible(fs: &MemoryFs) -> Tree {
    let fs = fs.clone();
    fs.take(&at(".state"));
    fs.nodes()
}

pub fn holds(tree: &Tree, text: &str) -> bool {
    tree.values().any(|node| matches!(node, MemoryNode::File { bytes, .. } if bytes == text.as_bytes()))
}

pub fn with_store<T>(fs: &dyn Fs, work: impl FnOnce(&Store) -> Result<T>) -> (Result<T>, Vec<Notice>) {
    let context = Context { home: Some(HOME.into()), cwd: "/".into(), ..Context::default() };
    let store = Store::open(fs, &context, &|_| {}).unwrap();
    (work(&store), store.take_notices())
}

pub fn run<O: Operation>(fs: &dyn Fs, request: O) -> Result<O::Response> {
    with_store(fs, |store| request.run(store)).0
}

pub fn from(source: &str) -> UpgradeRequest {
    UpgradeRequest { source: Some(source.into()), ..UpgradeRequest::default() }
}

pub fn upgrade(fs: &dyn Fs, source: &str) -> Result<ChangeReport> {
    run(fs, from(source))
}

pub fn undo(fs: &dyn Fs) -> Result<ChangeReport> {
    run(fs, UndoRequest::default())
}

pub fn set_name(fs: &dyn Fs, name: &str) -> Result<ChangeReport> {
    run(fs, ConfigSetRequest { values: [("user.userName".into(), name.into())].into(), dry_run: false })
}

pub fn compose(fs: &dyn Fs) -> Result<String> {
    Ok(run(fs, ComposeRequest { harness: Harness::Generic })?.text)
}

/// Rolls back an interrupted change, as any reader does first.
pub fn recover(fs: &dyn Fs) -> Result<()> {
    with_store(fs, |store| store.read(|_| Ok(()))).0
}

/// Two releases. From `/v1` to `/v2` a file changes, one goes, one comes, one becomes executable, a file
/// becomes a folder and a folder a file.
pub fn sources() -> MemoryFs {
    let fs = MemoryFs::default();
    put(&fs, "/v1/defaults", &["CONSTITUTION.md=law 1", "AGENTS.md=dispatch 1", "TOOLS.md=seed"]);
    put(&fs, "/v1", &["guides/old.md=old", "tools/run=run", "tools/a=a file", "tools/b/in=in b"]);
    put(&fs, "/v2/defaults", &["CONSTITUTION.md=law 2", "AGENTS.md=dispatch 2", "TOOLS.md=seed"]);
    put(&fs, "/v2", &["guides/new.md=new", "tools/run*=run", "tools/a/in=in a", "tools/b=b file"]);
    fs
}

/// A home with `/v1` installed.
pub fn installed() -> MemoryFs {
    let fs = sources();
    upgrade(&fs, "/v1").unwrap();
    fs
}

/// The user's own texts in [`lived_in`].
pub const USERS_TEXTS: [&str; 6] =
    ["my profile", "my secret", "my dispatcher", "my old guide", "my script", "my link"];

/// A home with `/v1` installed, the user's own files, edited framework files, and a link in place of one.
pub fn lived_in() -> MemoryFs {
    let fs = installed();
    put(&fs, HOME, &["USER.md=my profile", "credentials.json=my secret", "AGENTS.md=my dispatcher"]);
    put(&fs, HOME, &["guides/old.md=my old guide", "tools/b/mine=my script", "tools/run->/dots/run"]);
    put(&fs, "/dots", &["run=my link"]);
    fs
}

/// What `work` leaves if it is killed just before each of its writes, in order.
pub fn killed_at_each_write(fs: &MemoryFs, work: impl Fn(&dyn Fs) -> Result<ChangeReport>) -> Vec<MemoryFs> {
    let states = std::cell::RefCell::new(Vec::new());
    let observer = |live: &MemoryFs, call, _: &Path| {
        if call == Call::Write {
            states.borrow_mut().push(live.clone());
        }
    };
    work(&Sim::observing(fs.clone(), &observer)).unwrap();
    states.into_inner()
}

/// [`lived_in`], with the upgrade to `/v2` killed just before its commit point.
pub fn interrupted() -> MemoryFs {
    killed_at_each_write(&lived_in(), |fs| upgrade(fs, "/v2")).pop().unwrap()
}

/// Changes one of Mosaic's JSON records in place.
pub fn edit_record(fs: &MemoryFs, path: &str, edit: impl FnOnce(&mut serde_json::Value)) {
    let mut record = serde_json::from_str(&text(fs, path)).unwrap();
    edit(&mut record);
    fs.insert(at(path), file(&record.to_string()));
}

/// Asserts that `work` fails with `code` and changes nothing anywhere.
#[track_caller]
pub fn refused<T: std::fmt::Debug>(
    fs: &MemoryFs,
    code: Code,
    work: impl FnOnce(&dyn Fs) -> Result<T>,
) -> Error {
    let before = fs.clone();
    let error = work(fs).unwrap_err();
    assert_eq!(error.code, code, "{error}");
    assert!(*fs == before, "something changed: {error}");
    error
}

#[track_caller]
pub fn assert_in_sight(fs: &MemoryFs, texts: &[&str]) {
    let tree = visible(fs);
    for text in texts {
        assert!(holds(&tree, text), "{text:?} is lost");
    }
}

pub fn make_read_only(fs: &MemoryFs) {
    for (path, node) in fs.nodes().into_iter().filter(|(path, _)| path.starts_with(HOME)) {
        match node {
            MemoryNode::Dir { mode } => fs.insert(path, MemoryNode::Dir { mode: mode & !0o222 }),
            MemoryNode::File { bytes, mode } => {
                fs.insert(path, MemoryNode::File { bytes, mode: mode & !0o222 })
            }
            _ => {}
        }
    }
}
