//! Calls the npm package's two entry points. Each thread has its own Node process, which runs `node.mjs`.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use mosaic_core::context::Context;
use serde_json::{Value, json};

use super::memory::{self, Channel};
use super::{Reply, open_envelope, require_built};
use crate::{in_repository, setting};

struct NodeProcess {
    process: Child,
    answers: BufReader<ChildStdout>,
}

thread_local! {
    static NODE: RefCell<Option<NodeProcess>> = const { RefCell::new(None) };
}

impl NodeProcess {
    fn start() -> Result<Self> {
        let mut process = Command::new(setting("NODE").unwrap_or_else(|| "node".to_owned()))
            .arg(in_repository("conformance/src/surfaces/node.mjs"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start Node; name it in MOSAIC_TEST_NODE")?;
        Ok(Self { answers: BufReader::new(process.stdout.take().context("Node has no output")?), process })
    }

    fn ask(&mut self, line: &str) -> Result<String> {
        self.process
            .stdin
            .as_mut()
            .context("Node has no input")?
            .write_all(format!("{line}\n").as_bytes())?;
        let mut answer = String::new();
        ensure!(
            self.answers.read_line(&mut answer)? > 0,
            "Node ended without an answer; see its output above"
        );
        Ok(answer)
    }
}

impl Drop for NodeProcess {
    /// Waiting closes the process's input, which makes it exit.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

/// A process that fails is dropped, so that the next fixture gets a new one.
fn ask(line: &str) -> Result<String> {
    let mut node = NODE.take().map_or_else(NodeProcess::start, Ok)?;
    let answer = node.ask(line)?;
    NODE.set(Some(node));
    Ok(answer)
}

pub fn check_addon() -> Result<()> {
    ["bindings-node/native/mosaic.node", "bindings-node/lib/index.mjs"]
        .into_iter()
        .try_for_each(|path| require_built(in_repository(path), "scripts/build --debug addon").map(drop))
}

pub fn call_addon(context: &Context, operation: &str, request: &Value) -> Result<Reply> {
    let message = json!({ "addon": { "context": context, "operation": operation, "request": request } });
    open_envelope(&ask(&message.to_string())?)
}

/// Opens a channel to a new `Machine` of the WASM module's JavaScript API.
pub fn wasm_channel() -> Result<Channel> {
    memory::module()?;
    ask(r#"{"start":null}"#)?;
    Ok(Box::new(ask))
}
