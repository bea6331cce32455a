//! The play screen.

mod camera;
mod hold;
mod in_view;
mod layout;
mod log;
mod side;

use camera::Camera;
use hold::Hold;
use in_view::InView;
use layout::Layout;
pub use layout::wanted_view;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::widgets::field::Field;
use super::widgets::{Canvas, after, row};
use super::{Context, Input, style};
use crate::client::{Client, Latch, TooLong};
use crate::geometry::Direction;
use crate::glyphs::{Glyphs, Scene};
use crate::keymap::Mode;
use crate::keymap::action::{Action, Step};
use crate::protocol::request::LONGEST_COMMAND;

/// The server reads a count as a signed 32-bit number.
const LARGEST_COUNT: u32 = 999_999_999;
const MOST_COUNTED_STEPS: u32 = 100;

pub struct Play {
    pub hold: Hold,
    glyphs: Glyphs,
    camera: Camera,
    in_view: InView,
    command_line: Option<Field>,
    count: u32,
    /// Asked for without a direction: the next step gives it one.
    armed: Option<Latch>,
    /// The newest message when the player last acted.
    read: u64,
}

/// Why `command` needs a second thought, if it does.
pub fn danger(command: &str) -> Option<&'static str> {
    match command.split_whitespace().next()?.to_lowercase().as_str() {
        "quit" => Some(
            "On some servers `quit` erases your character. To stop playing, type `exit`. Send `quit`?",
        ),
        "delete" => Some("`delete` erases your character for good. Send it?"),
        _ => None,
    }
}

impl Play {
    pub fn new(glyphs: Glyphs) -> Self {
        Self {
            hold: Hold::default(),
            glyphs,
            camera: Camera::default(),
            in_view: InView::default(),
            command_line: None,
            count: 0,
            armed: None,
            read: 0,
        }
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.command_line.is_some() { &[Mode::Line, Mode::Form] } else { &[Mode::Play] }
    }

    /// Gives the line that the player has finished typing, if any.
    pub fn handle(&mut self, input: Input, context: &mut Context) -> Option<Step> {
        if self.command_line.is_some() {
            return self.edit(input, context);
        }
        let Input::Action(action) = input else { return None };
        match (action, self.armed.take()) {
            (&Action::Move(direction), Some(latch))
            | (&Action::Hold(latch, Some(direction)), _) => {
                self.act(context);
                self.hold.engage(latch, direction, context);
            }
            (&Action::Move(direction), None) => self.walk(direction, context),
            (&Action::Hold(latch, None), _) => self.armed = Some(latch),
            (&Action::Count(digit), _) => {
                self.count =
                    self.count.saturating_mul(10).saturating_add(digit.into()).min(LARGEST_COUNT);
            }
            (Action::Command(text), _) => self.command_line = Some(Field::new(text)),
            (Action::Cancel, _) => {
                self.act(context);
                context.client.queue.cancel_all();
            }
            _ => {}
        }
        None
    }

    fn edit(&mut self, input: Input, context: &mut Context) -> Option<Step> {
        let field = self.command_line.as_mut()?;
        field.handle(input);
        match input {
            Input::Action(Action::Cancel) => self.command_line = None,
            // A line that is refused stays, to be mended.
            Input::Action(Action::Accept) => match Step::parse(field.value()) {
                Ok(Step::Server(text)) if text.len() > LONGEST_COMMAND => {
                    context.complain(&TooLong::Command(text.len()).to_string());
                }
                Err(usage) => context.complain(&format!("Not understood: {usage}.")),
                Ok(step) => {
                    self.command_line = None;
                    return Some(step);
                }
            },
            _ => {}
        }
        None
    }

    /// Notes that the player has done something, and gives the count that was typed for it.
    fn act(&mut self, context: &Context) -> u32 {
        self.read = context.client.world.messages.latest();
        self.armed = None;
        std::mem::take(&mut self.count)
    }

    fn walk(&mut self, direction: Direction, context: &mut Context) {
        let steps = self.act(context).clamp(1, MOST_COUNTED_STEPS);
        for _ in 0..steps {
            context.send(direction.name(), 0);
        }
        if steps > 1 {
            self.hold.make_expendable();
        }
    }

    pub fn send(&mut self, command: &str, context: &mut Context) {
        let count = self.act(context);
        context.send(command, count);
    }

    /// With `dialog_rows`, the bottom is left for a dialog, and its area is given.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        client: &Client,
        dialog_rows: Option<u16>,
        replaying: bool,
    ) -> Rect {
        let (area, world) = (canvas.buffer.area, &client.world);
        let unread_rows = || log::rows_for_unread_prose(&world.messages, self.read, area.width - 2);
        let layout = Layout::new(
            area,
            dialog_rows.unwrap_or_else(|| unread_rows().saturating_add(2).min(area.height / 2 + 1)),
        );

        let origin = self.camera.follow(world.map.player(), world.map.visit(), layout.tiles());
        let scene = self.glyphs.paint(&world.map, &world.faces, origin, layout.tiles());
        draw_map(canvas, &layout, &scene);
        side::draw(
            canvas,
            layout.side,
            client,
            &self.in_view.arrange(scene.sightings()),
            &mut self.glyphs,
        );

        let bottom = layout.bottom;
        let dialog = after(bottom, 0, bottom.height.saturating_sub(dialog_rows.unwrap_or(1)));
        canvas.rule(row(bottom, 0), "");
        canvas.line(after(row(bottom, 0), layout.side.x, 0), Span::styled("┴", style::QUIET));
        let messages = Rect { width: bottom.width - 1, height: dialog.y - bottom.y, ..bottom };
        log::draw(canvas, after(messages, 1, 1), &world.messages);
        self.draw_last_row(canvas, after(dialog, 1, 0), replaying);
        dialog
    }

    fn draw_last_row(&self, canvas: &mut Canvas, area: Rect, replaying: bool) {
        let area = row(area, 0);
        if let Some(field) = &self.command_line {
            canvas.line(area, "›");
            field.draw(canvas, after(area, 2, 0), true);
        } else if let Some(latch) = self.armed {
            canvas.line(
                area,
                Line::styled(format!("Which direction to {}?", latch.name()), style::HEADING),
            );
        } else if self.count > 0 {
            canvas.line(area, Line::styled(format!("Count: {}", self.count), style::HEADING));
        } else if replaying {
            let hints = [
                (Action::Pause, "pause"),
                (Action::Faster, "faster"),
                (Action::Slower, "slower"),
                (Action::Messages, "messages"),
                (Action::Exit, "leave"),
            ];
            canvas.hints(area, &[Mode::Replay], &hints);
        } else {
            let hints = [
                (Action::Command(String::new()), "command"),
                (Action::Command("say ".into()), "say"),
                (Action::Messages, "messages"),
                (Action::Help, "help"),
            ];
            canvas.hints(area, &[Mode::Play], &hints);
        }
    }
}

fn draw_map(canvas: &mut Canvas, layout: &Layout, scene: &Scene) {
    for tile in layout.tiles().points() {
        let glyph = scene.glyph(tile);
        let (x, y) = (layout.map.x + 2 * tile.x as u16, layout.map.y + tile.y as u16);
        for (x, character) in (x..).zip(glyph.chars).filter(|(_, character)| *character != ' ') {
            canvas.buffer[(x, y)].set_char(character).set_style(style::glyph(glyph));
        }
    }
}
