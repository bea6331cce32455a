//! What each of the server's commands does.
//!
//! A handler decodes its whole packet before it changes anything.

use std::time::Instant;

use super::{Client, Event, Handled, Phase, Role};
use crate::protocol::account::decode_characters;
use crate::protocol::classic_map::decode_scroll;
use crate::protocol::face::{
    FaceCommand, FaceId, FaceName, Image, decode_animation, decode_bitmap, decode_image,
    decode_image2, decode_pixmap,
};
use crate::protocol::handshake::{MapCommand, Setup};
use crate::protocol::info::decode_subject;
use crate::protocol::item::decode_items;
use crate::protocol::journal::{Knowledge, Quest, QuestState};
use crate::protocol::magic_map::MagicMap;
use crate::protocol::request::ECHO;
use crate::protocol::stats::decode_stats;
use crate::protocol::{
    Acknowledgement, Dialect, Failure, ItemCommand, ItemUpdate, Message, Player, Query, Reader,
    Sound, Spell, SpellUpdate, Tag,
};
use crate::world::extend_list;

/// Whether a packet calls for a new frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redraw {
    No,
    /// It wiped something that the next packets refill; drawing now would flicker.
    Soon,
    Now,
}

/// What a relay does with a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relaying {
    /// Passes it on unread.
    Pass,
    /// Runs the handler, and passes it on.
    Follow,
    /// Runs the handler, and sends a message of its own instead.
    Replace,
    /// As `Replace`, for a packet after which the map shows the whole view.
    View,
}

type Run = fn(&mut Client, &mut Reader, Instant) -> Handled;

pub struct Handler {
    pub run: Run,
    pub redraw: Redraw,
    pub relaying: Relaying,
}

pub fn find(command: &[u8]) -> Option<Handler> {
    use FaceCommand::{Face, Face1, Face2};
    use ItemCommand::{Item, Item1, Item2};
    use MapCommand::{Map, Map1, Map2};
    use Redraw::{No, Now, Soon};
    use Relaying::{Follow, Pass, Replace, View};
    let (run, redraw, relaying): (Run, _, _) = match command {
        b"version" => (version, Now, Follow),
        b"setup" => (setup, Soon, Follow),
        b"replyinfo" => (info, Soon, Pass),
        b"accountplayers" => (characters, Now, Follow),
        b"failure" => (failure, Now, Follow),
        b"query" => (query, Now, Follow),
        b"comc" => (acknowledgement, No, Replace),
        b"player" => (player, Soon, Follow),
        b"stats" => (stats, Now, Follow),
        b"item" => (|client, body, _| items(client, body, Item), Now, Follow),
        b"item1" => (|client, body, _| items(client, body, Item1), Now, Follow),
        b"item2" => (|client, body, _| items(client, body, Item2), Now, Follow),
        b"upditem" => (update_item, Now, Follow),
        b"delitem" => (delete_items, Now, Follow),
        b"delinv" => (empty_location, Soon, Follow),
        b"addspell" => (spells, Now, Follow),
        b"updspell" => (update_spell, Now, Follow),
        b"delspell" => (delete_spell, Now, Follow),
        b"addquest" => (quests, Now, Follow),
        b"updquest" => (update_quest, Now, Follow),
        b"addknowledge" => (knowledge, Now, Follow),
        b"pickup" => (pickup, Now, Follow),
        b"magicmap" => (magic_map, Now, Pass),
        b"drawextinfo" => (message, Now, Pass),
        b"drawinfo" => (plain_message, Now, Pass),
        b"face" => (|client, body, _| face(client, body, Face), No, Follow),
        b"face1" => (|client, body, _| face(client, body, Face1), No, Follow),
        b"face2" => (|client, body, _| face(client, body, Face2), No, Follow),
        b"bitmap" => (|client, body, now| picture(client, decode_bitmap(body)?, now), Now, Pass),
        b"pixmap" => (|client, body, now| picture(client, decode_pixmap(body)?, now), Now, Pass),
        b"image" => (|client, body, now| picture(client, decode_image(body)?, now), Now, Pass),
        b"image2" => (|client, body, now| picture(client, decode_image2(body)?, now), Now, Pass),
        b"anim" => (animation, No, Follow),
        b"newmap" => (new_map, Soon, Follow),
        b"map_scroll" => (scroll, Soon, Replace),
        b"map" => (|client, body, _| map(client, body, Map), Now, View),
        b"map1" | b"map1a" => (|client, body, _| map(client, body, Map1), Now, View),
        b"map2" => (|client, body, _| map(client, body, Map2), Now, View),
        b"addme_failed" => (addme_failed, Now, Pass),
        b"music" => (music, No, Pass),
        b"sound2" => (sound, No, Pass),
        b"tick" => (tick, No, Pass),
        b"addme_success" | b"goodbye" | b"smooth" | b"sound" => (ignore, No, Pass),
        _ => return None,
    };
    Some(Handler { run, redraw, relaying })
}

fn ignore(_: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    Ok(())
}

fn tick(client: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    settle_steps(client);
    Ok(())
}

/// A step that has not shown by the next acknowledgement, echo or tick has failed.
fn settle_steps(client: &mut Client) {
    if client.is_in_step_with_server() && !client.world.map.is_incomplete() {
        client.queue.settle_steps();
    }
}

fn version(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let dialect = Dialect::decode(body)?;
    if client.phase == Phase::Greeting {
        client.handle_greeting(dialect, now);
    }
    Ok(())
}

fn setup(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    match ECHO.as_bytes().strip_prefix(b"setup ") == Some(body.clone().rest()) {
        true => {
            client.queue.pace.handle_echo(now);
            client.handle_echo();
            settle_steps(client);
        }
        false => client.handle_setup(&Setup::decode(body)?, now),
    }
    Ok(())
}

/// The server names a tune whenever the map changes, even by a step over the edge of a tiled one.
fn music(client: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    client.world.map.set_identified(false);
    Ok(())
}

fn sound(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.events.push_back(Event::Heard(Sound::decode(body)?));
    Ok(())
}

fn addme_failed(client: &mut Client, _: &mut Reader, _: Instant) -> Handled {
    if client.has_joined {
        client.fail("the server would not let you in. It may be full.".into());
    }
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
    let is_in_lobby = matches!(client.phase, Phase::LoggedOut | Phase::ChoosingCharacter);
    if is_in_lobby || client.role == Role::Relay {
        (client.deadline, client.new_password) = (None, None);
        client.events.push_back(Event::Refused(failure));
    } else {
        client.print(Message::RED, &failure.reason);
    }
    Ok(())
}

fn query(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let query = Query::decode(body, client.dialect().encoding())?;
    client.deadline = None;
    client.queue.handle_interruption();
    if client.uses_query_login() {
        client.handle_question(query);
    } else {
        client.query = Some(query);
        client.events.push_back(Event::Asked);
    }
    Ok(())
}

fn acknowledgement(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let done = Acknowledgement::decode(body)?;
    client.end_map_info(done.serial);
    client.end_report(done.serial);
    client.events.extend(client.queue.sent(done.serial).cloned().map(Event::Acknowledged));
    settle_steps(client);
    client.queue.acknowledge(done, client.dialect().has_acknowledgements(), now);
    Ok(())
}

fn player(client: &mut Client, body: &mut Reader, now: Instant) -> Handled {
    let mut player = Player::decode(body)?;
    client.queue.handle_interruption();
    if player.tag == Tag::GROUND {
        // A classic server would not send its map again.
        if !client.dialect().is_classic() {
            client.world.leave_character();
        }
        return Ok(());
    }
    // For a new character, 1.75 sends the name of the first race.
    if !client.character.name.is_empty() {
        player.name = client.character.name.clone();
    }
    client.world.player = player;
    client.world.map.expect_jump();
    client.handle_player_named(now);
    Ok(())
}

fn stats(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    let changes = decode_stats(body)?;
    client.ack_emulator.handle_stats(&changes);
    changes.into_iter().for_each(|change| client.world.stats.apply(change));
    Ok(())
}

fn items(client: &mut Client, body: &mut Reader, command: ItemCommand) -> Handled {
    let (location, items) = decode_items(body, command, client.dialect().encoding())?;
    items.into_iter().for_each(|item| client.world.add_item(location, item));
    Ok(())
}

fn update_item(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.update_item(ItemUpdate::decode(body, client.dialect().encoding())?);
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
    extend_list(&mut client.world.spells, body.until_end(Spell::decode)?, |it| it.tag);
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
    extend_list(&mut client.world.quests, body.until_end(Quest::decode)?, |it| it.state.code);
    Ok(())
}

fn update_quest(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.update_quest(QuestState::decode(body)?);
    Ok(())
}

fn knowledge(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    extend_list(&mut client.world.knowledge, body.until_end(Knowledge::decode)?, |it| it.code);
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
    Message::decode(body).map(|message| say(client, message))
}

fn plain_message(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    Message::decode_plain(body, client.dialect().encoding()).map(|message| say(client, message))
}

fn say(client: &mut Client, message: Message) {
    if client.is_look(&message) {
        client.handle_look(&message);
    } else if client.is_map_info(&message) {
        client.handle_map_info(&message);
    } else if client.is_report(&message) {
        client.handle_report(&message);
    } else if !message.lines.is_empty() {
        client.follow_repeat(&message);
        client.world.messages.push(message.clone());
        client.events.push_back(Event::Said(message));
    }
}

fn face(client: &mut Client, body: &mut Reader, command: FaceCommand) -> Handled {
    client.loader.handle_face(FaceName::decode(body, command)?, &mut client.world);
    Ok(())
}

fn picture(client: &mut Client, (face, image): (FaceId, Image), now: Instant) -> Handled {
    let learnt = client.loader.handle_picture(face, image, &mut client.world, now);
    client.events.extend(learnt.map(Event::Pictured));
    if let (Image::Png(png), Some(face)) = (image, client.world.faces.get(face)) {
        client.events.extend(client.pngs.insert(face, png).map(Event::GotPng));
    }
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

fn scroll(client: &mut Client, body: &mut Reader, _: Instant) -> Handled {
    client.world.map.begin_step(decode_scroll(body)?);
    Ok(())
}

fn map(client: &mut Client, body: &mut Reader, command: MapCommand) -> Handled {
    client.negotiated.handle_map(command, body, &mut client.world)?;
    client.queue.handle_map(&client.world.map);
    Ok(())
}
