//! `config.toml`, the flags and the environment, and the parts that are built from them.

use std::io;
use std::path::PathBuf;

use std::time::Instant;

use anyhow::{Context, ensure};

use super::folders::Folders;
use super::{logging, password};
use crate::app::{App, Display, FrontEnd, Notifier, Reader, Screen};
use crate::cli::args::Flags;
use crate::cli::config::{Bandwidth, Config, with_settings};
use crate::client::{Client, DEFAULT_WINDOW, PictureCache};
use crate::event_loop::{self, Ending, Resources};
use crate::faces::Atlas;
use crate::game::profile::Change;
use crate::game::{self, Credentials, Game, SoundSettings, Target};
use crate::keymap::Keymap;
use crate::protocol::Packing;
use crate::relay::{self, config::RelayConfig, via::Via};
use crate::script::{Programs, Scripts};
use crate::sound::{self, Sounds};
use crate::storage::recording::Recorder;
use crate::storage::{Files, KeyFiles, profile_file};
use crate::terminal::{
    ColourDepth, DEFAULT_ESCAPE_TIMEOUT, Encoder, Input, Notifications, Pacer, environment,
};
use crate::text::Text;
use crate::text::toml_file::TomlFile;
use crate::text::user_file::read_to_string;
use crate::ui::glyphs::Glyphs;
use crate::ui::glyphs::theme::{self, Limits, Theme};
use crate::ui::{self, Pictures, Ui};

const DEFAULT_HOLD_SECONDS: u32 = 120;
const PUBLIC_SERVER_LISTS: [&str; 3] = [
    "http://crossfire.real-time.com/metaserver2/meta_client.php",
    "http://metaserver.eu.cross-fire.org/meta_client.php",
    "http://metaserver.us.cross-fire.org/meta_client.php",
];

pub struct Settings {
    pub folders: Folders,
    pub config: Config,
    pub flags: Flags,
    bandwidth: Bandwidth,
    depth: ColourDepth,
    pub key_files: KeyFiles,
    keymap: Keymap,
    theme: Theme,
    atlas: Atlas,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

pub fn read_config(folders: &Folders) -> anyhow::Result<Config> {
    let path = folders.config.join("config.toml");
    let source = match read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Config::default()),
        source => source.with_context(|| format!("cannot read {}", path.display()))?,
    };
    Ok(Config::parse(TomlFile { name: &path.to_string_lossy(), source: &source })?)
}

impl Settings {
    pub fn load(flags: Flags) -> anyhow::Result<Self> {
        let folders = Folders::find()?;
        logging::start(&folders.state);
        let config = read_config(&folders)?;
        // A flag's path is relative to the working folder, and a setting's to the config folder.
        let named = |flag: &Option<String>, setting: &Option<String>, default: &str| match flag {
            Some(name) => (name.clone(), PathBuf::new()),
            None => (setting.as_deref().unwrap_or(default).into(), folders.config.clone()),
        };
        let (name, folder) = named(&flags.keymap, &config.keymap, "default");
        let gtk_folders =
            vec![folders.config.with_file_name("crossfire"), folders.resolve("~/.crossfire")];
        let own_folder = (!flags.kiosk).then(|| folders.config.clone());
        let key_files =
            KeyFiles { name, folder, config: own_folder, gtk_folders, ..KeyFiles::default() };
        let keymap = key_files.load(None)?;

        let bandwidth = flags.bandwidth.unwrap_or(config.bandwidth);
        let wanted_depth = flags.colors.or(config.colors);
        let depth = match wanted_depth.unwrap_or_else(|| environment::colour_depth(variable)) {
            ColourDepth::None => ColourDepth::None,
            _ if bandwidth == Bandwidth::Low => ColourDepth::Basic,
            depth => depth,
        };
        let limits = Limits {
            ascii: flags.ascii || config.ascii.unwrap_or_else(|| !environment::has_utf8(variable)),
            ignores_darkness: bandwidth == Bandwidth::Low,
            few_colours: matches!(depth, ColourDepth::Basic | ColourDepth::None),
            seems_light: environment::is_light(variable),
        };
        let (name, folder) = named(&flags.theme, &config.theme, "auto");
        let theme = theme::load(&name, &folder, limits, &read_to_string)?;

        let configured_atlas = config.atlas.as_deref().map(|path| folders.resolve(path));
        let atlas = match flags.atlas.clone().or(configured_atlas) {
            Some(path) => read_to_string(&path)
                .map_err(Into::into)
                .and_then(Atlas::parse)
                .with_context(|| format!("cannot load the atlas {}", path.display()))?,
            None => Atlas::builtin(),
        };
        Ok(Self { folders, config, flags, bandwidth, depth, key_files, keymap, theme, atlas })
    }

    pub fn credentials(&self) -> anyhow::Result<Credentials> {
        // Each guest logs in for themselves.
        if self.flags.kiosk {
            return Ok(Credentials::default());
        }
        let either = |flag: &Option<String>, setting: &Option<String>| {
            flag.as_deref().or(setting.as_deref()).map(Text::clean)
        };
        let credentials = Credentials {
            account: either(&self.flags.account, &self.config.account),
            character: either(&self.flags.character, &self.config.character),
            password: password::find(self.config.password_command.as_deref())?,
            create_missing: false,
        };
        if self.flags.headless {
            ensure!(
                credentials.character.is_some(),
                "--headless needs --character NAME, and --account NAME too where the server has accounts"
            );
            ensure!(
                credentials.password.is_some(),
                "--headless cannot ask for a password; set GLYPHFIRE_PASSWORD, or password-command in config.toml"
            );
        }
        Ok(credentials)
    }

    pub fn glyphs(&self) -> Glyphs {
        Glyphs::new(self.atlas.clone(), self.theme.clone())
    }

    /// The cache's name holds its format's version, so releases that differ each keep their own.
    fn picture_cache(&self) -> PathBuf {
        self.folders.cache.join("pictures-1.jsonl")
    }

    pub fn png_cache(&self) -> PathBuf {
        self.folders.cache.join("pngs-1.jsonl")
    }

    fn packing(&self) -> Packing {
        self.flags.map_packing.unwrap_or(self.config.map_packing)
    }

    fn relay(&self) -> Option<RelayConfig> {
        let (flags, config) = (&self.flags, &self.config);
        let configured = config.via.clone().filter(|_| !flags.direct && !flags.kiosk);
        let command = flags.via_command.clone().map(Via::Command);
        let has_own_atlas = flags.atlas.is_some() || config.atlas.is_some();
        Some(RelayConfig {
            via: flags.via.clone().or(command).or(configured)?,
            options: relay::client::Options {
                hold_seconds: config.hold_seconds.unwrap_or(DEFAULT_HOLD_SECONDS),
                on_drop: config.on_drop.iter().map(|command| Text::clean(command)).collect(),
                wants_atlas: !has_own_atlas && self.bandwidth == Bandwidth::Normal,
            },
            packing: self.packing(),
            cache: self.folders.cache.join("blocks-1"),
        })
    }

    fn sound_settings(&self) -> SoundSettings {
        let (flags, config) = (&self.flags, &self.config);
        // A bot shares the settings of a person, but wants neither unless it says so.
        SoundSettings {
            plays: flags.sound || config.sound && !flags.headless && !flags.kiosk,
            captions: flags.captions || config.captions && !flags.headless,
        }
    }

    pub fn sounds(&self) -> Option<(Sounds, sound::Player)> {
        let config = self.sound_settings().plays.then_some(&self.config)?;
        let folder =
            self.folders.resolve(config.sound_folder.as_deref().unwrap_or(sound::DEFAULT_FOLDER));
        let table = read_to_string(&folder.join(sound::TABLE_NAME));
        let player =
            config.sound_command.clone().map_or(sound::Player::Usual, sound::Player::Shell);
        Some((Sounds::new(&folder, table, config.sound_volume.unwrap_or(100)), player))
    }

    pub fn play(
        &self,
        target: Option<Target>,
        credentials: Credentials,
        warnings: &[String],
    ) -> anyhow::Result<Ending> {
        let mut files = Files { keys: self.key_files.clone(), ..Files::default() };
        if !self.flags.kiosk {
            files.config = Some((self.folders.config.join("config.toml"), with_settings));
            files.profile = Some(self.folders.data.join("profile.json"));
            files.chat_log = self.config.chat_log.as_deref().map(|path| self.folders.resolve(path));
            files.maps = Some(self.folders.maps());
            files.picture_cache = Some(self.picture_cache());
            files.png_cache = Some(self.png_cache());
        }
        let stored = files.profile.as_ref().and_then(|path| profile_file::read(path).ok());
        let is_sound = stored.as_ref().is_some_and(|(_, damaged)| damaged.is_none());
        let (profile, _) = stored.unwrap_or_default();
        let is_private = target.as_ref().is_some_and(|target| target.is_private);
        let public_lists = PUBLIC_SERVER_LISTS.map(String::from).into();
        let resources = Resources {
            files,
            server_lists: self.config.server_lists.clone().unwrap_or(public_lists),
            recorder: self.flags.record.as_deref().map(Recorder::create).transpose()?,
            recording: None,
            relay: self.relay().filter(|_| !is_private),
            sounds: self.sounds(),
        };
        let options = game::Options { target, credentials, profile, ..Default::default() };
        let mut app = self.app(options, false);
        if !is_sound {
            // Saving mends a damaged profile, or tells the player why it cannot.
            app.with_game(Instant::now(), |game| game.remember(Change::Together(Vec::new())));
        }
        app.with_game(Instant::now(), |game| warnings.iter().for_each(|it| game.warn(it)));
        event_loop::run(app, resources)
    }

    pub fn app(&self, options: game::Options, replaying: bool) -> App {
        let mut app = self.game_with_front_end(options, replaying);
        if (self.flags.notify || self.config.notify) && !replaying && !self.flags.headless {
            let (method, ascii) = (self.config.notify_method, !environment::has_utf8(variable));
            app.notifier = Some(Notifier::new(Notifications::new(method, ascii, variable)));
        }
        app
    }

    fn game_with_front_end(&self, options: game::Options, replaying: bool) -> App {
        let config = &self.config;
        let cached =
            (!self.flags.kiosk).then(|| std::fs::read(self.picture_cache()).ok()).flatten();
        let pictures = PictureCache::parse(&String::from_utf8_lossy(&cached.unwrap_or_default()));
        let mut client =
            if replaying { Client::spectator } else { Client::new }(self.atlas.clone(), pictures);
        let (ascii, low_bandwidth) = (self.theme.limits.ascii, self.bandwidth == Bandwidth::Low);
        client.queue.window = config.command_window.unwrap_or(DEFAULT_WINDOW);
        client.login_method = self.flags.login.unwrap_or(config.login);
        client.use_packing(self.packing());
        if low_bandwidth {
            client.do_without_pictures();
        }
        let reader = self.flags.reader || config.reader;
        if reader && !self.flags.headless {
            client.want_view(Reader::VIEW);
        }
        let scripts = Scripts::new(Programs::new(self.flags.script.clone()), event_loop::cpu_time);
        let (alerts, kiosk) = (config.alerts, self.flags.kiosk);
        // Only the picture is predicted.
        let predict = self.flags.predict.unwrap_or(config.predict);
        let predict = if self.flags.headless || reader { game::Predict::Never } else { predict };
        let asks_for_names = !low_bandwidth;
        let sounds = self.sound_settings();
        let options = game::Options { alerts, sounds, kiosk, asks_for_names, predict, ..options };
        let game = Game::new(client, scripts, options);
        if self.flags.headless {
            return App::new(game, FrontEnd::Headless(Box::default()));
        }
        let Config { camera, mouse, park_cursor, verbosity, .. } = *config;
        let options = ui::Options {
            camera,
            low_bandwidth,
            ascii,
            mouse,
            park_cursor,
            replaying,
            reader,
            verbosity,
        };
        let mut ui = Ui::new(options, self.keymap.clone(), self.glyphs());
        let input = Input::new(config.escape_timeout.unwrap_or(DEFAULT_ESCAPE_TIMEOUT));
        if reader {
            return App::new(game, FrontEnd::Reader(Reader::new(ui, input).into()));
        }
        // Beyond SSH the pane's number is unknown, and the process's is as good as a random one.
        let instance =
            variable("TMUX_PANE").trim_start_matches('%').parse().unwrap_or(std::process::id());
        ui.pictures =
            Pictures::new(self.flags.tiles.unwrap_or(config.tiles), low_bandwidth, instance);
        let max_rate = Some(self.flags.max_rate.unwrap_or(config.max_rate)).filter(|&it| it > 0);
        let encoder = Encoder::new(self.depth, environment::abilities(variable));
        let screen = Screen::new(ui, input, Display::new(encoder, Pacer::new(max_rate), ascii));
        App::new(game, FrontEnd::Screen(screen.into()))
    }
}
