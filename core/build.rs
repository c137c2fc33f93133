//! Embeds every file under `framework/`, so that there is no list to keep up to date.
#![allow(clippy::disallowed_methods, clippy::disallowed_macros, reason = "runs at build time")]

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| env::var(name).map_err(io::Error::other);
    println!("cargo::rerun-if-changed=../framework");
    let mut rows = Vec::new();
    collect(&Path::new(&variable("CARGO_MANIFEST_DIR")?).join("../framework"), "", &mut rows)?;
    rows.sort();
    fs::write(Path::new(&variable("OUT_DIR")?).join("framework.rs"), format!("&[{}]", rows.concat()))
}

fn collect(dir: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let metadata = entry.metadata()?;
        if metadata.is_dir() {
            collect(&entry.path(), &format!("{path}/"), rows)?;
        } else if metadata.is_file() {
            let bytes =
                format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../framework/", {path:?}))"#);
            let executable = is_executable(&metadata);
            rows.push(format!("Embedded {{ path: {path:?}, bytes: {bytes}, executable: {executable} }},\n"));
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
