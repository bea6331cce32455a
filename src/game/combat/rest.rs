//! Waits, and perhaps prays, until health, mana and grace are full.

use crate::faces::Sighting;
use crate::game::travel::Lookout;
use crate::protocol::Stat;
use crate::world::World;

/// Each prayer brings a point of grace, though the news of it may come late.
const MAX_FRUITLESS_PRAYERS: u8 = 5;

pub struct Rest {
    prays: bool,
    lookout: Lookout,
    grace: i64,
    fruitless_prayers: u8,
}

pub enum Next {
    Wait,
    Pray,
    End(Result<String, String>),
}

/// A server that lists no skills leaves it open.
fn can_pray(world: &World) -> bool {
    let skills = world.known_skills();
    skills.is_empty() || skills.iter().any(|(_, name, _)| name.as_str() == "praying")
}

impl Rest {
    pub fn new(prays: bool, world: &World, sightings: &[Sighting]) -> Self {
        let (lookout, grace) = (Lookout::new(world, sightings), world.stats.get(Stat::GRACE));
        Self { prays: prays && can_pray(world), lookout, grace, fruitless_prayers: 0 }
    }

    pub fn advance(&mut self, world: &World, sightings: &[Sighting], is_idle: bool) -> Next {
        let stat = |stat| world.stats.get(stat);
        let (grace, max_grace) = (stat(Stat::GRACE), stat(Stat::MAX_GRACE));
        if std::mem::replace(&mut self.grace, grace) < grace {
            self.fruitless_prayers = 0;
        }
        let is_rested =
            stat(Stat::HP) >= stat(Stat::MAX_HP) && stat(Stat::MANA) >= stat(Stat::MAX_MANA);
        Next::End(match self.lookout.alarm(sightings) {
            _ if self.lookout.is_hurt(world) => Err("You are hurt.".into()),
            Some(alarm) => Err(alarm),
            None if is_rested && grace >= max_grace => Ok("You are fully rested.".into()),
            None if is_rested && !self.prays && grace >= max_grace / 2 => {
                Ok(match can_pray(world) {
                    true => {
                        "You are rested. Only prayer fills the rest of your grace: `rest pray`."
                    }
                    false => "You are rested.",
                }
                .into())
            }
            None if !self.prays || grace >= max_grace || !is_idle => return Next::Wait,
            None if self.fruitless_prayers >= MAX_FRUITLESS_PRAYERS => {
                Err("Praying brings you no grace.".into())
            }
            None => {
                self.fruitless_prayers += 1;
                return Next::Pray;
            }
        })
    }
}
