//! The options that client and server have agreed on, which decide how map packets are decoded.
//!
//! They are inferred from the packets of both sides, so a client, a relay and a replay agree.

use std::collections::VecDeque;

use super::Handled;
use crate::protocol::classic_map::{decode_map, decode_map1};
use crate::protocol::handshake::{MapCommand, Setup};
use crate::protocol::map::decode_map2;
use crate::protocol::{Dialect, Extent, Packing, Reader, split_command};
use crate::world::World;
use crate::world::map::{DEFAULT_VIEW, Map};

/// Unanswered requests for a view size. A client has one or two.
const MAX_ASKED: usize = 16;

#[derive(Debug, Default)]
pub struct Negotiated {
    pub packing: Packing,
    pub dialect: Dialect,
    granted_map: Option<MapCommand>,
    is_new_map_granted: bool,
    has_accounts: bool,
    /// `None` for a size that no server would accept.
    asked_views: VecDeque<Option<Extent>>,
}

impl Negotiated {
    /// Known once the first `setup` is answered.
    pub fn has_accounts(&self) -> bool {
        self.has_accounts
    }

    pub fn map_command(&self) -> MapCommand {
        let usual = if self.dialect.is_classic() { MapCommand::Map } else { MapCommand::Map2 };
        self.granted_map.unwrap_or(usual)
    }

    /// Notes the view size that a `setup` of the client's asks for.
    pub fn handle_sent(&mut self, packet: &[u8]) {
        let (command, mut body) = split_command(packet);
        let names_size = || packet.split(|&byte| byte == b' ').any(|word| word == b"mapsize");
        if command == b"setup" && names_size() && self.asked_views.len() < MAX_ASKED {
            self.asked_views.push_back(Setup::decode(&mut body).ok().and_then(|setup| setup.view));
        }
    }

    /// Gives the largest view allowed, if the one that was asked for is refused.
    pub fn handle_setup(&mut self, setup: &Setup, map: &mut Map) -> Option<Extent> {
        self.granted_map = setup.map_command.or(self.granted_map);
        self.is_new_map_granted |= setup.announces_new_maps;
        self.has_accounts |= setup.login_method.is_some_and(|method| method > 0);
        let answers_size = setup.view.is_some() || setup.refuses("mapsize");
        let asked = self.asked_views.pop_front_if(|_| answers_size);
        let view = setup.view?;
        let is_classic = self.dialect.is_classic();
        if !is_classic {
            map.confirm_view(view);
        }
        // A refusal names a size too, so it may show only by differing from the request.
        if setup.is_view_refused || !asked.map_or(is_classic, |asked| asked == Some(view)) {
            return Some(view);
        }
        if !self.has_accounts && map.view() != view {
            map.resize(view);
        }
        // The positions of `map` cannot address more, so the server goes over to `map1` unasked.
        let is_large = view.width > DEFAULT_VIEW.width || view.height > DEFAULT_VIEW.height;
        if is_large && self.map_command() == MapCommand::Map {
            self.granted_map = Some(MapCommand::Map1);
        }
        None
    }

    /// A relay sends `map2` whatever the server does, so the command says nothing of the dialect.
    pub fn handle_map(&self, command: MapCommand, body: &mut Reader, world: &mut World) -> Handled {
        let changes = match command {
            MapCommand::Map => decode_map(body, world.map.view(), self.packing),
            MapCommand::Map1 => decode_map1(body),
            MapCommand::Map2 => decode_map2(body),
        }?;
        match self.dialect.is_classic() && !self.is_new_map_granted {
            true => world.map.apply_unannounced(changes, &world.faces),
            false => world.map.apply(changes, &world.faces),
        }
        // The command that the server really uses overrides the negotiated one.
        if command != MapCommand::Map2 {
            world.faces.use_map_command(command);
        }
        Ok(())
    }
}
