use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mosaic_core::context::Context;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::harness::Harness;
use mosaic_core::init::InitRequest;
use mosaic_core::link::{LinkReport, LinkRequest, UnlinkRequest};
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::unstable::{LinkState, link_status, refresh_links};
use mosaic_core::upgrade::UpgradeRequest;
use mosaic_core::{Result, api};

pub const HOME: &str = "/it's my \"home\"";
const SERVERS: &str = "[mcp.think]\ncommand = \"thinker\"\nenv = { TOKEN = \"secret\" }\n";

pub fn context() -> Context {
    Context {
        home: Some(HOME.into()),
        env: [("HOME".to_owned(), "/u".to_owned())].into(),
        cwd: "/work".into(),
        program: Some("/bin/mosaic".into()),
        now: None,
    }
}

/// A small home that declares one server.
pub fn initialized() -> MemoryFs {
    let fs = MemoryFs::default();
    fs.insert("/bin/mosaic", MemoryNode::File { bytes: b"program".into(), mode: 0o755 });
    fs.insert("/u/.config", MemoryNode::Dir { mode: 0o755 });
    write(&fs, "/source/defaults/CONSTITUTION.md", "The law.\n");
    run(&fs, UpgradeRequest { source: Some("/source".into()), remember: true, ..Default::default() })
        .unwrap();
    for (name, text) in
        [("SOUL.md", "The persona.\n"), ("USER.md", "The profile.\n"), ("mosaic.toml", SERVERS)]
    {
        write(&fs, name, text);
    }
    run(&fs, InitRequest::default()).unwrap();
    fs
}

/// A relative path is in the Mosaic home.
pub fn write(fs: &MemoryFs, path: &str, bytes: impl Into<Vec<u8>>) {
    fs.insert(Path::new(HOME).join(path), MemoryNode::File { bytes: bytes.into(), mode: 0o644 });
}

pub fn read(fs: &MemoryFs, path: &str) -> String {
    String::from_utf8(fs.read(&Path::new(HOME).join(path), u64::MAX).unwrap().bytes).unwrap()
}

pub fn with_store<T>(fs: &dyn Fs, context: &Context, work: impl FnOnce(&Store) -> T) -> T {
    work(&Store::open(fs, context, &|_| {}).unwrap())
}

pub fn run<O: Operation>(fs: &dyn Fs, request: O) -> Result<O::Response> {
    with_store(fs, &context(), |store| Ok(api::run(store, request)?.response))
}

pub fn link(fs: &dyn Fs, harnesses: impl IntoIterator<Item = Harness>) -> Result<LinkReport> {
    run(fs, LinkRequest { harnesses: harnesses.into_iter().collect(), ..Default::default() })
}

pub fn unlink(fs: &dyn Fs) -> Result<LinkReport> {
    run(fs, UnlinkRequest::default())
}

pub fn refresh(fs: &dyn Fs) {
    with_store(fs, &context(), refresh_links);
}

pub fn state(fs: &dyn Fs, harness: Harness) -> LinkState {
    with_store(fs, &context(), |store| link_status(store, harness)).unwrap().state
}

/// Everything outside the Mosaic home.
pub fn outside(fs: &MemoryFs) -> BTreeMap<PathBuf, MemoryNode> {
    fs.nodes().into_iter().filter(|(path, _)| !path.starts_with(HOME)).collect()
}
