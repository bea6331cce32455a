//! Runs each subcommand: reads the settings, builds the parts, and hands them to the event loop.

mod args;
mod backups;
pub mod config;
mod explain;
mod folders;
mod keys;
mod logging;
mod manual;
mod maps;
mod password;
mod settings;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use folders::Folders;

pub use args::Cli;
use args::{Command, GlyphsCommand, KeysCommand, MapsCommand};
use settings::Settings;

use crate::client::{Client, PictureCache};
use crate::event_loop::{self, Ending, Resources, daemon};
use crate::faces::{self, Atlas};
use crate::game::{self, Credentials, Target};
use crate::protocol::Packing;
use crate::solo::{self, PrivateWorld};
use crate::storage::Files;
use crate::storage::recording::{Recording, Sender};
use crate::text;
use crate::world::json;

pub fn run(cli: Cli) -> anyhow::Result<()> {
    ensure!(
        !cli.flags.kiosk || cli.command.is_none(),
        "--kiosk plays on one fixed server, and takes no command"
    );
    match cli.command {
        None => {
            let settings = Settings::load(cli.flags)?;
            let address = cli.address.or(cli.server).or(settings.config.server.clone());
            ensure!(
                address.is_some() || !settings.flags.kiosk,
                "--kiosk needs a server: glyphfire --kiosk HOST[:PORT]"
            );
            ensure!(
                address.is_some() || !settings.flags.headless,
                "--headless needs a server: glyphfire HOST[:PORT] --headless, or glyphfire solo --headless"
            );
            let credentials = settings.credentials()?;
            let target = address.map(|address| Target { address, is_private: false });
            match settings.play(target, credentials.clone(), &[])? {
                Ending::Exit => Ok(()),
                Ending::StartPrivateWorld => play_solo(&settings, credentials),
            }
        }
        Some(Command::Solo { install: true, .. }) => {
            print(&format!("{}\n", solo::ensure_server(&Folders::find()?.data)?.root.display()))
        }
        Some(Command::Solo { backups: true, .. }) => print(&backups::list(&Folders::find()?.data)?),
        Some(Command::Solo { restore: Some(number), .. }) => {
            print(&backups::restore(&Folders::find()?.data, number)?)
        }
        Some(Command::Solo { .. }) => {
            let settings = Settings::load(cli.flags)?;
            play_solo(&settings, settings.credentials()?)
        }
        Some(Command::Replay { file, json: true, until }) => {
            let packing = match (cli.flags.map_packing, Folders::find()) {
                (Some(packing), _) => packing,
                (None, Ok(folders)) => settings::read_config(&folders)?.map_packing,
                (None, Err(_)) => Packing::default(),
            };
            print(&replay_to_json(&file, until, packing)?)
        }
        Some(Command::Replay { file, .. }) => {
            ensure!(!cli.flags.headless, "to replay without a terminal, use --json");
            let settings = Settings::load(cli.flags)?;
            let recording = Some(Recording::open(&file)?);
            let png_cache = Some(settings.png_cache());
            let files = Files { keys: settings.key_files.clone(), png_cache, ..Files::default() };
            let resources =
                Resources { files, recording, sounds: settings.sounds(), ..Resources::default() };
            event_loop::run(settings.app(game::Options::default(), true), resources).map(drop)
        }
        Some(Command::Keys(KeysCommand::List { address, server })) => {
            let server = address.or(server).or(cli.address).or(cli.server);
            print(&keys::list(&Settings::load(cli.flags)?, server)?)
        }
        Some(Command::Keys(KeysCommand::Check { file })) => print(&keys::check(&file)?),
        Some(Command::Keys(KeysCommand::Import { file })) => print(&keys::import(&file)?),
        Some(Command::Maps { command, address }) => {
            let folder = Folders::find()?.maps();
            let server = |address| maps::Server::find(&folder, &address);
            print(&match command.unwrap_or(MapsCommand::List { address }) {
                MapsCommand::List { address } => match address.or(cli.address).or(cli.server) {
                    Some(address) => server(address)?.list(),
                    None => maps::list_servers(&folder)?,
                },
                MapsCommand::Export { address, map, json } => {
                    server(address)?.export(map.as_deref(), json)?
                }
                MapsCommand::Forget { address, map, notes, .. } => {
                    server(address)?.forget(map.as_deref(), notes)?
                }
            })
        }
        Some(Command::Glyphs(GlyphsCommand::Build { data_dir })) => {
            print(&faces::build(&data_dir)?)
        }
        Some(Command::Glyphs(GlyphsCommand::Explain { json, faces })) => {
            let glyphs = Settings::load(cli.flags)?.glyphs();
            let faces = match faces.is_empty() {
                true => io::read_to_string(io::stdin()).context("cannot read the faces")?,
                false => faces.join("\n"),
            };
            print(&explain::explain(&glyphs, &faces, json)?)
        }
        Some(Command::Completions { shell }) => print(&manual::completions(shell)),
        Some(Command::Man) => print(&manual::page()?),
        Some(Command::Relay) => daemon::attach(&Folders::find()?.state.join("relay")),
        Some(Command::RelayDaemon { socket }) => {
            let folders = Folders::find()?;
            logging::start(&folders.state);
            daemon::run(&socket, folders.data)
        }
        Some(Command::SoloKeeper(arguments)) => solo::supervise(arguments),
    }
}

fn play_solo(settings: &Settings, credentials: Credentials) -> anyhow::Result<()> {
    if !settings.flags.headless {
        event_loop::require_terminal()?;
    }
    let world = PrivateWorld::start(&settings.folders.data)?;
    let target = Target { address: world.address.into(), is_private: true };
    // The game's own messages soon push these out of sight, so they stay on the terminal too.
    world.warnings.iter().for_each(|it| text::stderr::print(&format!("warning: {it}")));
    let credentials = Credentials { create_missing: true, ..credentials };
    let played = settings.play(Some(target), credentials, &world.warnings);
    // If the server died, that explains more than the lost connection does.
    world.stop().and(played.map(drop))
}

/// Writes to stdout, cleaned because `text` may quote a file. A closed pipe, as after `head`, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text::clean_except(text, &['\n', '\t']).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

fn replay_to_json(file: &Path, until: Option<usize>, packing: Packing) -> anyhow::Result<String> {
    let (mut recording, mut client) =
        (Recording::open(file)?, Client::spectator(Atlas::builtin(), PictureCache::default()));
    client.use_packing(packing);
    let now = std::time::Instant::now();
    while let Some(entry) = recording.next_entry(until)? {
        if entry.sender == Sender::Server {
            client.handle_packet(&entry.packet, now);
            while client.poll_request(now).is_some() || client.poll_event().is_some() {}
        } else {
            client.handle_recorded_request(&entry.packet);
        }
    }
    Ok(format!("{}\n", json::describe(&client.world)))
}
