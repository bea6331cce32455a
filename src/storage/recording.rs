//! Recordings: one packet a line, as JSON, and gzipped if the file's name ends in `.gz`.

use std::fs::{File, OpenOptions};
use std::io::ErrorKind::UnexpectedEof;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::protocol::passwords::Passwords;
use crate::protocol::{Request, Secrets};

const VERSION: u32 = 1;

/// The longest packet in hex, and room for the line's other fields.
const MAX_LINE_LEN: u64 = 140_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sender {
    #[serde(rename = "s2c")]
    Server,
    #[serde(rename = "c2s")]
    Client,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "t")]
    pub seconds: f64,
    #[serde(rename = "dir")]
    pub sender: Sender,
    #[serde(rename = "hex", with = "hex")]
    pub packet: Vec<u8>,
    /// Only the first line has the version. If it is absent, the version is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

pub struct Recorder {
    /// The file and whether to gzip it, until the first packet. A file without packets stays empty.
    file: Option<(File, bool)>,
    out: BufWriter<Box<dyn Write>>,
    start: Option<Instant>,
    unflushed: bool,
    passwords: Passwords,
}

impl Recorder {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = OpenOptions::new().append(true).create(true).mode(0o600).open(path);
        let name = path.display();
        let file = file.with_context(|| format!("cannot record to {name}"))?;
        ensure!(file.metadata()?.len() == 0, "{name} exists already; record to another name");
        Ok(Self {
            file: Some((file, is_gzipped(path))),
            out: BufWriter::new(Box::new(io::sink())),
            start: None,
            unflushed: false,
            passwords: Passwords::default(),
        })
    }

    pub fn write_request(&mut self, request: &Request, now: Instant) -> io::Result<()> {
        self.passwords.handle_request(request);
        self.write(Sender::Client, &request.encode(Secrets::Mask), now)
    }

    pub fn write_packet(&mut self, packet: &[u8], now: Instant) -> io::Result<()> {
        self.write(Sender::Server, &self.passwords.mask(packet), now)
    }

    fn write(&mut self, sender: Sender, packet: &[u8], now: Instant) -> io::Result<()> {
        if let Some((file, gzipped)) = self.file.take() {
            *self.out.get_mut() = match gzipped {
                true => Box::new(GzEncoder::new(file, Compression::default())),
                false => Box::new(file),
            };
        }
        let version = self.start.is_none().then_some(VERSION);
        let elapsed = now.saturating_duration_since(*self.start.get_or_insert(now));
        let seconds = elapsed.as_millis() as f64 / 1000.0;
        let entry = Entry { seconds, sender, packet: packet.to_vec(), version };
        serde_json::to_writer(&mut self.out, &entry)?;
        self.unflushed = true;
        self.out.write_all(b"\n")
    }

    /// What is flushed survives even if the client is killed.
    pub fn flush(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.unflushed) { self.out.flush() } else { Ok(()) }
    }
}

/// Reads a line at a time, so a recording of any length takes little memory.
pub struct Recording {
    name: String,
    source: Box<dyn BufRead>,
    lines_read: usize,
}

impl Recording {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self::of(name, file, is_gzipped(path)))
    }

    pub fn of(name: String, file: impl Read + 'static, is_gzipped: bool) -> Self {
        let source: Box<dyn Read> =
            if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        Self { name, source: Box::new(BufReader::new(source)), lines_read: 0 }
    }

    /// The next entry, unless it lies beyond the 0-based line `until`.
    pub fn next_entry(&mut self, until: Option<usize>) -> anyhow::Result<Option<Entry>> {
        while until.is_none_or(|last| self.lines_read <= last) {
            self.lines_read += 1;
            let mut line = String::new();
            let entry = match self.source.by_ref().take(MAX_LINE_LEN).read_line(&mut line) {
                Ok(0) => break,
                // A client that was killed leaves a gzip stream without its end.
                Err(error) if error.kind() == UnexpectedEof && self.lines_read > 1 => break,
                Err(error) => Err(error.into()),
                Ok(_) => match line.trim_start_matches('\u{feff}').trim() {
                    "" => continue,
                    line => parse(line),
                },
            };
            let place =
                || format!("{}: line {} is not part of a recording", self.name, self.lines_read);
            return entry.map(Some).with_context(place);
        }
        Ok(None)
    }
}

fn parse(line: &str) -> anyhow::Result<Entry> {
    let entry: Entry = serde_json::from_str(line)?;
    if let Some(version) = entry.version.filter(|&version| version != VERSION) {
        bail!("it has format version {version}; a newer glyphfire can read it");
    }
    Ok(entry)
}

/// Gives out a recording's packets at the pace at which they came.
pub struct Player {
    recording: Recording,
    next: Option<Entry>,
    /// When the previous packet was given out, and its time in the recording.
    previous: (Instant, f64),
    speed: f64,
    paused: bool,
}

impl Player {
    /// Longer pauses in a recording are shortened to this many seconds.
    const MAX_GAP: f64 = 2.0;

    pub fn new(mut recording: Recording, now: Instant) -> anyhow::Result<Self> {
        let next = recording.next_entry(None)?;
        Ok(Self { recording, next, previous: (now, 0.0), speed: 1.0, paused: false })
    }

    pub fn toggle_pause(&mut self, now: Instant) {
        self.paused = !self.paused;
        self.previous.0 = now;
    }

    pub fn scale_speed(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(0.125, 64.0);
    }

    pub fn describe_pace(&self) -> String {
        match self.paused {
            true => "Paused.".into(),
            false => format!("Playing at {} times the speed.", self.speed),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.next.is_none()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let gap = self.next.as_ref().filter(|_| !self.paused)?.seconds - self.previous.1;
        Some(self.previous.0 + Duration::from_secs_f64(gap.clamp(0.0, Self::MAX_GAP) / self.speed))
    }

    pub fn poll_entry(&mut self, now: Instant) -> anyhow::Result<Option<Entry>> {
        let Some(due) = self.poll_timeout().filter(|&due| due <= now) else { return Ok(None) };
        let entry = std::mem::replace(&mut self.next, self.recording.next_entry(None)?);
        Ok(entry.inspect(|entry| self.previous = (due, entry.seconds)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packets(path: &Path) -> anyhow::Result<Vec<Vec<u8>>> {
        let mut recording = Recording::open(path)?;
        std::iter::from_fn(|| recording.next_entry(None).transpose())
            .map(|entry| Ok(entry?.packet))
            .collect()
    }

    #[test]
    fn recording_is_readable_even_if_the_client_was_killed() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["game.jsonl", "game.jsonl.gz"] {
            let path = folder.path().join(name);
            let mut recorder = Recorder::create(&path).unwrap();
            recorder.write(Sender::Server, b"one", Instant::now()).unwrap();
            recorder.write(Sender::Client, b"\xff\n", Instant::now()).unwrap();
            recorder.flush().unwrap();
            std::mem::forget(recorder);

            assert_eq!(packets(&path).unwrap(), [&b"one"[..], b"\xff\n"]);
            assert!(Recorder::create(&path).is_err(), "an earlier recording is not overwritten");
        }
    }

    #[test]
    fn password_that_the_server_repeats_is_masked_too() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut recorder = Recorder::create(file.path()).unwrap();
        let request = Request::Command { serial: 1, count: 0, text: "party passwd 10".into() };
        recorder.write_request(&request, Instant::now()).unwrap();
        recorder
            .write_packet(b"drawextinfo 0 10 12 Whisper 10\nto all 100", Instant::now())
            .unwrap();
        drop(recorder);
        assert_eq!(
            packets(file.path()).unwrap()[1],
            b"drawextinfo 0 10 12 Whisper ********\nto all 100"
        );
    }

    #[test]
    fn damaged_line_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\u{feff}{\"t\":0,\"dir\":\"s2c\",\"hex\":\"61\"}\r\n\r\n{\"t\":0")
            .unwrap();
        assert!(packets(file.path()).unwrap_err().to_string().contains("line 3"));
    }
}
