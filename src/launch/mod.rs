//! What each command does: it reads the settings, builds the parts, and hands them to the loop.

mod folders;
mod password;
mod state_json;

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use clap::CommandFactory;
use folders::Folders;

use crate::address::Address;
use crate::app::App;
use crate::cli::{Cli, Command, Flags, GlyphsCommand};
use crate::client::Client;
use crate::config::Config;
use crate::event_loop::{self, Source};
use crate::glyphs::{self, Atlas, Glyphs};
use crate::keymap::{self, Keymap};
use crate::recording::{Recorder, Recording, Sender};
use crate::solo::{self, PrivateWorld};
use crate::terminal::{ColourDepth, Encoder, Input};
use crate::text::Text;
use crate::toml_file::TomlFile;
use crate::ui::{Credentials, Options, Ui};

pub fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => {
            let settings = Settings::load(cli.flags)?;
            let Some(address) = cli.address.or(cli.server).or(settings.config.server.clone())
            else {
                let advice =
                    "name a server to play on, or run `glyphfire solo` for a private world";
                Cli::command()
                    .error(clap::error::ErrorKind::MissingRequiredArgument, advice)
                    .exit();
            };
            let credentials = settings.credentials()?;
            settings.play(address.to_string(), address, credentials)
        }
        Some(Command::Solo { install: true }) => {
            print(&format!("{}\n", solo::ensure_server(&Folders::find()?.data)?.root().display()))
        }
        Some(Command::Solo { install: false }) => {
            let settings = Settings::load(cli.flags)?;
            event_loop::require_terminal()?;
            let credentials = Credentials { create_missing: true, ..settings.credentials()? };
            let world = PrivateWorld::start(&settings.folders.data)?;
            let played =
                settings.play("your private world".into(), world.address().into(), credentials);
            // If the server died, that explains more than the lost connection does.
            world.stop().and(played)
        }
        Some(Command::Replay { file, json: true, until }) => print(&replay_to_json(&file, until)?),
        Some(Command::Replay { file, .. }) => {
            let settings = Settings::load(cli.flags)?;
            let recording = Recording::open(&file)?;
            event_loop::run(
                settings.into_app(String::new(), Credentials::default(), true),
                Source::Recording(recording),
            )
        }
        Some(Command::Glyphs(GlyphsCommand::Build { data_dir })) => {
            print(&glyphs::build(&data_dir)?)
        }
        Some(Command::SoloKeeper(arguments)) => solo::keep(arguments),
    }
}

/// A reader that has seen enough, as `head` does, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

fn replay_to_json(file: &Path, until: Option<usize>) -> anyhow::Result<String> {
    let (mut recording, mut client) = (Recording::open(file)?, Client::spectator(Atlas::builtin()));
    let now = std::time::Instant::now();
    while let Some(entry) = recording.next_entry(until)? {
        if entry.sender == Sender::Server {
            client.handle_packet(&entry.packet, now);
            while client.poll_request(now).is_some() || client.poll_event().is_some() {}
        }
    }
    Ok(format!("{}\n", state_json::describe(&client.world)))
}

/// `config.toml` and the flags, and what they name.
struct Settings {
    folders: Folders,
    config: Config,
    flags: Flags,
    keymap: Keymap,
}

impl Settings {
    fn load(flags: Flags) -> anyhow::Result<Self> {
        let folders = Folders::find()?;
        folders.start_log();
        let path = folders.config.join("config.toml");
        let config = match std::fs::read_to_string(&path) {
            Ok(source) => {
                Config::parse(TomlFile { name: &path.to_string_lossy(), source: &source })?
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Config::default(),
            Err(error) => {
                return Err(error).with_context(|| format!("cannot read {}", path.display()));
            }
        };
        let (name, folder) = match (&flags.keymap, &config.keymap) {
            (Some(name), _) => (name.as_str(), Path::new("")),
            (None, name) => (name.as_deref().unwrap_or("default"), folders.config.as_path()),
        };
        let keymap = keymap::load(name, folder, &|path| std::fs::read_to_string(path))?;
        Ok(Self { folders, config, flags, keymap })
    }

    fn credentials(&self) -> anyhow::Result<Credentials> {
        let either = |flag: &Option<String>, setting: &Option<String>| {
            flag.as_deref().or(setting.as_deref()).map(Text::clean)
        };
        Ok(Credentials {
            account: either(&self.flags.account, &self.config.account),
            character: either(&self.flags.character, &self.config.character),
            password: password::find(self.config.password_command.as_deref())?,
            create_missing: false,
        })
    }

    fn play(
        self,
        server: String,
        address: Address,
        credentials: Credentials,
    ) -> anyhow::Result<()> {
        let recorder = self.flags.record.as_deref().map(Recorder::create).transpose()?;
        event_loop::run(
            self.into_app(server, credentials, false),
            Source::Server(address, recorder),
        )
    }

    fn into_app(self, server: String, credentials: Credentials, replaying: bool) -> App {
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        let depth = self
            .flags
            .colors
            .or(self.config.colors)
            .unwrap_or_else(|| ColourDepth::detect(variable));
        let ascii = self.flags.ascii || self.config.ascii;
        let atlas = Atlas::builtin();
        let client =
            if replaying { Client::spectator(atlas.clone()) } else { Client::new(atlas.clone()) };
        let ui = Ui::new(
            Options { server, credentials, ascii, replaying },
            self.keymap,
            Glyphs::new(atlas, ascii),
        );
        App::new(client, ui, Input::new(self.config.escape_timeout), Encoder::new(depth))
    }
}
