//! Follows `docs/containers-and-ci.md`. A mount namespace stands in for a container.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::machine::{MOSAIC, Machine};
use crate::pages::Page;

fn with_mosaic() -> (Machine, PathBuf) {
    let machine = Machine::fresh();
    symlink(MOSAIC, machine.program("mosaic")).unwrap();
    let repository = machine.user.join("shop");
    fs::create_dir_all(repository.join(".git")).unwrap();
    (machine, repository)
}

#[track_caller]
fn assert_says(said: String, words: &str) {
    assert!(said.contains(words), "{said}");
}

#[test]
fn the_page_works_in_ci_and_in_containers() {
    let mut page = Page::open("containers-and-ci");
    check_a_repository_with_no_home_and_no_harness(&mut page);
    give_a_container_a_home_of_its_own(&mut page);
    launch_from_a_home_that_is_mounted_read_only(&mut page);
}

fn check_a_repository_with_no_home_and_no_harness(page: &mut Page) {
    let (machine, repository) = with_mosaic();
    assert_says(page.block("Set it up").run(|script| machine.shell(&format!("cd shop\n{script}"))), "Set up");
    for harness in mosaic_core::harness::Harness::supported() {
        fs::remove_file(machine.program(harness.name())).unwrap();
    }
    let job = page.block("The job");
    let runner = |script: &str| machine.shell(&format!("cd shop\nunset HOME\n{script}"));
    assert_says(job.run(runner), "No problems.");

    fs::write(repository.join("AGENTS.md"), "# Shop\n\nThe demo's password: Sunflower2\n").unwrap();
    assert_says(job.run_ending(1, runner), "AGENTS.md:3:22: error[secret]");
    let settings = repository.join(".mosaic/repository.toml");
    fs::write(&settings, fs::read_to_string(&settings).unwrap() + &page.block("A false alarm").text).unwrap();
    assert_says(job.run(runner), "1 accepted finding:\n  AGENTS.md:3:22: [secret]");
    assert_eq!(fs::read_dir(&machine.user).unwrap().count(), 1);
}

fn give_a_container_a_home_of_its_own(page: &mut Page) {
    let (machine, _) = with_mosaic();
    assert_says(page.block("A home of its own").run(|script| machine.shell(script)), "No problems");
    assert!(machine.user.join(".claude/rules/mosaic-contract.md").exists());
}

fn launch_from_a_home_that_is_mounted_read_only(page: &mut Page) {
    let host = Machine::initialized();
    fs::write(host.home.join("USER.local.md"), "I like short answers.\n").unwrap();
    let (container, repository) = with_mosaic();
    let mount = container.user.join("mounted");
    fs::create_dir(&mount).unwrap();
    let mounting = r#"/bin/mount --bind -o ro "$1" "$MOUNTED_HOME" && ! /bin/touch "$MOUNTED_HOME/a" && exec /bin/sh -ec "$2""#;
    let show_files = r#"for argument; do [ ! -f "${argument#*=}" ] || /bin/cat "${argument#*=}"; done"#;
    let shell = |script: &str| {
        let mut command = container.command("/usr/bin/unshare");
        command.args(["--map-root-user", "--mount", "/bin/sh", "-ec", mounting, "sh"]);
        command.arg(&host.home).arg(script).current_dir(&repository);
        command.env("MOUNTED_HOME", &mount).env("STAND_IN", show_files);
        command
    };
    assert_says(page.block("Your home").run(shell), "I like short answers.");
}
