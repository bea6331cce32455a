//! What each command does: it reads the settings, builds the parts, and hands them to the loop.

mod folders;
mod password;
mod state_json;

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use folders::Folders;

use crate::app::App;
use crate::cli::{Cli, Command, Flags, GlyphsCommand};
use crate::client::Client;
use crate::config::Config;
use crate::event_loop::{self, Ending, Storage, Surroundings};
use crate::glyphs::{self, Atlas, Glyphs};
use crate::keymap::{self, Keymap};
use crate::recording::{Recorder, Recording, Sender};
use crate::solo::{self, PrivateWorld};
use crate::terminal::{ColourDepth, Encoder, Input};
use crate::text::Text;
use crate::toml_file::TomlFile;
use crate::ui::{Credentials, Options, Session, Target, Ui};

pub fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => {
            let settings = Settings::load(cli.flags)?;
            let address = cli.address.or(cli.server).or(settings.config.server.clone());
            let credentials = settings.credentials()?;
            match settings.play(
                address.map(|address| Target { address, is_private: false }),
                credentials.clone(),
            )? {
                Ending::Exit => Ok(()),
                Ending::StartPrivateWorld => play_solo(&settings, credentials),
            }
        }
        Some(Command::Solo { install: true }) => {
            print(&format!("{}\n", solo::ensure_server(&Folders::find()?.data)?.root().display()))
        }
        Some(Command::Solo { install: false }) => {
            let settings = Settings::load(cli.flags)?;
            play_solo(&settings, settings.credentials()?)
        }
        Some(Command::Replay { file, json: true, until }) => print(&replay_to_json(&file, until)?),
        Some(Command::Replay { file, .. }) => {
            let settings = Settings::load(cli.flags)?;
            let recording = Some(Recording::open(&file)?);
            let surroundings =
                Surroundings { storage: None, server_lists: Vec::new(), recorder: None, recording };
            event_loop::run(
                settings.app(Session::default(), Credentials::default(), true),
                surroundings,
            )
            .map(drop)
        }
        Some(Command::Glyphs(GlyphsCommand::Build { data_dir })) => {
            print(&glyphs::build(&data_dir)?)
        }
        Some(Command::SoloKeeper(arguments)) => solo::keep(arguments),
    }
}

fn play_solo(settings: &Settings, credentials: Credentials) -> anyhow::Result<()> {
    event_loop::require_terminal()?;
    let world = PrivateWorld::start(&settings.folders.data)?;
    let target = Target { address: world.address().into(), is_private: true };
    let played = settings.play(Some(target), Credentials { create_missing: true, ..credentials });
    // If the server died, that explains more than the lost connection does.
    world.stop().and(played.map(drop))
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

    fn play(&self, target: Option<Target>, credentials: Credentials) -> anyhow::Result<Ending> {
        let chat_log = self.config.chat_log.as_deref().map(|path| self.folders.resolve(path));
        let storage = Storage { folder: self.folders.data.clone(), chat_log };
        // The first try at saving tells the player of a profile that cannot be read.
        let profile = storage.read_profile().unwrap_or_default();
        let surroundings = Surroundings {
            storage: Some(storage),
            server_lists: self.config.server_lists.clone(),
            recorder: self.flags.record.as_deref().map(Recorder::create).transpose()?,
            recording: None,
        };
        event_loop::run(self.app(Session { target, profile }, credentials, false), surroundings)
    }

    fn app(&self, session: Session, credentials: Credentials, replaying: bool) -> App {
        let (flags, config) = (&self.flags, &self.config);
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        let depth = flags.colors.or(config.colors).unwrap_or_else(|| ColourDepth::detect(variable));
        let ascii = flags.ascii || config.ascii;
        let atlas = Atlas::builtin();
        let client =
            if replaying { Client::spectator(atlas.clone()) } else { Client::new(atlas.clone()) };
        let options =
            Options { credentials, alerts: config.alerts, ascii, mouse: config.mouse, replaying };
        let ui = Ui::new(options, self.keymap.clone(), Glyphs::new(atlas, ascii));
        App::new(client, session, ui, Input::new(config.escape_timeout), Encoder::new(depth))
    }
}
