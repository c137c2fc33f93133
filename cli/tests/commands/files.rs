use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use mosaic_core::harness::Harness;

use crate::machine::{MOSAIC, Machine};

const PRINT_CONTRACT_PATH: &str = r#"printf '%s\n' "${1#*=}""#;

fn contract_path(machine: &Machine) -> PathBuf {
    machine.succeed(&["claude"], PRINT_CONTRACT_PATH).trim_end().into()
}

/// Runs `mosaic` under strace, and returns whether it succeeded and the trace.
fn traced(machine: &Machine, options: &[&str], arguments: &[&str]) -> (bool, String) {
    let mut command = machine.command("/usr/bin/strace");
    let output = command.args(options).arg(MOSAIC).args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn the_contract_file_is_exact_private_and_restored_if_altered() {
    let machine = Machine::initialized();
    let (path, contract) = (contract_path(&machine), machine.succeed(&["compose-contract", "claude"], ""));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&path), mode(path.parent().unwrap())], [0o600, 0o700]);
    assert_eq!(fs::read_to_string(&path).unwrap(), contract);
    fs::write(&path, contract.replace("gate", "GATE")).unwrap();
    assert_eq!(fs::read_to_string(contract_path(&machine)).unwrap(), contract);
}

#[test]
fn a_warm_launch_writes_nothing() {
    let machine = Machine::initialized();
    machine.succeed(&["link"], "");
    Harness::supported().for_each(|harness| drop(machine.succeed(&[harness.name()], "")));
    // The first launch after the files have settled fills the cache.
    std::thread::sleep(Duration::from_secs(3));
    for harness in Harness::supported() {
        machine.succeed(&[harness.name()], "");
        let (succeeded, trace) = traced(&machine, &["-e", "trace=%file,fsync"], &[harness.name()]);
        assert!(succeeded && trace.contains("CONSTITUTION.md"), "{trace}");
        for sign in ["O_WRONLY", "O_RDWR", "mkdir", "rename", "unlink", "fsync("] {
            let mut lines = trace.lines().filter(|line| !line.starts_with("execve"));
            assert_eq!(lines.find(|line| line.contains(sign)), None, "{harness}");
        }
    }
}

#[test]
fn a_home_that_cannot_be_written_puts_its_files_in_the_cache() {
    for locked in [".state", ".state/launch"] {
        let machine = Machine::initialized();
        let locked = machine.home.join(locked);
        fs::create_dir_all(&locked).unwrap();
        fs::set_permissions(&locked, Permissions::from_mode(0o500)).unwrap();
        let path = contract_path(&machine);
        fs::set_permissions(&locked, Permissions::from_mode(0o700)).unwrap();
        assert!(path.starts_with(machine.user.join(".cache/mosaic/launch")) && path.exists(), "{path:?}");
    }
}

#[test]
fn pruning_takes_only_old_files_that_no_session_holds() {
    let machine = Machine::initialized();
    let launch_with = |profile: &str| {
        fs::write(machine.home.join("USER.md"), profile).unwrap();
        contract_path(&machine)
    };
    let (mut session, held) = machine.session(&["claude"], PRINT_CONTRACT_PATH);
    let (held, old, recent) = (PathBuf::from(held), launch_with("old"), launch_with("recent"));
    for path in [&held, &old] {
        let last_month = SystemTime::now() - Duration::from_secs(30 * 24 * 60 * 60);
        File::open(path.parent().unwrap()).unwrap().set_modified(last_month).unwrap();
    }
    launch_with("new");
    assert_eq!([held.exists(), old.exists(), recent.exists()], [true, false, true]);
    session.wait().unwrap();
    launch_with("newer");
    assert!(!held.exists());
}

#[test]
fn launches_and_links_at_once_all_succeed() {
    let machine = Machine::initialized();
    let check = r#"test -s "${1#*=}""#;
    let start = |words: &[&str]| {
        machine.mosaic(words, check).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let commands = [["claude", "hi"], ["link", "codex"]].into_iter().cycle().take(8);
    let children: Vec<_> = commands.map(|words| start(&words)).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let hooks = fs::read_to_string(machine.user.join(".codex/hooks.json")).unwrap();
    let hooks: serde_json::Value = serde_json::from_str(&hooks).unwrap();
    let events = hooks["hooks"].as_object().unwrap();
    assert!(events.contains_key("PreToolUse"));
    assert!(events.values().all(|entries| entries.as_array().unwrap().len() == 1), "{hooks}");
}

#[test]
fn a_kill_during_link_leaves_every_file_whole() {
    let machine = Machine::initialized();
    let originals =
        [("AGENTS.md", "Mine.\n"), ("config.toml", "model = 'm'\n"), ("hooks.json", "{ /* mine */ }\n")];
    let folder = machine.user.join(".codex");
    fs::create_dir(&folder).unwrap();
    originals.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let read = || originals.map(|(name, _)| fs::read_to_string(folder.join(name)).unwrap());
    let before = read();
    machine.succeed(&["link", "codex"], "");
    let linked = read();

    for calls in ["write", "/rename.*"] {
        let mut kills = 0;
        loop {
            machine.succeed(&["unlink"], "");
            assert_eq!((read(), fs::read_dir(&folder).unwrap().count()), (before.clone(), originals.len()));
            let inject = format!("inject={calls}:signal=KILL:when={}", kills + 1);
            if traced(&machine, &["-o", "/dev/null", "-e", &inject], &["link", "codex"]).0 {
                break;
            }
            kills += 1;
            assert!(kills < 50, "link never gets to its end");
            assert!(read().iter().enumerate().all(|(at, text)| *text == before[at] || *text == linked[at]));
        }
        assert!(kills > originals.len(), "only {kills} kills at {calls}");
    }
}

#[test]
fn an_upgrade_says_once_that_an_overridden_built_in_file_has_changed() {
    let machine = Machine::initialized();
    let ours = machine.user.join("ours");
    fs::create_dir_all(ours.join("defaults")).unwrap();
    fs::write(ours.join("framework.toml"), "extends = 'builtin'\n").unwrap();
    fs::write(ours.join("defaults/STANDARDS.md"), "Our standards.\n").unwrap();
    machine.succeed(&["upgrade", "--source", ours.to_str().unwrap()], "");
    let warns = || machine.succeed(&["upgrade", "--json"], "").contains("built-in STANDARDS.md has changed");
    assert!(!warns());

    // This is the manifest that a Mosaic with other built-in standards would have left.
    let path = machine.home.join(".state/manifest.json");
    let mut manifest: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    manifest["overridden"]["STANDARDS.md"] = manifest["files"]["AGENTS.md"]["digest"].clone();
    fs::write(&path, manifest.to_string()).unwrap();
    assert!(warns());
    assert!(!warns());
}
