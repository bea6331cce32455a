//! From the server's greeting to the start of the login: what is asked for, and the view's size.

use std::time::{Duration, Instant};

use super::{Client, Phase, Role};
use crate::protocol::handshake::{MAX_VIEW_SIDE, MapCommand, Setup};
use crate::protocol::{Dialect, Extent, Message, Request, Secrets};

/// Each option is one that servers with accounts know, at a level that we can parse.
/// A view of 0x0 changes nothing, and is answered with the largest size allowed.
/// `sound2 2` asks for the names of tunes, which are the only sign of a step onto an adjoining map.
const OPTIONS: &str = "map2cmd 1 darkness 1 spellmon 2 facecache 1 want_pickup 1 notifications 3 \
                       extended_stats 1 num_look_objects 50 sound2 2 mapsize 0x0";

/// Never `map2cmd`, by which servers of 2002 mean something else.
const CLASSIC_OPTIONS: &str = "map1acmd 1 facecache 1 itemcmd 2 exp64 1 newmapcmd 1 darkness 1";

/// How long after a command ticks stay on for the sake of the next.
const TICKS_AFTER_COMMAND: Duration = Duration::from_secs(3);

const MIN_VIEW_SIDE: u16 = 9;

/// How to log in where the server has accounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum LoginMethod {
    #[default]
    Account,
    /// The server asks for a character's name and password.
    Query,
}

impl Client {
    pub(super) fn handle_greeting(&mut self, dialect: Dialect, now: Instant) {
        self.negotiated.dialect = dialect;
        self.world.faces.use_map_command(self.negotiated.map_command());
        self.enter(Phase::Negotiating);
        self.requests.push_back(Request::Version(dialect.answer()));
        let wants_account =
            dialect.may_have_accounts() && self.login_method == LoginMethod::Account;
        if !dialect.has_setup() {
            self.ask_for_face_names();
            self.join(now);
        } else if dialect.is_classic() {
            self.ask(Request::Setup(CLASSIC_OPTIONS.into()), now);
        } else {
            let method = if wants_account { 2 } else { 0 };
            self.ask(Request::Setup(format!("loginmethod {method} {OPTIONS}")), now);
        }
        // The server answers once a tick, so these do not wait for its answer to the setup.
        self.loader.start(dialect, wants_account);
    }

    pub(super) fn handle_setup(&mut self, setup: &Setup, now: Instant) {
        let largest_view = self.negotiated.handle_setup(setup, &mut self.world.map);
        self.world.faces.use_map_command(self.negotiated.map_command());
        if self.phase != Phase::Negotiating || self.has_joined {
            return;
        }
        if !setup.refused.is_empty() {
            log::info!("the server does not know these options: {:?}", setup.refused);
        }
        if self.dialect().is_classic() {
            return self.negotiate_classic(setup, largest_view, now);
        }
        self.largest_view = setup.view;
        self.negotiate_view();
        match setup.login_method {
            Some(2) => {
                self.enter(Phase::Loading);
                self.check_loading();
            }
            Some(1) => self.fail(
                "this server has only an early form of accounts. Try `--login query`.".into(),
            ),
            _ => self.join(now),
        }
    }

    /// Sends one request at a time, since each depends on the answer to the last.
    fn negotiate_classic(&mut self, setup: &Setup, largest_view: Option<Extent>, now: Instant) {
        if setup.refuses("facecache") {
            self.ask_for_face_names();
        }
        if setup.refuses("map1acmd") {
            return self.ask(Request::Setup("map1cmd 1".into()), now);
        }
        let limit = match (self.asked_view, self.largest_view) {
            _ if self.negotiated.map_command() == MapCommand::Map => None,
            (None, _) => Some(Extent::new(MAX_VIEW_SIDE, MAX_VIEW_SIDE)),
            (Some(_), None) => largest_view,
            (Some(_), Some(_)) => None,
        };
        self.largest_view = largest_view;
        match limit.and_then(|limit| self.next_view(limit)) {
            Some(view) => self.ask(Request::ViewSize(view), now),
            None => self.join(now),
        }
    }

    fn ask_for_face_names(&mut self) {
        let request = Request::FaceNames { png: self.dialect().has_png() };
        if self.dialect().knows(&request.encode(Secrets::Mask)) {
            self.requests.push_back(request);
        }
    }

    fn join(&mut self, now: Instant) {
        self.has_joined = true;
        self.loader.make_all_optional();
        self.ask(Request::AddMe, now);
    }

    /// Asks for a view of this size, or the nearest that the server allows.
    pub fn want_view(&mut self, view: Extent) {
        let earlier = self.wanted_view.replace(view);
        if !self.dialect().is_classic() {
            return self.negotiate_view();
        }
        // What a classic server makes of a new size in play is not known.
        if self.has_joined && earlier.is_some_and(|earlier| earlier != view) {
            let Extent { width, height } = self.world.map.view();
            self.warn_unsupported(&format!("This server keeps the view at {width}x{height}."));
        }
    }

    /// 1.75 leaves Nagle's algorithm on, so most of each answer waits a round trip for our TCP
    /// acknowledgement. It sends all that waits along with a tick. Servers that announce 1030 need no such help.
    pub fn needs_ticks(&self, now: Instant) -> bool {
        let is_acting = self.last_command.is_some_and(|at| now < at + TICKS_AFTER_COMMAND);
        let delays_packets =
            self.is_in_step_with_server() && self.dialect().server_to_client < 1030;
        is_acting && delays_packets && self.queue.pace.is_slow()
    }

    /// Ticks wake the client eight times a second, so they come only while they are wanted.
    pub fn want_ticks(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.gets_ticks, wanted) != wanted {
            let lack = "This server sends no ticks for scripts to watch.";
            self.switch_option(Request::Ticks, wanted, lack);
        }
    }

    /// Call only in play: earlier, the answer could be taken for that to the first `setup`.
    pub fn want_sounds(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.gets_sounds, wanted) != wanted {
            let lack = "This server is too old to name its sounds, so there are none.";
            self.switch_option(Request::Sounds, wanted, lack);
        }
    }

    /// A classic server has no options, so wanting one gives the warning `lack` instead.
    fn switch_option(&mut self, request: fn(bool) -> Request, wanted: bool, lack: &str) {
        if !self.dialect().is_classic() {
            self.requests.push_back(request(wanted));
        } else if wanted {
            self.warn_unsupported(lack);
        }
    }

    fn warn_unsupported(&mut self, lack: &str) {
        if self.role == Role::Player {
            self.print(Message::BLUE, lack);
        }
    }

    fn negotiate_view(&mut self) {
        let view = self.largest_view.and_then(|largest| self.next_view(largest));
        self.requests.extend(view.map(Request::ViewSize));
    }

    /// The size to ask for, unless it has been asked for already.
    fn next_view(&mut self, largest: Extent) -> Option<Extent> {
        let wanted = self.wanted_view?;
        let side = |wanted: u16, largest: u16| wanted.max(MIN_VIEW_SIDE).min(largest);
        let view =
            Extent::new(side(wanted.width, largest.width), side(wanted.height, largest.height));
        (self.asked_view.replace(view) != Some(view)).then_some(view)
    }
}
