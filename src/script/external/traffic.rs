//! What `watch` and `monitor` show of the traffic, in the stock client's shapes.
//!
//! Server text is escaped where it could be taken for a line of the script protocol.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::protocol::{Act, Message, Reader, Request, Secrets, Stat, StatChange, split_command};
use crate::text::Text;

/// The most words or bytes of a binary packet that are shown.
const MAX_SHOWN: usize = 100;

/// The words that begin protocol lines. The last three are sent by scripts, which may echo what they read.
const PROTOCOL_WORDS: [&str; 8] =
    ["watch", "request", "scripttell", "sync", "monitor", "issue", "localcmd", "draw"];

/// Stats that the stock client does not request, so scripts do not expect them.
const STATS_FOR_US_ONLY: RangeInclusive<u8> = 32..=58;

const STAT_NAMES: [(Stat, &str); 24] = [
    (Stat::HP, "hp"),
    (Stat::MAX_HP, "maxhp"),
    (Stat::MANA, "sp"),
    (Stat::MAX_MANA, "maxsp"),
    (Stat::GRACE, "grace"),
    (Stat::MAX_GRACE, "maxgrace"),
    (Stat::STR, "str"),
    (Stat::INT, "int"),
    (Stat::POW, "pow"),
    (Stat::WIS, "wis"),
    (Stat::DEX, "dex"),
    (Stat::CON, "con"),
    (Stat::CHA, "cha"),
    (Stat::EXP, "exp"),
    (Stat::LEVEL, "level"),
    (Stat::WC, "wc"),
    (Stat::AC, "ac"),
    (Stat::DAMAGE, "dam"),
    (Stat::ARMOUR, "armour"),
    (Stat::SPEED, "speed"),
    (Stat::FOOD, "food"),
    (Stat::WEAPON_SPEED, "weap_sp"),
    (Stat::LATCHES, "flags"),
    (Stat::WEIGHT_LIMIT, "weight_lim"),
];

/// What one watch shows of a packet, without the last newline.
pub fn watch_lines(prefix: &str, packet: &[u8]) -> Option<String> {
    let (name, mut body) = split_command(packet);
    if name == b"drawextinfo" && !name.starts_with(prefix.as_bytes()) {
        // Scripts from before that packet existed wait for its forerunner, which had no markup.
        let message = "drawinfo".starts_with(prefix).then(|| Message::decode(&mut body))?.ok()?;
        let text = escape_lines(message.plain_text().as_bytes());
        return Some(format!("watch drawinfo {} {text}", message.colour));
    }
    let name = str::from_utf8(name).ok().filter(|name| {
        name.starts_with(prefix) && !name.is_empty() && name.bytes().all(|b| b.is_ascii_graphic())
    })?;
    let data = body.clone().rest();
    let fields = match name {
        _ if data.is_empty() => String::new(),
        "stats" => return Some(stat_lines(&mut body)).filter(|lines| !lines.is_empty()),
        "comc" => format!(" {} {}", body.i16().ok()?, body.i32().ok()?),
        "map2" | "anim" | "smooth" => {
            // An odd last byte is the top half of a word.
            let word = |pair: &[u8]| i16::from_be_bytes([pair[0], *pair.get(1).unwrap_or(&0)]);
            spaced(data.chunks(2).take(MAX_SHOWN).map(word))
        }
        "delitem" | "delspell" | "tick" | "pickup" => {
            spaced(std::iter::from_fn(|| body.i32().ok()))
        }
        "drawinfo" | "drawextinfo" | "delinv" | "map_scroll" | "music" | "version" | "setup"
        | "failure" | "accountplayers" | "query" | "replyinfo" => {
            format!(" {}", escape_lines(body.until(b"\0")))
        }
        _ => {
            let bytes = data.iter().take(MAX_SHOWN).map(|byte| format!("{byte:02x}"));
            format!(" {} bytes unparsed:{}", data.len(), spaced(bytes))
        }
    };
    Some(format!("watch {name}{fields}"))
}

/// Joins `fields`, each with a space before it.
pub fn spaced(fields: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    fields.into_iter().format_with("", |field, write| write(&format_args!(" {field}"))).to_string()
}

/// Quotes a continuation line with `> ` if it looks like the protocol. Others stay bare, as old scripts expect.
fn escape_lines(text: &[u8]) -> String {
    let mut lines = text.split(|&byte| byte == b'\n').map(Text::from_bytes);
    let mut defused = lines.next().unwrap_or_default().to_string();
    for line in lines {
        // Readers drop spaces and backslashes, and some all that is not ASCII.
        let letters = line.chars().filter(char::is_ascii_alphanumeric).take(10);
        let start = letters.collect::<String>().to_lowercase();
        let is_lookalike = PROTOCOL_WORDS.iter().any(|word| start.starts_with(word));
        defused.extend(["\n", if is_lookalike { "> " } else { "" }, &line]);
    }
    defused
}

/// The `watch stats` lines. Unlike the stock client, this goes on past an unnamed stat if it can decode it.
fn stat_lines(body: &mut Reader) -> String {
    let (mut lines, mut met_unknown) = (Vec::new(), false);
    while let Ok(id) = body.u8() {
        let left = body.len();
        let change = StatChange::decode(id, body).ok().flatten();
        if change.is_some() && STATS_FOR_US_ONLY.contains(&id) {
            continue;
        }
        let fields = change.as_ref().and_then(stat_fields).or_else(|| {
            let is_first = !std::mem::replace(&mut met_unknown, true);
            is_first.then(|| format!("unknown {id} {left} bytes left"))
        });
        lines.extend(fields.map(|fields| format!("watch stats {fields}")));
        if change.is_none() {
            break;
        }
    }
    lines.join("\n")
}

fn stat_fields(change: &StatChange) -> Option<String> {
    Some(match change {
        StatChange::Number(stat, value) if Stat::resistances().any(|(other, _)| other == *stat) => {
            format!("resists {} {value}", stat.0)
        }
        StatChange::Number(stat, value) => {
            format!("{} {value}", STAT_NAMES.iter().find(|(other, _)| other == stat)?.1)
        }
        StatChange::Range(text) => format!("range {text}"),
        StatChange::Title(text) => format!("title {text}"),
        StatChange::Skill(id, skill) => format!("skill {id} {} {}", skill.level, skill.exp),
        StatChange::God(_) => return None,
    })
}

/// The `monitor` line for a request. Only the kinds listed here are shown, so no login packet is.
pub fn monitor_line(request: &Request, must_send: bool) -> Option<String> {
    match request {
        Request::Command { text, count: 0, .. } | Request::PlainCommand { text, count: 0 }
            if !must_send && matches!(text.as_str(), "run_stop" | "fire_stop") =>
        {
            Some(format!("monitor -1 1 {text}"))
        }
        Request::Command { count, text, .. } | Request::PlainCommand { count, text } => {
            let text = Secrets::Mask.show_command(text);
            Some(format!("monitor {count} {} {text}", u8::from(must_send)))
        }
        Request::Act(Act::Lock(..) | Act::Mark(_)) => None,
        Request::Act(_) | Request::Raw(_) | Request::Reply(_) => {
            Some(format!("monitor {}", Text::from_bytes(&request.encode(Secrets::Mask))))
        }
        _ => None,
    }
}
