//! Links that move, are cloned, or are shared between profiles.

use std::path::Path;

use mosaic_core::fs::{self, MemoryFs, MemoryNode};
use mosaic_core::harness::Harness::{self, Claude, Codex};
use mosaic_core::init::InitRequest;
use mosaic_core::link::{LinkRequest, UnlinkRequest};
use mosaic_core::uninstall::UninstallRequest;
use mosaic_core::unstable::LinkState::{Current, Unlinked};

use crate::interruptions::killed_at_each_write;
use crate::machine::*;

/// The files in which a harness needs this machine's own paths.
const UNSHARED: [&str; 2] = ["config.toml", "zz-mosaic.toml"];

fn stow(fs: &MemoryFs, user: &str, dotfiles: &str) {
    for name in [".claude", ".codex", ".config", ".copilot", ".gemini", ".pi", ".qwen"] {
        fs.insert(format!("{dotfiles}/all/{name}"), MemoryNode::Dir { mode: 0o700 });
        symlink(fs, &format!("{user}/{name}"), &format!("{dotfiles}/all/{name}"));
    }
    fs.insert(format!("{dotfiles}/.git"), MemoryNode::Dir { mode: 0o755 });
}

/// Links all five in stowed dotfiles, and clones those to another place under another user's folder.
fn cloned() -> MemoryFs {
    let fs = MemoryFs::default();
    stow(&fs, "/a", "/a/dotfiles");
    Person::at(&fs, "/a").set_up().link(Harness::supported()).unwrap();
    copy(&fs, "/a/dotfiles", "/home/b/src/dotfiles", &[".state", "CONSTITUTION.md", ".framework-version"]);
    stow(&fs, "/home/b", "/home/b/src/dotfiles");
    fs
}

#[test]
fn a_renamed_user_folder_is_repaired_by_a_launch_or_really_unlinked() {
    let renamed = MemoryFs::default();
    write(&renamed, "/old/.codex/config.toml", "model = 'mine'\n");
    let before = files_in(&renamed, "/old");
    Person::at(&renamed, "/old").set_up().link(Harness::supported()).unwrap();
    copy(&renamed, "/old", "/home/new", &[]);
    renamed.take(Path::new("/old"));
    for launches in [false, true] {
        let fs = renamed.clone();
        let person = Person::at(&fs, "/home/new");
        assert_ne!(person.state(Codex), Current, "its trust is for the old path");
        if launches {
            person.launch(Claude).unwrap();
            person.assert_all(Current);
            assert!(!read(&fs, "/home/new/.codex/config.toml").contains("/old/"));
        }
        assert_eq!(
            person.run(UnlinkRequest::default()).unwrap().harnesses.len(),
            Harness::supported().count()
        );
        assert_eq!(files_in(&fs, "/home/new"), before);
        assert!(!fs::exists(&fs, "/old".as_ref()).unwrap());
        person.assert_nothing_saved();
    }
}

#[test]
fn cloned_dotfiles_are_reported_until_init_and_then_have_the_same_bytes() {
    let fs = cloned();
    let [first, second] = ["/a", "/home/b"].map(|folder| Person::at(&fs, folder));
    assert!(Harness::supported().all(|harness| ![Current, Unlinked].contains(&second.state(harness))));
    second.run(InitRequest::default()).unwrap();
    second.assert_all(Current);
    second.assert_nothing_saved();
    let shared = |dotfiles| {
        let mut files = files_in(&fs, dotfiles);
        files.retain(|path, _| !UNSHARED.iter().any(|name| path.ends_with(name)));
        files
    };
    assert_eq!(shared("/a/dotfiles/all"), shared("/home/b/src/dotfiles/all"));
    assert!(read(&fs, "/home/b/.claude/rules/mosaic-contract.md").contains("<mosaic-contract"));

    // Once it has each machine's trust, Codex's file settles too.
    write(&fs, "/a/.codex/config.toml", read(&fs, "/home/b/.codex/config.toml"));
    assert_eq!(first.state(Codex), Current);
    first.run(UnlinkRequest::default()).unwrap();
    assert!(!fs::exists(&fs, "/a/.codex/config.toml".as_ref()).unwrap());
}

#[test]
fn what_another_machine_wrote_is_no_edit_but_the_users_change_is() {
    let fs = cloned();
    let second = Person::at(&fs, "/home/b");
    // The clone has no record, other servers, and line ends that git changed.
    write(&fs, &second.in_home("mosaic.toml"), "[mcp.other]\ncommand = 'other'\n");
    for path in [".claude/skills/mosaic/hooks/guard.sh", ".config/opencode/plugins/mosaic.js"] {
        let path = format!("/home/b/{path}");
        write(&fs, &path, read(&fs, &path).replace('\n', "\r\n"));
    }
    let extension = "/home/b/.pi/agent/extensions/mosaic.js";
    let edited = read(&fs, extension) + "console.log('mine');\n";
    write(&fs, extension, edited.clone());
    second.install();
    second.run(InitRequest::default()).unwrap();
    second.assert_all(Current);
    assert_eq!(files_in(&fs, &second.in_home("saved")).len(), 1);
    assert_eq!(read(&fs, &second.in_home("saved/1/pi/mosaic.js")), edited);

    // A pull brings files that differ from this machine's record.
    let first = Person::at(&fs, "/a");
    copy(&fs, "/home/b/src/dotfiles/all/.claude", "/a/dotfiles/all/.claude", &[]);
    first.launch(Claude).unwrap();
    assert!(read(&fs, "/a/.claude/skills/mosaic/.mcp.json").contains("think"));
    first.assert_nothing_saved();
}

#[test]
fn setting_a_clone_up_can_be_killed_anywhere() {
    let fs = cloned();
    let second = Person::at(&fs, "/home/b");
    second.install();
    let init = |fs: &dyn fs::Fs| {
        with_store(fs, &second.context, |store| {
            drop(mosaic_core::api::run(store, InitRequest::default()).unwrap())
        })
    };
    for killed in killed_at_each_write(&fs, init).0.into_iter().step_by(9) {
        let person = Person::at(&killed, "/home/b");
        person.run(InitRequest::default()).unwrap();
        person.assert_all(Current);
        person.assert_nothing_saved();
    }
}

#[test]
fn two_profiles_that_share_files_are_both_current_and_come_off_clean() {
    let shares: [&[&str]; 3] = [
        &[".claude/skills", ".claude/rules", ".codex/config.toml", ".codex/hooks.json", ".codex/AGENTS.md"],
        &[".claude/skills", ".codex/config.toml"],
        &[".claude/rules", ".codex/hooks.json"],
    ];
    // The second profile's name sorts before the first's in one run, and after it in the other.
    for (shared, work) in shares.into_iter().flat_map(|shared| [(shared, "/u/.a"), (shared, "/u/work")]) {
        let fs = MemoryFs::default();
        for (path, text) in [
            (".claude/skills/mine/SKILL.md", "Mine.\n"),
            (".claude/rules/mine.md", "Mine.\n"),
            (".codex/config.toml", "model = 'm'\n"),
            (".codex/hooks.json", "{\"hooks\":{}}\n"),
            (".codex/AGENTS.md", "Mine.\n"),
        ] {
            write(&fs, &format!("/u/{path}"), text);
        }
        shared.iter().for_each(|path| symlink(&fs, &format!("{work}/{path}"), &format!("/u/{path}")));
        let before = files_in(&fs, "/u");
        let usual = Person::at(&fs, "/u").set_up();
        let other = usual
            .with("CLAUDE_CONFIG_DIR", &format!("{work}/.claude"))
            .with("CODEX_HOME", &format!("{work}/.codex"));
        usual.link([Claude, Codex]).unwrap();
        assert_eq!([other.state(Claude), other.state(Codex)], [Unlinked; 2], "{shared:?}");
        other.link([Claude, Codex]).unwrap();
        write(&fs, &usual.in_home("mosaic.toml"), "[mcp.other]\ncommand = 'other'\n");
        usual.launch(Claude).unwrap();
        for (person, dir) in [(&usual, "/u"), (&other, work)] {
            assert!(!person.link([Claude, Codex]).unwrap().changed, "{shared:?}");
            let trust = format!("\"{dir}/.codex/hooks.json:pre_tool_use:0:0\"");
            assert!(read(&fs, &format!("{dir}/.codex/config.toml")).contains(&trust), "{shared:?}");
        }
        usual.run(UninstallRequest::default()).unwrap();
        assert_eq!(files_in(&fs, "/u"), before, "{shared:?} in {work}");
        usual.assert_nothing_saved();
    }
}

#[test]
fn a_skills_folder_in_a_repository_gets_a_notice_with_what_to_ignore() {
    let fs = MemoryFs::default();
    write(&fs, "/u/team/.git/HEAD", "");
    write(&fs, "/u/team/shared/skills/README.md", "");
    symlink(&fs, "/u/.claude/skills", "../team/shared/skills");
    let person = Person::at(&fs, "/u").set_up();
    for (dry_run, count) in [(true, 1), (false, 1), (false, 0)] {
        let notices = person.notices(LinkRequest { harnesses: vec![Claude], allow_git: false, dry_run });
        assert_eq!(notices.len(), count, "{notices:?}");
        let says = |words| notices.iter().all(|notice| notice.message.contains(words));
        assert!(says("repository ~/team") && says("`/shared/skills/mosaic`"), "{notices:?}");
    }
}
