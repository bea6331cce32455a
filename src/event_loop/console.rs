//! The loop's use of the terminal, or of stdin and stdout in headless play.

use std::io;
use std::time::{Duration, Instant};

use anyhow::Context;
use filedescriptor::POLLIN;

use super::nonblocking::wait;
use super::stdio::Stdio;
use super::tty::{self, Tty};
use super::{CONSOLE, Ending, Loop, MAX_READS_PER_TURN};
use crate::app::Screen;
use crate::game::Game;
use crate::terminal::modes;

/// How long the exit waits for output that is not being read, so that none is lost and a terminal
/// is not left in our modes.
const RESTORE_TIMEOUT: Duration = Duration::from_secs(90);

pub enum Console {
    Terminal(Tty),
    Headless(Stdio),
}

impl Loop {
    pub(super) fn tty(&mut self) -> Option<&mut Tty> {
        if let Console::Terminal(tty) = &mut self.console { Some(tty) } else { None }
    }

    fn terminal(&mut self) -> Option<(&mut Tty, &mut Screen)> {
        let Console::Terminal(tty) = &mut self.console else { return None };
        Some((tty, self.app.screen()?))
    }

    pub(super) fn can_draw(&self) -> bool {
        matches!(&self.console, Console::Terminal(tty) if tty.output.is_empty() && self.prompt.is_none())
    }

    pub(super) fn read_console(&mut self, now: Instant) -> anyhow::Result<()> {
        match &mut self.console {
            _ if !std::mem::take(&mut self.console_ready) => {}
            Console::Headless(stdio) => {
                if self.app.wants_stdin() && stdio.is_readable() {
                    let bytes = stdio.read(&mut self.buffer).context("cannot read stdin")?;
                    self.app.handle_input(bytes, now);
                }
            }
            Console::Terminal(tty) => {
                for _ in 0..MAX_READS_PER_TURN {
                    match (tty.read(&mut self.buffer), self.server.relayed()) {
                        (None, _) => return Ok(()),
                        (Some([]), _) => self.ending = Some(Ending::Exit),
                        (Some(keys), Some(relayed)) if let Some(prompt) = &mut self.prompt => {
                            relayed.handle_keys(keys, prompt.handle_key(now), &mut tty.output)
                        }
                        (Some(bytes), _) => self.app.handle_input(bytes, now),
                    }
                }
                self.console_ready = true;
            }
        }
        Ok(())
    }

    /// More output is made only when the last has been taken, so frames never queue up.
    pub(super) fn write_console(&mut self) -> anyhow::Result<()> {
        match &mut self.console {
            Console::Terminal(tty) => {
                tty.flush();
                if tty.output.is_empty() && self.prompt.is_none() {
                    self.app.poll_output(Instant::now(), &mut tty.output);
                    tty.flush();
                }
                tty.watch_for_room(self.poll.registry(), CONSOLE)?;
            }
            Console::Headless(stdio) => {
                let has_reader = stdio.flush(Duration::ZERO).context("cannot write to stdout")?;
                self.ending = (!has_reader).then_some(Ending::Exit);
                if stdio.output.is_empty() {
                    self.app.poll_output(Instant::now(), &mut stdio.output);
                    self.console_ready = !stdio.output.is_empty();
                }
                self.console_ready |= !has_reader || self.app.wants_stdin() && stdio.is_readable();
            }
        }
        Ok(())
    }

    pub(super) fn take_terminal(&mut self) -> io::Result<()> {
        let Console::Terminal(tty) = &mut self.console else { return Ok(()) };
        if self.prompt.is_some() {
            return tty.take_keys();
        }
        let for_reader =
            if self.app.notifier.is_some() { modes::READER_WITH_FOCUS } else { modes::READER };
        let Some(screen) = self.app.screen() else { return tty.take_over(for_reader) };
        tty.take_over(modes::SCREEN)?;
        screen.handle_takeover(Instant::now(), &mut tty.output);
        self.repaint();
        Ok(())
    }

    pub(super) fn repaint(&mut self) {
        if let Some((tty, screen)) = self.terminal() {
            screen.handle_cell_size(tty.cell_size());
            screen.handle_resize(tty.size(), Instant::now());
        }
    }

    /// Stops the character, and gives the terminal back or writes the last events.
    pub(super) fn release_console(&mut self) {
        self.app.with_game(Instant::now(), Game::stop_all);
        self.write_server(Instant::now());
        self.finish_prompt();
        self.give_console_back();
    }

    pub(super) fn give_console_back(&mut self) {
        let start = Instant::now();
        let timeout = if self.was_signalled { tty::SHORT_WRITE_TIMEOUT } else { RESTORE_TIMEOUT };
        if let Console::Headless(stdio) = &mut self.console {
            self.app.poll_output(start, &mut stdio.output);
            return drop(stdio.flush(timeout));
        }
        if let (Console::Terminal(tty), Some(reader)) = (&mut self.console, self.app.reader()) {
            reader.finish(&mut tty.output);
            tty.leave_screen(&[], timeout);
        }
        if let Some((tty, screen)) = self.terminal().filter(|_| tty::is_taken()) {
            // Waits for the terminal's answers to our pings, which would otherwise land in the shell.
            let (mut ping, mut buffer) = (Vec::new(), [0; 1024]);
            screen.display.ping(start, &mut ping);
            tty.leave_screen(&ping, timeout);
            let mut timeout = screen.drain_reports(&[], start);
            while let Some(time) = timeout
                && start.elapsed() < RESTORE_TIMEOUT
                && wait(&tty.file, POLLIN, time)
                && let Some(bytes @ [_, ..]) = tty.read(&mut buffer)
            {
                timeout = screen.drain_reports(bytes, Instant::now());
            }
        }
        tty::give_back();
    }

    /// Stops the whole job, as a plain Ctrl-Z would. SIGTSTP is caught here, and SIGSTOP would also
    /// stop a job that no shell can wake, as under `ssh -t`; the kernel drops SIGTTIN for such a job.
    pub(super) fn suspend(&mut self) -> io::Result<()> {
        self.release_console();
        rustix::process::kill_current_process_group(rustix::process::Signal::TTIN)?;
        self.handle_signals()?;
        if self.ending.is_some() || tty::is_taken() { Ok(()) } else { self.take_terminal() }
    }
}
