//! A repository behind a password, on a terminal and without one.

use std::io::Write;
use std::process::Stdio;
use std::sync::mpsc;

use super::forge::{ESCAPED_PASSWORD, Forge, PASSWORD};
use super::repositories::live_through_a_release;
use super::{Laptop, files_in, said};

#[test]
fn the_users_credential_helper_opens_a_private_repository() {
    let forge = Forge::new();
    let serving = forge.serve(|| {});
    let url = format!("http://{}", serving.address);
    let host = serving.address.split('/').next().unwrap();
    let set_up = format!(
        "git config --global credential.helper store; echo 'http://me:{ESCAPED_PASSWORD}@{host}' >.git-credentials"
    );
    live_through_a_release(&forge, &url, &set_up, || std::fs::remove_dir_all(forge.repository()).unwrap());
}

#[test]
fn a_password_in_a_url_is_used_once_and_neither_printed_nor_stored() {
    let forge = Forge::new();
    let serving = forge.serve(|| {});
    let address = &serving.address;
    let lead = Laptop::initialized();
    lead.succeed("git config --global credential.helper store");
    let add = format!("MOSAIC_LOG=debug mosaic pack add 'http://me:{ESCAPED_PASSWORD}@{address}'");
    let printed = [
        lead.refuse(&format!("mosaic pack add http://{address}"), "terminal prompts disabled"),
        lead.refuse(
            &format!("mosaic pack add http://me:s3cret-wrong@{address} --json"),
            "Authentication failed",
        ),
        lead.refuse(&format!("{add} --ref none"), "has no branch"),
        lead.succeed(&format!(
            "{add} --dry-run; {add} --json; mosaic pack list; mosaic config show; mosaic history"
        )),
        lead.refuse("mosaic pack update", "cannot fetch"),
    ];
    assert!(lead.read("mosaic.lock").contains(&format!("source = \"http://{address}\"")));
    let stored =
        files_in(&lead.0.user).into_values().map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
    for text in printed.into_iter().chain(stored) {
        assert!(!text.contains("s3cret"), "{text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_git_asks_and_shows_progress_and_mosaic_asks_for_trust() {
    use std::io::Read;

    let forge = Forge::new();
    forge.commit(r#"printf '[mcp.docs]\ncommand = "docs-server"\n' >>pack.toml"#);
    let serving = forge.serve(|| {});
    let lead = Laptop::initialized();
    let mut command =
        lead.shell(&format!("script -qec 'mosaic pack add http://me@{}' /dev/null", serving.address));
    let mut child =
        command.env("TERM", "xterm").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = Vec::new();
    for (question, answer) in [("Password for", PASSWORD), ("Let these run?", "y")] {
        while !String::from_utf8_lossy(&shown).contains(question) {
            let mut byte = [0];
            let outcome = child.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(outcome.is_ok(), "it never asked {question:?}: {}", String::from_utf8_lossy(&shown));
            shown.extend(byte);
        }
        writeln!(child.stdin.as_ref().unwrap(), "{answer}").unwrap();
    }
    let _input = child.stdin.take();
    said(child.wait_with_output().unwrap(), 0);
    let shown = String::from_utf8_lossy(&shown);
    assert!(shown.contains("objects: 100%") && shown.contains("MCP server docs: docs-server"), "{shown}");
    assert!(lead.succeed("mosaic launch-plan codex").contains("docs-server"));
}

#[test]
fn a_slow_fetch_holds_up_neither_a_launch_nor_another_change() {
    let forge = Forge::new();
    let (arrived, arrival) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let serving = forge.serve(move || {
        let _ = arrived.send(());
        let _ = released.recv();
    });
    let lead = Laptop::initialized();
    let mut add = lead.shell(&format!("mosaic pack add 'http://me:{ESCAPED_PASSWORD}@{}'", serving.address));
    let adding = add.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    arrival.recv().unwrap();
    let meanwhile = lead.succeed("mosaic claude; mosaic config set budget.tokens 7000");
    assert!(meanwhile.contains("999.0.0") && !meanwhile.contains("waiting"), "{meanwhile}");
    drop(release);
    said(adding.wait_with_output().unwrap(), 0);
    assert!(["7000", "[packs.acme]"].iter().all(|words| lead.read("mosaic.toml").contains(words)));
}
