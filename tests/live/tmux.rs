//! tmux as a second opinion on the encoder: what many small changes leave must equal a repaint.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, Server, TIMEOUT, wait_until};

/// Where the side pane starts at 80x24, and how many of its rows hold vitals.
const SIDE_COLUMN: usize = 50;
const VITALS_ROWS: usize = 7;
const MAP_ROWS: usize = 18;

/// The default theme's ink for tiles that have left sight.
const REMEMBERED: avt::Color = avt::Color::Indexed(242);

/// A private tmux server with the game in its only pane.
struct Tmux {
    /// Attached, so that keys take the way that a player's do.
    player: Player,
    home: Home,
}

impl Tmux {
    fn play(server: &Server, config: &str) -> Self {
        save_vera(server);
        let home = Home::new();
        home.configure(&format!("account = 'ada'\ncharacter = 'Vera'\n{config}"));
        std::fs::write(home.path("tmux.conf"), "set -g status off\n").unwrap();
        let tmux = home.command("tmux").env("GLYPHFIRE_PASSWORD", PASSWORD);
        let tmux = tmux.arg("-S").arg(home.path("socket")).arg("-f").arg(home.path("tmux.conf"));
        let game = tmux.args(["new-session", GLYPHFIRE, &server.address]);
        let mut tmux = Self { player: Player::recorded(game, (80, 24), &home), home };
        tmux.player.sees("? help").sees("@").settles();
        tmux
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.arg("-u").arg("-S").arg(self.home.path("socket"));
        tmux
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn pane(&self) -> Pane {
        Pane::of(&self.run(&["capture-pane", "-p", "-e", "-N"]))
    }

    /// A repaint destroys the evidence, so the pane must have come to rest before it.
    #[track_caller]
    fn assert_equals_its_repaint(&mut self) {
        self.player.settles();
        let mut before = self.pane();
        wait_until("the pane to come to rest", || {
            self.player.settles();
            std::mem::replace(&mut before, self.pane()).cells == before.cells
        });
        // With the pane wiped first, all that it then shows has come from the repaint.
        self.run(&["send-keys", "-R", ";", "send-keys", "C-l"]);
        let deadline = Instant::now() + TIMEOUT;
        while let after = self.pane()
            && let Some(unlike) = before
                .cells
                .iter()
                .zip(&after.cells)
                .find(|(old, new)| !old.may_be_repainted_as(new))
        {
            assert!(
                Instant::now() < deadline,
                "{unlike:?}\n{}\nwas repainted as\n{}",
                before.text,
                after.text
            );
            self.player.watches_for(Duration::from_millis(20));
        }
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _already_gone = self.command().arg("kill-server").output();
    }
}

/// What tmux holds, but for the vitals, which change by themselves.
struct Pane {
    text: String,
    cells: Vec<Cell>,
}

#[derive(Debug, PartialEq)]
struct Cell {
    x: usize,
    y: usize,
    character: char,
    pen: avt::Pen,
}

impl Cell {
    fn may_be_repainted_as(&self, new: &Self) -> bool {
        // The ink of a blank cannot be seen, so the encoder may use any.
        let hides_ink = |Self { character, pen, .. }: &Self| {
            *character == ' ' && !pen.is_inverse() && !pen.is_underline()
        };
        let only_paper =
            hides_ink(self) && hides_ink(new) && self.pen.background() == new.pen.background();
        // Tiles fade in batches to save bytes, and a repaint fades those that were waiting.
        let fades =
            self.x < SIDE_COLUMN && self.y < MAP_ROWS && new.pen.foreground() == Some(REMEMBERED);
        self.character == new.character && (self.pen == new.pen || only_paper || fades)
    }
}

impl Pane {
    fn of(capture: &str) -> Self {
        let mut terminal = avt::Terminal::new(80, 24).unwrap();
        terminal.feed(capture.trim_end_matches('\n').replace('\n', "\r\n").as_str());
        let mut pane = Self { text: String::new(), cells: Vec::new() };
        for (y, row) in terminal.screen().visible_rows().enumerate() {
            pane.text += &(row.text() + "\n");
            let compared = if y < VITALS_ROWS { &row.cells()[..=SIDE_COLUMN] } else { row.cells() };
            let cells = compared.iter().enumerate();
            pane.cells.extend(cells.map(|(x, cell)| Cell {
                x,
                y,
                character: cell.char(),
                pen: *cell.pen(),
            }));
        }
        pane
    }
}

fn walk_and_talk(config: &str) {
    let server = Server::start();
    let mut tmux = Tmux::play(&server, config);
    // No creature wanders in these hills, and nothing bars a dungeon master's way.
    tmux.player.commands("dm secret").commands("goto /world/world_106_115");
    for (key, steps) in
        [("l", 8), ("j", 5), ("y", 3), ("u", 4), ("b", 4), ("n", 3), ("k", 5), ("h", 7)]
    {
        let (scenery, goal) = (tmux.pane().text, tmux.player.steps_taken() + steps);
        tmux.player.does(&format!("{steps}{key}"));
        tmux.player.waits_for("the steps", |player| player.steps_taken() == goal);
        wait_until("the scenery to change", || tmux.pane().text != scenery);
        tmux.player.commands(&format!("say {}", format!("{key} went by. ").repeat(steps)));
        tmux.player.sees(&format!(": {key} went by."));
        tmux.assert_equals_its_repaint();
    }
}

#[test]
#[ignore = "needs the real server"]
fn tmux_shows_the_same_after_a_repaint_with_the_default_camera() {
    walk_and_talk("");
}

#[test]
#[ignore = "needs the real server"]
fn tmux_shows_the_same_after_a_repaint_with_the_centred_camera() {
    walk_and_talk("camera = 'centred'");
}
