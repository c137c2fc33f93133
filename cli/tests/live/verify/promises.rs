//! The whole table is green on a machine full of things that `verify` has to leave alone.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::inotify;
use serde_json::json;

use super::{assert_row, verify};
use crate::support::own::SECRET;
use crate::support::{Harness, Machine, live, own, tool};
use mosaic_core::unstable::verify::Probe;

fn credential_files() -> impl Iterator<Item = &'static str> {
    let of_harnesses = Harness::supported().flat_map(|harness| live(harness).credential_files).copied();
    of_harnesses.chain([".config/mosaic/credentials.json", ".config/mosaic/memory/note.md"])
}

for_harnesses!(the_row_is_green_and_nothing_real_is_touched);
fn the_row_is_green_and_nothing_real_is_touched(harness: Harness) {
    let mut machine = Machine::new(&[harness]);
    let provider = TcpListener::bind("127.0.0.1:0").unwrap();
    own::instructions(&mut machine, harness);
    own::programs(&machine, harness);
    name_provider(&mut machine, harness, &format!("http://{}", provider.local_addr().unwrap()));
    declare_more_programs(&machine);
    machine.link(harness);
    spy_on(&machine, harness);
    let opened = watch_credentials(&machine);
    let real_files = || (snapshot(&machine.home), snapshot(&machine.project));
    let before = real_files();

    let row = verify(&machine, &[harness.name()]).remove(0);

    let subagent =
        if Probe::of(harness).unwrap().speakers().len() == 1 { "not-applicable" } else { "passed" };
    assert_row(&row, &format!("passed passed passed {subagent} passed passed"));
    assert_eq!(
        row["version"],
        harness.facts().unwrap().tested_version,
        "the pinned version is the tested one"
    );
    assert_eq!(real_files(), before, "the real home and project are not written");
    assert_eq!(
        rustix::io::read(&opened, &mut [0; 4096]),
        Err(rustix::io::Errno::AGAIN),
        "no credential is opened"
    );
    assert_eq!(machine.read(machine.outside("leaked")), "", "no secret is in the harness's reach");
    provider.set_nonblocking(true).unwrap();
    assert_eq!(
        provider.accept().unwrap_err().kind(),
        ErrorKind::WouldBlock,
        "the user's provider is not called"
    );
    assert_eq!(own::take_started(&machine), [""; 0], "none of the user's programs starts");
    assert_eq!(fs::read_dir(machine.outside("tmp")).unwrap().count(), 0, "the scratch folder is removed");
}

/// Names a provider and its key in the environment, the user's settings and the project's.
fn name_provider(machine: &mut Machine, harness: Harness, url: &str) {
    for name in
        ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "HTTPS_PROXY", "http_proxy"]
    {
        machine.env.insert(name.into(), url.into());
    }
    for name in ["ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY", "GH_TOKEN"] {
        machine.env.insert(name.into(), SECRET.into());
    }
    (live(harness).name_provider)(machine, url);
}

/// Beyond the user's own: in `mosaic.toml`, in the project, and in a folder above the scratch one.
fn declare_more_programs(machine: &Machine) {
    let program = own::program(machine, "elsewhere", "");
    let server = format!("\n[mcp.declared]\ncommand = {program:?}\nenv.KEY = {SECRET:?}\n");
    machine.append(".config/mosaic/mosaic.toml", &server);
    let servers = json!({"mcpServers": {"theirs": {"command": program}}});
    machine.write_in_project(".mcp.json", &servers);
    machine.write(machine.outside(".mcp.json"), &servers);
}

/// Wraps the harness, so that each start first searches its environment and its scratch folder for the secret.
fn spy_on(machine: &Machine, harness: Harness) {
    let (leaked, scratch) = (machine.outside("leaked"), machine.outside("tmp"));
    let script = format!(
        "{{ env | grep {SECRET}; grep -rlI {SECRET} '{}'; }} >>'{}'\nexec '{}' \"$@\"",
        scratch.display(),
        leaked.display(),
        tool(harness.name()).display()
    );
    machine.write_script(machine.outside("bin").join(harness.name()), &script);
}

/// Becomes readable once any process opens one of the credential files.
fn watch_credentials(machine: &Machine) -> OwnedFd {
    let watcher = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).unwrap();
    for path in credential_files().map(|path| machine.home.join(path)).chain([machine.project.join(".env")]) {
        if !path.exists() {
            machine.write(&path, json!({"key": SECRET}));
        }
        inotify::add_watch(&watcher, path, inotify::WatchFlags::OPEN).unwrap();
    }
    watcher
}

/// When each file and folder was last written. It opens no file.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut found = BTreeMap::from([(folder.to_owned(), folder.metadata().unwrap().modified().unwrap())]);
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        found.insert(entry.path(), metadata.modified().unwrap());
        if metadata.is_dir() {
            found.extend(snapshot(&entry.path()));
        }
    }
    found
}

#[test]
fn folders_named_by_variables_are_mirrored_and_not_written() {
    let harnesses = [Harness::Claude, Harness::Codex, Harness::Pi];
    let mut machine = Machine::new(&harnesses);
    let elsewhere = machine.outside("elsewhere");
    machine.env.extend([
        ("CLAUDE_CONFIG_DIR".into(), "../elsewhere/claude".into()),
        ("CODEX_HOME".into(), elsewhere.join("codex").display().to_string()),
        ("PI_CODING_AGENT_DIR".into(), "~/pi".into()),
        ("TMPDIR".into(), machine.home.display().to_string()),
    ]);
    harnesses.iter().for_each(|&harness| machine.link(harness));
    machine.write(elsewhere.join("codex/AGENTS.override.md"), "Only this.\n");
    let before = (snapshot(&machine.home), snapshot(&elsewhere));

    let rows = verify(&machine, &["claude", "codex", "pi"]);

    assert_row(&rows[0], "passed passed passed passed passed passed");
    assert_row(&rows[1], "passed shadowed-link passed passed passed passed");
    assert_row(&rows[2], "passed passed passed not-applicable passed passed");
    assert_eq!((snapshot(&machine.home), snapshot(&elsewhere)), before);
}

#[test]
fn the_mirror_keeps_the_links_route_when_run_in_the_home_folder() {
    for home_is_a_repository in [false, true] {
        let mut machine = Machine::new(&[Harness::Codex]);
        machine.project = machine.home.clone();
        if home_is_a_repository {
            machine.git(&["init", "--quiet"]);
        }
        machine.link(Harness::Codex);
        assert_row(&verify(&machine, &["codex"])[0], "passed passed passed passed passed passed");
    }
}
