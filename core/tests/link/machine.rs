use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mosaic_core::context::Context;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode, resolve};
use mosaic_core::harness::Harness;
use mosaic_core::init::InitRequest;
use mosaic_core::launch::{LaunchPlan, LaunchRequest};
use mosaic_core::link::{LinkReport, LinkRequest, UnlinkRequest};
use mosaic_core::notice::Notice;
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::unstable::{LinkState, assess, refresh_links};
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
    fs.insert(
        resolve(fs, &Path::new(HOME).join(path)).unwrap(),
        MemoryNode::File { bytes: bytes.into(), mode: 0o644 },
    );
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
    with_store(fs, &context(), |store| assess(store, harness)).unwrap().link
}

/// Everything outside the Mosaic home.
pub fn outside(fs: &MemoryFs) -> BTreeMap<PathBuf, MemoryNode> {
    fs.nodes().into_iter().filter(|(path, _)| !path.starts_with(HOME)).collect()
}

/// Someone whose home is in the usual place, so that their links can travel.
pub struct Person<'a> {
    pub fs: &'a MemoryFs,
    pub context: Context,
}

impl<'a> Person<'a> {
    pub fn at(fs: &'a MemoryFs, folder: &str) -> Self {
        fs.insert("/bin/mosaic", MemoryNode::File { bytes: b"program".into(), mode: 0o755 });
        Self {
            fs,
            context: Context { home: None, env: [("HOME".into(), folder.into())].into(), ..context() },
        }
    }

    pub fn with(&self, variable: &str, value: &str) -> Self {
        let mut context = self.context.clone();
        context.env.insert(variable.into(), value.into());
        Self { fs: self.fs, context }
    }

    /// Installs a small framework, which keeps a sweep quick.
    pub fn install(&self) {
        write(self.fs, "/source/defaults/CONSTITUTION.md", "The law.\n");
        self.run(UpgradeRequest { source: Some("/source".into()), remember: true, ..Default::default() })
            .unwrap();
    }

    /// Sets the home up with one server.
    pub fn set_up(self) -> Self {
        self.install();
        for name in ["SOUL.md", "USER.md"] {
            write(self.fs, &self.in_home(name), "Mine.\n");
        }
        write(self.fs, &self.in_home("mosaic.toml"), SERVERS);
        self
    }

    pub fn in_home(&self, path: &str) -> String {
        self.context.mosaic_home(self.fs).unwrap().join(path).display().to_string()
    }

    pub fn run<O: Operation>(&self, request: O) -> Result<O::Response> {
        with_store(self.fs, &self.context, |store| Ok(api::run(store, request)?.response))
    }

    /// The request has to succeed.
    pub fn notices<O: Operation>(&self, request: O) -> Vec<Notice> {
        with_store(self.fs, &self.context, |store| api::run(store, request).unwrap().notices)
    }

    pub fn link(&self, harnesses: impl IntoIterator<Item = Harness>) -> Result<LinkReport> {
        self.run(LinkRequest { harnesses: harnesses.into_iter().collect(), ..Default::default() })
    }

    pub fn launch(&self, harness: Harness) -> Result<LaunchPlan> {
        self.run(LaunchRequest { harness, args: Vec::new(), yolo: false })
    }

    pub fn state(&self, harness: Harness) -> LinkState {
        with_store(self.fs, &self.context, |store| assess(store, harness)).unwrap().link
    }

    #[track_caller]
    pub fn assert_all(&self, state: LinkState) {
        for harness in Harness::supported() {
            assert_eq!(self.state(harness), state, "{harness}");
        }
    }

    #[track_caller]
    pub fn assert_nothing_saved(&self) {
        assert_eq!(
            files_in(self.fs, &self.in_home("saved")).into_keys().collect::<Vec<_>>(),
            [""; 0].map(PathBuf::from)
        );
    }
}

/// The files and symlinks under a folder, by relative path. A home's own are left out, unless the folder is in one.
pub fn files_in(fs: &MemoryFs, folder: &str) -> BTreeMap<PathBuf, MemoryNode> {
    let folder = &resolve(fs, folder.as_ref()).unwrap();
    let nodes = fs.nodes().into_iter().filter(|(_, node)| !matches!(node, MemoryNode::Dir { .. }));
    let inside = nodes.filter_map(|(path, node)| Some((path.strip_prefix(folder).ok()?.to_owned(), node)));
    inside.filter(|(path, _)| !path.starts_with(".config/mosaic")).collect()
}

/// Copies a folder, without any path that has a part in `left_out`.
pub fn copy(fs: &MemoryFs, from: &str, to: &str, left_out: &[&str]) {
    for (path, node) in fs.nodes() {
        if let Ok(inside) = path.strip_prefix(from)
            && !inside.iter().any(|part| left_out.iter().any(|name| part == *name))
        {
            fs.insert(Path::new(to).join(inside), node);
        }
    }
}

pub fn symlink(fs: &MemoryFs, path: &str, target: &str) {
    fs.insert(path, MemoryNode::Symlink { target: target.into() });
}
