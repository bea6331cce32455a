//! A password that need not be typed. It never comes from a flag, which `ps` would show.

use std::process::{Command, Output, Stdio};

use anyhow::{Context, ensure};

use crate::text::{PASSWORD_VARIABLE, Secret};

/// The command runs before the screen is taken over, so it can ask for a passphrase.
pub fn find(command: Option<&str>) -> anyhow::Result<Option<Secret>> {
    if let Some(password) = std::env::var(PASSWORD_VARIABLE).ok().filter(|it| !it.is_empty()) {
        return Ok(Some(Secret::new(password)));
    }
    let Some(command) = command else { return Ok(None) };
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(Stdio::inherit()).stderr(Stdio::inherit());
    let Output { status, stdout, .. } = shell.output().context("cannot run password-command")?;
    ensure!(status.success(), "password-command failed ({status}); check it in config.toml");

    let printed = String::from_utf8_lossy(&stdout);
    let password = printed.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    ensure!(!password.is_empty(), "password-command printed no password; check it in config.toml");
    Ok(Some(Secret::new(password)))
}
