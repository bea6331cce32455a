//! Where glyphfire keeps things: the XDG folders, on every system.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

/// A longer log is begun afresh at the next start.
const LONGEST_LOG: u64 = 1 << 20;

pub struct Folders {
    home: PathBuf,
    pub config: PathBuf,
    pub cache: PathBuf,
    pub data: PathBuf,
    pub state: PathBuf,
}

impl Folders {
    pub fn find() -> anyhow::Result<Self> {
        let xdg = etcetera::base_strategy::Xdg::new()
            .context("cannot find your home folder; set HOME")?;
        Ok(Self {
            home: xdg.home_dir().into(),
            config: xdg.config_dir().join("glyphfire"),
            cache: xdg.cache_dir().join("glyphfire"),
            data: xdg.data_dir().join("glyphfire"),
            state: xdg.state_dir().unwrap_or_else(|| xdg.data_dir()).join("glyphfire"),
        })
    }

    /// A path in `config.toml`.
    pub fn resolve(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.config.join(path), |rest| self.home.join(rest))
    }

    /// Play does not depend on the log, so a folder that cannot be written means no log.
    pub fn start_log(&self) {
        if let Ok(file) = self.open_log() {
            let filter = env_logger::Env::new().filter_or("GLYPHFIRE_LOG", "info");
            env_logger::Builder::from_env(filter)
                .target(env_logger::Target::Pipe(Box::new(file)))
                .init();
        }
    }

    fn open_log(&self) -> io::Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.state)?;
        let file = OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(self.state.join("log"))?;
        if file.metadata()?.len() > LONGEST_LOG {
            file.set_len(0)?;
        }
        Ok(file)
    }
}
