//! A framework to install: the built-in one, or a folder laid out like `framework/`.

use std::collections::BTreeMap;
use std::path::Path;

use super::builtin::EMBEDDED;
use super::descriptor::{Base, Descriptor};
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::base::path::{self, RelPath};
use crate::base::text::Document;
use crate::home::entry::File;
use crate::home::item;
use crate::home::layout::{self, Role};
use crate::home::source_id::SourceId;
use crate::{Code, Error, Result};

/// A team may expect these to be installed, since a home has them.
const NEVER_INSTALLED: [&str; 6] =
    ["agents", "commands", "instructions", layout::SETTINGS, layout::POLICY, "skills"];

/// Past this many bytes, a source is measured before more of it is read. Ordinary ones never pay for that.
const READ_UNMEASURED: u64 = 32 * 1024 * 1024;

#[derive(Debug, Clone)]
pub struct Source {
    pub id: SourceId,
    pub descriptor: Descriptor,
    /// The files, each under the path that it installs to. The user owns none of these paths.
    pub files: BTreeMap<RelPath, File>,
    /// What an absent `TOOLS.md` starts as.
    pub tools_seed: Option<File>,
    /// Files, by their path in the source, that are left out because they would land on a user's path.
    pub skipped: Vec<String>,
    /// The digest of each built-in file that a source which extends the built-in framework replaces.
    pub(crate) overridden: BTreeMap<RelPath, Digest>,
    /// What the source has at its top that belongs in a home, and that no install reads.
    pub(crate) unused: Vec<String>,
}

fn installed_folders() -> impl Iterator<Item = &'static str> {
    [layout::DEFAULTS].into_iter().chain(layout::DEPTH_FOLDERS)
}

/// Returns where in the home a source's file installs, if it does.
pub(crate) fn target_of(name: &str) -> Option<&str> {
    match name.split_once('/')? {
        (layout::DEFAULTS, rest) => Some(rest),
        (folder, _) => layout::DEPTH_FOLDERS.contains(&folder).then_some(name),
    }
}

fn shipped(bytes: impl Into<std::borrow::Cow<'static, [u8]>>, executable: bool) -> File {
    File::new(bytes, if executable { fs::EXECUTABLE_FILE } else { fs::PUBLIC_FILE })
}

fn invalid(path: &Path, message: impl Into<String>, hint: &str) -> Error {
    Error::new(Code::SourceInvalid, message).at(path).hint(hint)
}

impl Source {
    pub(crate) fn load(fs: &dyn Fs, id: &SourceId) -> Result<Self> {
        match id {
            SourceId::Builtin => Self::builtin(),
            SourceId::Folder(dir) => Self::read(fs, dir),
        }
    }

    pub fn builtin() -> Result<Self> {
        let installs = |path: &str| target_of(path).is_some() && !path.split('/').any(fs::is_junk);
        let files = EMBEDDED.iter().filter(|file| installs(file.path));
        let files = files.map(|file| (file.path.to_owned(), shipped(file.bytes, file.executable)));
        Self::assemble(SourceId::Builtin, Descriptor::builtin()?, files.collect())
    }

    pub fn read(fs: &dyn Fs, dir: &Path) -> Result<Self> {
        let real = fs::resolve(fs, dir)?;
        if fs::kind_of(fs, &real)? != Some(Kind::Dir) {
            return Err(Error::new(Code::SourceMissing, "there is no source folder here")
                .at(dir)
                .hint("pass `--source DIR`, or `--source builtin` for the framework inside Mosaic"));
        }
        if !Self::is_in(fs, dir)? {
            return Err(no_constitution(dir));
        }
        let top = fs.list(dir)?;
        let names = list_files(fs, dir, &real, &top)?;
        // Links, and files that grow meanwhile, are counted as they are read.
        let mut files = Vec::new();
        let mut budget = limits::SOURCE_BYTES;
        let mut is_measured = false;
        // This share of the memory fits nearly every file. The others are read one by one below.
        let paths: Vec<_> = names.iter().map(|name| dir.join(name)).collect();
        let share = READ_UNMEASURED / names.len().max(1) as u64;
        let small =
            fs::read_each(fs, &paths, share, |_, contents| Some((Digest::of(&contents.bytes), contents)));
        budget -= small.iter().flatten().map(|(_, contents)| contents.bytes.len() as u64).sum::<u64>();
        for (name, small) in names.iter().zip(small) {
            if let Some((digest, contents)) = small {
                let file = shipped(contents.bytes, fs::is_executable(contents.mode));
                files.push((name.clone(), file.knowing_digest(digest)));
                continue;
            }
            let read = |limit| fs.read(&dir.join(name), limit);
            let unmeasured = READ_UNMEASURED.saturating_sub(limits::SOURCE_BYTES - budget);
            let mut outcome = read(if is_measured { budget } else { unmeasured });
            if !is_measured && outcome.as_ref().is_err_and(|error| error.code == Code::TooLarge) {
                check_size(fs, dir, &names)?;
                is_measured = true;
                outcome = read(budget);
            }
            let contents = outcome.map_err(|error| match error.code {
                Code::TooLarge => over_limit(dir, &limits::describe(limits::SOURCE_BYTES)),
                _ => error,
            })?;
            budget -= contents.bytes.len() as u64;
            files.push((name.clone(), shipped(contents.bytes, fs::is_executable(contents.mode))));
        }
        let mut source = Self::assemble(SourceId::Folder(dir.to_owned()), Descriptor::read(fs, dir)?, files)?;
        source.unused = top
            .into_iter()
            .map(|(name, _)| name)
            .filter(|name| NEVER_INSTALLED.contains(&name.as_str()))
            .collect();
        Ok(source)
    }

    /// Whether a folder is meant as a framework: it has a constitution, or takes one from the framework that it extends.
    pub(crate) fn is_in(fs: &dyn Fs, dir: &Path) -> Result<bool> {
        let constitution = dir.join(layout::DEFAULTS).join(layout::CONSTITUTION);
        Ok(fs::exists(fs, &constitution)? || Descriptor::read(fs, dir)?.extends.is_some())
    }

    /// Refuses a source and a home of which one would be read while the other is written.
    pub fn check_apart(fs: &dyn Fs, dir: &Path, home: &Path) -> Result<()> {
        let source = fs::resolve(fs, dir)?;
        let home = fs::resolve(fs, home)?;
        let nested = |folder| source.starts_with(home.join(folder)) || home.starts_with(source.join(folder));
        let hint = "keep the source in a folder of its own, or pass `--source builtin`";
        if source == home {
            Err(invalid(dir, "the source is the home itself", hint))
        } else if installed_folders().any(nested) {
            Err(invalid(dir, "the source and the home lie inside each other's framework folders", hint))
        } else {
            Ok(())
        }
    }

    fn assemble(id: SourceId, descriptor: Descriptor, found: Vec<(String, File)>) -> Result<Self> {
        let root = id.folder().unwrap_or(Path::new("framework"));
        let version_file = shipped(format!("{}\n", layout::LAYOUT_VERSION).into_bytes(), false);
        let mut files = vec![(RelPath::new(layout::VERSION_FILE)?, version_file)];
        let mut tools_seed = None;
        let mut skipped = Vec::new();
        for (name, file) in found {
            let target = target_of(&name).unwrap_or(&name);
            let target = RelPath::portable(target).map_err(|error| error.at(root.join(&name)))?;
            let is_seed = target.as_str() == layout::TOOLS;
            if is_seed || item::is_framework_layer(target.as_str()) {
                check_deliverable(&file, &root.join(&name), target.as_str() == layout::CONSTITUTION)?;
            }
            if is_seed {
                tools_seed = Some(file.with_mode(fs::PRIVATE_FILE));
            } else if layout::role(target.as_str()) != Role::Shippable
                || target.as_str() == layout::VERSION_FILE
            {
                skipped.push(name);
            } else {
                files.push((target, file));
            }
        }
        let mut overridden = BTreeMap::new();
        if let Some(Base::Builtin) = descriptor.extends {
            let mut base = Self::builtin()?;
            for (path, _) in &files {
                let original = base.files.remove(path).filter(|_| path.as_str() != layout::VERSION_FILE);
                overridden.extend(original.map(|file| (path.clone(), file.digest())));
            }
            files.extend(base.files);
            tools_seed = tools_seed.or(base.tools_seed);
        }
        path::check_collisions(files.iter().map(|(path, _)| path)).map_err(|error| error.at(root))?;
        let files = BTreeMap::from_iter(files);
        if !files.contains_key(layout::CONSTITUTION) {
            return Err(no_constitution(root));
        }
        Ok(Self { id, descriptor, files, tools_seed, skipped, overridden, unused: Vec::new() })
    }
}

fn no_constitution(dir: &Path) -> Error {
    let message = format!("this is not a framework: it has no {}/{}", layout::DEFAULTS, layout::CONSTITUTION);
    invalid(dir, message, "name a folder laid out like Mosaic's own `framework/`")
}

fn over_limit(dir: &Path, limit: &str) -> Error {
    Error::new(Code::TooLarge, format!("this source is over the limit of {limit}"))
        .at(dir)
        .hint("keep only the framework's files in the folders that are installed")
}

/// Refuses a source that is too large without reading it all.
fn check_size(fs: &dyn Fs, dir: &Path, names: &[String]) -> Result<()> {
    let mut total = 0;
    for name in names {
        total += fs.stat(&dir.join(name))?.map_or(0, |stat| stat.len);
        if total > limits::SOURCE_BYTES {
            return Err(over_limit(dir, &limits::describe(limits::SOURCE_BYTES)));
        }
    }
    Ok(())
}

/// An upgrade must not succeed and leave a home whose contract cannot be composed.
fn check_deliverable(file: &File, path: &Path, is_constitution: bool) -> Result<()> {
    if file.bytes().len() as u64 > limits::LAYER_BYTES {
        return Err(fs::too_large(path, limits::LAYER_BYTES));
    }
    if Document::decode(file.bytes(), path)?.into_text().trim().is_empty() && is_constitution {
        return Err(invalid(path, "the constitution is empty", "restore it"));
    }
    Ok(())
}

/// Finds every file to install, by its path in the source, before any is read.
fn list_files(fs: &dyn Fs, dir: &Path, real: &Path, top: &[(String, Kind)]) -> Result<Vec<String>> {
    let is_installed = |(name, _): &&(String, Kind)| installed_folders().any(|folder| folder == name);
    let mut pending: Vec<_> = top.iter().filter(is_installed).cloned().collect();
    if let Some((name, _)) = pending.iter().find(|(_, kind)| *kind != Kind::Dir) {
        return Err(invalid(&dir.join(name), "this must be a real folder", "put a folder in its place"));
    }
    let mut files = Vec::new();
    while let Some((name, kind)) = pending.pop() {
        match kind {
            Kind::Dir => {
                let entries = fs.list(&dir.join(&name))?.into_iter().filter(|(entry, _)| !fs::is_junk(entry));
                pending.extend(entries.map(|(entry, kind)| (format!("{name}/{entry}"), kind)));
            }
            Kind::File => files.push(name),
            // A link to elsewhere would copy whatever it points at, a key file say, into the home.
            Kind::Symlink if leads_to_file_in(fs, &dir.join(&name), real)? => files.push(name),
            Kind::Symlink | Kind::Special => {
                let message = "this is neither a file nor a link to a file inside the source";
                return Err(invalid(&dir.join(name), message, "replace it with a file, or remove it"));
            }
        }
        if files.len() > limits::SOURCE_FILES {
            return Err(over_limit(dir, &format!("{} files", limits::SOURCE_FILES)));
        }
    }
    files.sort_unstable();
    Ok(files)
}

fn leads_to_file_in(fs: &dyn Fs, link: &Path, dir: &Path) -> Result<bool> {
    let target = fs::resolve(fs, link)?;
    Ok(target.starts_with(dir) && fs::kind_of(fs, &target)? == Some(Kind::File))
}
