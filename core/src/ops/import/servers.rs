//! Importing MCP servers. An original always stays: it is part of a settings file, and its sign-in and the user's
//! permissions go by the name that it has there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::belongings::Belongings;
use super::ledger::{FoundItem, Intake, Ledger};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::text::references;
use crate::base::text::secret_settings::{has_random_word, secrets_in_url};
use crate::harness::Harness;
use crate::home::catalog::AssetKind;
use crate::home::layout::{LOCAL_SETTINGS, SETTINGS};
use crate::home::plan::Plan;
use crate::home::settings::McpServer;
use crate::home::sound_servers::SoundServers;
use crate::ops::config::settings_files;

/// `all` has the harnesses that are not imported from too, since one of them may have the same server.
pub(super) fn plan(
    plan: &mut Plan,
    ledger: &mut Ledger,
    all: &[Belongings],
    chosen: &[Harness],
) -> Result<()> {
    let SoundServers { servers: mut held, faults } =
        SoundServers::read(plan.home.store.fs, plan.home.store.root())?;
    let mut shared = Vec::new();
    let mut local = Vec::new();
    let mut touched = BTreeSet::new();
    for own in all.iter().filter(|own| chosen.contains(&own.harness)) {
        for found in &own.servers {
            let seen = FoundItem {
                harness: own.harness,
                kind: AssetKind::Server,
                name: &found.name,
                path: &found.file,
            };
            let checked = found
                .translation
                .clone()
                .and_then(|server| server.check(&found.name).map(|()| server).map_err(|error| error.message));
            let server = match checked {
                Ok(server) => server,
                Err(reason) => {
                    ledger.leave(seen, reason);
                    continue;
                }
            };
            let digest = Digest::of(json!(server).to_string());
            let twin = held.iter().find(|(_, other)| is_same(other, &server)).map(|(name, _)| name.clone());
            let name = twin.clone().unwrap_or_else(|| found.name.clone());
            match (
                twin.is_some(),
                held.contains_key(&name) || faults.contains_key(&name),
                ledger.has_taken(seen, digest),
            ) {
                (false, false, false) => {
                    divide(&name, &server, &mut shared, &mut local);
                    held.insert(name.clone(), server.clone());
                }
                (false, true, false) => {
                    ledger.leave(seen, format!("it differs from the home's `mcp.{name}`"));
                    continue;
                }
                (false, false, true) => {
                    ledger.leave(
                        seen,
                        "it was imported before, and the home's copy has been removed".to_owned(),
                    );
                    continue;
                }
                _ => {}
            }
            touched.extend((!ledger.has_taken(seen, digest)).then_some(name));
            let to = Some(if is_wholly_private(&server) { LOCAL_SETTINGS } else { SETTINGS }.to_owned());
            let stays = Some("it is part of a settings file".to_owned());
            ledger.take(
                plan,
                seen,
                Intake { to, digest, other_readers: Vec::new(), is_prose: false, stays },
            )?;
        }
    }
    for (name, server) in held.iter().filter(|(name, _)| touched.contains(*name)) {
        let getting = || Harness::supported().filter(|harness| server.is_for(harness.name()));
        let lacking = getting().filter(|harness| {
            !all.iter().any(|own| own.harness == *harness && would_double(own, name, server))
        });
        let lacking: Vec<_> = lacking.map(Harness::name).collect();
        // Which harness has its own copy is true of this machine alone.
        local.extend(
            (lacking.len() < getting().count()).then(|| (format!("mcp.{name}.harnesses"), json!(lacking))),
        );
    }
    settings_files::add(plan, &shared, &local)
}

fn is_same(one: &McpServer, other: &McpServer) -> bool {
    McpServer { harnesses: None, ..one.clone() } == *other
}

/// Whether the harness would start the home's server beside its own copy.
fn would_double(own: &Belongings, name: &str, server: &McpServer) -> bool {
    let own_wins = own.harness.driver().is_ok_and(|driver| driver.own.own_server_wins);
    own.servers.iter().any(|found| match found.name == name {
        true => !own_wins,
        false => found.translation.as_ref().is_ok_and(|theirs| is_same(server, theirs)),
    })
}

/// Without its arguments or its URL, a shared server would be of no use on another machine.
fn is_wholly_private(server: &McpServer) -> bool {
    server.secret_keys().iter().any(|key| key == "args" || key == "url")
        || server.args.iter().any(|word| has_random_word(word) || !secrets_in_url(word).is_empty())
}

/// Nobody chose to share these values, so one that merely could be a key stays on this machine.
fn divide(
    name: &str,
    server: &McpServer,
    shared: &mut Vec<(String, Value)>,
    local: &mut Vec<(String, Value)>,
) {
    let secret_keys = server.secret_keys();
    let mut open =
        vec![("command", json!(server.command)), ("args", json!(server.args)), ("url", json!(server.url))];
    let mut private = Vec::new();
    for (table, values) in [("env", &server.env), ("headers", &server.headers)] {
        let is_secret = |(key, value): &(&String, &String)| {
            secret_keys.contains(&format!("{table}.{key}"))
                || references::literal(value)
                    .is_some_and(|text| has_random_word(&text) || !secrets_in_url(&text).is_empty())
        };
        let (secrets, others): (BTreeMap<_, _>, BTreeMap<_, _>) = values.iter().partition(is_secret);
        open.push((table, json!(others)));
        private.push((table, json!(secrets)));
    }
    if is_wholly_private(server) {
        open.truncate(3);
        private =
            [std::mem::take(&mut open), vec![("env", json!(server.env)), ("headers", json!(server.headers))]]
                .concat();
    }
    for (fields, file) in [(open, shared), (private, local)] {
        let set = fields
            .into_iter()
            .filter(|(_, value)| ![Value::Null, json!(""), json!([]), json!({})].contains(value));
        file.extend(set.map(|(key, value)| (format!("mcp.{name}.{key}"), value)));
    }
}
