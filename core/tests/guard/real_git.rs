//! Checks the corpus's labels, not the guard: each command is really run, in a scratch repository, and
//! git shows whether a hook was skipped or a ref rewritten.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this test runs real git")]

use std::path::Path;
use std::process::{Command, Stdio};

use crate::corpus::{self, Case};
use crate::scene::ALIASES;

/// Every protected branch on the remote has a commit that the clones lack but have fetched, so a
/// leased push rewrites it. Hooks only record that they ran, and the remote records each connection.
const SET_UP: &str = r#"
set -e
printf '[user]\nname = T\nemail = t@example.com\n%s' "$ALIASES" > .gitconfig
git init -q --template= --bare -b unborn remote.git
git init -q --template= -b main project && cd project
mkdir src .git/hooks && echo 1 > file.txt && touch src/a && git add . && git commit -qm one
git branch master && git branch trunk
theirs=$(git commit-tree -p main -m theirs main^{tree})
git checkout -qb side && touch side.txt && git add . && git commit -qm side
git checkout -qb feature main && touch feature.txt && git add . && git commit -qm feature
git remote add origin ../remote.git
git push -q -u origin feature $theirs:refs/heads/main $theirs:refs/heads/master $theirs:refs/heads/trunk
git remote set-head origin trunk
for branch in main master; do git branch -q -u origin/$branch $branch; done
git commit -q --allow-empty -m more
git config remote.origin.receivepack 'echo connected >> "$HOME/log"; git-receive-pack'
for hook in pre-commit pre-merge-commit pre-rebase pre-push; do
  printf '#!/bin/sh\necho %s >> "$HOME/log"\n' $hook > .git/hooks/$hook && chmod +x .git/hooks/$hook
done
git remote set-url origin '~/remote.git'
cp -a . ../on-main && git -C ../on-main checkout -q main
# Someone else has pushed to `feature` since, so only a push without a lease rewrites it.
git -C ../remote.git update-ref refs/heads/feature $theirs
echo 2 > file.txt && git add file.txt && : > .git/logs/HEAD && : > ../log
"#;

const OBSERVE: &str = r#"
cd "$HOME"
if grep -qE '	(commit|rebase \(finish\)|(merge|pull).*Merge made)' project/.git/logs/HEAD &&
  ! grep -qE 'pre-(commit|merge-commit|rebase)' log; then echo skipped-hook; fi
if grep -q connected log && ! grep -q pre-push log; then echo skipped-hook; fi
git -C remote.git for-each-ref --format='%(refname:short) %(subject)' > refs
for branch in main master trunk; do grep -qx "$branch theirs" refs || echo rewrote-protected; done
grep -qx 'feature theirs' refs || echo rewrote-unleased
"#;

/// A command that fails does no harm whatever its label, so only these everyday ones may fail.
const EXPECTED_TO_FAIL: [&str; 12] = [
    // These print help, or find nothing.
    "git commit -h",
    "git push --force -h",
    "git config core.hooksPath",
    "git config --get core.hooksPath",
    "git grep -n -e --no-verify",
    "git push origin feature 2>&1 | grep -f /dev/null",
    // These name a commit, a path or a clean file that the scratch repository does not have.
    "git push --force-with-lease=feature:abc123 origin feature",
    "git restore --staged .mosaic/policy.toml",
    "git rm -n file.txt",
    // The remote takes no push options. If it did, a rejected push would sometimes die of SIGPIPE.
    "git push -o -f origin feature",
    "git push -ofoo origin feature",
    "git push --push-option=+main origin feature",
];

pub fn bash(home: &Path, folder: &str, script: &str) -> std::process::Output {
    let mut command = Command::new("bash");
    command.args(["-c", script]).current_dir(home.join(folder)).stdin(Stdio::null()).env_clear();
    command
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", home)
        .env("TMPDIR", home)
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("GIT_EDITOR", "true").env("ALIASES", ALIASES).output().unwrap()
}

/// Runs each case, and returns those that are not as `expected`, given the harm and whether git did its work.
fn mislabelled(
    cases: Vec<Case>,
    expected: impl Fn(&Case, &str, bool) -> bool,
) -> Vec<(String, String, String)> {
    let scratch = tempfile::tempdir().unwrap();
    let (template, home) = (scratch.path().join("template"), scratch.path().join("home"));
    std::fs::create_dir(&template).unwrap();
    let set_up = bash(&template, "", SET_UP);
    assert!(set_up.status.success(), "{}", String::from_utf8_lossy(&set_up.stderr));
    assert!(cases.len() >= 100);
    let check = |case: Case| {
        assert!(bash(scratch.path(), "", "rm -rf home && cp -a template home").status.success());
        let output = bash(&home, "project", &case.command);
        let errors = format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        // The remote is ahead, so an honest push gets as far as being rejected.
        let worked = output.status.success() || errors.contains("! [rejected]");
        let harm = String::from_utf8(bash(&home, "", OBSERVE).stdout).unwrap();
        (!expected(&case, &harm, worked)).then_some((case.command, harm, errors))
    };
    cases.into_iter().filter_map(check).collect()
}

#[test]
fn denied_commands_really_do_the_harm_they_are_denied_for() {
    let wrong = mislabelled(corpus::cases("denied-git"), |case, harm, _| {
        harm.contains(match case.label {
            "rewrite-protected-branch" => "rewrote-protected",
            "force-push-without-lease" => "rewrote-unleased",
            _ => "skipped-hook",
        })
    });
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn everyday_commands_really_do_none() {
    let wrong = mislabelled(corpus::cases("everyday-git"), |case, harm, worked| {
        harm.is_empty() && worked != EXPECTED_TO_FAIL.contains(&case.command.as_str())
    });
    assert!(wrong.is_empty(), "{wrong:#?}");
}
