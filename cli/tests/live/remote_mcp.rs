//! A remote server gets its headers as written in every harness, and a variable's value reaches no file or argument.

use std::path::Path;

use serde_json::json;

use crate::support::http_server::{ANSWER, HttpServer, TOOL};
use crate::support::{Harness, Machine, Speaker, Via, live, own, tool};

const TOKEN: &str = "only-in-the-environment-7Qx";
const LOCAL_KEY: &str = "only-in-the-home-3Zp";

/// Each harness would expand or run some part of this, given the chance.
const TEXT: &str = "!echo $HOME $$ \\$HOME {env:HOME} it's \"so\" `id` #1";

for_harnesses!(a_remote_tool_is_called_with_a_token_that_is_written_nowhere);
fn a_remote_tool_is_called_with_a_token_that_is_written_nowhere(harness: Harness) {
    check(Machine::with(harness), harness);
}

#[test]
fn opencode_2_does_the_same() {
    check(Machine::with_release(Harness::Opencode, "opencode-2"), Harness::Opencode);
}

fn check(mut machine: Machine, harness: Harness) {
    let server = HttpServer::start(TOKEN);
    machine.env.insert("TRACKER_TOKEN".to_owned(), TOKEN.to_owned());
    // The pattern spares this script the token itself.
    let note =
        format!("[[ $DOCS_KEY = 'key only-in-'*'-7Qx!' ]] || exit\n{}", arguments_of_ancestors(&machine));
    let docs = own::program(&machine, "docs", &format!("{note}\nexec '{}'", tool(own::MCP_SERVER).display()));
    let [unset, elsewhere] = ["unset", "elsewhere"].map(|name| own::program(&machine, name, ""));
    let other = if harness == Harness::Pi { "codex" } else { "pi" };
    let settings = format!(
        "[mcp.tracker]\nurl = '{}?a=$HOME&b={{env:HOME}}'\n\
         headers.Authorization = 'Bearer ${{TRACKER_TOKEN}}'\nheaders.X-Whole = '${{TRACKER_TOKEN}}'\n\
         headers.X-Mixed = '!$HOME ${{TRACKER_TOKEN}}'\nheaders.X-Escaped = '$${{HOME}}'\nheaders.X-Text = {}\n\
         [mcp.docs]\ncommand = {docs:?}\nenv.DOCS_KEY = 'key ${{TRACKER_TOKEN}}!'\n\
         [mcp.unset]\ncommand = {unset:?}\nenv.KEY = '${{NOT_SET}}'\n\
         [mcp.elsewhere]\ncommand = {elsewhere:?}\nharnesses = ['{other}']\n\
         [mcp.faulty]\nuri = 'http://127.0.0.1:1'\n",
        server.url,
        json!(TEXT)
    );
    machine.append(".config/mosaic/mosaic.toml", &settings);
    machine.write(
        ".config/mosaic/mosaic.local.toml",
        format!("[mcp.tracker]\nheaders.X-Api-Key = '{LOCAL_KEY}'\n"),
    );

    let lost: &[&str] = match harness {
        Harness::Codex => &["x-mixed"],
        Harness::Qwen => &["x-escaped", "x-mixed", "x-text"],
        _ => &[],
    };
    for via in [Via::Yolo, Via::Bare] {
        let mut talk = machine.talk(harness, via).options(super::mcp::patience(harness));
        if via == Via::Bare {
            machine.link(harness);
            talk = talk.options(live(harness).skip_prompts);
        }
        let step = talk.call((live(harness).call_mcp_tool)("tracker", TOOL, json!({})));
        let heard = talk.run();
        assert!(heard.result(&step).contains(ANSWER), "{via:?}: {}", heard.result(&step));
        heard.assert_absent(Speaker::Agent, TOKEN);

        let [head] = &server.take_calls()[..] else { panic!("{via:?}: the tool was not called once") };
        assert_eq!(head[":path"], "/mcp?a=$HOME&b=%7Benv:HOME%7D", "{via:?}");
        for (name, value) in [
            ("x-whole", TOKEN),
            ("x-text", TEXT),
            ("x-escaped", "${HOME}"),
            ("x-api-key", LOCAL_KEY),
            ("x-mixed", &format!("!$HOME {TOKEN}")),
        ] {
            let sent = (!lost.contains(&name)).then_some(value);
            assert_eq!(head.get(name).map(String::as_str), sent, "{via:?}: {name}");
        }
        assert_eq!(own::take_started(&machine), ["docs"], "{via:?}");
        let arguments = machine.read(machine.outside("arguments"));
        assert!(arguments.contains(harness.name()), "{via:?}: {arguments}");
        assert!(!arguments.contains(TOKEN) && !arguments.contains(LOCAL_KEY), "{via:?}: {arguments}");
        std::fs::remove_file(machine.outside("arguments")).unwrap();
        if via == Via::Yolo {
            let said = &heard.exit.output;
            assert!(said.contains("\"faulty\" is left out") && said.contains("variable NOT_SET"), "{said}");
            let said = said.to_lowercase();
            assert_eq!(said.matches("its header `").count(), lost.len(), "{said}");
            assert!(lost.iter().all(|name| said.contains(&format!("its header `{name}`"))), "{said}");
        }
    }
    assert_eq!(files_with(&machine, TOKEN), [""; 0]);
    let mosaic = machine.home.join(".config/mosaic");
    let copies = files_with(&machine, LOCAL_KEY);
    assert!(
        !copies.is_empty() && copies.iter().all(|path| Path::new(path).starts_with(&mosaic)),
        "{copies:?}"
    );
}

/// Returns a script that notes the argument lists of a server, of the harness, and of all that lies between.
fn arguments_of_ancestors(machine: &Machine) -> String {
    format!(
        "for ((p = $$; p != {}; p = $(sed -n 's/^PPid:\\s*//p' /proc/$p/status))); do\n\
         tr '\\0' ' ' </proc/$p/cmdline; done >'{}'",
        std::process::id(),
        machine.outside("arguments").display()
    )
}

fn files_with(machine: &Machine, text: &str) -> Vec<String> {
    let root = machine.outside("").display().to_string();
    let output = machine.command("grep", &["-rlF", "--exclude-dir=bin", text, &root]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}
