//! The command line.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand};

use crate::action::TileMode;
use crate::cli::config::Bandwidth;
use crate::client::LoginMethod;
use crate::game::Predict;
use crate::protocol::{Address, Packing};
use crate::relay::via::Via;
use crate::solo::SupervisorArgs;
use crate::terminal::ColourDepth;

/// Play Crossfire, the multiplayer role-playing game, in a terminal.
#[derive(Parser)]
#[command(
    version,
    after_help = "New here? `glyphfire solo` starts a private world on this machine."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The server to play on; the port is 13327 unless given, and IPv6 goes in brackets
    #[arg(value_name = "HOST[:PORT]")]
    pub address: Option<Address>,

    /// The same as HOST[:PORT]
    #[arg(short, long, value_name = "HOST[:PORT]", conflicts_with = "address")]
    pub server: Option<Address>,

    #[command(flatten)]
    pub flags: Flags,
}

/// The flags that override `config.toml`.
#[derive(Args)]
pub struct Flags {
    /// Log in to this account. The password comes from a prompt, GLYPHFIRE_PASSWORD or password-command
    #[arg(long, value_name = "NAME", global = true)]
    pub account: Option<String>,

    /// Play this character
    #[arg(long, value_name = "NAME", global = true)]
    pub character: Option<String>,

    /// How to log in; `query` needs no account, only a character's name and password
    #[arg(long, value_name = "METHOD", global = true, ignore_case = true)]
    pub login: Option<LoginMethod>,

    /// How a classic server lays out its 11x11 map; `stack` is for servers from before 1999
    #[arg(long, value_name = "PACKING", global = true, ignore_case = true)]
    pub map_packing: Option<Packing>,

    /// Play through a relay on this host, which needs only glyphfire installed
    #[arg(long, value_name = "ssh://[USER@]HOST[:PORT]", global = true, conflicts_with = "kiosk")]
    pub via: Option<Via>,

    /// Play through a relay that this shell command starts, using its stdin and stdout
    #[arg(long, value_name = "COMMAND", global = true, conflicts_with_all = ["kiosk", "via"])]
    pub via_command: Option<String>,

    /// Connect straight to the server, even if config.toml names a relay
    #[arg(long, global = true, conflicts_with_all = ["via", "via_command"])]
    pub direct: bool,

    /// Use this keymap: default, roguelike, wasd, laptop, or a file
    #[arg(long, value_name = "NAME|FILE", global = true)]
    pub keymap: Option<String>,

    /// Start this external script when play begins; may be given several times
    #[arg(long, value_name = "PROGRAM", global = true, conflicts_with = "kiosk")]
    pub script: Vec<String>,

    /// Draw the map with this theme: auto, dark, light, colorblind, ascii, or a file
    #[arg(long, value_name = "NAME|FILE", global = true)]
    pub theme: Option<String>,

    /// Use this atlas, made by `glyphfire glyphs build`, in place of the built-in one
    #[arg(long, value_name = "FILE", global = true)]
    pub atlas: Option<PathBuf>,

    /// Record the game for `glyphfire replay`; gzipped if the name ends in .gz
    #[arg(long, value_name = "FILE", global = true)]
    pub record: Option<PathBuf>,

    /// How many colours the terminal has [default: detected]
    #[arg(long, value_name = "DEPTH", global = true, ignore_case = true)]
    pub colors: Option<ColourDepth>,

    /// `low` draws a plainer picture with fewer bytes, for a slow link
    #[arg(long, global = true, ignore_case = true)]
    pub bandwidth: Option<Bandwidth>,

    /// Show steps before the server confirms them; `auto` does so on a slow link
    #[arg(long, global = true, ignore_case = true, value_name = "WHEN")]
    pub predict: Option<Predict>,

    /// Send the terminal at most this many bits a second; useful under tmux or mosh on a slow link
    #[arg(long, value_name = "BITS", global = true)]
    pub max_rate: Option<u32>,

    /// Host guests: one fixed server, no shell, and no guest data saved
    #[arg(long, global = true, conflicts_with = "record")]
    pub kiosk: bool,

    /// Play without a terminal: commands on stdin, JSON events on stdout
    #[arg(long, global = true, conflicts_with = "kiosk")]
    pub headless: bool,

    /// Draw the server's pictures, in kitty or Ghostty: beside the text, or as the map too
    #[arg(long, global = true, ignore_case = true, value_name = "WHERE")]
    pub tiles: Option<TileMode>,

    /// Print plain lines for a screen reader, in place of the map
    #[arg(long, global = true, conflicts_with = "headless")]
    pub reader: bool,

    /// Play sound effects, from the files of Debian's crossfire-client or of sound-folder
    #[arg(long, global = true, conflicts_with = "kiosk")]
    pub sound: bool,

    /// Put sounds into words, with their direction
    #[arg(long, global = true)]
    pub captions: bool,

    /// Raise a desktop notification for a tell, an attack or a lost link while the window is not focused
    #[arg(long, global = true, conflicts_with = "headless")]
    pub notify: bool,

    /// Draw with ASCII only
    #[arg(long, global = true)]
    pub ascii: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play in a private world, on a Crossfire server that runs on this machine
    #[command(group = ArgGroup::new("instead_of_play"))]
    Solo {
        /// Only download the server if it is missing, and print where it is
        #[arg(long, group = "instead_of_play")]
        install: bool,

        /// List the world's backups
        #[arg(long, group = "instead_of_play")]
        backups: bool,

        /// Put this backup in the world's place; the world as it is becomes a backup too
        #[arg(long, value_name = "NUMBER", group = "instead_of_play")]
        restore: Option<u32>,
    },

    /// Watch a recording
    Replay {
        file: PathBuf,

        /// Print the final state as JSON instead
        #[arg(long)]
        json: bool,

        /// Stop after this line, counted from 0
        #[arg(long, value_name = "LINE", requires = "json")]
        until: Option<usize>,
    },

    /// List, check or import key bindings
    #[command(subcommand)]
    Keys(KeysCommand),

    /// List, export or forget the maps that are remembered
    #[command(args_conflicts_with_subcommands = true)]
    Maps {
        #[command(subcommand)]
        command: Option<MapsCommand>,

        /// The same as `list HOST[:PORT]`
        #[arg(value_name = "HOST[:PORT]")]
        address: Option<Address>,
    },

    /// Work with the table that turns the server's pictures into glyphs
    #[command(subcommand)]
    Glyphs(GlyphsCommand),

    /// Print the completions for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },

    /// Print the manual page; read it with `glyphfire man | man -l -`
    Man,

    /// Run the relay that `--via` connects to; `--via` starts it for you
    Relay,

    /// Holds one game for `glyphfire relay`. Earlier releases start it as `relay-holder`, and may
    /// still be running when the binary is upgraded, so that name stays as an alias.
    #[command(hide = true, alias = "relay-holder")]
    RelayDaemon { socket: PathBuf },

    #[command(hide = true)]
    SoloKeeper(SupervisorArgs),
}

#[derive(Subcommand)]
pub enum KeysCommand {
    /// Print the current bindings; name a server and --character to include theirs
    List {
        /// Include this server's bindings; the private world is `solo`
        #[arg(value_name = "HOST[:PORT]")]
        address: Option<Address>,

        /// The same as HOST[:PORT]
        #[arg(short, long, value_name = "HOST[:PORT]", conflicts_with = "address")]
        server: Option<Address>,
    },

    /// Report the errors in a keymap, and warn of likely mistakes
    Check { file: String },

    /// Convert a `keys` file of the GTK client, and print the keymap
    Import { file: PathBuf },
}

#[derive(Subcommand)]
pub enum MapsCommand {
    /// List the servers whose maps are remembered, or one server's maps
    List {
        /// The server; the private world is `solo`
        #[arg(value_name = "HOST[:PORT]")]
        address: Option<Address>,
    },

    /// Print one map or all of a server's, with notes, names and exits
    Export {
        /// The server; the private world is `solo`
        #[arg(value_name = "HOST[:PORT]")]
        address: Address,

        /// The map's path or name [default: all maps]
        map: Option<String>,

        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },

    /// Forget one map or all of a server's
    #[command(group = ArgGroup::new("what").required(true))]
    #[command(override_usage = "glyphfire maps forget <HOST[:PORT]> <MAP|--all> [--notes]")]
    Forget {
        /// The server; the private world is `solo`
        #[arg(value_name = "HOST[:PORT]")]
        address: Address,

        /// The map's path or name
        #[arg(group = "what")]
        map: Option<String>,

        /// Forget every map of the server
        #[arg(long, group = "what")]
        all: bool,

        /// Forget your notes there too; without this, a note stops the command
        #[arg(long)]
        notes: bool,
    },
}

#[derive(Subcommand)]
pub enum GlyphsCommand {
    /// Print the atlas for a server's data folder
    Build { data_dir: PathBuf },

    /// Show how faces (the server's pictures) are classified and drawn
    Explain {
        /// Print one JSON object per line
        #[arg(long)]
        json: bool,

        /// The faces to explain; LAYER is 0 to 9. If none is given, read one per line from stdin
        #[arg(value_name = "FACE[:LAYER]")]
        faces: Vec<String>,
    },
}
