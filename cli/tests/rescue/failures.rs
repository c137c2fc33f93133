//! A rescue runs nothing of the repository's, and no failure of one lets the command run unsaved.

use std::collections::BTreeMap;
use std::fs;

use crate::scratch::{COMMITTED, Scratch, UNSAVED, said};

/// Each program that git could run here leaves its name in `~/ran`. The changed files keep their size, so git has to
/// filter them to see the change.
const TRAPS: &str = r#"
cd ~/project && echo 2 > quiet.txt && git stash -q
trap_for() { printf '#!/bin/sh\necho %s >> ~/ran\n%s\n' "$1" "${2-}" > ~/"$1" && chmod +x ~/"$1" && echo ~/"$1"; }
for repository in . sub; do
  hooks=$(git -C $repository rev-parse --path-format=absolute --git-path hooks) && mkdir -p "$hooks"
  for hook in post-index-change reference-transaction; do cp "$(trap_for $hook)" "$hooks"; done
  printf 'a.txt filter=One.x diff=one\nlib.txt filter=inner\nclean.txt filter=two\n' > $repository/.gitattributes
  git -C $repository config core.fsmonitor "$(trap_for fsmonitor)"
done
printf '[filter "One.x"]\nclean = %s\nsmudge = ~/clean\nrequired = true\n' "$(trap_for clean cat)" > .git/included
git config include.path included
git config filter.two.process "$(trap_for process)"
git config diff.one.textconv "$(trap_for textconv)"
git config core.pager "$(trap_for pager)"
git -C sub config filter.inner.clean "$(trap_for inner cat)"
echo 2 | tee a.txt clean.txt > sub/lib.txt
"#;

#[test]
fn a_rescue_runs_no_program_that_the_repository_configures() {
    let scratch = Scratch::new(&[COMMITTED, TRAPS]);
    let index = fs::read(scratch.path("project/.git/index")).unwrap();
    for command in
        ["git reset --hard --recurse-submodules other", "git stash clear", "rm -rf ./*", "git clean -fdx"]
    {
        let answer = scratch.hook(command);
        assert!(
            answer.status.success() && said(&answer).contains("kept a copy"),
            "{command}: {}",
            said(&answer)
        );
    }
    assert_eq!(scratch.json("rescue show 1")["files"].as_array().unwrap().len(), 3);
    scratch.succeed("echo 3 > a.txt && mosaic rescue restore 1");
    assert!(!scratch.path("ran").exists(), "{}", scratch.succeed("cat ~/ran"));
    assert_eq!(fs::read(scratch.path("project/.git/index")).unwrap(), index);

    let ran = scratch.succeed("git -c filter.two.process= status >&2; git status >&2; sort -u ~/ran");
    for program in ["clean", "fsmonitor", "inner", "post-index-change", "process"] {
        assert!(ran.contains(program), "a plain `git status` does run {program}: {ran}");
    }
}

/// Lists each system call of the hook that changes anything, as its name and which of that name it is.
fn mutating_calls(scratch: &Scratch) -> Vec<(String, usize)> {
    assert!(
        scratch.hook_under("strace -o ~/../trace", "git reset --hard").status.success(),
        "this needs strace"
    );
    let mut seen = BTreeMap::new();
    let mut calls = Vec::new();
    for line in fs::read_to_string(scratch.outside("trace")).unwrap().lines() {
        let Some((name, arguments)) = line.split_once('(') else { continue };
        let ordinal = *seen.entry(name.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        let changes =
            ["mkdir", "rename", "write", "fsync", "fchmod"].iter().any(|start| name.starts_with(start));
        if changes || arguments.contains("O_CREAT") {
            calls.push((name.to_owned(), ordinal));
        }
    }
    calls
}

#[test]
fn after_a_kill_or_a_full_disk_at_any_step_the_call_is_refused_or_the_work_is_saved() {
    let scratch = Scratch::new(&[COMMITTED, "echo UNSAVED 1 > a.txt; echo UNSAVED 2 > run.sh"]);
    let before = scratch.unsaved();
    let calls = mutating_calls(&scratch);
    assert!(calls.len() > 20, "{calls:?}");
    let mut refusals = 0;
    for (name, ordinal) in &calls {
        for fault in ["signal=KILL", "error=ENOSPC"] {
            scratch.succeed("rm -rf ~/.local");
            let strace =
                format!("strace -o /dev/null -e trace={name} -e inject={name}:{fault}:when={ordinal}");
            let answer = scratch.hook_under(&strace, "git reset --hard");
            if !answer.status.success() {
                refusals += usize::from(said(&answer).contains("no space left"));
                assert!(
                    scratch.hook("git reset --hard").status.success(),
                    "after {fault} at {name} {ordinal}"
                );
            }
            assert!(fault == "error=ENOSPC" || !answer.status.success());
            scratch.succeed("rm a.txt run.sh && mosaic rescue restore");
            assert!(scratch.unsaved() == before, "{fault} at {name} {ordinal}");
        }
    }
    assert!(refusals > 15, "{refusals}");
}

#[test]
fn work_that_cannot_be_saved_is_not_destroyed() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED]);
    let full_disk = "unshare --map-root-user --mount sh -c \
        'mkdir ~/full && mount -t tmpfs -o size=8k none ~/full && XDG_STATE_HOME=~/full exec \"$@\"' sh";
    let killed_git = "mkdir ~/fake; printf '#!/bin/sh\\nkill -9 $$\\n' > ~/fake/git; chmod +x ~/fake/git; PATH=~/fake:$PATH";
    for (wrapper, cause) in [
        (full_disk, "no space left"),
        (killed_git, "git was stopped"),
        ("chmod 0 new.txt;", "permission denied"),
        ("rm -f new.txt; touch $'\\xff';", "not valid UTF-8"),
        ("rm $'\\xff'; truncate -s 257M huge;", "256 MiB"),
        ("rm huge; echo damaged > .git/index;", "git cannot say"),
    ] {
        let answer = scratch.hook_under(wrapper, "git clean -fd");
        assert_eq!(answer.status.code(), Some(2), "{wrapper}: {}", said(&answer));
        assert!(said(&answer).contains("cannot-save") && said(&answer).contains(cause), "{}", said(&answer));
    }
    assert_eq!(scratch.json("rescue list")["rescues"], serde_json::json!([]));
}

#[test]
fn an_everyday_call_takes_no_lock_writes_nothing_and_starts_nothing() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED, "mosaic init && mosaic pack add builtin:secrets"]);
    let answer =
        scratch.hook_under("strace -f -o ~/../trace", "cat a.txt && git add -A && git commit -m x > out.txt");
    assert!(answer.status.success(), "{}", said(&answer));
    let trace = fs::read_to_string(scratch.outside("trace")).unwrap();
    assert!(trace.contains("secrets.toml"));
    for call in
        ["flock(", "F_SETLK", "O_WRONLY", "O_RDWR", "mkdir", "rename", "unlink", "write(", "clone", "fork("]
    {
        assert!(!trace.contains(call), "{call}");
    }
}
