//! The top of `mosaic --help`, with the commands in groups. Clap itself has one heading for them all.

use clap::Command;
use mosaic_core::harness::Harness;

/// Gives the heading that starts at this command. A group runs on to the next heading, in the order of the
/// definitions, so a new command joins the group in which it is declared.
fn heading_before(command: &str) -> Option<&'static str> {
    match command {
        "init" => Some("Set up"),
        _ if Harness::supported().next().is_some_and(|first| first.name() == command) => {
            Some("Start an agent")
        }
        "status" => Some("See what agents get"),
        "lint" => Some("Share with a team"),
        "guard" => Some("Stop mistakes, and get work back"),
        "upgrade" => Some("Upgrade and undo"),
        "completions" => Some("Learn more"),
        _ => None,
    }
}

pub fn grouped(mut program: Command) -> Command {
    // Building adds the `help` command.
    program.build();
    let (header, literal) = (*program.get_styles().get_header(), *program.get_styles().get_literal());
    let listed = || program.get_subcommands().filter(|command| !command.is_hide_set());
    let width = listed().map(|command| command.get_name().len()).max().unwrap_or_default();
    let mut groups = String::new();
    for command in listed() {
        let name = command.get_name();
        if let Some(heading) = heading_before(name) {
            groups += &format!("\n{header}{heading}:{header:#}\n");
        }
        let about = command.get_about().unwrap_or_default();
        groups += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
    }
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{groups}\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}
