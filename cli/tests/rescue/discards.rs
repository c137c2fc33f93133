//! Each command is judged, really run, and then undone by `mosaic rescue restore`.

use std::os::unix::fs::PermissionsExt;

use crate::scratch::{COMMITTED, Scratch, UNSAVED, said};

/// Each of these destroys some of the unsaved work. Text before ` ==> ` prepares the repository for it.
const DISCARDING: &str = r#"git reset --hard
git reset --hard HEAD
git reset -q --har other
git reset --hard --recurse-submodules
git config submodule.recurse true ==> git reset --hard
git add -A && git reset --hard
git rm -q --cached clean.txt && echo UNSAVED > clean.txt ==> git reset --hard
rm clean.txt && mkdir clean.txt && echo UNSAVED > clean.txt/x ==> git reset --hard
mv src/deep moved && echo UNSAVED > src/deep ==> git reset --hard
git update-index --assume-unchanged quiet.txt && echo UNSAVED > quiet.txt ==> git reset --hard
git config alias.nuke 'reset --hard' ==> git nuke
cd src && git reset --hard
cd / && git -C ~/project reset --hard
cd / && git --git-dir ~/project/.git --work-tree ~/project reset --hard
bash -c 'env A=1 timeout 9 git reset --hard'
B=$(git branch --list other); git reset --hard $B
git reset
git restore --staged both.txt
git checkout -- .
git checkout .
git checkout -- a.txt image.bin
git checkout run.sh
git checkout link
git checkout -- '*.txt'
git checkout HEAD -- staged.txt both.txt
git checkout other -- new.txt
git checkout other src
git checkout -f
git checkout --force other
git checkout -f -b fresh other
cd src/deep && git checkout -- ../../a.txt b.txt
git diff --name-only | xargs -d '\n' git checkout --
for file in $(echo a.txt | sort); do git checkout $file; done
git switch -f other
rm new.txt ==> git switch --discard-changes other
git restore .
git restore src
git restore -SW :/
git restore --source other --worktree --staged .
echo a.txt | git restore --pathspec-from-file=-
git rm -f a.txt both.txt
git rm -rf src
git read-tree -u --reset HEAD
git checkout-index -af
git clean -f
git clean -fd
git clean -fdx
git clean -fX
git clean -xdf -e .env
git clean -f notes
cd src && git clean -f
git init -q nested && echo UNSAVED > nested/x ==> git clean -ffd
git stash -q && git stash drop
git stash -qu && git stash clear
git reset -q && git stash -qu && echo 3 > clean.txt && git commit -qam 3 && ! git merge other && echo UNSAVED > clean.txt ==> git merge --abort
git reset -q && git stash -qu && echo 3 > clean.txt && git commit -qam 3 && ! git rebase other && echo UNSAVED > clean.txt ==> git rebase --abort
git -C sub reset --hard
cd sub && git clean -fd
git submodule foreach git reset --hard
git submodule foreach --recursive 'git clean -fd'
git submodule update --force
git submodule deinit -f sub
git -C .trees/side checkout -- .
cd .trees/side && git clean -fdx
git worktree remove --force .trees/side
git worktree remove -f side
git -C .trees/side stash -qu ==> git worktree remove .trees/side
rm a.txt
rm -f new.txt image.bin link run.sh
rm .env
rm local/db.json
rm -rf local
rm -r notes
rm -rf src/
rm 'src/[id] it.txt'
rm *.txt
rm -rf ./*
rm -rf sub
rm sub/lib.txt
rm -rf .trees/side
git init -q nested && echo UNSAVED > nested/x ==> rm -rf nested
ln -s notes shortcut ==> rm -rf shortcut/ || true
unlink notes/link
mv notes gone && rm -rf gone
git ls-files -oz --exclude-standard | xargs -0 rm
find . -name '*.bak' -delete
find notes -type f -delete
find . -name node_modules -prune -o -name '*.md' -exec rm {} +
find src -name '*.bak' | xargs rm
find . -path '*/old/*' -exec rm {} \;"#;

/// These destroy nothing, for all the unsaved work around them.
const HARMLESS: &str = "git status
git reset --soft HEAD
git reset staged.txt
git checkout -b fresh
git checkout other
git checkout -- clean.txt staged.txt
git restore --staged staged.txt
git clean -n
git clean -fdx dist node_modules
git stash
git stash drop
git rm --cached a.txt
rm clean.txt missing.txt debug.log
rm -rf dist node_modules
rm -rf dist/*
work=$(mktemp -d); rm -rf $work
find . -name '*.pyc' -delete
find . -type d -empty -delete
mv a.txt b.txt";

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    DISCARDING.lines().map(|line| line.split_once(" ==> ").unwrap_or(("", line)))
}

/// Says what is wrong, if anything is.
fn round_trip(scratch: &Scratch, preparation: &str, command: &str) -> Option<String> {
    scratch.succeed(&format!(
        "set -e; cd ~; rm -rf .local project; cp -a ../template project; cd project; {preparation}"
    ));
    let has_staged = || scratch.bash("git show :both.txt").stdout == b"STAGED alone\n";
    let before = scratch.unsaved();
    let had_staged = has_staged();

    let answer = scratch.hook(command);
    if !(answer.status.success() && said(&answer).contains("mosaic rescue")) {
        return Some(format!("the hook said: {}", said(&answer)));
    }
    let ran = scratch.bash(command);
    if !ran.status.success() {
        return Some(format!("it failed: {}", said(&ran)));
    }
    // Staging and stashing replace a staged version too, and neither counts as discarding.
    let lost_staged = had_staged && !has_staged() && !command.contains("git add");
    let after = scratch.unsaved();
    if before.iter().all(|(path, file)| after.get(path) == Some(file)) && !lost_staged {
        return Some("it destroyed nothing".to_owned());
    }
    if lost_staged {
        scratch.succeed("cp -a both.txt ~/both.txt || true; mosaic rescue restore --staged both.txt");
        assert_eq!(scratch.succeed("cat both.txt; cp -a ~/both.txt ."), "STAGED alone\n", "{command}");
    }
    if after != before {
        scratch.succeed("mosaic rescue restore");
    }
    let restored = scratch.unsaved();
    let lost: Vec<_> = before
        .iter()
        .filter(|(path, file)| restored.get(*path) != Some(file))
        .map(|(path, _)| path)
        .collect();
    (!lost.is_empty()).then(|| format!("{lost:?} did not come back"))
}

#[test]
fn discarded_work_comes_back_byte_for_byte() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED, "cp -a ~/project ~/../template"]);
    assert!(cases().count() >= 60);
    let wrong = cases().filter_map(|(preparation, command)| {
        round_trip(&scratch, preparation, command).map(|fault| format!("{command}: {fault}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn with_nothing_to_lose_nothing_is_written() {
    let scratch = Scratch::new(&[COMMITTED]);
    let is_silent = |command: &str| {
        let answer = scratch.hook(command);
        assert!(answer.status.success() && !scratch.has_state(), "{command}: {}", said(&answer));
    };
    cases().for_each(|(_, command)| is_silent(command));
    scratch.succeed(UNSAVED);
    HARMLESS.lines().for_each(is_silent);
}

#[test]
fn a_dropped_stash_comes_back_as_its_files() {
    for drop in ["git stash drop -q stash@{1}", "git stash drop 1", "git stash clear"] {
        let scratch = Scratch::new(&[COMMITTED, UNSAVED]);
        let before = scratch.unsaved();
        scratch.succeed("git stash -qu && echo later > a.txt && git stash -q");
        assert!(scratch.hook(drop).status.success());
        scratch.succeed(&format!("{drop} && mosaic rescue restore 1"));
        assert!(scratch.unsaved() == before, "{drop}");
        assert_eq!(
            scratch.succeed("mosaic rescue restore 1 --staged both.txt >&2; cat both.txt"),
            "STAGED alone\n"
        );
    }
}

#[test]
fn a_restore_first_saves_what_it_replaces() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED]);
    scratch.hook("git checkout -- a.txt run.sh");
    scratch.succeed("echo newer > a.txt && echo newer > run.sh && cd src && mosaic rescue restore ../a.txt");
    assert_eq!(scratch.succeed("cat a.txt run.sh"), "UNSAVED a.txt\nnewer\n");
    assert_eq!(scratch.succeed("mosaic rescue restore 2 >&2; cat a.txt"), "newer\n");
}

#[test]
fn copies_are_private_bounded_and_out_of_any_repository() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED, "git init -q ~"]);
    let ids = || {
        scratch.json("rescue list")["rescues"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rescue| rescue["id"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    for command in ["rm .env", "rm .env", "rm a.txt"] {
        scratch.hook(command);
    }
    assert_eq!(ids(), [2, 1], "a repeated call adds no second copy");
    assert_eq!(scratch.path(".local/state/mosaic").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(
        scratch.succeed("find ~/.local/state/mosaic -perm /077; git -C ~ status --short -uall .local"),
        ""
    );

    let record = |id: u32| format!("~/.local/state/mosaic/rescue/{id}/rescue.json");
    scratch.succeed(&format!(r#"sed -i 's/"time": [0-9]*/"time": 1/' {}"#, record(1)));
    scratch.hook("rm run.sh");
    assert_eq!(ids(), [3, 2], "an old one goes");
    scratch.succeed(&format!(r#"sed -i 's/"bytes": [0-9]*/"bytes": 1073741824/' {}"#, record(2)));
    scratch.hook("rm new.txt");
    assert_eq!(ids(), [4, 3], "and so does one that takes the total past its limit");
}

#[test]
fn a_removed_repository_inside_the_project_comes_back_with_its_history() {
    let scratch = Scratch::new(&[COMMITTED, "git clone -q ~/library nested && git -C nested gc -q"]);
    assert!(scratch.hook("rm -rf nested").status.success());
    assert_eq!(
        scratch.succeed("rm -rf nested && mosaic rescue restore >&2 && git -C nested log --format=%s"),
        "one\n"
    );
}
