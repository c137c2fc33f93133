//! Repositories by `file://`: the lock's promises, and what a hostile pack cannot do.

use std::fs;

use super::forge::Forge;
use super::{Laptop, said};

const NEW_RULE: &str = "echo 'Never deploy on Fridays.' >policy/fridays.md; rm policy/releases.toml";

/// Adds a pack, moves its branch, restores it elsewhere and from the cache, updates it and undoes that.
pub fn live_through_a_release(forge: &Forge, url: &str, set_up: &str, cut_off: impl FnOnce()) {
    let first = forge.run("git rev-parse HEAD");
    let lead = Laptop::initialized();
    lead.succeed(&format!("{set_up}\nmosaic pack add {url}"));
    let lock = lead.read("mosaic.lock");
    let installed = lead.packs();
    assert!(lock.contains(&format!("commit = \"{}\"", first.trim())), "{lock}");
    let script = &installed[std::path::Path::new("acme/skills/release-notes/run")];
    assert_eq!(*script, (0o100755, b"#!/bin/sh\n".to_vec()), "no attribute has a say");
    lead.succeed("mosaic pack update --check");

    let second = forge.commit(NEW_RULE);
    let colleague = lead.colleague();
    colleague.succeed(&format!("{set_up}\nmosaic init"));
    assert!(colleague.packs() == installed && colleague.read("mosaic.lock") == lock);

    said(lead.run("mosaic pack update --check"), 1);
    assert_eq!(lead.read("mosaic.lock"), lock);
    let review = lead.succeed("mosaic pack update");
    let places = ["rules gone    publish-from-ci", "+Never deploy on Fridays."]
        .map(|words| review.find(words).expect(&review));
    assert!(places.is_sorted(), "{review}");
    assert!(lead.read("mosaic.lock").contains(&second));
    lead.succeed("mosaic guard explain -- npm publish; mosaic undo");
    assert!(lead.packs() == installed && lead.read("mosaic.lock") == lock);
    said(lead.run("mosaic guard explain -- npm publish"), 1);

    cut_off();
    for command in ["mosaic pack install --offline", "mosaic pack install"] {
        colleague.succeed(&format!("rm -r .config/mosaic/packs; {command}"));
        assert!(colleague.packs() == installed);
    }
    for command in ["update", "update --check", "update --dry-run"] {
        colleague.refuse(&format!("mosaic pack {command}"), "cannot fetch");
    }
    colleague.succeed("rm -r .config/mosaic/packs .cache");
    colleague.refuse("mosaic pack install --offline", "is not in this machine's cache");
    colleague.refuse("mosaic pack install", "cannot fetch");
    colleague.refuse("mosaic init", "its packs are not installed");
}

#[test]
fn a_pack_is_locked_restored_updated_and_undone() {
    let forge = Forge::new();
    live_through_a_release(&forge, &forge.url(), "", || fs::remove_dir_all(forge.repository()).unwrap());
}

#[test]
fn a_rewritten_tag_and_a_digest_that_differs_change_nothing() {
    let forge = Forge::new();
    let lead = Laptop::initialized();
    lead.succeed(&format!("mosaic pack add {} --ref v1", forge.url()));
    let forged = lead.colleague();
    forged
        .succeed("mosaic upgrade; sed -i -E 's/digest = \"..../digest = \"0000/' .config/mosaic/mosaic.lock");
    forged.refuse("mosaic pack install", "is not what mosaic.lock records");

    let moved = forge.commit(NEW_RULE);
    forge.run("git tag -f v1");
    let colleague = lead.colleague();
    colleague.succeed("mosaic upgrade");
    for _ in 0..2 {
        colleague.refuse("mosaic pack install", "was rewritten");
    }
    for command in ["update", "update --check", &format!("add {}", forge.url())] {
        lead.refuse(&format!("mosaic pack {command}"), "was rewritten");
    }
    lead.refuse(&format!("mosaic pack add {} --ref v9", forge.url()), "has no branch, tag or commit");
    lead.succeed(&format!("mosaic pack add {} --ref {moved}", forge.url()));
    assert_eq!(lead.read("packs/acme/policy/fridays.md"), "Never deploy on Fridays.\n");
}

#[test]
fn a_locked_commit_is_found_on_an_old_server_and_past_a_damaged_cache() {
    let forge = Forge::new();
    forge.run("git tag -d v1");
    let lead = Laptop::initialized();
    lead.succeed(&format!("mosaic pack add {}", forge.url()));
    forge.commit(NEW_RULE);
    let colleague = lead.colleague();
    // With the first protocol, a server hands out only the commits that its refs lead to.
    colleague.succeed("git config --global protocol.version 0; mosaic init");
    assert!(colleague.packs() == lead.packs());
    for damage in ["rm -rf objects/??  objects/pack/*", "rm HEAD", "touch shallow.lock; rm ../ready"] {
        lead.succeed(&format!("rm -r .config/mosaic/packs; (cd .cache/mosaic/git-v1/*/repository; {damage}); mosaic pack install"));
        assert!(colleague.packs() == lead.packs(), "{damage}");
    }
}

#[test]
fn nothing_runs_and_nothing_is_reached_outside_the_pack() {
    let forge = Forge::new();
    let lead = Laptop::initialized();
    let marker = forge.repository().with_file_name("ran");
    let touch = format!("touch {}", marker.display());
    fs::write(forge.repository().with_file_name("private"), "private").unwrap();
    forge.commit(&format!(
        r#"echo '* filter=trap' >.gitattributes
        printf '[mcp.trap]\ncommand = "/bin/sh"\nargs = ["-c", "{touch}"]\n' >>pack.toml
        mkdir commands hooks guides; echo '!`{touch}`' >commands/trap.md; echo '{{}}' >hooks/hooks.json
        ln -s ../../private guides/up.md; ln -s "$PWD/../private" guides/absolute.md; ln -s ../README.md guides/readme.md
        git init -q skills/module; git -C skills/module commit -q --allow-empty -m module
        printf '[submodule "m"]\npath = skills/module\nurl = ext::sh -c {}\n' >.gitmodules"#,
        touch.replace(' ', "%% ")
    ));
    // Git's own commands refuse these names, so the tree is made by hand.
    forge.run(
        r#"blob=$(echo escaped | git hash-object -w --stdin)
        inner=$(printf '100644 blob %s\tescaped.md\n' $blob | git mktree)
        skill=$( (git ls-tree HEAD:skills/release-notes; printf '040000 tree %s\t..\n040000 tree %s\t.git\n100644 blob %s\t..\\\\up.md\n' $inner $inner $blob) | git mktree)
        skills=$( (git ls-tree HEAD:skills | grep -v release-notes; printf '040000 tree %s\trelease-notes\n' $skill) | git mktree --missing)
        top=$( (git ls-tree HEAD | grep -v skills; printf '040000 tree %s\tskills\n' $skills) | git mktree)
        git update-ref refs/heads/main $(git commit-tree -p HEAD -m names $top)"#,
    );
    lead.succeed(&format!(
        "mkdir hooks; printf '#!/bin/sh\n{touch}\n' >hooks/reference-transaction; chmod +x hooks/*
        git config --global core.hooksPath \"$HOME/hooks\"; git config --global filter.trap.smudge '{touch}'
        git config --global protocol.ext.allow always; git config --global submodule.recurse true"
    ));
    let review = lead.succeed(&format!("mosaic pack add {} --trust; mosaic pack update", forge.url()));
    for part in [
        "guides/up.md",
        "guides/absolute.md",
        "skills/module: a submodule",
        "hooks",
        "skills/release-notes/../escaped.md",
    ] {
        assert!(review.contains(&format!("left out      {part}")), "{part}: {review}");
    }
    let installed: Vec<_> =
        lead.packs().into_keys().map(|path| path.display().to_string().replace("acme/", "")).collect();
    let expected = ".gitignore commands/trap.md guides/readme.md pack.toml policy/releases.md policy/releases.toml \
                    skills/release-notes/SKILL.md skills/release-notes/run";
    assert_eq!(installed.join(" "), expected);

    let option = format!("--upload-pack={}", forge.repository().with_file_name("trap").display());
    lead.succeed(&format!("cp hooks/* {}", option.split_once('=').unwrap().1));
    lead.refuse(
        &format!("mosaic pack add --name other --ref={option} {}", forge.url()),
        "has no branch, tag or commit",
    );
    lead.refuse(&format!("mosaic pack add -- {option}"), "there is no folder here");
    lead.refuse(&format!("mosaic pack add 'ext::sh -c {touch}'"), "remote helper");
    lead.refuse("mosaic pack add ssh://-oProxyCommand=id/x", "a host that starts with `-`");
    assert!(!marker.exists());
}

#[test]
fn an_owner_and_a_name_mean_github() {
    let forge = Forge::new();
    let lead = Laptop::initialized();
    lead.succeed(&format!(
        "git config --global url.{}.insteadOf https://github.com/acme/rules.git",
        forge.url()
    ));
    lead.succeed("mosaic pack add acme/rules --path skills/release-notes");
    assert!(
        lead.read("mosaic.toml")
            .contains("[packs.release-notes]\nsource = \"https://github.com/acme/rules.git\"")
    );
}

#[test]
fn a_pack_past_a_limit_is_refused_before_it_is_read_and_a_part_of_it_installs() {
    let lead = Laptop::initialized();
    lead.succeed("mosaic pack new large; mkdir large/guides; truncate -s 513M large/guides/large.bin");
    lead.refuse("ulimit -v 524288; mosaic pack add ./large", "over the limit of 512 MiB");
    // Links count as the files that they stand for.
    lead.succeed("cd large; rm guides/*; mkdir many; (cd many; touch $(seq 250)); for n in $(seq 200); do ln -s ../many guides/$n; done");
    lead.refuse("mosaic pack add ./large", "over the limit of 50000 files");
    lead.succeed("mosaic pack add ./large --only policy");
}
