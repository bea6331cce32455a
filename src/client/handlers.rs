//! What each of the server's commands does.
//!
//! A handler decodes its whole packet before it changes anything.

use std::time::Instant;

use super::{Client, Event, Phase};
use crate::protocol::account::{Failure, Query, decode_characters};
use crate::protocol::acknowledgement::Acknowledgement;
use crate::protocol::face::{FaceName, decode_animation, decode_image};
use crate::protocol::handshake::{Setup, Version};
use crate::protocol::info::decode_subject;
use crate::protocol::item::{ItemUpdate, Player, Tag, decode_items};
use crate::protocol::journal::{Knowledge, Quest, QuestState};
use crate::protocol::magic_map::MagicMap;
use crate::protocol::map::decode_map2;
use crate::protocol::message::Message;
use crate::protocol::request::Request;
use crate::protocol::spell::{Spell, SpellUpdate};
use crate::protocol::stats::decode_stats;
use crate::protocol::{DecodeError, Reader};
use crate::world::items::MOST_ITEMS;

/// The first protocol version whose servers have accounts.
const OLDEST_PROTOCOL: u16 = 1029;

/// Whether a packet calls for a new frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redraw {
    No,
    /// It wiped something that the next packets refill; drawing now would flicker.
    Soon,
    Now,
}

type Handled = Result<(), DecodeError>;

pub struct Handler {
    pub run: fn(&mut Client, &mut Reader, Instant) -> Handled,
    pub redraw: Redraw,
}

pub fn find(command: &[u8]) -> Option<Handler> {
    use Redraw::{No, Now, Soon};
    Some(match command {
        b"version" => Handler { run: version, redraw: Now },
        b"setup" => Handler { run: setup, redraw: Soon },
        b"replyinfo" => Handler { run: info, redraw: Soon },
        b"accountplayers" => Handler { run: characters, redraw: Now },
        b"failure" => Handler { run: failure, redraw: Now },
        b"query" => Handler { run: query, redraw: Now },
        b"comc" => Handler { run: acknowledgement, redraw: No },
        b"player" => Handler { run: player, redraw: Soon },
        b"stats" => Handler { run: stats, redraw: Now },
        b"item2" => Handler { run: items, redraw: Now },
        b"upditem" => Handler { run: update_item, redraw: Now },
        b"delitem" => Handler { run: delete_items, redraw: Now },
        b"delinv" => Handler { run: empty_location, redraw: Soon },
        b"addspell" => Handler { run: spells, redraw: Now },
        b"updspell" => Handler { run: update_spell, redraw: Now },
        b"delspell" => Handler { run: delete_spell, redraw: Now },
        b"addquest" => Handler { run: quests, redraw: Now },
        b"updquest" => Handler { run: update_quest, redraw: Now },
        b"addknowledge" => Handler { run: knowledge, redraw: Now },
        b"pickup" => Handler { run: pickup, redraw: Now },
        b"magicmap" => Handler { run: magic_map, redraw: Now },
        b"drawextinfo" => Handler { run: message, redraw: Now },
        b"face2" => Handler { run: face, redraw: No },
        b"image2" => Handler { run: picture, redraw: Now },
        b"anim" => Handler { run: animation, redraw: No },
        b"newmap" => Handler { run: new_map, redraw: Soon },
        b"map2" => Handler { run: map, redraw: Now },
        b"addme_success" | b"goodbye" | b"tick" | b"smooth" | b"sound2" | b"music" => {
            Handler { run: ignore, redraw: No }
        }
        _ => return None,
    })
}

fn ignore(_: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    Ok(())
}

fn version(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let version = Version::decode(body)?.server_to_client;
    if client.phase != Phase::Greeting {
        return Ok(());
    }
    if version < OLDEST_PROTOCOL {
        client.fail(format!(
            "this server speaks protocol {version}, and glyphfire needs {OLDEST_PROTOCOL} or later."
        ));
        return Ok(());
    }
    client.enter(Phase::Negotiating);
    client.requests.push_back(Request::Version);
    client.ask(Request::Setup, now);
    // The server answers once a tick, so these do not wait for its answer to the setup.
    client.loader.start();
    Ok(())
}

fn setup(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let setup = Setup::decode(body)?;
    if let Some(view) = setup.view {
        client.world.map.confirm_view(view);
    }
    if client.phase != Phase::Negotiating {
        return Ok(());
    }
    if !setup.refused.is_empty() {
        log::info!("the server does not know these options: {:?}", setup.refused);
    }
    if setup.login_method != Some(2) {
        client.fail("this server has no account login, which glyphfire needs.".into());
        return Ok(());
    }
    client.largest_view = setup.view;
    client.negotiate_view();
    client.enter(Phase::Loading);
    client.check_loading();
    Ok(())
}

fn info(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let subject = decode_subject(body);
    client.loader.handle_info(subject, body.rest(), &mut client.world, now);
    client.check_loading();
    Ok(())
}

fn characters(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.characters = decode_characters(body)?;
    client.query = None;
    client.world.leave_character();
    if let Some(password) = client.new_password.take() {
        client.password = password;
    }
    client.queue.handle_interruption();
    client.enter(Phase::ChoosingCharacter);
    Ok(())
}

fn failure(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let failure = Failure::decode(body);
    match client.phase {
        Phase::LoggedOut | Phase::ChoosingCharacter => {
            (client.deadline, client.new_password) = (None, None);
            client.events.push_back(Event::Refused(failure));
        }
        _ => client.print(Message::RED, &failure.reason),
    }
    Ok(())
}

fn query(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.query = Some(Query::decode(body)?);
    client.deadline = None;
    client.queue.handle_interruption();
    client.events.push_back(Event::Asked);
    Ok(())
}

fn acknowledgement(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    client.queue.acknowledge(Acknowledgement::decode(body)?, now);
    Ok(())
}

fn player(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let mut player = Player::decode(body)?;
    client.queue.handle_interruption();
    if player.tag == Tag::GROUND {
        client.world.leave_character();
        return Ok(());
    }
    // For a new character, 1.75 sends the name of the first race.
    if !client.character.name.is_empty() {
        player.name = client.character.name.clone();
    }
    client.world.player = player;
    if client.phase != Phase::Playing {
        client.enter(Phase::Playing);
    }
    Ok(())
}

fn stats(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    decode_stats(body)?.into_iter().for_each(|change| client.world.stats.apply(change));
    Ok(())
}

fn items(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let (location, items) = decode_items(body)?;
    items.into_iter().for_each(|item| client.world.items.insert(location, item));
    if client.world.items.len() > MOST_ITEMS {
        client.fail(format!("the server sent more than {MOST_ITEMS} items."));
    }
    Ok(())
}

fn update_item(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.update_item(ItemUpdate::decode(body)?);
    Ok(())
}

fn delete_items(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    body.until_end(Tag::decode)?.into_iter().for_each(|tag| client.world.items.remove(tag));
    Ok(())
}

fn empty_location(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.items.clear(Tag(body.decimal()?));
    Ok(())
}

fn spells(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.add_spells(body.until_end(Spell::decode)?);
    Ok(())
}

fn update_spell(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.update_spell(&SpellUpdate::decode(body)?);
    Ok(())
}

fn delete_spell(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.spells.remove(&Tag::decode(body)?);
    Ok(())
}

fn quests(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.add_quests(body.until_end(Quest::decode)?);
    Ok(())
}

fn update_quest(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.update_quest(QuestState::decode(body)?);
    Ok(())
}

fn knowledge(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.add_knowledge(body.until_end(Knowledge::decode)?);
    Ok(())
}

fn pickup(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.pickup = body.u32()?;
    Ok(())
}

fn magic_map(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.magic_map = Some(MagicMap::decode(body)?);
    client.events.push_back(Event::MagicMap);
    Ok(())
}

fn message(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let message = Message::decode(body)?;
    if !message.lines.is_empty() {
        client.world.messages.push(message.clone());
        client.events.push_back(Event::Said(message));
    }
    Ok(())
}

fn face(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.loader.handle_face(FaceName::decode(body)?, &mut client.world);
    Ok(())
}

fn picture(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let (face, png) = decode_image(body)?;
    let learnt = client.loader.handle_picture(face, png, &mut client.world, now);
    client.events.extend(learnt.map(Event::Pictured));
    Ok(())
}

fn animation(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let (id, frames) = decode_animation(body)?;
    client.world.faces.insert_animation(id, &frames);
    Ok(())
}

fn new_map(client: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    client.world.map.enter_new_map();
    Ok(())
}

fn map(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.map.apply(decode_map2(body)?, &client.world.faces);
    Ok(())
}
