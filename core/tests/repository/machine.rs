use mosaic_core::context::Context;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::{Result, api};

/// Makes a machine whose working folder is an empty repository.
pub fn repository() -> MemoryFs {
    let fs = MemoryFs::default();
    write(&fs, "/work/.git/HEAD", "");
    fs
}

pub fn write(fs: &MemoryFs, path: &str, bytes: impl Into<Vec<u8>>) {
    fs.insert(path, MemoryNode::File { bytes: bytes.into(), mode: 0o644 });
}

pub fn run<O: Operation>(fs: &dyn Fs, request: O) -> Result<O::Response> {
    let env = [("HOME".to_owned(), "/u".to_owned())].into();
    let context = Context { env, cwd: "/work".into(), ..Context::default() };
    Ok(api::run(&Store::open(fs, &context, &|_| {})?, request)?.response)
}
