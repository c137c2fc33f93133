//! A server declared once in `mosaic.toml` works in every harness, beside the user's own servers and hooks.

use mosaic_core::unstable::verify::ScriptedCall;
use serde_json::json;

use crate::support::{Harness, Machine, Via, live, own, tool};

const DECLARED: &str = "sequential-thinking";

/// Calls the server's one tool, by the name that this harness gives it.
pub fn think(harness: Harness, server: &str, total: u32) -> ScriptedCall {
    let input =
        json!({"thought": "One.", "thoughtNumber": 1, "totalThoughts": total, "nextThoughtNeeded": true});
    (live(harness).call_mcp_tool)(server, "sequentialthinking", input)
}

/// Codex starts its turn without a server that is slow to start, as any is on a busy machine.
pub fn patience(harness: Harness) -> &'static [&'static str] {
    if harness == Harness::Codex { &["-c", "mcp_optional_startup_grace_ms=60000"] } else { &[] }
}

for_harnesses!(the_real_server_answers_beside_the_users_own);
fn the_real_server_answers_beside_the_users_own(harness: Harness) {
    let mut machine = Machine::new(&[harness]);
    own::programs(&machine, harness);
    machine.connect(harness);
    let server = json!(tool(own::MCP_SERVER));
    machine.append(".config/mosaic/mosaic.toml", &format!("\n[mcp.{DECLARED}]\ncommand = {server}\n"));

    let check = |via| {
        let options = if via == Via::Bare { live(harness).skip_prompts } else { &[] };
        let mut talk = machine.talk(harness, via).options(options).options(patience(harness));
        let steps = [(DECLARED, 4711), ("mine", 4712)]
            .map(|(server, total)| (talk.call(think(harness, server, total)), total));
        let heard = talk.run();
        for (step, total) in steps {
            let answer = heard.result(&step);
            assert!(
                answer.contains("thoughtHistoryLength") && answer.contains(&total.to_string()),
                "{via:?}: {answer}"
            );
        }
        assert_eq!(
            own::take_started(&machine),
            [format!("{harness}-hook"), format!("{harness}-mcp")],
            "{via:?}"
        );
    };
    if live(harness).launch_needs_link {
        machine.link(harness);
    }
    check(Via::Yolo);
    machine.link(harness);
    check(Via::Bare);
}

for_harnesses!(a_server_gets_its_arguments_and_variables_as_written);
fn a_server_gets_its_arguments_and_variables_as_written(harness: Harness) {
    let machine = Machine::with(harness);
    let arguments = ["${HOME}", "$HOME", "~/x", "{env:HOME}", "it's \"so\"", ""];
    let variables = json!({"api-key": "k $HOME 'e' y", "it's.odd": "\\n", "PLAIN": "!echo ${HOME}"});
    // Node sees every variable, where a shell might drop those with odd names.
    let note = "const [seen, server, ...args] = process.argv.slice(2);\n\
                require('fs').writeFileSync(seen, JSON.stringify({ args, env: process.env }));\n\
                require('child_process').spawn(server, { stdio: 'inherit' }).on('exit', process.exit);\n";
    let [script, seen] = ["note.cjs", "seen.json"].map(|name| machine.outside(name));
    machine.write(&script, note);
    std::os::unix::fs::symlink(tool("node"), machine.home.join("a=node")).unwrap();
    let words = [script, seen.clone(), tool(own::MCP_SERVER)].map(|path| path.display().to_string());
    let words = json!(words.iter().map(String::as_str).chain(arguments).collect::<Vec<_>>());
    let mut settings = format!("\n[mcp.{DECLARED}]\ncommand = '~/a=node'\nargs = {words}\n");
    for (name, value) in variables.as_object().unwrap() {
        settings += &format!("env.{name:?} = {value}\n").replace("${", "$${");
    }
    machine.append(".config/mosaic/mosaic.toml", &settings);

    let mut talk = machine.talk(harness, Via::Yolo).options(patience(harness));
    let step = talk.call(think(harness, DECLARED, 4711));
    let answer = talk.run().result(&step);
    assert!(answer.contains("thoughtHistoryLength"), "{answer}");
    let seen: serde_json::Value = serde_json::from_str(&machine.read(seen)).unwrap();
    assert_eq!(seen["args"], json!(arguments));
    for (name, value) in variables.as_object().unwrap() {
        assert_eq!(seen["env"][name], *value, "{name}");
    }
    assert_eq!(seen["env"].get("MOSAIC_VALUE_1"), None);
}
