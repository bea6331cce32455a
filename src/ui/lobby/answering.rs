//! The screen behind the questions of a login without accounts: the server's messages, and the
//! character that is being rolled.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::frame;
use crate::client::Client;
use crate::keymap::Mode;
use crate::protocol::Stat;
use crate::ui::page::plain_lines;
use crate::ui::style;
use crate::ui::widgets::{Canvas, prose};
use crate::world::World;

/// Rows kept free for the question, so that the text does not jump from one question to the next.
const QUESTION_ROWS: u16 = 4;

fn character(world: &World) -> Vec<Line<'static>> {
    let stat = |stat: Stat| world.stats.get(stat);
    let rolled = (1..).zip(Stat::ABILITIES).flat_map(|(number, (name, id))| {
        [Span::styled(format!("{number} "), style::QUIET), format!("{name} {:<3}", stat(id)).into()]
    });
    let [health, mana, grace] = [Stat::MAX_HP, Stat::MAX_MANA, Stat::MAX_GRACE].map(stat);
    let title = Span::styled(world.stats.title.to_string(), style::HEADING);
    let pools = format!("   HP {health}  Mana {mana}  Grace {grace}");
    vec![Line::default(), Line::from_iter([title, pools.into()]), rolled.collect()]
}

/// The server's messages are read as they come, which leaves the character.
pub fn rolled(client: &Client) -> String {
    let lines = client.is_making_character().then(|| character(&client.world));
    plain_lines(lines.iter().flatten()).join(". ")
}

pub fn draw(canvas: &mut Canvas, server: &str, client: &Client) {
    let world = &client.world;
    let body = frame(canvas, &format!("Log in to {server}"), &[Mode::Menu], &[]);
    let kept_rows = QUESTION_ROWS + u16::from(canvas.is_narrow());
    let body = Rect { height: body.height.saturating_sub(kept_rows), ..body };
    let recent = world.messages.iter().rev().take(body.height.into()).collect::<Vec<_>>();
    let mut lines: Vec<_> = recent.into_iter().rev().flat_map(prose::message).collect();
    if client.is_making_character() {
        lines.extend(character(world));
    }
    let rows = prose::wrap(&lines, body.width);
    let hidden = rows.len().saturating_sub(body.height.into());
    canvas.lines(body, rows.into_iter().skip(hidden));
}
