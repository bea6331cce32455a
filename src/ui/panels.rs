//! What each of the actions that open something opens.

use super::dialog::Dialog;
use super::pickers::{
    Items, Knowledge, Palette, Picker, Pickup, Quests, Shelf, Sightings, Skills, Spells,
};
use super::play::Play;
use super::scrollback::Scrollback;
use super::widgets::item;
use super::widgets::pager::Pager;
use super::{Context, help, sheet};
use crate::action::Panel;
use crate::client::Client;
use crate::keymap::Keymap;

/// What to say in place of a panel that a classic server gives nothing to fill.
fn classic_lack(panel: Panel, client: &Client) -> Option<&'static str> {
    let (dialect, world) = (client.dialect(), &client.world);
    Some(match panel {
        _ if !dialect.is_classic() => return None,
        Panel::Spells | Panel::Inscription => "This server sends no list of spells. Try `cast`.",
        Panel::Skills if world.known_skills().is_empty() => {
            "This server sends no list of skills. Try `skills`."
        }
        Panel::Quests => "This server keeps no list of quests.",
        Panel::Knowledge => "This server keeps no list of knowledge.",
        Panel::News => "This server gives its news among the messages.",
        Panel::Pickup if !dialect.has_info() => {
            "This server cannot pick up by kind. Try `pickup` with a number."
        }
        _ => return None,
    })
}

pub fn open(
    panel: Panel,
    play: &mut Play,
    keymap: &Keymap,
    context: &mut Context,
) -> Option<Dialog> {
    play.return_to_map();
    if let Some(advice) = classic_lack(panel, context.client) {
        context.inform(advice);
        return None;
    }
    let world = &context.client.world;
    Some(Dialog::Picker(match panel {
        Panel::Help => return Some(Dialog::Pager(help::keys(keymap))),
        Panel::News => return Some(Dialog::Pager(help::news(&world.rules))),
        Panel::Messages => return Some(Dialog::Scrollback(Scrollback::new(&world.messages))),
        Panel::Legend => {
            let lines =
                play.legend(world).into_iter().map(|(glyph, meaning)| item::named(glyph, &meaning));
            return Some(Dialog::Pager(Pager::new("Legend", lines.collect())));
        }
        Panel::Character => {
            let lines = sheet::lines(world, &context.session.slots(context.client), keymap);
            return Some(Dialog::Pager(Pager::new(&world.stats.title, lines)));
        }
        Panel::MagicMap if world.magic_map.is_none() => {
            context.inform(
                "There is no magic map yet. The spell and the scroll of magic mapping make one.",
            );
            return None;
        }
        Panel::Overview | Panel::MagicMap => {
            play.show_overview(panel == Panel::MagicMap);
            return None;
        }
        Panel::Container => match Items::container(context) {
            Some(contents) => Picker::new(contents),
            None => {
                context.inform("No container lies here. To open one that you carry, choose it in your inventory.");
                return None;
            }
        },
        Panel::Inventory => Picker::new(Items::new(Shelf::Inventory)),
        Panel::Ground => Picker::new(Items::new(Shelf::Ground)),
        Panel::Palette => Picker::new(Palette::new(keymap)),
        Panel::Pickup => Picker::new(Pickup),
        Panel::Spells | Panel::Inscription => {
            Picker::new(Spells { inscribing: panel == Panel::Inscription })
        }
        Panel::Skills => Picker::new(Skills),
        Panel::Quests => Picker::new(Quests),
        Panel::Knowledge => Picker::new(Knowledge),
        Panel::InView => {
            Picker::new(Sightings::new(&play.glyphs.classifier.sightings(&world.map, &world.faces)))
        }
    }))
}
