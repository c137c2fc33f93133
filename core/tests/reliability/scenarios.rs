//! The commands that are put through every failure, kill and power cut.

use mosaic_core::Result;
use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::pack::{PackAddRequest, PackRemoveRequest, PackUpdateRequest};

use crate::world::{self, HOME, USERS_TEXTS, at, put, recover, set_name, undo, upgrade};

pub struct Scenario {
    pub name: &'static str,
    pub before: MemoryFs,
    pub command: fn(&dyn Fs) -> Result<()>,
    /// Whether running it again, once it is done, changes nothing.
    pub is_repeatable: bool,
    /// Texts that must be in some file outside `.state/`, both before and after.
    pub users_texts: Vec<&'static str>,
}

impl Scenario {
    fn new(
        name: &'static str,
        before: MemoryFs,
        command: fn(&dyn Fs) -> Result<()>,
        texts: &[&'static str],
    ) -> Self {
        Self { name, before, command, is_repeatable: true, users_texts: texts.to_vec() }
    }
}

fn to_v2(fs: &dyn Fs) -> Result<()> {
    upgrade(fs, "/v2").map(drop)
}

/// Installs into a home whose parent folder does not exist yet.
pub fn install() -> Scenario {
    let fs = MemoryFs::default();
    put(&fs, "/v2", &["defaults/CONSTITUTION.md=law", "defaults/TOOLS.md=seed", "guides/a.md=a"]);
    Scenario::new("install", fs, to_v2, &[])
}

pub fn lived_in_upgrade() -> Scenario {
    Scenario::new("upgrade", world::lived_in(), to_v2, &USERS_TEXTS)
}

pub fn migration() -> Scenario {
    let fs = install().before;
    put(
        &fs,
        HOME,
        &["bin/mosaic*=launcher", "rails->tools", "CONSTITUTION.md=my law", "guides/a.md=my guide"],
    );
    put(&fs, HOME, &["defaults/SOUL.md=my persona", "memory/note.md=my note"]);
    Scenario::new("migration", fs, to_v2, &["launcher", "my law", "my guide", "my persona", "my note"])
}

pub fn undoing() -> Scenario {
    let fs = world::lived_in();
    to_v2(&fs).unwrap();
    Scenario { is_repeatable: false, ..Scenario::new("undo", fs, |fs| undo(fs).map(drop), &USERS_TEXTS) }
}

fn bare_home() -> MemoryFs {
    let fs = install().before;
    to_v2(&fs).unwrap();
    fs
}

fn rename_user(fs: &dyn Fs) -> Result<()> {
    set_name(fs, "Zoë").map(drop)
}

pub fn config_through_link() -> Scenario {
    let fs = bare_home();
    put(&fs, HOME, &["USER.md->../../dots/USER.md", "/dots/USER.md=# Me\n"]);
    Scenario::new("config set through a link", fs, rename_user, &[])
}

/// The history is full. Its middle entries are empty, which keeps the tree small and makes no difference to
/// pruning.
pub fn pruning() -> Scenario {
    let fs = bare_home();
    put(&fs, HOME, &["USER.md=# Me\n"]);
    set_name(&fs, "Ann").unwrap();
    fs.take(&at(".state/history/000001"));
    for id in 3..=51 {
        fs.create_dir(&at(&format!(".state/history/{id:06}")), 0o700).unwrap();
    }
    Scenario::new("pruning", fs, rename_user, &[])
}

pub fn recovery() -> Scenario {
    Scenario::new("recovery", world::interrupted(), recover, &USERS_TEXTS)
}

/// The user edits a file that the killed upgrade had already replaced, in a home with no `saved/` yet.
pub fn recovery_after_an_edit() -> Scenario {
    let fs = bare_home();
    put(&fs, HOME, &["USER.md=# Me\n"]);
    let fs = world::killed_at_each_write(&fs, |fs| set_name(fs, "Ann")).pop().unwrap();
    put(&fs, HOME, &["USER.md=my later edit"]);
    Scenario::new("recovery after an edit", fs, recover, &["# Me\n", "my later edit"])
}

pub fn damaged_journal() -> Scenario {
    let fs = bare_home();
    put(&fs, HOME, &["guides/a.md=my guide", "/v2/defaults/CONSTITUTION.md=new law"]);
    let mut states = world::killed_at_each_write(&fs, |fs| upgrade(fs, "/v2"));
    states.retain(|fs| world::text(fs, "CONSTITUTION.md") == "new law");
    put(&states[0], HOME, &[".state/history/pending/journal.json={"]);
    Scenario::new("damaged journal", states.remove(0), to_v2, &["my guide"])
}

fn add_pack(fs: &dyn Fs) -> Result<()> {
    world::run(fs, PackAddRequest { source: "/p".into(), ..PackAddRequest::default() }).map(drop)
}

pub fn pack_adding() -> Scenario {
    let fs = bare_home();
    put(&fs, HOME, &["mosaic.toml=# my settings\n"]);
    put(&fs, "/p", &["policy/a.md=rule 1", "guides/old.md=old"]);
    Scenario::new("pack add", fs, add_pack, &[])
}

fn with_edited_pack() -> MemoryFs {
    let fs = pack_adding().before;
    add_pack(&fs).unwrap();
    put(&fs, HOME, &["packs/p/policy/a.md=my edit"]);
    fs
}

/// A file that the user edited changes, one goes and one comes.
pub fn pack_updating() -> Scenario {
    let fs = with_edited_pack();
    fs.take("/p/guides".as_ref());
    put(&fs, "/p", &["policy/a.md=rule 2", "policy/b.md=new"]);
    Scenario::new(
        "pack update",
        fs,
        |fs| world::run(fs, PackUpdateRequest::default()).map(drop),
        &["my edit"],
    )
}

pub fn pack_removing() -> Scenario {
    let remove =
        |fs: &dyn Fs| world::run(fs, PackRemoveRequest { name: "p".into(), dry_run: false }).map(drop);
    Scenario {
        is_repeatable: false,
        ..Scenario::new("pack remove", with_edited_pack(), remove, &["my edit"])
    }
}

/// Every scenario, with the cheapest first.
pub const ALL: [fn() -> Scenario; 12] = [
    recovery_after_an_edit,
    config_through_link,
    install,
    recovery,
    damaged_journal,
    migration,
    pruning,
    lived_in_upgrade,
    undoing,
    pack_adding,
    pack_updating,
    pack_removing,
];
