//! `stats`: pairs of id and value. The id determines the value's width.

use super::request::counted;
use super::{DecodeError, Reader};
use crate::text::Text;

/// The id of a numeric stat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stat(pub u8);

#[derive(Clone, Copy)]
enum Width {
    I16,
    U16,
    I32,
    U32,
    I64,
}

/// Declares each stat once: its constant, its name in JSON and its width on the wire.
macro_rules! stats {
    ($($id:literal $constant:ident $name:literal $width:ident,)*) => {
        impl Stat {
            $(pub const $constant: Self = Self($id);)*

            pub const NAMED: &[(Self, &str)] = &[$((Self::$constant, $name),)*];

            fn width(self) -> Option<Width> {
                match self.0 {
                    $($id => Some(Width::$width),)*
                    RACIAL_MAXIMUM..=LAST_GEAR_BONUS | FIRST_RESISTANCE..=LAST_RESISTANCE => Some(Width::I16),
                    // Experience and level by turns, for each of six groups of skills.
                    FIRST_SKILL_GROUP..=LAST_SKILL_GROUP if self.0.is_multiple_of(2) => Some(Width::I32),
                    FIRST_SKILL_GROUP..=LAST_SKILL_GROUP => Some(Width::I16),
                    _ => None,
                }
            }
        }
    };
}

stats! {
    1 HP "hp" I16,
    2 MAX_HP "max_hp" I16,
    3 MANA "mana" I16,
    4 MAX_MANA "max_mana" I16,
    5 STR "str" I16,
    6 INT "int" I16,
    7 WIS "wis" I16,
    8 DEX "dex" I16,
    9 CON "con" I16,
    10 CHA "cha" I16,
    12 LEVEL "level" I16,
    13 WC "wc" I16,
    14 AC "ac" I16,
    15 DAMAGE "damage" I16,
    16 ARMOUR "armour" I16,
    17 SPEED "speed" I32,
    18 FOOD "food" I16,
    19 WEAPON_SPEED "weapon_speed" I32,
    22 POW "pow" I16,
    23 GRACE "grace" I16,
    24 MAX_GRACE "max_grace" I16,
    25 LATCHES "latches" U16,
    26 WEIGHT_LIMIT "weight_limit" I32,
    28 EXP "exp" I64,
    29 ATTUNED "attuned" U32,
    30 REPELLED "repelled" U32,
    31 DENIED "denied" U32,
    53 GOLEM_HP "golem_hp" I16,
    54 GOLEM_MAX_HP "golem_max_hp" I16,
    55 CONDITIONS "conditions" U32,
    57 OVERLOAD "overload" I32,
    58 ITEM_POWER "item_power" I16,
}

const NARROW_EXP: u8 = 11;
const RANGE: u8 = 20;
const TITLE: u8 = 21;
const RACIAL_MAXIMUM: u8 = 32;
const LAST_GEAR_BONUS: u8 = 52;
const GOD: u8 = 56;
const FIRST_RESISTANCE: u8 = 100;
const LAST_RESISTANCE: u8 = 117;
const FIRST_SKILL_GROUP: u8 = 118;
const LAST_SKILL_GROUP: u8 = 129;
pub const FIRST_SKILL: u8 = 140;
pub const LAST_SKILL: u8 = 189;

const RESISTANCE_NAMES: [&str; 18] = [
    "physical",
    "magic",
    "fire",
    "electricity",
    "cold",
    "confusion",
    "acid",
    "drain",
    "ghost hit",
    "poison",
    "slow",
    "paralysis",
    "turn undead",
    "fear",
    "depletion",
    "death",
    "holy word",
    "blindness",
];

impl Stat {
    /// In the order in which the server numbers them for swapping.
    pub const ABILITIES: [(&str, Self); 7] = [
        ("Str", Self::STR),
        ("Dex", Self::DEX),
        ("Con", Self::CON),
        ("Int", Self::INT),
        ("Wis", Self::WIS),
        ("Pow", Self::POW),
        ("Cha", Self::CHA),
    ];

    pub fn resistances() -> impl Iterator<Item = (Self, &'static str)> {
        (FIRST_RESISTANCE..).map(Self).zip(RESISTANCE_NAMES)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct SkillProgress {
    pub level: u8,
    pub exp: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatChange {
    Number(Stat, i64),
    /// The readied attack or skill, with a prefix such as `Range: `.
    Range(Text),
    /// With the prefix `Player: `.
    Title(Text),
    God(Text),
    Skill(u8, SkillProgress),
}

impl StatChange {
    /// `None` for an unknown id, whose width is unknown too.
    pub fn decode(id: u8, body: &mut Reader) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match id {
            NARROW_EXP => Self::Number(Stat::EXP, body.i32()?.into()),
            RANGE => Self::Range(body.text8()?),
            TITLE => Self::Title(body.text8()?),
            GOD => Self::God(body.text8()?),
            FIRST_SKILL..=LAST_SKILL => {
                Self::Skill(id, SkillProgress { level: body.u8()?, exp: body.i64()? })
            }
            _ => match Stat(id).width() {
                Some(width) => Self::Number(Stat(id), number(body, width)?),
                None => return Ok(None),
            },
        }))
    }

    /// The id and the value, as in a `stats` packet.
    pub fn encode(&self) -> Vec<u8> {
        let (id, value) = match self {
            Self::Number(stat, value) => {
                let length = match stat.width() {
                    Some(Width::I16 | Width::U16) => 2,
                    Some(Width::I32 | Width::U32) => 4,
                    Some(Width::I64) | None => 8,
                };
                (stat.0, value.to_be_bytes()[8 - length..].into())
            }
            Self::Range(text) => (RANGE, counted(text.as_str())),
            Self::Title(text) => (TITLE, counted(text.as_str())),
            Self::God(name) => (GOD, counted(name.as_str())),
            Self::Skill(id, it) => (*id, [&[it.level][..], &it.exp.to_be_bytes()].concat()),
        };
        [vec![id], value].concat()
    }
}

/// An unknown id ends the packet; what came before it stands.
pub fn decode_stats(body: &mut Reader) -> Result<Vec<StatChange>, DecodeError> {
    let mut changes = Vec::new();
    while let Ok(id) = body.u8() {
        let Some(change) = StatChange::decode(id, body)? else {
            log::warn!("unknown stat {id}; the rest of its packet is skipped");
            break;
        };
        changes.push(change);
    }
    Ok(changes)
}

fn number(body: &mut Reader, width: Width) -> Result<i64, DecodeError> {
    match width {
        Width::I16 => body.i16().map(i64::from),
        Width::U16 => body.u16().map(i64::from),
        Width::I32 => body.i32().map(i64::from),
        Width::U32 => body.u32().map(i64::from),
        Width::I64 => body.i64(),
    }
}
