//! A server declared once in `mosaic.toml` works in every harness, beside the user's own servers and hooks.

use mosaic_core::unstable::verify::ScriptedCall;
use serde_json::json;

use crate::support::{Harness, Machine, Via, live, own, tool};

const DECLARED: &str = "sequential-thinking";

/// Calls the server's one tool, by the name that this harness gives it.
fn think(harness: Harness, server: &str, total: u32) -> ScriptedCall {
    let input =
        json!({"thought": "One.", "thoughtNumber": 1, "totalThoughts": total, "nextThoughtNeeded": true});
    (live(harness).call_mcp_tool)(server, "sequentialthinking", input)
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
        let mut talk = machine.talk(harness, via).options(options);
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
