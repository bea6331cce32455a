//! The values of `--via` and `--via-command`, and the transport command that each stands for.

use std::fmt;
use std::str::FromStr;

use crate::protocol::Address;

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
        let mut arguments = vec!["-T".into(), "-oRemoteCommand=none".into()];
        // A shared connection may be the very one that has died.
        arguments.extend((!is_first).then(|| "-oControlPath=none".into()));
        arguments.extend(user.as_ref().map(|user| format!("-l{user}")));
        arguments.extend(port.map(|port| format!("-p{port}")));
        arguments.extend(["--".into(), host.clone(), REMOTE_COMMAND.into()]);
        ("ssh", arguments)
    }

    /// Why the transport has ended, from its exit code and its last line on stderr.
    pub fn explain(&self, code: Option<i32>, stderr: &str) -> String {
        let stderr = stderr.trim().trim_end_matches('.');
        match code {
            Some(126 | 127) if stderr.contains("glyphfire") => format!(
                "glyphfire cannot be run on {self} ({stderr}). Install it there, in ~/.cargo/bin, \
                 ~/.local/bin or the PATH"
            ),
            // A release without the command takes its name for a server's.
            Some(1) if stderr.contains("needs a terminal") => {
                format!("the glyphfire on {self} is too old to be a relay; update it")
            }
            _ if stderr.is_empty() => "the link to the relay was closed".into(),
            _ => stderr.trim_start_matches("error: ").into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ssh_arguments(text: &str) -> String {
        let (_, arguments) = text.parse::<Via>().unwrap().command(true);
        arguments[2..arguments.len() - 1].join(" ")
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
