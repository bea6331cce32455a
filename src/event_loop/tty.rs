//! The terminal's descriptor, and the promise to leave the terminal as it was found.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::os::fd::AsRawFd;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, ensure};
use filedescriptor::POLLOUT;
use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};
use ratatui::layout::Size;
use rustix::fs::{Mode, OFlags};

use super::nonblocking::{wait, write_pending};
use crate::terminal::modes::{self, Modes};

/// Set while the terminal is in our modes, with the bytes that leave them, so that a panic can give it
/// back before it prints.
static TAKEN: Mutex<Option<(File, Vec<u8>)>> = Mutex::new(None);

/// The size of a terminal that reports none, as on a serial port.
const DEFAULT_SIZE: Size = Size::new(80, 24);
const MAX_SIDE: u16 = 1_000;

/// How long a write is waited for when the program has to end now.
pub const SHORT_WRITE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Tty {
    pub file: File,
    interest: Interest,
    /// Bytes that the terminal has not taken yet.
    pub output: Vec<u8>,
}

pub fn require_terminal() -> anyhow::Result<()> {
    ensure!(
        io::stdin().is_terminal(),
        "glyphfire needs a terminal; over SSH, run it with `ssh -t`, and from a program, with --headless"
    );
    Ok(())
}

impl Tty {
    /// Opens the terminal anew: making stdin itself non-blocking would reach the shell too.
    pub fn open(registry: &Registry, token: Token) -> anyhow::Result<Self> {
        require_terminal()?;
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let open = |path: CString| rustix::fs::open(path, flags, Mode::empty());
        // macOS cannot poll /dev/tty, and after `su` the real device belongs to another user.
        let device = rustix::termios::ttyname(io::stdin(), Vec::new()).and_then(open);
        let file =
            device.or_else(|_| open(c"/dev/tty".into())).context("cannot open the terminal")?;

        let print_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            print_panic(panic);
        }));
        registry.register(&mut SourceFd(&file.as_raw_fd()), token, Interest::READABLE).context(
            "cannot watch the terminal; if you have used `su`, log in as that user instead",
        )?;
        Ok(Self { file: file.into(), interest: Interest::READABLE, output: Vec::new() })
    }

    /// Room for output is of interest only while some is waiting, or each write would wake the loop.
    pub fn watch_for_room(&mut self, registry: &Registry, token: Token) -> io::Result<()> {
        let (read, write) = (Interest::READABLE, Interest::WRITABLE);
        let interest = if self.output.is_empty() { read } else { read | write };
        if std::mem::replace(&mut self.interest, interest) != interest {
            registry.reregister(&mut SourceFd(&self.file.as_raw_fd()), token, interest)?;
        }
        Ok(())
    }

    /// One bell is enough for a terminal that is not keeping up.
    pub fn ring(&mut self) {
        if !self.output.ends_with(modes::BELL) {
            self.output.extend(modes::BELL);
        }
    }

    pub fn size(&self) -> Size {
        match rustix::termios::tcgetwinsize(&self.file).map(|size| (size.ws_col, size.ws_row)) {
            Ok((width @ 1.., height @ 1..)) => Size::new(width.min(MAX_SIDE), height.min(MAX_SIDE)),
            _ => DEFAULT_SIZE,
        }
    }

    /// In pixels; zero if the terminal does not say.
    pub fn cell_size(&self) -> Size {
        let size = rustix::termios::tcgetwinsize(&self.file).ok().and_then(|it| {
            Some(Size::new(
                it.ws_xpixel.checked_div(it.ws_col)?,
                it.ws_ypixel.checked_div(it.ws_row)?,
            ))
        });
        size.unwrap_or_default()
    }

    /// Reads keys as they are typed, and leaves the screen alone.
    pub fn take_keys(&mut self) -> io::Result<()> {
        // After a SIGSTOP the shell has put its own modes back, unknown to crossterm.
        give_back();
        crossterm::terminal::enable_raw_mode()
    }

    pub fn take_over(&mut self, modes: Modes) -> io::Result<()> {
        self.take_keys()?;
        if let Ok(mut taken) = TAKEN.lock() {
            *taken = Some((self.file.try_clone()?, modes.leave.into()));
        }
        // Unsent output is kept, because the pacer may be waiting for a ping in it.
        self.output.splice(..0, modes.enter.iter().copied());
        Ok(())
    }

    /// `None` if nothing has come, and an empty slice if the terminal has hung up.
    pub fn read<'b>(&mut self, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        match self.file.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            result => buffer.get(..result.unwrap_or(0)),
        }
    }

    /// A terminal that has hung up takes everything; reading will find that out.
    pub fn flush(&mut self) {
        if write_pending(&mut self.file, &mut self.output).is_err() {
            self.output.clear();
        }
    }

    /// Writes all output, unless the terminal takes none for `timeout`.
    pub fn drain(&mut self, timeout: Duration) {
        write_all(&self.file, std::mem::take(&mut self.output), timeout);
    }

    /// Leaves our screen and key modes, and then sends `trailer`. Input stays raw, so that the
    /// answer to it can be read.
    pub fn leave_screen(&mut self, trailer: &[u8], timeout: Duration) {
        // Unsent output is written too, because the pacer may be waiting for a ping in it.
        leave_screen(&std::mem::take(&mut self.output), trailer, timeout);
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        give_back();
    }
}

pub fn is_taken() -> bool {
    TAKEN.lock().is_ok_and(|taken| taken.is_some())
}

/// Has `bytes` sent first when the terminal is given back, however that comes about.
pub fn send_on_leaving(bytes: &[u8]) {
    if let Ok(mut taken) = TAKEN.lock()
        && let Some((_, leave)) = taken.as_mut().filter(|(_, leave)| !leave.starts_with(bytes))
    {
        leave.splice(..0, bytes.iter().copied());
    }
}

/// Restores the terminal's modes. Errors are ignored, since they mean that the terminal is gone.
pub fn give_back() {
    leave_screen(&[], &[], SHORT_WRITE_TIMEOUT);
    let _ = crossterm::terminal::disable_raw_mode();
}

fn leave_screen(unsent: &[u8], trailer: &[u8], timeout: Duration) {
    let Some((file, leave)) = TAKEN.lock().ok().and_then(|mut taken| taken.take()) else { return };
    write_all(&file, [unsent, &leave, trailer].concat(), timeout);
}

fn write_all(mut file: &File, mut bytes: Vec<u8>, timeout: Duration) {
    while !bytes.is_empty()
        && wait(file, POLLOUT, timeout)
        && let Ok(written @ 1..) = file.write(&bytes)
    {
        bytes.drain(..written);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IN_A_PTY: &str = "GLYPHFIRE_TEST_IN_A_PTY";

    /// Runs itself again in a pty, and panics there.
    #[test]
    fn panic_gives_the_terminal_back_before_it_is_printed() {
        if std::env::var_os(IN_A_PTY).is_some() {
            let mut tty = Tty::open(mio::Poll::new().unwrap().registry(), Token(0)).unwrap();
            tty.take_over(modes::SCREEN).unwrap();
            tty.flush();
            panic!("on purpose");
        }
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        let mut child = pty_process::blocking::Command::new(std::env::current_exe().unwrap())
            .args(["panic_gives_the_terminal_back", "--nocapture"])
            .env(IN_A_PTY, "1")
            .env("RUST_BACKTRACE", "0")
            .spawn(pts)
            .unwrap();
        let mut output = Vec::new();
        let _closed = pty.read_to_end(&mut output);
        child.wait().unwrap();

        let mut terminal = avt::Terminal::new(200, 50).unwrap();
        terminal.feed(&*String::from_utf8_lossy(&output));
        assert!(output.windows(modes::ENTER.len()).any(|bytes| bytes == modes::ENTER));
        assert_eq!(terminal.active_screen_kind(), avt::ScreenKind::Primary);
        assert!(terminal.screen().text().contains(&"on purpose".to_owned()));
        assert!(
            rustix::termios::tcgetattr(&pty)
                .unwrap()
                .local_modes
                .contains(rustix::termios::LocalModes::ECHO)
        );
    }
}
