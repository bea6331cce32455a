//! Low health, low food, and death.

use std::time::{Duration, Instant};

use crate::protocol::{Message, Stat, Topic};
use crate::world::World;

/// Messages this close together belong to one event.
const EVENT_WINDOW: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlertSettings {
    /// In percent of the maximum.
    pub low_health: u32,
    /// The share of health below which `fight` and `shoot` refuse.
    pub fight_health: u32,
    pub low_food: u32,
    pub bell_on_warning: bool,
    pub bell_on_tell: bool,
    /// `None` follows `bell_on_warning`.
    pub bell_on_hunger: Option<bool>,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self {
            low_health: 35,
            fight_health: 35,
            low_food: 100,
            bell_on_warning: true,
            bell_on_tell: false,
            bell_on_hunger: None,
        }
    }
}

#[derive(Default)]
pub struct Alerts {
    pub settings: AlertSettings,
    /// Whether health and food were low at the last check.
    were_low: [bool; 2],
    /// The latest message that could explain a death, and when it came.
    last_hit: Option<(String, Instant)>,
    died_at: Option<Instant>,
    /// When the server's news last named the character as a victim.
    killed_at: Option<Instant>,
}

impl Alerts {
    pub fn new(settings: AlertSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    fn are_low(&self, world: &World) -> [bool; 2] {
        let stat = |stat: Stat| world.stats.get(stat);
        let AlertSettings { low_health, low_food, .. } = self.settings;
        let (health, food) = (i64::from(low_health), i64::from(low_food));
        // Until the first stats have come, everything is 0.
        let is_alive = stat(Stat::MAX_HP) > 0;
        [
            is_alive && health > 0 && stat(Stat::HP) * 100 <= stat(Stat::MAX_HP) * health,
            is_alive && food > 0 && stat(Stat::FOOD) <= food,
        ]
    }

    pub fn banner(&self, world: &World) -> Option<&'static str> {
        match self.are_low(world) {
            [true, true] => Some("LOW HEALTH AND FOOD"),
            [true, false] => Some("LOW HEALTH"),
            [false, true] => Some("LOW FOOD"),
            [false, false] => None,
        }
    }

    pub(super) fn is_too_hurt_to_fight(&self, world: &World) -> bool {
        let least = world.stats.get(Stat::MAX_HP) * i64::from(self.settings.fight_health);
        world.stats.get(Stat::HP) * 100 < least
    }

    pub fn is_hungry(&self, world: &World) -> bool {
        self.are_low(world)[1]
    }

    pub fn rings_for_hunger(&self) -> bool {
        self.settings.bell_on_hunger.unwrap_or(self.settings.bell_on_warning)
    }

    /// Whether a warning that rings the bell has begun since the last call.
    pub(super) fn should_ring(&mut self, world: &World) -> bool {
        let are_low @ [is_hurt, is_hungry] = self.are_low(world);
        let [was_hurt, was_hungry] = std::mem::replace(&mut self.were_low, are_low);
        is_hurt && !was_hurt && self.settings.bell_on_warning
            || is_hungry && !was_hungry && self.rings_for_hunger()
    }

    /// If `message` announces the character's death, returns its likely cause and what happens next.
    pub(super) fn explain_death(
        &mut self,
        message: &Message,
        world: &World,
        now: Instant,
    ) -> Option<String> {
        let text = message.plain_text();
        let name = world.player.name.as_str();
        let names_the_killer = message.topic == Topic::PLAYER_NEWS && victim(&text) == Some(name);
        if message.topic == Topic::WAS_HIT || names_the_killer {
            self.last_hit = Some((text.clone(), now));
        }
        self.killed_at = names_the_killer.then_some(now).or(self.killed_at);
        // Where death is permanent, every player hears of it, under the same topic. Server 1.75 sends
        // random bytes in place of that text, so only the news of the killing says whose death it is.
        let subject = text.split(' ').next().unwrap_or_default();
        let is_private = subject.eq_ignore_ascii_case("you");
        let was_killed = self.killed_at.is_some_and(|at| now < at + EVENT_WINDOW);
        if message.topic != Topic::DIED
            || !(is_private || subject == name || was_killed)
            || self.died_at.replace(now).is_some_and(|earlier| now < earlier + EVENT_WINDOW)
        {
            return None;
        }
        let cause = match self.last_hit.take().filter(|&(_, at)| now < at + EVENT_WINDOW) {
            Some((blow, _)) => blow,
            None if world.stats.get(Stat::FOOD) <= 0 => "you had run out of food.".into(),
            None => "no blow, so perhaps poison, disease or the ground you stood on.".into(),
        };
        Some(match is_private {
            false => {
                format!("The cause of your death: {cause}\nOn this server, death is permanent.")
            }
            true if text.contains("defeated") => {
                format!("The cause of your defeat: {cause}\nIn an arena, you lose nothing by it.")
            }
            true => format!(
                "The cause of your death: {cause}\nOn most servers you wake at your last save bed with all that you \
                 carried, but with less experience and a drained stat, which a potion of life restores."
            ),
        })
    }
}

/// Who was killed, in news such as `orc killed hostile Vera in hand to hand combat.`
fn victim(news: &str) -> Option<&str> {
    let rest = news.split_once(" killed ")?.1;
    rest.strip_prefix("hostile ").unwrap_or(rest).split([' ', '.']).next()
}
