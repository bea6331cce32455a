//! The frames as real ncurses sends them, by way of `ncurses.c`.

use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::frames::Frames;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/bytes/ncurses.c");

pub struct Ncurses {
    program: PathBuf,
}

impl Ncurses {
    pub fn compile() -> Self {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ncurses-peer");
        let mut compiler = Command::new("cc");
        let status = compiler.args(["-O2", SOURCE, "-lncursesw", "-o"]).arg(&program).status();
        assert!(
            status.is_ok_and(|status| status.success()),
            "cannot build the ncurses peer; it needs cc and ncursesw 6.1 (Debian: libncurses-dev)"
        );
        Self { program }
    }

    /// One write for each screen.
    pub fn draw(&self, frames: &Frames) -> Vec<Vec<u8>> {
        let mut input = BufWriter::new(tempfile::tempfile().unwrap());
        let colour = |index: Option<u8>| index.map_or(-1, i32::from);
        for cell in frames.screens.iter().flatten() {
            let (ink, paper) = (colour(cell.ink), colour(cell.paper));
            let fields = [cell.character as i32, ink, paper, cell.attributes.into()];
            input.write_all(fields.map(i32::to_ne_bytes).as_flattened()).unwrap();
        }
        let mut input = input.into_inner().unwrap();
        input.rewind().unwrap();

        let output = Command::new(&self.program)
            .env_clear()
            .envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")])
            .envs([("COLUMNS", frames.size.0.to_string()), ("LINES", frames.size.1.to_string())])
            .stdin(input)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let writes = output.stdout.strip_suffix(b"\0").expect("ncurses left a frame unfinished");
        writes.split(|&byte| byte == 0).map(<[u8]>::to_vec).collect()
    }
}
