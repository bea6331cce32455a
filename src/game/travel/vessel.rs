//! Tells whether the player is aboard a ship or a wagon.
//!
//! The server does not say. But its list of the ground is then the vessel and its cargo, with no floor.

use crate::game::Game;
use crate::protocol::Tag;
use crate::world::faces::Sprite;

/// The lowest layer of fixed things.
const FIXED_LAYER: usize = 1;

impl Game {
    /// Call after each packet.
    pub(in crate::game) fn notice_vessel(&mut self) {
        let world = &self.client.world;
        let mut listed = world.items.at(Tag::GROUND).filter(|item| !item.is_next_page());
        // The list is emptied before it is sent anew.
        let Some(first) = listed.next() else { return };
        let look = self.classifier.look(&world.faces, Sprite::Face(first.face), FIXED_LAYER);
        let is_aboard = look.kind == "ship" && listed.all(|item| item.weight.is_some());
        self.vessel = is_aboard.then_some(look.size);
    }
}

#[cfg(test)]
mod tests {
    use crate::game::tests::Play;
    use crate::game::travel::tests::yard;
    use crate::world::marks::Mark;

    const PORT: [&str; 3] = ["@.Vw.ww..", "..ww.ww..", "..wwwww.."];

    #[test]
    fn travel_to_a_ship_ends_on_its_deck() {
        let mut play = Play::on(yard(&PORT));
        assert!(play.goes(2, 0).is_ok());
        assert_eq!((play.here().1, play.game.vessel), (2, None));
    }

    #[test]
    fn travel_aboard_keeps_to_the_water_and_is_on_foot_again_afterwards() {
        let mut play = Play::on(yard(&PORT));
        assert!(play.goes(2, 0).is_ok());
        play.does("apply").trodden();
        assert!(play.goes(5, 0).is_ok());
        assert!(play.goes(8, 0).unwrap_err().contains("as near as you can get aboard"));
        assert_eq!(play.trodden(), "wwwww");
        assert!(play.does("apply").goes(8, 0).is_ok());
    }

    #[test]
    fn water_that_stops_a_ship_is_not_marked() {
        let mut play = Play::on(yard(&["@Vwwww"]));
        assert!(play.goes(1, 0).is_ok());
        play.does("apply").land().symbols.retain(|(_, place), _| place.x != 3);
        assert!(play.goes(5, 0).is_err());
        assert!(play.game.world().map.marks().iter().all(|(_, mark, _)| mark != Mark::Blocked));
    }
}
