//! What only a real disk and a real process can show about failing.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use crate::machine::{COMPOSE, Machine, UPGRADE};

#[track_caller]
fn assert_refused(machine: &Machine, arguments: &str, words: &[&str]) {
    let before = machine.home();
    let outcome = machine.run(arguments);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{outcome:?}");
    assert!(words.iter().all(|word| outcome.stderr.contains(word)), "{words:?}: {outcome:?}");
    assert!(machine.home() == before);
}

#[test]
fn a_step_that_fails_half_way_leaves_the_old_install_whole() {
    let machine = Machine::lived_in();
    machine.chmod("home/runtime/generic", 0o555);
    assert_refused(
        &machine,
        UPGRADE,
        &["runtime/generic/RUNTIME.md", "permission denied", "nothing was changed"],
    );
    machine.chmod("home/runtime/generic", 0o755);
    machine.succeed(UPGRADE);
}

#[test]
fn a_pipe_is_named_and_never_waited_on() {
    for (path, arguments) in [
        ("home/USER.md", COMPOSE),
        ("home/USER.md", "config set user.userName Ann"),
        ("home/CONSTITUTION.md", COMPOSE),
        ("home/CONSTITUTION.md", UPGRADE),
        ("home/mosaic.toml", "config show"),
        ("home/.state/manifest.json", UPGRADE),
        ("v2/guides/new.md", UPGRADE),
        ("v2/framework.toml", UPGRADE),
    ] {
        let machine = Machine::lived_in();
        machine.write(path, "");
        fs::remove_file(machine.path(path)).unwrap();
        assert!(Command::new("mkfifo").arg(machine.path(path)).status().unwrap().success());
        assert_refused(&machine, arguments, &[path]);
    }
}

#[test]
fn a_socket_or_an_endless_device_as_a_layer_is_named() {
    let machine = Machine::lived_in();
    let _socket = UnixListener::bind(machine.path("home/USER.md")).unwrap();
    assert_refused(&machine, COMPOSE, &["USER.md", "pipe, socket or device"]);
    fs::remove_file(machine.path("home/USER.md")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", machine.path("home/USER.md")).unwrap();
    assert_refused(&machine, COMPOSE, &["USER.md", "pipe, socket or device"]);
}

#[test]
fn a_source_over_512_mebibytes_is_refused() {
    let machine = Machine::lived_in();
    for name in ["v2/tools/big", "v2/tools/bigger"] {
        File::create(machine.path(name)).unwrap().set_len(300 << 20).unwrap();
    }
    assert_refused(&machine, UPGRADE, &["v2", "512 MiB"]);
}

#[test]
fn a_users_file_whose_name_is_not_unicode_stays() {
    let machine = Machine::lived_in();
    let path = machine.path("home/guides").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md"));
    fs::write(&path, "mine").unwrap();
    machine.succeed(UPGRADE);
    machine.succeed("undo");
    assert_eq!(fs::read_to_string(path).unwrap(), "mine");
}

#[test]
fn check_exits_0_when_current_1_on_drift_and_2_on_an_error_and_writes_nothing() {
    let machine = Machine::installed();
    let check = |source: &str| {
        let before = machine.home();
        let code = machine.run(&format!("upgrade --check --once --source {source}")).code;
        assert!(machine.home() == before);
        code.unwrap()
    };
    assert_eq!(["v1", "v2", "gone"].map(check), [0, 1, 2]);
    machine.write("home/guides/mine.md", "no drift");
    assert_eq!(check("v1"), 0);

    // The same size and time, so that only the content tells.
    let guide = machine.path("home/guides/old.md");
    let modified = guide.metadata().unwrap().modified().unwrap();
    fs::write(&guide, fs::read_to_string(&guide).unwrap().to_uppercase()).unwrap();
    File::open(&guide).unwrap().set_modified(modified).unwrap();
    assert_eq!(check("v1"), 1);
}

#[test]
fn modes_do_not_depend_on_the_umask() {
    let homes = ["000", "077"].map(|mask| {
        let machine = Machine::new();
        let wrapper = ["sh", "-c", "umask \"$0\" && exec \"$@\"", mask];
        assert!(machine.command(&wrapper, UPGRADE).output().unwrap().status.success());
        machine.home()
    });
    assert!(homes[0] == homes[1]);
}
