//! `config.toml`. Flags override it.

use std::str::FromStr;
use std::time::Duration;

use crate::action::{TileMode, Verbosity, split_line};
use crate::client::{LoginMethod, MAX_WINDOW};
use crate::game::Predict;
use crate::game::alerts::AlertSettings;
use crate::protocol::request::MAX_COMMAND_LEN;
use crate::protocol::{Address, Packing};
use crate::relay::server::MAX_HOLD_SECONDS;
use crate::relay::via::Via;
use crate::storage::Setting;
use crate::terminal::{ColourDepth, NotifyMethod};
use crate::text::toml_file::{Diagnostic, Editable, TomlFile, Value, members, setting_name};
use crate::ui::CameraMode;

/// A setting that is `None` is not in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub server: Option<Address>,
    pub account: Option<String>,
    pub character: Option<String>,
    pub password_command: Option<String>,
    pub login: LoginMethod,
    pub map_packing: Packing,
    pub keymap: Option<String>,
    pub colors: Option<ColourDepth>,
    pub theme: Option<String>,
    pub atlas: Option<String>,
    pub ascii: Option<bool>,
    pub escape_timeout: Option<Duration>,
    pub bandwidth: Bandwidth,
    /// In bits a second; 0 is none.
    pub max_rate: u32,
    pub camera: CameraMode,
    pub predict: Predict,
    pub mouse: Option<bool>,
    pub park_cursor: bool,
    pub tiles: TileMode,
    pub reader: bool,
    pub verbosity: Verbosity,
    pub command_window: Option<u8>,
    pub alerts: AlertSettings,
    pub sound: bool,
    pub sound_command: Option<String>,
    pub sound_folder: Option<String>,
    pub sound_volume: Option<u32>,
    pub captions: bool,
    pub notify: bool,
    pub notify_method: Option<NotifyMethod>,
    pub chat_log: Option<String>,
    pub server_lists: Option<Vec<String>>,
    pub via: Option<Via>,
    pub hold_seconds: Option<u32>,
    pub on_drop: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Bandwidth {
    #[default]
    Normal,
    Low,
}

type Optional<T> = Result<Option<T>, Diagnostic>;
type Set = Result<(), Diagnostic>;
type Setter = fn(&mut Config, TomlFile, &Value) -> Set;

fn text(file: TomlFile, value: &Value) -> Optional<String> {
    Ok(Some(file.string(value)?.trim().to_owned()).filter(|text| !text.is_empty()))
}

/// A list of strings. A single string counts as a list of one.
fn texts(file: TomlFile, value: &Value) -> Result<Vec<String>, Diagnostic> {
    members(value).iter().filter_map(|member| text(file, member).transpose()).collect()
}

/// Parses a string. `what` names the expected value in errors, such as "a server's address".
fn parsed<T: FromStr<Err = String>>(file: TomlFile, value: &Value, what: &str) -> Optional<T> {
    let error = |advice: String| file.error(value.span(), &format!("this is not {what}"), &advice);
    text(file, value)?.map(|text| text.parse().map_err(error)).transpose()
}

/// `via` and `via-command` fill the same field, so only one of them may be set.
fn set_via(config: &mut Config, via: Option<Via>, file: TomlFile, value: &Value) -> Set {
    if config.via.is_some() && via.is_some() {
        return Err(file.error(value.span(), "both `via` and `via-command` are set", "remove one"));
    }
    config.via = via.or(config.via.take());
    Ok(())
}

/// A list of commands, each divided at `;` as a binding is.
fn server_commands(file: TomlFile, value: &Value) -> Result<Vec<String>, Diagnostic> {
    let commands: Vec<String> =
        texts(file, value)?.iter().flat_map(|line| split_line(line)).map(String::from).collect();
    let fit = commands.iter().all(|command| command.len() <= MAX_COMMAND_LEN);
    fit.then_some(commands).ok_or_else(|| {
        file.mismatch(value, &format!("commands of at most {MAX_COMMAND_LEN} bytes"))
    })
}

fn window(file: TomlFile, value: &Value) -> Result<u8, Diagnostic> {
    let size = file.number(value, MAX_WINDOW.into()).ok().and_then(|size| size.try_into().ok());
    let expected = || file.mismatch(value, &format!("a number from 1 to {MAX_WINDOW}"));
    size.filter(|&size| size > 0).ok_or_else(expected)
}

/// One row of [`SETTINGS`]: the key, the field, and how its value is read.
macro_rules! setting {
    ($key:literal, $($field:ident).+, |$file:ident, $value:ident| $read:expr) => {
        ($key, |config, $file, $value| {
            config.$($field).+ = $read;
            Ok(())
        })
    };
}

#[rustfmt::skip]
const SETTINGS: &[(&str, Setter)] = &[
    ("version", |_, file, value| file.version(value)),
    setting!("server", server, |file, value| parsed(file, value, "a server's address")?),
    setting!("account", account, |file, value| text(file, value)?),
    setting!("character", character, |file, value| text(file, value)?),
    setting!("password-command", password_command, |file, value| text(file, value)?),
    setting!("login", login, |file, value| file.choice(value)?),
    setting!("map-packing", map_packing, |file, value| file.choice(value)?),
    setting!("keymap", keymap, |file, value| text(file, value)?),
    setting!("colors", colors, |file, value| Some(file.choice(value)?)),
    setting!("ascii", ascii, |file, value| Some(file.boolean(value)?)),
    setting!("theme", theme, |file, value| text(file, value)?),
    setting!("atlas", atlas, |file, value| text(file, value)?),
    setting!("escape-timeout", escape_timeout, |file, value| Some(Duration::from_millis(file.number(value, 5_000)?.into()))),
    setting!("bandwidth", bandwidth, |file, value| file.choice(value)?),
    setting!("max-rate", max_rate, |file, value| file.number(value, 1_000_000_000)?),
    setting!("camera", camera, |file, value| file.choice(value)?),
    setting!("predict", predict, |file, value| file.choice(value)?),
    setting!("mouse", mouse, |file, value| Some(file.boolean(value)?)),
    setting!("park-cursor", park_cursor, |file, value| file.boolean(value)?),
    setting!("tiles", tiles, |file, value| file.choice(value)?),
    setting!("reader", reader, |file, value| file.boolean(value)?),
    setting!("verbosity", verbosity, |file, value| file.choice(value)?),
    setting!("command-window", command_window, |file, value| Some(window(file, value)?)),
    setting!("low-health", alerts.low_health, |file, value| file.number(value, 100)?),
    setting!("fight-health", alerts.fight_health, |file, value| file.number(value, 100)?),
    setting!("low-food", alerts.low_food, |file, value| file.number(value, 999)?),
    setting!("bell-on-warning", alerts.bell_on_warning, |file, value| file.boolean(value)?),
    setting!("bell-on-tell", alerts.bell_on_tell, |file, value| file.boolean(value)?),
    setting!("bell-on-hunger", alerts.bell_on_hunger, |file, value| Some(file.boolean(value)?)),
    setting!("sound", sound, |file, value| file.boolean(value)?),
    setting!("sound-command", sound_command, |file, value| text(file, value)?),
    setting!("sound-folder", sound_folder, |file, value| text(file, value)?),
    setting!("sound-volume", sound_volume, |file, value| Some(file.number(value, 100)?)),
    setting!("captions", captions, |file, value| file.boolean(value)?),
    setting!("notify", notify, |file, value| file.boolean(value)?),
    setting!("notify-method", notify_method, |file, value| Some(file.choice(value)?)),
    setting!("chat-log", chat_log, |file, value| text(file, value)?),
    setting!("server-lists", server_lists, |file, value| Some(texts(file, value)?)),
    ("via", |config, file, value| set_via(config, parsed(file, value, "a way to a relay")?, file, value)),
    ("via-command", |config, file, value| set_via(config, text(file, value)?.map(Via::Command), file, value)),
    setting!("hold-time", hold_seconds, |file, value| Some(file.number(value, MAX_HOLD_SECONDS)?)),
    setting!("on-drop", on_drop, |file, value| server_commands(file, value)?),
];

impl Config {
    pub fn parse(file: TomlFile) -> Result<Self, Diagnostic> {
        let mut config = Self::default();
        let mut seen = Vec::new();
        for (key, value) in &file.parse()? {
            let name = setting_name(key.get_ref());
            if name == "password" {
                // An excerpt would put the password on the screen.
                let file = TomlFile { source: "password = ...", ..file };
                let advice = "use `password-command`, or the variable GLYPHFIRE_PASSWORD";
                return Err(file.error(0..8, "a password does not belong in this file", advice));
            }
            let Some((_, set)) = SETTINGS.iter().find(|(known, _)| *known == name) else {
                let known = SETTINGS.iter().map(|(known, _)| *known);
                return Err(file.unknown(key.span(), "setting", key.get_ref(), known));
            };
            if seen.contains(&name) {
                let title = format!("`{name}` is set twice");
                return Err(file.error(key.span(), &title, "remove one"));
            }
            set(&mut config, file, value)?;
            seen.push(name);
        }
        Ok(config)
    }
}

/// The file's text with these settings in it, and all else as it was.
pub fn with_settings(file: TomlFile, settings: &[(&str, Setting)]) -> Result<String, Diagnostic> {
    Config::parse(file)?;
    let mut editable = Editable::parse(file)?;
    let document = &mut editable.toml;
    for &(name, setting) in settings {
        let mut value: toml_edit::Value = match setting {
            Setting::Switch(on) => on.into(),
            Setting::Number(number) => i64::from(number).into(),
        };
        let entry = document.iter_mut().find(|(key, _)| setting_name(key) == name);
        match entry.and_then(|(_, old)| old.as_value_mut()) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => document[name] = value.into(),
        }
    }
    Ok(editable.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Config, String> {
        Config::parse(TomlFile { name: "config.toml", source }).map_err(|error| error.to_string())
    }

    #[test]
    fn file_saved_on_windows_reads_like_a_clean_one() {
        let clean =
            parse("account = 'ada'\npassword-command = 'pass show cf'\ncolors = 'none'\n").unwrap();
        let messy =
            "\u{feff}Account = ' ada'\r\n\r\n  PASSWORD_COMMAND='pass show cf' \r\ncolors = 'None'";
        assert_eq!(parse(messy).unwrap(), clean);
        assert_eq!(
            (clean.account.as_deref(), clean.colors),
            (Some("ada"), Some(ColourDepth::None))
        );
    }

    #[test]
    fn misspelt_setting_gets_its_line_and_a_suggestion() {
        let error = parse("colors = 256\nacount = 'ada'").unwrap_err();
        assert!(
            error.contains("config.toml:2:1") && error.contains("did you mean `account`?"),
            "{error}"
        );
    }

    #[test]
    fn commands_for_a_drop_are_divided_and_there_is_one_way_to_a_relay() {
        assert_eq!(
            parse("on-drop = ['hide; say gone', 'save']").unwrap().on_drop,
            ["hide", "say gone", "save"]
        );
        assert!(parse("via = 'moth'\nvia-command = 'x'").unwrap_err().contains("remove one"));
    }

    #[test]
    fn password_in_the_file_is_refused_without_being_shown() {
        let error = parse("password = 'hunter2'").unwrap_err();
        assert!(error.contains("password-command") && !error.contains("hunter2"), "{error}");
    }

    #[test]
    fn saved_settings_keep_comments_and_spelling() {
        let settings = [("mouse", Setting::Switch(true)), ("command-window", Setting::Number(5))];
        assert_eq!(
            with_settings(
                TomlFile { name: "", source: "\u{feff}# mine\r\nCommand_Window = 3 # brisk\r\n" },
                &settings
            )
            .unwrap(),
            "\u{feff}# mine\r\nCommand_Window = 5 # brisk\r\nmouse = true\r\n"
        );
    }

    #[test]
    fn manual_lists_every_setting() {
        let manual = include_str!("../../docs/configuration.md");
        for (key, _) in SETTINGS {
            assert!(manual.contains(&format!("| `{key}` |")), "{key}");
        }
    }
}
