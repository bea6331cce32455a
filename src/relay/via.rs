//! The values of `--via` and `--via-command`, and the transport command that each stands for.

use std::fmt;
use std::str::FromStr;

use super::greeting::{NO_CLIENT, SHELL_EXIT_CODE};
use crate::protocol::Address;

pub const NO_RELAY_YET: &str = "the login has worked, but no relay answers. A start-up file there, \
    such as .bashrc, may be reading stdin or starting another program";

/// ssh exits with this for its own failures, and otherwise as the remote command did.
const SSH_FAILURE: i32 = 255;

/// Every common shell reads this alike. A command that sshd runs has a short PATH.
const REMOTE_COMMAND: &str = r#"env PATH="$PATH":"$HOME"/.cargo/bin:"$HOME"/.local/bin:"$HOME"/bin:/usr/local/bin glyphfire relay"#;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Via {
    Ssh {
        user: Option<String>,
        host: String,
        port: Option<u16>,
    },
    /// A command line for `sh -c`.
    Command(String),
}

impl FromStr for Via {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const USAGE: &str =
            "write ssh://[USER@]HOST[:PORT]; any other transport goes in via-command";
        let rest = match text.trim().split_once("://") {
            Some((scheme, _)) if !scheme.eq_ignore_ascii_case("ssh") => return Err(USAGE.into()),
            Some((_, rest)) => rest.trim_end_matches('/'),
            None => text.trim(),
        };
        let (user, place) =
            rest.rsplit_once('@').map_or((None, rest), |(user, place)| (Some(user), place));
        let address: Address = place.parse().or(Err(USAGE))?;
        let is_blank = |it: char| it.is_whitespace() || it.is_control();
        let is_name = |it: &str| !it.is_empty() && !it.starts_with('-') && !it.contains(is_blank);
        if !is_name(&address.host) || !user.is_none_or(is_name) {
            return Err(USAGE.into());
        }
        // The names in ssh's configuration keep their letter case.
        let (host, after) = place.trim().trim_start_matches('[').split_at(address.host.len());
        let port = after.contains(':').then_some(address.port);
        Ok(Self::Ssh { user: user.map(String::from), host: host.into(), port })
    }
}

impl fmt::Display for Via {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ssh { host, .. } => formatter.write_str(host),
            Self::Command(_) => formatter.write_str("the relay's host"),
        }
    }
}

impl Via {
    /// The program and its arguments.
    pub fn command(&self, is_first: bool) -> (&'static str, Vec<String>) {
        let (user, host, port) = match self {
            Self::Ssh { user, host, port } => (user, host, port),
            Self::Command(line) => return ("sh", vec!["-c".into(), line.clone()]),
        };
        // A forwarding in ssh's configuration could not listen twice, and would share the thin link.
        let options = ["-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes"];
        let mut arguments = Vec::from(options.map(String::from));
        // A shared connection may be the very one that has died.
        arguments.extend((!is_first).then(|| "-oControlPath=none".into()));
        arguments.extend(user.as_ref().map(|user| format!("-l{user}")));
        arguments.extend(port.map(|port| format!("-p{port}")));
        arguments.extend(["--".into(), host.clone(), REMOTE_COMMAND.into()]);
        ("ssh", arguments)
    }

    /// Why the transport has ended, if its exit code and last line leave that to be said.
    pub fn explain(&self, code: Option<i32>, last_line: &str, is_greeted: bool) -> Option<String> {
        let last_line = last_line.trim().trim_end_matches('.');
        Some(match code? {
            _ if is_greeted && last_line.contains(NO_CLIENT) => "a start-up file there, such as \
                .bashrc, reads stdin, and so takes what is meant for the relay. Let it do that \
                only in an interactive shell"
                .into(),
            _ if is_greeted => return None,
            SHELL_EXIT_CODE => "a start-up file there, such as .bashrc, starts another shell in \
                place of the relay. Let it do that only in an interactive shell"
                .into(),
            126 | 127 if last_line.contains("glyphfire") => format!(
                "glyphfire cannot be run there ({last_line}). Install it there, in ~/.cargo/bin, \
                 ~/.local/bin or the PATH"
            ),
            1 if last_line.contains("glyphfire needs a terminal") => "that account is a kiosk: it \
                starts the game in place of the relay. Play there with plain `ssh`, or relay \
                through an account that has a shell"
                .into(),
            code if code != SSH_FAILURE && matches!(self, Self::Ssh { .. }) => format!(
                "the login ended with status {code} and no relay. The account may have a forced \
                 command or no shell, or a start-up file such as .bashrc may start another program"
            ),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ssh_arguments(text: &str) -> String {
        let (_, arguments) = text.parse::<Via>().unwrap().command(true);
        arguments[3..arguments.len() - 1].join(" ")
    }

    #[test]
    fn user_and_port_are_optional_and_an_alias_keeps_its_case() {
        assert_eq!(ssh_arguments(" SSH://Shell/ "), "-- Shell");
        assert_eq!(ssh_arguments("ada@shell.test"), "-lada -- shell.test");
        assert_eq!(ssh_arguments("ssh://ada@corp@[::1]:2222"), "-lada@corp -p2222 -- ::1");
    }

    #[test]
    fn nothing_can_pass_for_an_option_or_a_command() {
        for text in [
            "",
            "ssh://",
            "-oProxyCommand=x",
            "ssh://-x",
            "-x@h",
            "a b@h",
            "h;x",
            "mosh://h",
            "ssh://h/bin",
            "h:0",
        ] {
            assert!(text.parse::<Via>().is_err(), "{text}");
        }
    }
}
