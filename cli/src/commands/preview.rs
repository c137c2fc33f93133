//! `mosaic preview`.

use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use clap::{Args, Subcommand};
use mosaic_core::context::Context;
use mosaic_core::operation::Operation;
use mosaic_core::preview::{
    PreviewDeliveryRequest, PreviewListedContractRequest, PreviewNewFileRequest, PreviewSaveFileRequest,
    PreviewScopeRequest, PreviewSnapshotRequest, PreviewUpgradeRequest,
};
use mosaic_core::unstable::page;
use mosaic_core::{Code, Error, Result, operation};

use crate::args::Format;
use crate::output;
use crate::session::{Exit, Session};

const BUILT_IN_PAGE: Option<&str> = include!(concat!(env!("OUT_DIR"), "/preview_page.rs"));

/// See in a browser what each agent is told, and try a change
///
/// Writes one file that only you can read, prints its path, and opens it. There is no server, and
/// nothing you do in the page changes your home.
#[derive(Args)]
#[command(
    disable_help_subcommand = true,
    after_help = "Examples:
  mosaic preview
  mosaic preview --no-open --output contract.html   To open on another machine"
)]
pub struct Preview {
    /// Only write the page and print its path
    #[arg(long)]
    no_open: bool,
    /// Where to write the page [default: ~/.cache/mosaic/preview.html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the sample home in place of yours
    #[arg(long, global = true)]
    sample: bool,
    /// The empty page to start from, for a binary that was built without it
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
    #[command(subcommand)]
    question: Option<Question>,
}

/// What the page asks of the core, so that the conformance suite can ask the binary too.
#[derive(Subcommand)]
enum Question {
    #[command(hide = true)]
    Snapshot(Format),
    #[command(hide = true)]
    Contract(Json),
    #[command(hide = true)]
    Delivery(Json),
    #[command(hide = true)]
    Scope(Json),
    #[command(hide = true)]
    NewFile(Json),
    #[command(hide = true)]
    SaveFile(Json),
    #[command(hide = true)]
    Upgrade(Json),
}

#[derive(Args)]
struct Json {
    /// The request, as JSON
    request: String,
    #[command(flatten)]
    format: Format,
}

impl Json {
    fn ask<O: Operation>(&self, session: &Session) -> Result<()> {
        let request = serde_json::from_str(&self.request)
            .map_err(|cause| Error::new(Code::InvalidJson, cause.to_string()).hint("pass a JSON object"))?;
        session.report(operation::decode::<O>(request)?, self.format, output::json).map(drop)
    }
}

impl Preview {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let snapshot = PreviewSnapshotRequest { sample: self.sample };
        match &self.question {
            None => self.show(session, snapshot),
            Some(Question::Snapshot(format)) => session.report(snapshot, *format, output::json).map(drop),
            Some(Question::Contract(json)) => json.ask::<PreviewListedContractRequest>(session),
            Some(Question::Delivery(json)) => json.ask::<PreviewDeliveryRequest>(session),
            Some(Question::Scope(json)) => json.ask::<PreviewScopeRequest>(session),
            Some(Question::NewFile(json)) => json.ask::<PreviewNewFileRequest>(session),
            Some(Question::SaveFile(json)) => json.ask::<PreviewSaveFileRequest>(session),
            Some(Question::Upgrade(json)) => json.ask::<PreviewUpgradeRequest>(session),
        }?;
        Ok(Exit::Success)
    }

    fn show(&self, session: &Session, request: PreviewSnapshotRequest) -> Result<()> {
        let store = &session.store;
        let empty = page::Page::find(store, self.page.as_deref(), BUILT_IN_PAGE)?;
        let path = page::save(store, &empty.fill(&session.run(request)?)?, self.output.as_deref())?;
        output::raw(format!("{}\n", path.display()))?;
        if !self.no_open && !open_in_browser(store.context, &path) {
            output::say("No browser could be started here. Open that file in one; it needs no network.");
        }
        Ok(())
    }
}

/// Whether one was started. It is not waited for, since a browser may run for days.
fn open_in_browser(context: &Context, path: &Path) -> bool {
    page::openers(context).iter().any(|words| {
        words.split_first().is_some_and(|(program, arguments)| {
            let mut command = process::Command::new(program);
            command
                .args(arguments)
                .arg(path)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            command.spawn().is_ok()
        })
    })
}
