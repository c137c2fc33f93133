//! `mosaic pack` and its subcommands.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use mosaic_core::Result;
use mosaic_core::operation::Operation;
use mosaic_core::pack::{
    PackAddRequest, PackChange, PackInstallRequest, PackListRequest, PackNewRequest, PackRemoveRequest,
    PackReport, PackUpdateRequest, TrustPrompt,
};

use crate::args::Format;
use crate::output::{self, BOLD, GREEN};
use crate::session::{Exit, Session};
use crate::{pack_review, wizard};

/// Add and update packs of shared rules, skills and servers
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic pack add git@example.com:acme/agent-rules.git --when-remote 'example.com/acme/*'
  mosaic pack add builtin:human-merges
  mosaic pack update --dry-run   See what an update would tell the model
  mosaic pack install            Restore exactly what mosaic.lock records")]
pub struct Pack {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fetch a pack, show what it holds and costs, install it and lock it
    #[command(after_help = "Examples:
  mosaic pack add acme/agent-rules --ref v2 --when-dir ~/work
  mosaic pack add ./our-pack --only 'policy/*' --only skills/deploy

For a pack that you have, it changes the options that you give and keeps the others.")]
    Add(Add),
    /// Install what each pack's source holds now, and move the lock
    #[command(after_help = "Examples:
  mosaic pack update --dry-run   What would newly run, which rules would go, and the text's diff
  mosaic pack update --check     Exit 1 if a pack is behind, and 2 if its source cannot be reached")]
    Update {
        /// The packs to update [default: all]
        names: Vec<String>,
        /// Change nothing, and exit 1 if an update would
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        options: ChangeOptions,
    },
    /// Install exactly what mosaic.lock records, or fail
    #[command(after_help = "Examples:
  mosaic pack install --offline
  mosaic pack install acme --trust   Switch on what the pack would run")]
    Install {
        /// The packs to install [default: all]
        names: Vec<String>,
        /// Take commits only from this machine's cache
        #[arg(long)]
        offline: bool,
        #[command(flatten)]
        options: ChangeOptions,
    },
    /// Show your packs in the contract's order, and the built-in ones
    #[command(after_help = "Examples:\n  mosaic pack list")]
    List {
        #[command(flatten)]
        format: Format,
    },
    /// Take a pack out of the settings, the lock and the home
    #[command(after_help = "Examples:\n  mosaic pack remove acme")]
    Remove {
        /// The pack's name, as `mosaic pack list` shows it
        name: String,
        /// Show what would go, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Write a small working pack, with a check for CI
    #[command(after_help = "Examples:\n  mosaic pack new agent-rules")]
    New {
        /// The pack's folder, which gives it its name
        dir: PathBuf,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Args)]
struct Add {
    /// A git repository's address, OWNER/REPO on GitHub, a folder, or builtin:NAME
    source: String,
    /// What to call it [default: its own name, or the source's]
    #[arg(long)]
    name: Option<String>,
    /// A branch, a tag, or a commit's full id [default: the default branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// The pack's folder in the source
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// Take only the plugins or parts that match, such as `policy/*` or `skills/deploy`
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Have it hold only below this folder
    #[arg(long, value_name = "DIR")]
    when_dir: Vec<String>,
    /// Have it hold only in clones of these, such as `example.com/acme/*`
    #[arg(long, value_name = "GLOB")]
    when_remote: Vec<String>,
    #[command(flatten)]
    options: ChangeOptions,
}

#[derive(Args, Clone, Copy)]
struct ChangeOptions {
    /// Agree to its MCP servers, inline shell and pre-approved tools, which are off otherwise
    #[arg(long)]
    trust: bool,
    /// Show it all, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Pack {
    pub fn needs_home(&self) -> bool {
        !matches!(self.command, Command::New { .. })
    }

    pub fn run(self, session: &Session) -> Result<Exit> {
        let prompt = |options: ChangeOptions| {
            (session.is_interactive() && !options.format.json).then_some(TrustPrompt(ask))
        };
        match self.command {
            Command::Add(Add { source, name, reference, path, only, when_dir, when_remote, options }) => {
                let ChangeOptions { trust, dry_run, format } = options;
                let prompt = prompt(options);
                let request = PackAddRequest {
                    source,
                    name,
                    reference,
                    path,
                    only,
                    when_dir,
                    when_remote,
                    trust,
                    dry_run,
                    prompt,
                };
                change(session, request, format)?;
            }
            Command::Update { names, check, options } => {
                let dry_run = options.dry_run || check;
                let request =
                    PackUpdateRequest { names, trust: options.trust, dry_run, prompt: prompt(options) };
                if change(session, request, options.format)?.change.changed && check {
                    return Ok(Exit::Findings);
                }
            }
            Command::Install { names, offline, options } => {
                let ChangeOptions { trust, dry_run, format } = options;
                change(
                    session,
                    PackInstallRequest { names, offline, trust, dry_run, prompt: prompt(options) },
                    format,
                )?;
            }
            Command::Remove { name, dry_run, format } => {
                change(session, PackRemoveRequest { name, dry_run }, format)?;
            }
            Command::List { format } => {
                session.report(PackListRequest {}, format, |list| output::print(&pack_review::list(list)))?;
            }
            Command::New { dir, format } => {
                session.report(PackNewRequest { dir }, format, |new| {
                    let files: String = new.files.iter().map(|path| format!("  {GREEN}add{GREEN:#}     {path}\n")).collect();
                    let dir = session.display(&new.dir);
                    output::print(&format!(
                        "{files}{BOLD}Wrote the pack {} in {dir}.{BOLD:#} Check it with `mosaic lint`, and try it with `mosaic pack add`.\n",
                        new.name
                    ))
                })?;
            }
        }
        Ok(Exit::Success)
    }
}

fn change(
    session: &Session,
    request: impl Operation<Response = PackReport>,
    format: Format,
) -> Result<PackReport> {
    session.report(request, format, |report| output::print(&pack_review::report(session, report)))
}

fn ask(change: &PackChange) -> Result<bool> {
    output::say(&pack_review::question(change));
    wizard::confirm("Let these run? The rest of the pack is installed either way.", false)
}
