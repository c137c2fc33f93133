//! `mosaic config`.

use std::process;

use clap::{Args, Subcommand};
use mosaic_core::config::{
    ConfigGetRequest, ConfigPathRequest, ConfigSetRequest, ConfigShowRequest, Section,
};
use mosaic_core::unstable::editor::Editor;
use mosaic_core::{Code, Error, Result};
use serde_json::Value;

use crate::args::Format;
use crate::changes;
use crate::output::{self, BOLD, DIM, printable};
use crate::session::{Exit, Session};

/// Read and change your persona, profile and settings
#[derive(Args)]
#[command(after_help = "Examples:\n  mosaic config show\n  mosaic config set user.timezone Europe/Lisbon")]
pub struct Config {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List every key with its value
    #[command(after_help = "Example:\n  mosaic config show")]
    Show {
        #[command(flatten)]
        format: Format,
    },
    /// Print one value
    #[command(after_help = "Example:\n  mosaic config get soul.agentName")]
    Get {
        /// A key that `config show` lists, or a section
        key: String,
        #[command(flatten)]
        format: Format,
    },
    /// Change a value, keeping every hand edit and comment around it
    #[command(after_help = "Examples:
  mosaic config set soul.communicationStyle 'plain and brief'
  mosaic config set -- soul.customGuardrails '- Never send mail.'
  mosaic config set mcp.docs.command docs-server mcp.docs.args '[\"--stdio\"]'")]
    Set {
        /// One or more pairs; an empty value clears its key, and one that starts with `-` goes after `--`
        #[arg(required = true, num_args = 2.., value_names = ["KEY", "VALUE"])]
        pairs: Vec<String>,
        /// Show the diff, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Open a section's file in $VISUAL or $EDITOR, and check it afterwards
    #[command(after_help = "Example:\n  mosaic config edit user")]
    Edit {
        /// soul, user, tools or settings
        #[arg(default_value = "settings")]
        section: String,
    },
    /// Print the path of the home, or of a section's file
    #[command(after_help = "Example:\n  cd \"$(mosaic config path)\"")]
    Path {
        /// soul, user, tools or settings
        section: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

impl Config {
    pub fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            Command::Show { format } => {
                session.report(ConfigShowRequest {}, format, |config| {
                    output::print(&table(&config.clone().masked().entries()?))
                })?;
            }
            Command::Get { key, format } => {
                session.report(ConfigGetRequest { key }, format, |found| {
                    output::raw(as_text(&found.value) + "\n")
                })?;
            }
            Command::Set { pairs, dry_run, format } => {
                let (pairs, odd) = pairs.as_chunks::<2>();
                if let [key] = odd {
                    return Err(Error::new(Code::InvalidRequest, format!("`{key}` has no value after it"))
                        .hint("put quotes around a value that has spaces"));
                }
                let values = pairs.iter().map(|[key, value]| (key.clone(), value.as_str().into())).collect();
                session.report(ConfigSetRequest { values, dry_run }, format, |report| {
                    changes::print(session, report, dry_run)
                })?;
            }
            Command::Edit { section } => edit(session, section.parse()?)?,
            Command::Path { section, format } => {
                let request = ConfigPathRequest { section: section.as_deref().map(str::parse).transpose()? };
                session
                    .report(request, format, |found| output::raw(format!("{}\n", found.path.display())))?;
            }
        }
        Ok(Exit::Success)
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn table(entries: &[(String, Value)]) -> String {
    let width = entries.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
    let row = |(key, value): &(String, Value)| {
        let value = match value {
            Value::Null => format!("{DIM}(blank){DIM:#}"),
            value => printable(&as_text(value)).replace('\n', &format!("\n{:width$}  ", "")),
        };
        format!("{BOLD}{:width$}{BOLD:#}  {value}\n", printable(key))
    };
    entries.iter().map(row).collect()
}

fn edit(session: &Session, section: Section) -> Result<()> {
    let editor = Editor::choose(&session.store, section, session.is_interactive())?;
    let failure =
        match process::Command::new(&editor.program).args(&editor.arguments).arg(&editor.file).status() {
            Ok(status) => (!status.success()).then(|| status.to_string()),
            Err(cause) => Some(cause.to_string()),
        };
    editor.finish(&session.store, failure)
}
