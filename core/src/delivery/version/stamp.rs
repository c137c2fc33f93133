//! What tells one installed program from another without starting it.

use std::path::{Path, PathBuf};

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Fs, Kind};
use crate::harness::driver::config_dir::matches_stars;

/// A harness takes many megabytes, so a smaller program only starts one.
const WRAPPER_BYTES: u64 = 1024 * 1024;
const MOST_TARGETS: usize = 8;
/// Version managers whose shims are links to one program, which chooses what to start.
const SHIM_PROGRAMS: [&str; 4] = ["aqua-proxy", "mise", "snap", "volta-shim"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ProgramStamp {
    pub path: PathBuf,
    real: PathBuf,
    size: u64,
    modified: Option<u64>,
    /// npm's entry points can keep their size and time from release to release.
    package_version: Option<String>,
}

impl ProgramStamp {
    /// `packages` are the npm packages whose version is the harness's.
    pub(super) fn of(fs: &dyn Fs, path: &Path, packages: &[&str]) -> Option<Self> {
        let real = fs::resolve(fs, path).ok()?;
        let stat = fs.stat(&real).ok()??;
        let is_script = real.extension().is_some_and(|end| end == "js" || end == "mjs" || end == "cjs");
        (stat.kind == Kind::File && (is_script || fs::is_executable(stat.mode))).then(|| Self {
            path: path.to_owned(),
            package_version: package_version(fs, &real, packages),
            real,
            size: stat.len,
            modified: stat.modified,
        })
    }

    pub(super) fn package_version(&self) -> Option<Version> {
        self.package_version.as_deref()?.parse().ok()
    }

    /// A shim stays the same while the folder or a setting chooses another version.
    pub(super) fn is_shim(&self) -> bool {
        self.path.parent().is_some_and(|folder| folder.ends_with("shims"))
            || SHIM_PROGRAMS.iter().any(|name| self.real.ends_with(name))
    }

    pub(super) fn is_wrapper(&self) -> bool {
        self.size <= WRAPPER_BYTES || self.is_shim()
    }

    /// Stamps the programs that a wrapper script names by their full paths, since an upgrade changes only those.
    pub(super) fn targets(&self, fs: &dyn Fs, packages: &[&str]) -> Vec<Self> {
        let bytes = fs.read(&self.real, WRAPPER_BYTES).map(|file| file.bytes).unwrap_or_default();
        let words = str::from_utf8(&bytes).unwrap_or_default().split([' ', '\t', '\n', '"', '\'']);
        let paths = words.filter(|word| word.starts_with('/'));
        paths.filter_map(|path| Self::of(fs, path.as_ref(), packages)).take(MOST_TARGETS).collect()
    }
}

fn package_version(fs: &dyn Fs, program: &Path, packages: &[&str]) -> Option<String> {
    #[derive(Deserialize)]
    struct NpmManifest {
        name: String,
        version: String,
    }
    let is_package = |folder: &&Path| {
        let mut parents = folder.ancestors().skip(1).map(|parent| parent.file_name().unwrap_or_default());
        parents
            .find(|name| !name.as_encoded_bytes().starts_with(b"@"))
            .is_some_and(|name| name == "node_modules")
    };
    let file = fs.read(&program.ancestors().find(is_package)?.join("package.json"), WRAPPER_BYTES).ok()?;
    let manifest: NpmManifest = serde_json::from_slice(&file.bytes).ok()?;
    packages.iter().any(|pattern| matches_stars(pattern, &manifest.name)).then_some(manifest.version)
}
