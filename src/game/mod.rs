//! The rules of play. Nothing here knows of a screen, a key or a descriptor.
//!
//! A front end calls [`Game::perform`] with what the player wants, reads the state, and takes the
//! [`Event`]s. Scripts are run from here, and their actions pass through `perform` too.

mod again;
pub mod alerts;
pub mod appraisal;
pub mod combat;
mod company;
pub mod comparison;
pub mod describe;
mod dialogue;
mod hold;
pub mod items;
#[cfg(test)]
mod lag_tests;
mod login;
pub mod maps;
mod perform;
mod prediction;
pub mod profile;
pub mod purpose;
mod scripts;
mod shipped_scripts;
mod sounds;
mod step_guard;
#[cfg(test)]
mod tests;
pub mod travel;
mod trouble;

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use again::LastPress;
use alerts::{AlertSettings, Alerts};
use appraisal::Appraisal;
use combat::Combat;
pub use dialogue::Replies;
pub use hold::FIRST_REPEAT;
use hold::Hold;
use login::AutoLogin;
pub use login::{Credentials, LinkFailure, Target};
use maps::{Found, Maps, Query};
pub use perform::{Response, Source};
pub use prediction::Predict;
use prediction::Prediction;
use profile::{Change, Profile};
pub use shipped_scripts::ShippedScript;
use sounds::Captions;
pub use sounds::{Caption, SoundSettings};
use travel::Journey;
use trouble::Trouble;

use crate::action::{Action, Count};
use crate::client::{self, Client, CommandQueue, Latch, Phase, Redraw, ScriptId};
use crate::faces::{Classifier, Sighting};
use crate::protocol::passwords::without_party_password;
use crate::protocol::{
    Address, Channel, Extent, ItemFlags, Message, Point, Request, Sound, Tag, Topic,
};
use crate::script::{ScriptFile, Scripts};
use crate::text::Text;
use crate::world::World;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Client(client::Event),
    Connect(Address),
    Disconnect,
    /// The profile has changed, and the change is to be saved.
    Save(Change),
    Chat(Text),
    Bell,
    /// A sound to play.
    Play(Sound),
    /// A sound has been put into words, which are in the message log too.
    Caption(Caption),
    Died,
    /// The character is on another map, so earlier places mean nothing.
    NewMap,
    /// The account lacks the character that was to be played.
    NoCharacter(Text),
    /// The player has sent this command, which may have a long answer. The text is empty for an item verb.
    Sent(Text),
    /// Travel, a rest or a turn of fighting has ended or has stopped short, perhaps with a sentence that says why.
    TravelEnded(Result<String, String>),
    /// For the store of maps. Its reply goes to [`Game::handle_maps_reply`].
    Maps(maps::Request),
    /// What is remembered of this map, known of its creatures or aimed at has changed.
    Remembered,
    /// The results of `find` or `places`, nearest first.
    Found(Query, Vec<Found>),
    /// [`Game::trouble`] has changed.
    Trouble,
    /// The game has been interrupted by trouble with the link, for this reason.
    Interrupted(String),
    /// [`Game::predicted_place`] has changed with no packet.
    Predicted,
    /// A script asks for an action whose effect depends on the front end.
    Requested(Source, Action),
}

#[derive(Default)]
pub struct Options {
    pub target: Option<Target>,
    pub credentials: Credentials,
    pub profile: Profile,
    pub alerts: AlertSettings,
    pub sounds: SoundSettings,
    /// A guest may neither run programs nor change files.
    pub kiosk: bool,
    /// Whether buildings in view are looked at for their names.
    pub asks_for_names: bool,
    pub predict: Predict,
}

pub struct Game {
    client: Client,
    classifier: Classifier,
    scripts: Scripts,
    keymap_scripts: Vec<ScriptFile>,
    target: Option<Target>,
    credentials: Credentials,
    auto_login: AutoLogin,
    link_failure: Option<LinkFailure>,
    profile: Profile,
    kiosk: bool,
    alerts: Alerts,
    sound_settings: SoundSettings,
    captions: Captions,
    appraisal: Appraisal,
    replies: Replies,
    hold: Hold,
    maps: Maps,
    /// The size of the ship or wagon that the player is aboard.
    vessel: Option<Extent>,
    journey: Option<Journey>,
    /// Counts the journeys, so that one does not take a reply that was meant for another.
    journeys: u32,
    /// What `resume` travels to.
    last_target: Option<travel::Target>,
    has_unfinished_journey: bool,
    /// Where a creature has kept exploring from starting, and since when it has struck no blow.
    neighbour: Option<(Point, Instant)>,
    /// The Lua function that waits for the journey's end.
    traveller: Option<ScriptId>,
    combat: Combat,
    last_press: LastPress,
    count: Count,
    /// A run or shot that was asked for without a direction. The next step gives it one.
    armed: Option<Latch>,
    /// The lines of the macro that is being recorded.
    macro_lines: Option<Vec<String>>,
    /// Locks that an external script has changed, until the server confirms the change.
    pending_locks: HashMap<(ScriptId, Tag), bool>,
    /// The carried container that was last applied, and its flags, until the server changes them.
    applied_container: Option<(Tag, ItemFlags)>,
    last_read: u64,
    visit: u32,
    trouble: Trouble,
    prediction: Prediction,
    events: VecDeque<Event>,
}

impl Game {
    pub fn new(client: Client, scripts: Scripts, options: Options) -> Self {
        let Options {
            target,
            credentials,
            profile,
            alerts,
            sounds,
            kiosk,
            asks_for_names,
            predict,
        } = options;
        Self {
            classifier: Classifier::new(client.atlas().clone()),
            client,
            scripts,
            keymap_scripts: Vec::new(),
            target,
            credentials,
            auto_login: AutoLogin::Off,
            link_failure: None,
            profile,
            kiosk,
            alerts: Alerts::new(alerts),
            sound_settings: sounds,
            captions: Captions::default(),
            appraisal: Appraisal::new(!asks_for_names),
            replies: Replies::default(),
            hold: Hold::default(),
            maps: Maps::new(asks_for_names),
            vessel: None,
            journey: None,
            journeys: 0,
            last_target: None,
            has_unfinished_journey: false,
            neighbour: None,
            traveller: None,
            combat: Combat::default(),
            last_press: LastPress::default(),
            count: Count::default(),
            armed: None,
            macro_lines: None,
            pending_locks: HashMap::new(),
            applied_container: None,
            last_read: 0,
            visit: 0,
            trouble: Trouble::default(),
            prediction: Prediction::new(predict),
            events: VecDeque::new(),
        }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn world(&self) -> &World {
        &self.client.world
    }

    pub fn alerts(&self) -> &Alerts {
        &self.alerts
    }

    pub fn replies(&self) -> &Replies {
        &self.replies
    }

    /// The creatures, exits and items in view, nearest first.
    pub fn in_view(&mut self) -> Vec<Sighting> {
        self.classifier.sightings(&self.client.world.map, &self.client.world.faces)
    }

    pub fn is_kiosk(&self) -> bool {
        self.kiosk
    }

    pub fn is_travelling(&self) -> bool {
        self.journey.is_some()
    }

    /// The serial of the newest message at the time of the player's last action.
    pub fn last_read(&self) -> u64 {
        self.last_read
    }

    /// Whether anything that the player has started is still under way.
    pub fn is_busy(&self) -> bool {
        let queue = &self.client.queue;
        !queue.is_idle()
            || queue.latch().is_some()
            || self.is_travelling()
            || self.combat.is_busy()
            || self.maps.is_busy()
            || self.appraisal.is_busy()
            || self.client.awaits_report()
            || self.scripts.lua.is_calling()
    }

    pub fn inform(&mut self, text: &str) {
        self.client.print(Message::BLUE, text);
    }

    pub fn warn(&mut self, text: &str) {
        self.client.print(Message::RED, text);
    }

    /// Changes the client directly, as for a connect or a disconnect, and then handles the effects.
    pub fn with_client(&mut self, now: Instant, change: impl FnOnce(&mut Client)) {
        change(&mut self.client);
        self.update(now);
    }

    pub fn pngs_mut(&mut self) -> &mut client::Pngs {
        &mut self.client.pngs
    }

    /// Lets the relay's link take the commands that the queue forwards.
    pub fn queue_mut(&mut self) -> &mut CommandQueue {
        &mut self.client.queue
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) -> Redraw {
        self.scripts.programs.handle_packet(packet, &self.client);
        let redraw = self.client.handle_packet(packet, now);
        self.update(now);
        redraw
    }

    /// Call once in each turn of the loop, after its packets and input.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.client.handle_timeout(now);
        while let Some(packet) = self.client.poll_own_packet(now) {
            self.handle_packet(&packet, now);
        }
        if self.hold.release_at.is_some_and(|at| at <= now) {
            self.release();
        }
        self.advance_appraisal(now);
        self.run_lua(now);
        self.handle_maps_timeout(now);
        self.update(now);
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let travel = self.journey.as_ref().and_then(Journey::poll_timeout);
        let (lua, maps) = (self.scripts.lua.poll_timeout(), self.maps.poll_timeout());
        let (client, prediction) = (self.client.poll_timeout(), self.prediction.poll_timeout());
        let combat = self.combat.poll_timeout();
        let deadlines = [client, prediction, self.hold.release_at, travel, combat, lua, maps];
        deadlines.into_iter().flatten().chain(self.appraisal.poll_timeout()).min()
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        self.guard_next_step();
        let request = self
            .client
            .poll_request(now)
            .or_else(|| self.ask_about_items(now).then(|| self.client.poll_request(now))?)?;
        if matches!(request, Request::Command { .. }) {
            self.request_ticks(now);
            self.predict(now);
        }
        self.scripts.programs.handle_request(&request, &self.client);
        self.handle_maps_request(&request, now);
        self.handle_item_request(&request, now);
        Some(request)
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Handles the client's events, and advances external scripts, alerts and travel.
    fn update(&mut self, now: Instant) {
        while let Some(event) = self.client.poll_event() {
            match event {
                client::Event::Heard(sound) => self.handle_sound(sound, now),
                _ if self.client.is_spectator() => {}
                _ => self.handle_client_event(event, now),
            }
        }
        self.check_trouble();
        self.scripts.programs.advance(&mut self.client);
        self.request_ticks(now);
        self.request_sounds();
        self.forget_confirmed_changes();
        let world = &self.client.world;
        self.events.extend(self.alerts.should_ring(world).then_some(Event::Bell));
        let visit = world.map.visit();
        if !world.map.is_incomplete() && std::mem::replace(&mut self.visit, visit) != visit {
            self.events.push_back(Event::NewMap);
        }
        self.notice_vessel();
        self.update_maps(now);
        self.follow_creatures();
        self.advance_travel(now);
        self.advance_combat(now);
        self.predict(now);
    }

    fn request_ticks(&mut self, now: Instant) {
        self.client.want_ticks(self.scripts.programs.watch_ticks() || self.client.needs_ticks(now));
    }

    fn handle_client_event(&mut self, event: client::Event, now: Instant) {
        match event {
            client::Event::Refused(failure) => {
                let failure = self.filter_refusal(failure, now);
                return self.events.extend(failure.map(client::Event::Refused).map(Event::Client));
            }
            client::Event::Looked(place, names) => return self.handle_looked(place, names, now),
            client::Event::Acknowledged(command) => {
                self.follow_party(&command);
                return self.handle_acknowledged(command, now);
            }
            _ => {}
        }
        self.events.push_back(Event::Client(event.clone()));
        match event {
            client::Event::Connected => self.classifier.use_atlas(self.client.atlas().clone()),
            client::Event::Entered(phase) => self.enter(phase, now),
            client::Event::Asked if self.is_travelling() || self.combat.is_busy() => {
                self.end_journey(Err("The server asks a question.".into()))
            }
            client::Event::Said(message) => self.handle_message(&message, now),
            client::Event::Failed(_) => self.end_connection(),
            _ => {}
        }
    }

    fn enter(&mut self, phase: Phase, now: Instant) {
        self.stop_travel("The character has left the game.");
        (self.armed, self.prediction.is_confused) = (None, false);
        (self.combat, self.last_press) = Default::default();
        self.vessel = None;
        self.end_visit();
        self.classifier.forget_faces();
        if matches!(phase, Phase::LoggedOut | Phase::Answering | Phase::Playing) {
            self.open_maps();
        }
        match phase {
            Phase::Playing => self.start_programs(),
            _ => self.leave_character(),
        }
        self.continue_login(phase, now);
    }

    fn handle_message(&mut self, message: &Message, now: Instant) {
        self.read_sign(message, now);
        self.note_hindrance(message);
        self.note_blows(message);
        self.neighbour.take_if(|_| message.topic == Topic::WAS_HIT);
        self.journey
            .iter_mut()
            .filter(|_| message.topic.is_effort())
            .for_each(Journey::handle_effort);
        let world = &self.client.world;
        let masked = without_party_password(&message.plain_text())
            .map(|text| Message { topic: message.topic, ..Message::local(message.colour, &text) });
        let masked = masked.as_ref().unwrap_or(message);
        self.scripts.lua.handle_message(masked);
        self.replies.handle_message(message, world.messages.latest());
        let death = self.alerts.explain_death(message, world, now);
        let settings = self.alerts.settings;
        if message.is_tell() && settings.bell_on_tell || death.is_some() && settings.bell_on_warning
        {
            self.events.push_back(Event::Bell);
        }
        if message.topic.channel() == Channel::Chat {
            self.events.push_back(Event::Chat(masked.plain_text().into()));
        }
        if let Some(explanation) = death {
            self.stop_travel("You have died.");
            self.doubt_departure();
            self.prediction.is_confused = false;
            self.appraisal.cancel();
            self.client.queue.cancel_all();
            self.scripts.lua.cancel(&mut self.client);
            let explanation = Message::local(Message::RED, &explanation);
            self.client.world.messages.push(Message { topic: Topic::EXPLANATION, ..explanation });
            self.events.push_back(Event::Died);
        }
    }
}
