//! Runs the real binary. An operation becomes a command line with `--json`.
//!
//! By default the operation's name is the command and each field is a flag. An area's module maps the rest.

mod doctor;
mod guard;
mod home;
mod launch;
mod preview;

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result, bail};
use mosaic_core::context::Context;
use serde_json::{Map, Value};

use super::{Reply, require_built};
use crate::setting;

/// Each area adjusts the invocations of its own operations, and ignores the rest.
const AREAS: [fn(&mut Invocation); 5] = [home::map, launch::map, guard::map, doctor::map, preview::map];

/// The command line is `mosaic [--home DIR] WORDS… --json FLAGS… [-- OPERANDS…]`.
pub struct Invocation {
    pub operation: String,
    pub words: Vec<String>,
    /// Of the request's fields, `dryRun: true` becomes `--dry-run`, and `userName: "x"` becomes `--user-name=x`.
    pub flags: Map<String, Value>,
    pub operands: Vec<String>,
    pub stdin: String,
}

impl Invocation {
    pub fn command(&mut self, words: &[&str]) -> &mut Self {
        self.words = words.iter().map(|word| (*word).to_owned()).collect();
        self
    }

    /// Removes a field, so that it does not become a flag. It returns `null` if the request lacks the field.
    pub fn take(&mut self, field: &str) -> Value {
        self.flags.remove(field).unwrap_or_default()
    }

    /// Passes a field as a positional argument, or a list as several.
    pub fn operand(&mut self, field: &str) -> &mut Self {
        let value = self.take(field);
        self.operands.extend(texts(&value));
        self
    }

    fn arguments(&self) -> Vec<String> {
        let mut arguments = self.words.clone();
        arguments.push("--json".to_owned());
        for (field, value) in &self.flags {
            let flag = format!("--{}", kebab_case(field));
            match value {
                Value::Bool(is_set) => arguments.extend(is_set.then_some(flag)),
                value => arguments.extend(texts(value).iter().map(|text| format!("{flag}={text}"))),
            }
        }
        arguments.extend(self.operands.first().map(|_| "--".to_owned()));
        [arguments, self.operands.clone()].concat()
    }
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

fn kebab_case(name: &str) -> String {
    let spell = |c: char| if c.is_uppercase() { format!("-{}", c.to_lowercase()) } else { c.to_string() };
    name.chars().map(spell).collect()
}

/// Returns the binary that Cargo built beside this test, unless `MOSAIC_TEST_BINARY` names another.
pub fn path() -> Result<PathBuf> {
    let test = std::env::current_exe()?;
    let beside = test.parent().context("the test's path has no parent")?.with_file_name("mosaic");
    require_built(setting("BINARY").map_or(beside, PathBuf::from), "cargo build")
}

pub fn call(context: &Context, operation: &str, request: &Value) -> Result<Reply> {
    let mut invocation = Invocation {
        operation: operation.to_owned(),
        words: kebab_case(operation).split('-').map(str::to_owned).collect(),
        flags: request.as_object().cloned().unwrap_or_default(),
        operands: Vec::new(),
        stdin: String::new(),
    };
    AREAS.iter().for_each(|map| map(&mut invocation));

    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(invocation.stdin.as_bytes())?;
    stdin.rewind()?;
    let mut command = Command::new(context.program.as_ref().context("the context names no program")?);
    if let Some(home) = &context.home {
        command.arg("--home").arg(home);
    }
    command.args(invocation.arguments()).env_clear().envs(&context.env).current_dir(&context.cwd);
    let output = command.stdin(stdin).output()?;
    match (output.status.code(), serde_json::from_slice::<Value>(&output.stdout)) {
        (Some(0 | 1), Ok(reply)) if reply.get("error").is_none() => Ok(Ok(reply)),
        (Some(2), Ok(mut reply)) if reply.get("error").is_some() => Ok(Err(reply["error"].take())),
        _ => bail!(
            "`mosaic {}` gave no JSON that fits its {}:\n{}{}",
            invocation.arguments().join(" "),
            output.status,
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr),
        ),
    }
}
