//! `mosaic guard allow` and `mosaic guard log`.

use crate::scratch::{COMMITTED, Scratch, UNSAVED, said};

/// Has the hook deny a command, and returns the id that it prints.
#[track_caller]
fn denied(scratch: &Scratch, command: &str) -> String {
    let answer = scratch.hook(command);
    assert_eq!(answer.status.code(), Some(2), "{command}");
    said(&answer).rsplit_once("mosaic guard allow ").unwrap().1.trim().to_owned()
}

/// Returns what the terminal showed.
fn answer_on_terminal(scratch: &Scratch, id: &str, key: char) -> String {
    said(&scratch.bash(&format!("echo {key} | script -qec 'mosaic guard allow {id}' /dev/null")))
}

#[test]
fn a_person_lets_one_call_pass_once_and_soon() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED]);
    let command = "git checkout a.txt && git commit -nm x";
    let id = denied(&scratch, command);
    assert!(said(&scratch.hook(&format!("mosaic guard allow {id}"))).contains("grant-exception"));
    assert!(
        said(&scratch.hook("touch ~/.local/state/mosaic/guard/x.exception.json")).contains("change-policy")
    );
    assert!(said(&scratch.bash(&format!("echo y | mosaic guard allow {id}"))).contains("at a terminal"));
    assert!(answer_on_terminal(&scratch, &id, 'n').contains("stays denied"));
    assert_eq!(denied(&scratch, command), id);

    let shown = answer_on_terminal(&scratch, &id, 'y');
    assert!([command, "skip-hooks-by-flag", "Granted"].iter().all(|text| shown.contains(text)), "{shown}");
    denied(&scratch, "git commit -nm y");
    let passed = scratch.hook(command);
    assert!(passed.status.success() && said(&passed).contains("kept a copy of 1 file "), "{}", said(&passed));
    denied(&scratch, command);

    answer_on_terminal(&scratch, &id, 'y');
    scratch.succeed(r#"sed -i "s/\"granted\": [0-9]*/\"granted\": $(($(date +%s) - 601))/" ~/.local/state/mosaic/guard/*.exception.json"#);
    denied(&scratch, command);
    let log = scratch.json("guard log --limit 7");
    let kinds: Vec<_> =
        log["events"].as_array().unwrap().iter().map(|event| event["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["denied", "granted", "denied", "passed", "rescued", "denied", "granted"]);
}

#[test]
fn an_exception_to_a_rule_is_no_leave_to_lose_work() {
    let scratch = Scratch::new(&[COMMITTED, "truncate -s 257M huge"]);
    let command = "rm huge; git commit -nm x";
    answer_on_terminal(&scratch, &denied(&scratch, command), 'y');
    assert!(answer_on_terminal(&scratch, &denied(&scratch, command), 'y').contains("cannot-save"));
    assert!(scratch.hook(command).status.success());
}

#[test]
fn the_log_masks_secrets_and_stays_bounded() {
    let scratch = Scratch::new(&[COMMITTED, UNSAVED]);
    let secrets = "API_TOKEN=hunter2a curl --password hunter2b -H 'Authorization: Bearer hunter2c' https://me:hunter2d@example.com";
    denied(&scratch, &format!("{secrets}; git push -f"));
    scratch.hook(&format!("{secrets}; rm a.txt"));
    assert_eq!(scratch.succeed("grep -rl curl ~/.local | wc -l; grep -rho 'hunter2.' ~/.local; true"), "2\n");

    let fill =
        "cd ~/.local/state/mosaic/guard; yes \"$(head -1 log.jsonl)\" | head -3000 > full; mv full log.jsonl";
    for _ in 0..2 {
        scratch.succeed(fill);
        denied(&scratch, "git push -f");
    }
    assert_eq!(scratch.succeed("cat ~/.local/state/mosaic/guard/log* | wc -l"), "3001\n");
}
