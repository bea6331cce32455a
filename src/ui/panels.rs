//! Builds the list, text or map view for each [`Panel`].

use super::dialog::Dialog;
use super::pickers::{
    Company, Items, ItemsFor, Knowledge, Messages, Palette, Picker, Pickup, Quests, Scripts,
    Sightings, Skills, Spells, Tab,
};
use super::play::Play;
use super::scrollback::Scrollback;
use super::widgets::item;
use super::widgets::pager::Pager;
use super::{help, sheet};
use crate::action::{Action, MapAction, Panel, Purpose, Verb};
use crate::client::Client;
use crate::game::Game;
use crate::game::items::nearest_container;
use crate::game::purpose::NO_OFFERS;
use crate::keymap::Keymap;
use crate::protocol::ItemFlags;

const NO_MAGIC_MAP: &str =
    "There is no magic map yet. The spell and the scroll of magic mapping make one.";
const NO_CONTAINER: &str =
    "No container lies here. To open one that you carry, choose it in your inventory.";

pub const NO_PICTURE: &str = "That needs the picture, which the reader mode does not draw.";

/// Why a panel cannot be shown, if the server is too old to send its contents.
fn why_unsupported(panel: Panel, client: &Client) -> Option<&'static str> {
    let (dialect, world) = (client.dialect(), &client.world);
    Some(match panel {
        _ if !dialect.is_classic() => return None,
        Panel::Spells | Panel::Inscription => "This server sends no list of spells. Try `cast`.",
        Panel::Skills if world.known_skills().is_empty() => {
            "This server sends no list of skills. Try `skills`."
        }
        Panel::ItemsFor(Purpose::Sell) => NO_OFFERS,
        Panel::Quests => "This server keeps no list of quests.",
        Panel::Knowledge => "This server keeps no list of knowledge.",
        Panel::News => "This server gives its news among the messages.",
        Panel::Pickup if !dialect.has_info() => {
            "This server cannot pick up by kind. Try `pickup` with a number."
        }
        _ => return None,
    })
}

/// Returns the panel's dialog, unless it is shown in the map pane, and any action to perform with it.
pub fn open(
    panel: Panel,
    is_reader: bool,
    play: &mut Play,
    keymap: &Keymap,
    game: &Game,
) -> Result<(Option<Dialog>, Option<Action>), &'static str> {
    play.return_to_map();
    why_unsupported(panel, game.client()).map_or(Ok(()), Err)?;
    let (world, mut action) = (game.world(), None);
    let show = |dialog: Dialog| Ok((Some(dialog), None));
    let pager = |pager: Pager| show(Dialog::Pager(pager));
    let picker = match panel {
        Panel::Help if is_reader => return pager(help::reader(keymap)),
        Panel::Messages if is_reader => Picker::new(Messages::new(world)),
        Panel::Overview if is_reader => return Ok((None, Some(Action::Map(MapAction::Places)))),
        Panel::Legend | Panel::MagicMap if is_reader => return Err(NO_PICTURE),
        Panel::Help => return pager(help::keys(keymap)),
        Panel::News => return pager(help::news(&world.rules)),
        Panel::Messages => return show(Dialog::Scrollback(Scrollback::new(&world.messages))),
        Panel::Legend => {
            let lines = play.legend(world).into_iter().map(|(it, name)| item::named(it, &name));
            return pager(Pager::new("Legend", lines.collect()));
        }
        Panel::Character => {
            let lines = sheet::lines(world, &game.slots(), keymap);
            return pager(Pager::new(&world.stats.title, lines));
        }
        Panel::MagicMap if world.magic_map.is_none() => return Err(NO_MAGIC_MAP),
        Panel::Overview | Panel::MagicMap => {
            play.show_overview(panel == Panel::MagicMap, world);
            return Ok((None, None));
        }
        Panel::Container => {
            let container = nearest_container(world).ok_or(NO_CONTAINER)?;
            let is_closed = !container.flags.any_of(ItemFlags::OPEN);
            action = is_closed.then(|| Action::UseItems(Verb::Open, vec![container.tag], 0));
            Picker::new(Items::container(container.tag))
        }
        Panel::Inventory => Picker::new(Items::new(Tab::Inventory)),
        Panel::Ground => Picker::new(Items::new(Tab::Ground)),
        Panel::ItemsFor(Purpose::Appraise) => Picker::new(Items::by_value()),
        Panel::ItemsFor(purpose) if purpose.items(world).is_empty() => return Err(purpose.lack()),
        Panel::ItemsFor(purpose) => Picker::new(ItemsFor(purpose)),
        Panel::Palette => Picker::new(Palette::new(keymap)),
        Panel::Pickup => Picker::new(Pickup),
        Panel::Spells => Picker::new(Spells { inscribing: false }),
        Panel::Inscription => Picker::new(Spells { inscribing: true }),
        Panel::Skills => Picker::new(Skills),
        Panel::Quests => Picker::new(Quests),
        Panel::Knowledge => Picker::new(Knowledge),
        Panel::Parties => Picker::new(Company::Parties),
        Panel::Players => Picker::new(Company::Players),
        Panel::Scripts => Picker::new(Scripts::new(game)),
        Panel::InView => Picker::new(Sightings::new(world, &mut play.glyphs.classifier)),
    };
    Ok((Some(Dialog::Picker(picker)), action))
}
