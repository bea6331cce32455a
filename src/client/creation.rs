//! A character that is being designed, and a sensible spread of its stat points.

use crate::protocol::info::{Choice, Origin};
use crate::protocol::{Character, NewCharacter, Stat};
use crate::text::Text;
use crate::world::rules::Rules;

/// Easy defaults for a newcomer, used if the server offers them.
const DEFAULT_RACE: &str = "human_player";
const DEFAULT_CLASS: &str = "warrior_class";
const DEFAULT_MAP: &str = "map_beginners_house";

/// Indices into the lists of [`Rules`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    pub race: usize,
    pub class: usize,
    pub start_map: usize,
    /// One answer for each of [`Draft::choices`].
    pub answers: Vec<usize>,
    /// One value for each of the rules' stat names, before bonuses.
    pub points: Vec<i16>,
}

impl Draft {
    pub fn new(rules: &Rules) -> Self {
        let index = |list: &[Origin], archetype: &str| {
            list.iter().position(|origin| origin.archetype.as_str() == archetype).unwrap_or(0)
        };
        let mut draft = Self {
            race: index(&rules.races, DEFAULT_RACE),
            class: index(&rules.classes, DEFAULT_CLASS),
            start_map: index(&rules.start_maps, DEFAULT_MAP),
            ..Self::default()
        };
        draft.reset_answers(rules);
        draft.spread_points(rules);
        draft
    }

    fn race_and_class<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = &'a Origin> + use<'a> {
        rules.races.get(self.race).into_iter().chain(rules.classes.get(self.class))
    }

    pub fn choices<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = &'a Choice> + use<'a> {
        self.race_and_class(rules).flat_map(|origin| &origin.choices)
    }

    pub fn reset_answers(&mut self, rules: &Rules) {
        self.answers = vec![0; self.choices(rules).count()];
    }

    /// What race and class add to the stat of this name.
    pub fn bonus(&self, stat_name: &str, rules: &Rules) -> i32 {
        self.race_and_class(rules).map(|origin| bonus(origin, stat_name)).sum()
    }

    pub fn points_left(&self, rules: &Rules) -> i32 {
        i32::from(rules.points.points) - self.points.iter().copied().map(i32::from).sum::<i32>()
    }

    /// Changes one stat by a point, if the rules allow it.
    pub fn adjust(&mut self, stat: usize, change: i16, rules: &Rules) {
        let affordable = self.points_left(rules) >= i32::from(change);
        if let Some(points) = self.points.get_mut(stat)
            && affordable
            && rules.points.range.contains(&(*points + change))
        {
            *points += change;
        }
    }

    /// Deals the points out one at a time, each to the stat that is furthest below its share.
    pub fn spread_points(&mut self, rules: &Rules) {
        let (names, range) = (&rules.points.stat_names, &rules.points.range);
        let shares: Vec<i32> = names.iter().map(|name| self.share(name, rules)).collect();
        // The server refuses a stat that bonuses take below 1.
        let minimum = |name: &Text| {
            let needed = i16::try_from(1 - self.bonus(name, rules)).unwrap_or(0);
            needed.max(*range.start()).min(*range.end())
        };
        self.points = names.iter().map(minimum).collect();
        for _ in 0..self.points_left(rules) {
            let open =
                self.points.iter_mut().zip(&shares).filter(|(points, _)| **points < *range.end());
            let neediest = open.min_by_key(|(points, share)| i32::from(**points) * 1000 / *share);
            if let Some((points, _)) = neediest {
                *points += 1;
            }
        }
    }

    /// A stat's weight. Every class needs health and speed, and its bonuses show what else it needs.
    fn share(&self, stat_name: &str, rules: &Rules) -> i32 {
        let class_bonus =
            |name: &str| rules.classes.get(self.class).map_or(0, |class| bonus(class, name));
        let base = match stat_name {
            "Str" | "Con" => 16,
            "Dex" => 15,
            "Cha" => 6,
            _ => 9,
        };
        let casts_with_it =
            matches!(stat_name, "Int" | "Wis" | "Pow") && class_bonus(stat_name) > 0;
        base + class_bonus(stat_name).clamp(-2, 3) + if casts_with_it { 6 } else { 0 }
    }

    pub(super) fn request(&self, name: &Text, rules: &Rules) -> NewCharacter {
        let origins = [
            ("race", rules.races.get(self.race)),
            ("class", rules.classes.get(self.class)),
            ("starting_map", rules.start_maps.get(self.start_map)),
        ];
        let field =
            |(key, origin): (_, Option<&Origin>)| Some(format!("{key} {}", origin?.archetype));
        let points = rules.points.stat_names.iter().zip(&self.points);
        let points = points.map(|(stat, points)| format!("{stat} {points}"));
        let answers = self.choices(rules).zip(&self.answers).filter_map(|(choice, &answer)| {
            Some(format!("choice {} {}", choice.key, choice.options.get(answer)?.0))
        });
        let fields = origins.into_iter().filter_map(field).chain(points).chain(answers);
        NewCharacter { name: name.clone(), fields: fields.collect() }
    }

    pub(super) fn describe(&self, name: &Text, rules: &Rules) -> Character {
        let name_of = |origin: Option<&Origin>| origin.map(|origin| origin.name.clone());
        Character {
            name: name.clone(),
            race: name_of(rules.races.get(self.race)).unwrap_or_default(),
            class: name_of(rules.classes.get(self.class)).unwrap_or_default(),
            ..Character::default()
        }
    }
}

fn bonus(origin: &Origin, stat_name: &str) -> i32 {
    let named = Stat::NAMED.iter().find(|(_, name)| name.eq_ignore_ascii_case(stat_name));
    let bonus = named.and_then(|(named, _)| origin.bonuses.iter().find(|(stat, _)| stat == named));
    bonus.map_or(0, |&(_, bonus)| bonus.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::info::PointRules;

    fn rules(race: &[(Stat, i16)], class: &[(Stat, i16)]) -> Rules {
        let origin =
            |bonuses: &[_]| vec![Origin { bonuses: bonuses.to_vec(), ..Origin::default() }];
        let stat_names = ["Str", "Dex", "Con", "Wis", "Cha", "Int", "Pow"].map(Text::from).to_vec();
        Rules {
            races: origin(race),
            classes: origin(class),
            points: PointRules { points: 84, range: 3..=18, stat_names },
            ..Rules::default()
        }
    }

    #[test]
    fn default_spread_spends_every_point_on_what_the_class_needs() {
        let fighter = Draft::new(&rules(&[], &[(Stat::STR, 2), (Stat::POW, -2)])).points;
        let mage = Draft::new(&rules(&[], &[(Stat::STR, -2), (Stat::POW, 2)])).points;
        assert_eq!((fighter.iter().sum::<i16>(), mage.iter().sum::<i16>()), (84, 84));
        assert!(fighter[0] == 18 && fighter[6] < 9, "{fighter:?}");
        assert!(mage[6] >= 16, "{mage:?}");
    }

    #[test]
    fn default_spread_keeps_a_penalised_stat_above_zero() {
        assert_eq!(Draft::new(&rules(&[(Stat::CHA, -10)], &[(Stat::CHA, -2)])).points[4], 13);
    }

    #[test]
    fn stat_rises_only_after_another_has_fallen() {
        let rules = rules(&[], &[]);
        let mut draft = Draft::new(&rules);
        let charm = draft.points[4];
        draft.adjust(4, 1, &rules);
        assert_eq!(draft.points[4], charm);

        draft.adjust(0, -1, &rules);
        draft.adjust(4, 1, &rules);
        assert_eq!(draft.points[4], charm + 1);
    }
}
