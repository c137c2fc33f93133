//! Runs a fixture's steps on one surface.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use mosaic_core::context::Context;
use serde_json::{Value, json};

use crate::place::Place;
use crate::step::{Action, Call, Step};
use crate::surfaces::{Machine, Reply, Surface};
use crate::transcript::{self, Normalizer};
use crate::tree::{FOLDER_MODE, Node, Tree};

#[derive(Default)]
pub struct Outcome {
    /// The fixture's expectation has to equal this text.
    pub transcript: String,
    /// The surfaces have to agree on this text, which holds every reply and file in full.
    pub full_record: String,
    /// These are the calls that the transcript reports, each with its whole reply.
    pub calls: Vec<(Call, Reply)>,
}

pub fn run(steps: &[Step], surface: Surface, place: &Place) -> Result<Outcome> {
    let mut run = Run {
        machine: surface.start(place)?,
        place,
        normalizer: Normalizer { place, masks: Vec::new() },
        context: place.context(),
        baseline: Tree::new(),
        outcome: Outcome::default(),
    };
    for folder in [&place.user, &run.context.cwd] {
        run.machine.put(folder, &Node::Folder { mode: FOLDER_MODE })?;
    }
    run.baseline = run.machine.tree()?;
    for step in steps.iter().chain([&Step::parse("tree", &Default::default())?]) {
        run.step(step).with_context(|| format!("at `{}`", step.line))?;
    }
    run.outcome.full_record += &transcript::whole_tree(place, &run.baseline);
    Ok(run.outcome)
}

struct Run<'a> {
    machine: Box<dyn Machine>,
    place: &'a Place,
    normalizer: Normalizer<'a>,
    context: Context,
    /// Changes are reported against this tree: the last one reported, with the fixture's own edits since.
    baseline: Tree,
    outcome: Outcome,
}

impl Run<'_> {
    fn step(&mut self, step: &Step) -> Result<()> {
        let place = self.place;
        match &step.action {
            Action::Call(call) => {
                let reply = self.call(call, "")?;
                if step.quiet
                    && let Err(error) = &reply
                {
                    bail!("this step has to succeed: {error}");
                }
                self.report(step, &transcript::reply(&self.normalizer, &reply, &call.selectors)?);
                if !step.quiet {
                    self.outcome.calls.push((call.clone(), reply));
                }
            }
            Action::Table(call, rows) => self.table(step, call, rows)?,
            Action::Mask(mask) => self.normalizer.masks.push(*mask),
            Action::Tree(paths) => {
                let added_under = match paths {
                    Some(paths) => paths.iter().map(|path| place.resolve(path)).collect(),
                    None => vec![place.root.clone()],
                };
                let now = self.machine.tree()?;
                self.report(step, &transcript::changes(&self.normalizer, &self.baseline, &now, &added_under));
                self.baseline = now;
            }
            Action::Put(path, node) => self.put(&place.resolve(path), self.expand(node))?,
            Action::Append(path, more) => {
                let more = self.expand(&Node::file(more.clone()));
                self.modify(path, |node| match node {
                    Node::File { bytes, .. } => more.bytes().map(|more| bytes.extend(more)),
                    _ => None,
                })?;
            }
            Action::Chmod(path, new) => self.modify(path, |node| match node {
                Node::File { mode, .. } | Node::Folder { mode } => {
                    *mode = *new;
                    Some(())
                }
                _ => None,
            })?,
            Action::Copy(from, to) => {
                let from = place.resolve(from);
                let to = place.resolve(to);
                let mut tree = self.machine.tree()?;
                tree.retain(|path, _| path.starts_with(&from));
                ensure!(!tree.is_empty(), "there is nothing to copy");
                for (path, node) in tree {
                    self.put(&to.join(path.strip_prefix(&from)?).components().collect::<PathBuf>(), node)?;
                }
            }
            Action::Remove(path) => {
                let path = place.resolve(path);
                self.machine.remove(&path)?;
                self.baseline.retain(|entry, _| !entry.starts_with(&path));
            }
            Action::Env(name, Some(value)) => {
                self.context.env.insert(name.clone(), place.expand(value));
            }
            Action::Env(name, None) => {
                self.context.env.remove(name);
            }
            Action::Cd(path) => self.context.cwd = place.resolve(path),
            Action::Home(path) => self.context.home = Some(place.expand(path).into()),
        }
        Ok(())
    }

    fn report(&mut self, step: &Step, text: &str) {
        if !step.quiet {
            self.outcome.transcript += &format!("> {}\n{text}", step.line);
        }
    }

    fn expand(&self, node: &Node) -> Node {
        match node {
            Node::File { bytes, mode } => match str::from_utf8(bytes) {
                Ok(text) => Node::File { bytes: self.place.expand(text).into(), mode: *mode },
                Err(_) => node.clone(),
            },
            Node::Link { target } => {
                Node::Link { target: self.place.expand(&target.to_string_lossy()).into() }
            }
            _ => node.clone(),
        }
    }

    fn put(&mut self, path: &Path, node: Node) -> Result<()> {
        self.machine.put(path, &node)?;
        if !matches!(node, Node::Folder { .. }) {
            self.baseline.retain(|entry, _| !entry.starts_with(path));
        }
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.place.root) {
            if !matches!(self.baseline.get(folder), Some(Node::Folder { .. })) {
                self.baseline.insert(folder.to_owned(), Node::Folder { mode: FOLDER_MODE });
            }
        }
        self.baseline.insert(path.to_owned(), node);
        Ok(())
    }

    fn modify(&mut self, path: &str, change: impl FnOnce(&mut Node) -> Option<()>) -> Result<()> {
        let path = self.place.resolve(path);
        let mut node = self.machine.tree()?.remove(&path).context("nothing is at that path")?;
        change(&mut node).context("that cannot be done to what is at that path")?;
        self.put(&path, node)
    }

    fn call(&mut self, call: &Call, row: &str) -> Result<Reply> {
        let row = Value::from(row).to_string();
        let request = call.request.to_string().replace("{row}", &row[1..row.len() - 1]);
        let request: Value = serde_json::from_str(&self.place.expand(&request))?;
        let reply = self.machine.call(&self.context, &call.operation, &request)?;
        self.outcome.full_record +=
            &format!("> {} {request}\n{}", call.operation, transcript::whole_reply(&reply));
        if reply.is_ok() && request["dryRun"] != true {
            self.check_idempotent(&call.operation, &request)?;
        }
        Ok(reply)
    }

    /// After an install or an upgrade, planning it again finds nothing to do.
    fn check_idempotent(&mut self, operation: &str, request: &Value) -> Result<()> {
        let mut again = request.clone();
        match operation {
            "upgrade" => again["reset"] = json!(false),
            "init" => again["force"] = json!(false),
            _ => return Ok(()),
        }
        again["dryRun"] = json!(true);
        match self.machine.call(&self.context, operation, &again)? {
            Ok(plan) if plan["changed"] == false && plan["steps"] == json!([]) => Ok(()),
            Ok(plan) => bail!("a second plan is not empty: {}", plan["steps"]),
            Err(error) => bail!("a second plan failed: {error}"),
        }
    }

    fn table(&mut self, step: &Step, call: &Call, rows: &[(String, String)]) -> Result<()> {
        let mut wrong = String::new();
        for (expected, row) in rows {
            let found = transcript::cells(&self.call(call, row)?, &call.selectors)?;
            if found != *expected {
                wrong += &format!("\n  {found} | {row}    (expected {expected})");
            }
        }
        ensure!(wrong.is_empty(), "these rows came out differently:{wrong}");
        self.report(step, "every row as written\n");
        Ok(())
    }
}
