//! The loop's use of the terminal: keys, frames, suspending, and lending it to a transport's prompt.

use std::io;
use std::time::{Duration, Instant};

use super::{Ending, Loop, MAX_READS_PER_TURN, TERMINAL, tty};

/// How long to wait for a terminal that has stopped reading, so that it is not left in our modes.
const RESTORE_TIMEOUT: Duration = Duration::from_secs(90);

impl Loop {
    pub(super) fn read_terminal(&mut self, now: Instant) {
        if std::mem::take(&mut self.ready.terminal) {
            for _ in 0..MAX_READS_PER_TURN {
                match self.tty.read(&mut self.buffer) {
                    None => return,
                    Some([]) => return self.ending = Some(Ending::Exit),
                    Some(bytes) => match self.server.relayed() {
                        Some(relayed) if self.is_prompting => {
                            relayed.answer(bytes, &mut self.tty.output)
                        }
                        _ => self.app.handle_terminal_bytes(bytes, now),
                    },
                }
            }
            self.ready.terminal = true;
        }
    }

    /// Draws a frame only when the terminal has taken the last one, so frames never queue up.
    pub(super) fn write_terminal(&mut self) -> io::Result<()> {
        self.tty.flush();
        if self.tty.output.is_empty() && !self.is_prompting {
            self.app.draw(Instant::now(), &mut self.tty.output);
            self.tty.flush();
        }
        let is_behind = !self.tty.output.is_empty();
        if std::mem::replace(&mut self.watching_for_room, is_behind) != is_behind {
            self.tty.watch_for_room(self.poll.registry(), TERMINAL, is_behind)?;
        }
        Ok(())
    }

    pub(super) fn take_terminal(&mut self) -> io::Result<()> {
        if self.is_prompting {
            return self.tty.take_keys();
        }
        self.tty.take_over()?;
        self.app.handle_takeover(Instant::now(), &mut self.tty.output);
        self.app.handle_resize(self.tty.size(), Instant::now());
        Ok(())
    }

    /// Stops the character, and gives the terminal back.
    pub(super) fn release_terminal(&mut self) {
        self.app.let_go(Instant::now());
        self.write_server(Instant::now());
        self.give_terminal_back();
    }

    fn give_terminal_back(&mut self) {
        if !tty::is_taken() {
            return tty::give_back();
        }

        // Waits for the terminal's answers to our pings, which would otherwise land in the shell.
        let (mut ping, start) = (Vec::new(), Instant::now());
        self.app.ping(start, &mut ping);
        self.tty.leave_screen(&ping, if self.was_signalled { tty::HASTE } else { RESTORE_TIMEOUT });
        let mut timeout = self.app.collect_answers(&[], start);
        while let Some(time) = timeout
            && start.elapsed() < RESTORE_TIMEOUT
            && self.tty.wait_for_input(time)
            && let Some(bytes @ [_, ..]) = self.tty.read(&mut self.buffer)
        {
            timeout = self.app.collect_answers(bytes, Instant::now());
        }
        tty::give_back();
    }

    /// Stops the whole job, as a plain Ctrl-Z would. SIGTSTP is caught here, and SIGSTOP would also
    /// stop a job that no shell can wake, as under `ssh -t`; the kernel drops SIGTTIN for such a job.
    pub(super) fn suspend(&mut self) -> io::Result<()> {
        self.release_terminal();
        rustix::process::kill_current_process_group(rustix::process::Signal::TTIN)?;
        self.handle_signals()?;
        if self.ending.is_some() || tty::is_taken() { Ok(()) } else { self.take_terminal() }
    }

    pub(super) fn show_prompt(&mut self, text: &str) -> io::Result<()> {
        if !self.is_prompting {
            self.give_terminal_back();
            self.is_prompting = true;
            self.take_terminal()?;
            if self.server.relayed().is_some_and(|relayed| relayed.link.has_connected()) {
                self.tty
                    .output
                    .extend(b"\r\nglyphfire is reconnecting to your game. Ctrl-C gives up.\r\n");
            }
        }
        self.tty.output.extend(text.as_bytes());
        Ok(())
    }

    /// Takes the terminal back once the transport can no longer prompt.
    pub(super) fn check_prompt(&mut self) -> anyhow::Result<()> {
        if self.is_prompting {
            self.serve_link(Instant::now());
            if !self.server.relayed().is_some_and(|relayed| relayed.may_prompt()) {
                self.tty.flush();
                // Forces another turn, to carry out the intents that a failed connection has caused.
                (self.is_prompting, self.ready.socket) = (false, true);
                self.take_terminal()?;
            }
        }
        Ok(())
    }
}
