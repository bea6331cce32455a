//! Completions and the manual page, made from the definition of the command line.

use std::io;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::cli::args::Cli;

const KEYS: [(&str, &str); 4] = [
    ("arrows, h j k l y u b n", "Step. Walk into a monster to attack it."),
    ("?", "Show every key."),
    (":", "Find any action by name."),
    ("Ctrl-c", "Leave."),
];

const ENVIRONMENT: [(&str, &str); 4] = [
    ("GLYPHFIRE_PASSWORD", "The account's password."),
    ("GLYPHFIRE_LOG", "How much is logged: off, info or debug."),
    ("NO_COLOR", "Draw without colours."),
    ("XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_CACHE_HOME, XDG_STATE_HOME", "Move the folders below."),
];

const FILES: [(&str, &str); 4] = [
    ("~/.config/glyphfire/", "config.toml, and bindings in keys/."),
    ("~/.local/share/glyphfire/", "History, quick slots, maps, the private world and save spaces."),
    ("~/.cache/glyphfire/", "Safe to delete."),
    ("~/.local/state/glyphfire/log", "Skipped packets, and what scripts write to stderr."),
];

/// The command line without its hidden subcommands, which the generators would list.
fn public_command() -> Command {
    let whole = Cli::command();
    Command::new("glyphfire")
        .version(env!("CARGO_PKG_VERSION"))
        .about(whole.get_about().cloned().unwrap_or_default())
        .args(whole.get_arguments())
        .subcommands(whole.get_subcommands().filter(|command| !command.is_hide_set()))
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public_command(), "glyphfire", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// The manual as one page, which describes the subcommands too.
pub fn page() -> io::Result<String> {
    let (man, mut page, mut rest) = (Man::new(public_command()), Vec::new(), Roff::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    rest.control("SH", ["COMMANDS"]);
    describe_commands(&Cli::command(), "glyphfire", &mut rest);
    for (title, entries) in [("KEYS", KEYS), ("ENVIRONMENT", ENVIRONMENT), ("FILES", FILES)] {
        rest.control("SH", [title]);
        entries.into_iter().for_each(|(term, meaning)| define(term, meaning, &mut rest));
    }
    rest.to_writer(&mut page)?;
    Ok(String::from_utf8_lossy(&page).into())
}

fn describe_commands(parent: &Command, path: &str, page: &mut Roff) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let path = format!("{path} {}", command.get_name());
        if command.has_subcommands() {
            describe_commands(command, &path, page);
            continue;
        }
        let mut command = command.clone().bin_name(path).disable_help_flag(true);
        let usage = command.render_usage().to_string();
        let about = command.get_about().unwrap_or_default().to_string();
        define(usage.trim_start_matches("Usage: "), &about, page);
        page.control("RS", []);
        for argument in command.get_arguments() {
            if let Some(help) = argument.get_help() {
                define(&argument.to_string(), &help.to_string(), page);
            }
        }
        page.control("RE", []);
    }
}

fn define(term: &str, meaning: &str, page: &mut Roff) {
    page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}
