//! Where glyphfire keeps things: the XDG folders, on every system.

use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

use crate::text::user_file;

pub struct Folders {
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
            config: xdg.config_dir().join("glyphfire"),
            cache: xdg.cache_dir().join("glyphfire"),
            data: xdg.data_dir().join("glyphfire"),
            state: xdg.state_dir().unwrap_or_else(|| xdg.data_dir()).join("glyphfire"),
        })
    }

    pub fn maps(&self) -> PathBuf {
        self.data.join("maps")
    }

    /// Resolves a path from `config.toml`: `~/` is the home folder, and a relative path starts at the config folder.
    pub fn resolve(&self, path: &str) -> PathBuf {
        user_file::resolve(&self.config, path)
    }
}
