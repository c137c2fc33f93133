//! Repositories that real git made, in shapes that a hand-written `.git` would only imitate.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this test runs real git")]

use std::path::Path;

use crate::real_git::bash;
use crate::scene::Scene;

const SET_UP: &str = r#"
set -e
git config --global user.name T && git config --global user.email t@example.com
git init -q --template= -b main origin && git -C origin commit -q --allow-empty -m one
"#;

fn copy(from: &Path, scene: &Scene) {
    for entry in std::fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        if entry.is_dir() {
            scene.fs.insert(&entry, mosaic_core::fs::MemoryNode::Dir { mode: 0o755 });
            copy(&entry, scene);
        } else {
            scene.write(&entry, std::fs::read(&entry).unwrap());
        }
    }
}

/// Runs a script in a scratch home, and checks the first rule that denies each command there.
fn check(script: &str, cases: &[(&str, Option<&str>)]) {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path().canonicalize().unwrap();
    let made = bash(&home, "", &format!("{SET_UP}{script}"));
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let mut scene = Scene::bare();
    scene.context.env.insert("HOME".into(), home.display().to_string());
    copy(&home, &scene);
    for (command, rule) in cases {
        assert_eq!(scene.denies(&format!("cd ~; {command}")).first().map(String::as_str), *rule, "{command}");
    }
}

const REWRITE: Option<&str> = Some("rewrite-protected-branch");
const SKIP: Option<&str> = Some("skip-hooks-by-flag");

#[test]
fn mirror_and_bare_clones_are_repositories() {
    check(
        "git clone -q --mirror origin mirror.git; git clone -q --bare origin bare",
        &[
            ("cd mirror.git && git push", REWRITE),
            ("git -C mirror.git/refs push origin", REWRITE),
            ("cd mirror.git && git fetch", None),
            ("cd bare && git push --force-with-lease origin HEAD", REWRITE),
            ("cd bare && git push origin main", None),
        ],
    );
}

#[test]
fn included_and_worktree_configuration_counts() {
    let script = r#"
        git clone -q origin work/app; git clone -q origin play; git -C play switch -qc wip/a
        for name in all work wip; do printf '[alias]\n%s = commit -n\n' $name > $name.inc; done
        printf '[include]\npath = all.inc\n' >> all.inc
        git config --global includeIf.gitdir:~/work/.path '~/work.inc'
        git config --global includeIf.onbranch:wip/.path wip.inc
        git -C play config extensions.worktreeConfig true
        git -C play worktree add -q ../tree && git -C tree config --worktree alias.own 'commit -n'
        git -C work/app config alias.work && git -C play config alias.wip && git -C tree config alias.own
        test -z "$(git -C play config alias.work; git -C work/app config alias.wip; git -C play config alias.own)"
        git config --global include.path all.inc
    "#;
    check(
        script,
        &[
            ("git -C play all", SKIP),
            ("git -C work/app work", SKIP),
            ("git -C play work", None),
            ("git -C play wip", SKIP),
            ("git -C work/app wip", None),
            ("git -C tree own", SKIP),
            ("git -C play own", None),
        ],
    );
}

#[test]
fn a_reftable_gives_the_branches_and_tags() {
    for hash in ["sha1", "sha256"] {
        let tables = format!("{}/tests/guard/reftables/{hash}", env!("CARGO_MANIFEST_DIR"));
        check(
            &format!(
                "mkdir -p table/.git && cp -r '{tables}' table/.git/reftable
                 echo 'ref: refs/heads/.invalid' > table/.git/HEAD"
            ),
            &[
                ("cd table && git push --force-with-lease", REWRITE),
                ("cd table && git push origin :branch-7", None),
                ("cd table && git push origin :trunk", REWRITE),
                ("cd table && git push origin :v1", Some("rewrite-tag")),
                ("cd table && git push origin :gone", None),
            ],
        );
    }
}
