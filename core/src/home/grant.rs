//! The one thing that Mosaic lets an agent do beyond what its harness would: read the guides and the skills, and keep notes.
//!
//! Each harness's `access.rs` puts this in that harness's terms, and leaves the user's own rules in force.

use std::path::{Component, Path, PathBuf};

use super::catalog::SKILL_FILE;
use super::layout::{self, GUIDES, INSTRUCTIONS, LOCAL_SKILLS, PACKS, SKILLS, STANDARDS};
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::base::text::{self, Document};

pub(crate) const MEMORY: &str = "memory";
const STANDARDS_OVERLAY: &str = "STANDARDS.local.md";
const CREDENTIALS_PREFIX: &str = "credentials";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileUse {
    Read,
    Write,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Grant {
    home: PathBuf,
}

impl Grant {
    pub(crate) fn in_home(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    /// Whether a text could name a granted path at all. Nearly every tool call ends here, unparsed.
    pub(crate) fn may_concern(text: &str) -> bool {
        [GUIDES, MEMORY, "STANDARDS", layout::SKILLS, layout::INSTRUCTIONS, layout::STATE]
            .iter()
            .any(|name| text.contains(name))
    }

    pub(crate) fn guides(&self) -> PathBuf {
        self.home.join(GUIDES)
    }

    /// Lists the installed packs' folders of guides, by their paths in the home.
    pub(crate) fn guides_of_packs(&self, fs: &dyn Fs) -> Vec<String> {
        let names = fs.list(&self.home.join(PACKS)).unwrap_or_default().into_iter();
        let folders = names.map(|(name, _)| format!("{PACKS}/{name}/{GUIDES}"));
        folders.filter(|folder| fs::kind_of(fs, &self.home.join(folder)) == Ok(Some(Kind::Dir))).collect()
    }

    pub(crate) fn path(&self, in_home: &str) -> PathBuf {
        self.home.join(in_home)
    }

    pub(crate) fn memory(&self) -> PathBuf {
        self.home.join(MEMORY)
    }

    pub(crate) fn standards(&self) -> [PathBuf; 2] {
        [STANDARDS, STANDARDS_OVERLAY].map(|name| self.home.join(name))
    }

    /// Whether an absolute path may be used so, both as it is spelled and where its links lead.
    pub(crate) fn covers(&self, fs: &dyn Fs, path: &Path, wanted: FileUse) -> bool {
        self.check(fs, path, wanted).unwrap_or(false)
            || (wanted == FileUse::Read && self.is_assets_file(fs, path).unwrap_or(false))
    }

    /// A harness reaches a skill through symlinks, so a file counts by where it really is: in a skill's own folder, among
    /// the instructions, or in what Mosaic has rewritten. Hidden files do not count.
    fn is_assets_file(&self, fs: &dyn Fs, path: &Path) -> Option<bool> {
        let real = fs::resolve(fs, path).ok()?;
        let real_home = fs::resolve(fs, &self.home).ok()?;
        let names_under = |folder: &Path| {
            real.strip_prefix(folder).ok()?.components().map(visible_name).collect::<Option<Vec<_>>>()
        };
        // A folder may be a link into dotfiles, but not one to another part of the home, or to a folder above it.
        let is_in_linked = |folder: PathBuf| {
            fs::resolve(fs, &folder).is_ok_and(|to| {
                !to.starts_with(&real_home) && !real_home.starts_with(&to) && names_under(&to).is_some()
            })
        };
        let is_in_linked_skill = |folder: &str| {
            let entries = fs.list(&self.home.join(folder)).unwrap_or_default().into_iter();
            let skills = entries
                .filter(|(_, kind)| *kind == Kind::Symlink)
                .map(|(name, _)| self.home.join(folder).join(name));
            skills.filter(|skill| fs::exists(fs, &skill.join(SKILL_FILE)) == Ok(true)).any(is_in_linked)
        };
        let is_granted = match names_under(&real_home).as_deref() {
            Some(
                [SKILLS | LOCAL_SKILLS | INSTRUCTIONS, ..] | [PACKS, _, SKILLS | INSTRUCTIONS | GUIDES, ..],
            ) => true,
            Some(_) => false,
            None if real.starts_with(real_home.join(layout::STATE)) => real.ends_with(SKILL_FILE),
            None => {
                [SKILLS, LOCAL_SKILLS, INSTRUCTIONS]
                    .into_iter()
                    .any(|folder| is_in_linked(self.home.join(folder)))
                    || [SKILLS, LOCAL_SKILLS].into_iter().any(is_in_linked_skill)
            }
        };
        // Dotfile managers link single files too.
        let is_linked_prose = || {
            let folder = path.parent().and_then(|folder| fs::resolve(fs, folder).ok());
            folder.is_some_and(|folder| folder.starts_with(real_home.join(SKILLS)))
                && !real.starts_with(&real_home)
                && real.extension().is_some_and(|extension| extension == "md")
        };
        Some((is_granted || is_linked_prose()) && !self.is_credential(fs, &real)?)
    }

    fn check(&self, fs: &dyn Fs, path: &Path, wanted: FileUse) -> Option<bool> {
        let real_home = fs::resolve(fs, &self.home).ok()?;
        let inside = path.strip_prefix(&self.home).or_else(|_| path.strip_prefix(&real_home)).ok()?;
        let names: Vec<_> = inside.components().map(visible_name).collect::<Option<_>>()?;
        let real = fs::resolve(fs, path).ok()?;
        // A folder may be a link into dotfiles, but not one to another part of the home, or to a folder above it.
        let stays_in = |name: &str| {
            fs::resolve(fs, &self.home.join(name)).is_ok_and(|folder| {
                let is_apart = !folder.starts_with(&real_home) && !real_home.starts_with(&folder);
                real.starts_with(&folder) && (is_apart || folder == real_home.join(name))
            })
        };
        // Dotfile managers link single files too.
        let is_linked_prose = || {
            let in_home = real.strip_prefix(&real_home).map(|path| layout::role(&path.to_string_lossy()));
            real.extension().is_some_and(|extension| extension == "md")
                && in_home != Ok(layout::Role::Private)
        };
        let is_granted = match (&names[..], wanted) {
            ([MEMORY, ..], _) => stays_in(MEMORY),
            ([GUIDES, ..], FileUse::Read) => stays_in(GUIDES) || is_linked_prose(),
            ([STANDARDS | STANDARDS_OVERLAY], FileUse::Read) => is_linked_prose(),
            _ => false,
        };
        Some(is_granted && !self.is_credential(fs, &real)?)
    }

    /// The credentials may be links themselves, so they are known by where they lead.
    fn is_credential(&self, fs: &dyn Fs, real: &Path) -> Option<bool> {
        let names = fs::list_if_present(fs, &self.home).ok()?.into_iter().map(|(name, _)| name);
        let mut credentials = names.filter(|name| name.to_lowercase().starts_with(CREDENTIALS_PREFIX));
        Some(
            credentials
                .any(|name| fs::resolve(fs, &self.home.join(name)).is_ok_and(|to| real.starts_with(to))),
        )
    }

    /// Reads the standards, the guides and their overlays, each with its path in the home. It leaves out what an
    /// agent could not read in place either.
    pub(crate) fn documents(&self, fs: &dyn Fs) -> Vec<(String, String)> {
        let mut documents = Vec::new();
        let mut pending: Vec<_> = [GUIDES, STANDARDS_OVERLAY, STANDARDS]
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), fs::kind_of(fs, &self.home.join(name)).ok()??)))
            .collect();
        pending.splice(..0, self.guides_of_packs(fs).into_iter().map(|folder| (folder, Kind::Dir)));
        while let Some((name, kind)) = pending.pop() {
            let path = self.home.join(&name);
            if kind == Kind::Symlink && !self.covers(fs, &path, FileUse::Read) {
                continue;
            }
            if kind == Kind::Dir || name == GUIDES {
                let entries = fs::list_if_present(fs, &path).unwrap_or_default().into_iter().rev();
                let visible = entries.filter(|(entry, _)| text::is_visible(entry));
                pending.extend(visible.map(|(entry, kind)| (format!("{name}/{entry}"), kind)));
            } else if name.ends_with(".md") {
                documents.extend(read(fs, &path).map(|text| (name, text)));
            }
        }
        documents
    }

    /// Reads one of [`Self::standards`], if an agent could read it in place.
    pub(crate) fn text_of(&self, fs: &dyn Fs, path: &Path) -> Option<String> {
        let is_granted = fs::kind_of(fs, path).ok()?? == Kind::File || self.covers(fs, path, FileUse::Read);
        is_granted.then(|| read(fs, path)).flatten()
    }
}

/// This refuses `..`, and hidden names, under which git and the harnesses keep what they run.
fn visible_name(part: Component<'_>) -> Option<&str> {
    part.as_os_str().to_str().filter(|name| !name.starts_with('.'))
}

fn read(fs: &dyn Fs, path: &Path) -> Option<String> {
    Some(Document::decode_lossy(&fs.read(path, limits::LAYER_BYTES).ok()?.bytes).into_text())
}

#[cfg(test)]
mod tests {
    use super::FileUse::{Read, Write};
    use super::*;
    use crate::base::fs::MemoryFs;

    fn machine(files: &[&str], links: &[(&str, &str)]) -> MemoryFs {
        let memory = MemoryFs::default();
        let place = |path: &str| {
            fs::create_dirs(&memory, Path::new(path).parent().unwrap(), fs::PRIVATE_DIR).unwrap();
            PathBuf::from(path)
        };
        for path in files {
            memory.create_file(&place(path), path.as_bytes(), fs::PRIVATE_FILE).unwrap();
        }
        for (path, target) in links {
            memory.create_link(&place(path), target.as_ref()).unwrap();
        }
        memory
    }

    #[test]
    fn guides_are_read_notes_are_kept_and_no_way_leads_to_credentials() {
        let files = ["/m/STANDARDS.md", "/m/guides/A.md", "/m/credentials.json", "/dot/A.md", "/dot/keys.md"];
        let links = [
            ("/alias", "/m"),
            ("/m/credentials.md", "/dot/keys.md"),
            ("/m/guides/A.local.md", "/dot/A.md"),
            ("/m/guides/json.md", "../credentials.json"),
            ("/m/guides/keys.md", "/dot/keys.md"),
            ("/m/guides/up", ".."),
            ("/m/memory/out.md", "/dot/A.md"),
            ("/m/memory/guide.md", "../guides/A.md"),
        ];
        let memory = machine(&files, &links);
        let grant = Grant::in_home("/alias".as_ref());
        let uses = |path: &str| [Read, Write].map(|wanted| grant.covers(&memory, path.as_ref(), wanted));
        for path in ["/alias/STANDARDS.md", "/m/guides/A.md", "/alias/guides/A.local.md"] {
            assert_eq!(uses(path), [true, false], "{path}");
        }
        for path in ["/alias/memory/a.md", "/m/memory/new/a.md"] {
            assert_eq!(uses(path), [true, true], "{path}");
        }
        let refused = "credentials.json guides/../credentials.json guides/json.md guides/keys.md mosaic.toml \
                       guides/up/credentials.json guides/up/mosaic.toml memory/out.md memory/guide.md \
                       memory/../SOUL.md memory/.git/hooks/pre-commit memory-2/a.md";
        for path in refused.split_whitespace() {
            assert_eq!(uses(&format!("/alias/{path}")), [false, false], "{path}");
        }
        let documents: Vec<_> = grant.documents(&memory).into_iter().map(|(path, _)| path).collect();
        assert_eq!(documents, ["STANDARDS.md", "guides/A.local.md", "guides/A.md"]);
    }

    #[test]
    fn a_skills_files_are_read_by_any_way_and_none_leads_out_of_it() {
        let files = [
            "/m/skills/a/notes.txt",
            "/m/skills/a/.env",
            "/m/credentials.md",
            "/dot/b/SKILL.md",
            "/dot/b/x",
            "/dot/c.md",
            "/dot/key",
        ];
        let links = [
            ("/tree/a", "/m/skills/a"),
            ("/m/skills/b", "/dot/b"),
            ("/m/skills/a/c.md", "/dot/c.md"),
            ("/m/skills/a/key.md", "/dot/key"),
            ("/m/skills/a/own.md", "/m/credentials.md"),
            ("/m/skills/all", "/dot"),
        ];
        let memory = machine(&files, &links);
        let grant = Grant::in_home("/m".as_ref());
        let uses = |path: &str| [Read, Write].map(|wanted| grant.covers(&memory, path.as_ref(), wanted));
        for path in ["/tree/a/notes.txt", "/m/skills/b/x", "/tree/a/c.md"] {
            assert_eq!(uses(path), [true, false], "{path}");
        }
        for path in ["/tree/a/.env", "/tree/a/key.md", "/tree/a/own.md", "/m/skills/all/key", "/dot/c.md"] {
            assert_eq!(uses(path), [false, false], "{path}");
        }
    }

    #[test]
    fn a_folder_may_be_a_link_but_not_into_the_home_or_above_it() {
        for (target, is_granted) in [("/notes", true), ("/m", false), ("/m/policy", false), ("/", false)] {
            let memory = machine(&["/m/policy/a.md", "/notes/a.md"], &[("/m/memory", target)]);
            let covered = Grant::in_home("/m".as_ref()).covers(&memory, "/m/memory/a.md".as_ref(), Write);
            assert_eq!(covered, is_granted, "{target}");
        }
    }
}
