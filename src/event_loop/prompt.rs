//! Brings the transport's words to the player, and lends it the terminal for its questions.

use std::io;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Loop;
use super::console::Console;
use super::tty::SHORT_WRITE_TIMEOUT;
use crate::text::stderr;

/// Keys are taken to be meant for the game until none has come for this long.
const TYPING_PAUSE: Duration = Duration::from_millis(1_500);

const MAX_WITHHELD_BYTES: usize = 32 << 10;

const RECONNECTING: &str = "\r\nglyphfire is reconnecting to your game. Ctrl-C gives up.\r\n";
const STOP_TYPING: &str = "Keys are ignored until you pause.\r\n";

/// The terminal is lent to the transport, which is asking for a password or the like.
#[derive(Default)]
pub struct Prompt {
    /// While this is set, keys are discarded and the transport's text is withheld.
    opens_at: Option<Instant>,
    withheld: String,
}

impl Prompt {
    /// Returns whether a key that comes now is an answer.
    pub fn handle_key(&mut self, now: Instant) -> bool {
        self.opens_at = self.opens_at.map(|_| now + TYPING_PAUSE);
        self.opens_at.is_none()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.opens_at
    }
}

impl Loop {
    pub(super) fn show_transport_words(&mut self, now: Instant) -> io::Result<()> {
        let Some(relayed) = self.server.relayed() else { return Ok(()) };
        let mut text = std::mem::take(&mut relayed.prompt);
        if matches!(self.console, Console::Headless(_)) {
            stderr::print(&relayed.transcript.take_lines().iter().join("\n"));
            stderr::print(&text);
            if relayed.is_asking {
                relayed.link.close("--headless cannot answer that question. Use an SSH key, and connect once by hand");
            }
            return Ok(());
        }
        if relayed.wants_terminal {
            text.insert_str(0, &relayed.transcript.take_for_terminal());
        }
        let lines = relayed.transcript.take_lines().iter().join("\n");
        if !text.is_empty() {
            let notice = if relayed.link.has_connected() { RECONNECTING } else { "" };
            self.lend_terminal(notice)?;
        }
        if let Some(prompt) =
            self.prompt.as_mut().filter(|it| it.withheld.len() < MAX_WITHHELD_BYTES)
        {
            prompt.withheld += &text;
        }
        if !lines.is_empty() {
            self.app.with_game(now, |game| game.warn(&lines));
        }
        self.write_prompt();
        Ok(())
    }

    fn lend_terminal(&mut self, notice: &str) -> io::Result<()> {
        if self.prompt.is_some() {
            return Ok(());
        }
        let has_typed = self.app.has_had_key();
        self.give_console_back();
        let opens_at = has_typed.then(|| Instant::now() + TYPING_PAUSE);
        self.prompt = Some(Prompt { opens_at, ..Prompt::default() });
        self.take_terminal()?;
        if let Some(tty) = self.tty() {
            tty.output.extend([notice, if has_typed { STOP_TYPING } else { "" }].concat().bytes());
        }
        Ok(())
    }

    fn write_prompt(&mut self) {
        if let (Some(Prompt { opens_at: None, withheld }), Console::Terminal(tty)) =
            (&mut self.prompt, &mut self.console)
        {
            tty.output.extend(std::mem::take(withheld).bytes());
        }
    }

    /// Writes all of the transport's text now, before an error or the game's screen follows it.
    pub(super) fn finish_prompt(&mut self) {
        if let (Some(prompt), Console::Terminal(tty)) = (&mut self.prompt, &mut self.console) {
            tty.output.extend(std::mem::take(&mut prompt.withheld).bytes());
            tty.drain(SHORT_WRITE_TIMEOUT);
        }
    }

    /// Takes the terminal back once the transport can no longer prompt. Call it after reading the keys.
    pub(super) fn check_prompt(&mut self, now: Instant) -> anyhow::Result<()> {
        let Some(prompt) = &mut self.prompt else { return Ok(()) };
        prompt.opens_at.take_if(|at| *at <= now);
        self.write_prompt();
        self.serve_link(now);
        if !self.server.relayed().is_some_and(|relayed| relayed.may_prompt()) {
            self.finish_prompt();
            // Forces another turn, to carry out the intents that a failed connection has caused.
            (self.prompt, self.socket_ready) = (None, true);
            self.take_terminal()?;
        }
        Ok(())
    }
}
