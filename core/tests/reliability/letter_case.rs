//! A file system that keeps letter case and ignores it, as macOS and Windows do.

use std::path::{Path, PathBuf};

use mosaic_core::fs::{Contents, Fs, Kind, Lock, LockMode, MemoryFs, Stat};
use mosaic_core::{Code, Result};

use crate::world::*;

struct Caseless<'a>(&'a dyn Fs);

impl Caseless<'_> {
    /// Respells each part of the path as it is spelt on disk, if it exists.
    fn spelt(&self, path: &Path) -> PathBuf {
        path.iter().skip(1).fold(PathBuf::from("/"), |folder, name| {
            let mut entries = self.0.list(&folder).unwrap_or_default().into_iter();
            let found = entries.find(|(entry, _)| name.eq_ignore_ascii_case(entry));
            found.map_or_else(|| folder.join(name), |(entry, _)| folder.join(entry))
        })
    }
}

impl Fs for Caseless<'_> {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        self.0.stat(&self.spelt(path))
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.0.read(&self.spelt(path), limit)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.0.read_link(&self.spelt(path))
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.0.list(&self.spelt(dir))
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.0.create_file(&self.spelt(path), bytes, mode)
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.0.create_dir(&self.spelt(path), mode)
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.0.create_link(&self.spelt(path), target)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.0.rename(&self.spelt(from), &self.spelt(to))
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.0.remove_file(&self.spelt(path))
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.0.remove_dir(&self.spelt(path))
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        self.0.flush(&paths.iter().map(|path| self.spelt(path)).collect::<Vec<_>>())
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.0.lock(&self.spelt(path), mode, on_wait)
    }
}

/// `/b` respells a file, an edited file and a folder of the installed `/a`.
fn respelling() -> MemoryFs {
    let fs = MemoryFs::default();
    put(
        &fs,
        "/a",
        &["defaults/CONSTITUTION.md=law", "guides/same.md=1", "guides/Edited.md=2", "tools/Git/x=3"],
    );
    put(
        &fs,
        "/b",
        &["defaults/CONSTITUTION.md=law", "guides/SAME.md=1", "guides/edited.md=2", "tools/git/x=3"],
    );
    upgrade(&fs, "/a").unwrap();
    put(&fs, HOME, &["guides/Edited.md=my edit"]);
    fs
}

#[test]
fn a_release_that_only_respells_paths_upgrades_and_undoes_as_it_does_elsewhere() {
    let fs = respelling();
    let exact = respelling();
    for command in [|fs: &dyn Fs| upgrade(fs, "/b"), undo] {
        assert_eq!(command(&Caseless(&fs)), command(&exact));
        assert_eq!(visible(&fs), visible(&exact));
    }
    assert_eq!(text(&fs, "guides/Edited.md"), "my edit");
}

#[test]
fn such_an_upgrade_rolls_back_from_any_point() {
    let before = respelling();
    for killed in killed_at_each_write(&before, |fs| upgrade(&Caseless(fs), "/b")) {
        recover(&Caseless(&killed)).unwrap();
        assert_eq!(visible(&killed), visible(&before));
    }
}

#[test]
fn a_rollback_does_not_overwrite_an_edit_under_the_other_spelling() {
    let fs = killed_at_each_write(&respelling(), |fs| upgrade(&Caseless(fs), "/b")).pop().unwrap();
    put(&fs, HOME, &["guides/SAME.md=my later edit"]);
    recover(&Caseless(&fs)).unwrap();
    assert_in_sight(&fs, &["my edit", "my later edit"]);
}

#[test]
fn a_users_file_under_another_spelling_is_named_and_kept() {
    for (entry, twin) in [("guides/NEW.md=mine", "guides/NEW.md"), ("tools/A/mine=mine", "tools/A")] {
        let fs = installed();
        fs.take(&at("tools/a"));
        put(&fs, HOME, &[entry]);
        assert_eq!(
            refused(&fs, Code::PathCollision, |fs| upgrade(&Caseless(fs), "/v2")).path,
            Some(at(twin))
        );
    }
}

#[test]
fn edits_are_saved_beside_a_users_own_saved_folder() {
    let fs = lived_in();
    put(&fs, HOME, &["Saved/game=mine"]);
    upgrade(&Caseless(&fs), "/v2").unwrap();
    assert_eq!(text(&fs, "saved-2/1/AGENTS.md"), "my dispatcher");
}

#[test]
fn a_profile_under_another_spelling_is_changed_and_rolled_back_in_place() {
    let before = installed();
    put(&before, HOME, &["user.md=# Me\n"]);
    for killed in killed_at_each_write(&before, |fs| set_name(&Caseless(fs), "Ann")) {
        recover(&Caseless(&killed)).unwrap();
        assert_eq!(visible(&killed), visible(&before));
    }
    set_name(&Caseless(&before), "Ann").unwrap();
    undo(&Caseless(&before)).unwrap();
    assert_eq!(text(&before, "user.md"), "# Me\n");
}
