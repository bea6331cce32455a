//! The command lines that play a file.

use std::ffi::OsString;

use super::Effect;

/// PulseAudio's full volume. Its scale is the cube root of the amplitude.
const PULSE_VOLUME: f32 = 65_536.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Player {
    /// The first of the usual programs that is installed.
    Usual,
    /// A command of the user's.
    Shell(String),
}

impl Player {
    /// The programs to try in turn, each with its arguments.
    pub fn commands(&self, Effect { file, gain }: &Effect) -> Vec<(&'static str, Vec<OsString>)> {
        let factor = format!("{gain:.3}");
        let with_file =
            |options: &[&str]| options.iter().map(Into::into).chain([file.into()]).collect();
        match self {
            Self::Usual => vec![
                ("paplay", with_file(&[&format!("--volume={:.0}", gain.cbrt() * PULSE_VOLUME)])),
                ("pw-play", with_file(&["--volume", &factor])),
                ("play", with_file(&["-q", "-v", &factor])),
            ],
            Self::Shell(command) => {
                let names_file = ["$1", "${1"].iter().any(|it| command.contains(it));
                let script = if names_file { command.clone() } else { format!("{command} \"$1\"") };
                let mut arguments: Vec<_> = with_file(&["-c", &script, "sound-command"]);
                arguments.push(factor.into());
                vec![("/bin/sh", arguments)]
            }
        }
    }

    /// What to call `program` in a message.
    pub fn name<'a>(&'a self, program: &'a str) -> &'a str {
        if let Self::Shell(command) = self { command } else { program }
    }

    /// Why nothing plays if no program is found.
    pub fn absence(&self) -> String {
        match self {
            Self::Usual => {
                "paplay, pw-play and play were not found. Install one, or set `sound-command`"
                    .into()
            }
            Self::Shell(command) => {
                format!("`{command}` was not found or cannot be run. Check `sound-command`")
            }
        }
    }
}
