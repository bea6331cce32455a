//! The line of text that each end sends first. Its start is the same in every version of the link.

const VERSION: u32 = 1;
const FROM_CLIENT: &str = "glyphfire link ";
const FROM_RELAY: &str = "glyphfire relay ";

const CHANGES_BYTES: &str =
    "the transport changes bytes, as a terminal does; it must not ask for one";

pub const NO_CLIENT: &str = "what came is not glyphfire's link";

/// A shell that has taken the relay's place runs the client's line, which ends it with this code
/// before it can run the frames too.
pub const SHELL_EXIT_CODE: i32 = 86;

pub const MAX_LINE_LEN: usize = 200;

/// Tells one game from the others of the same user. It is no secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameId(pub u64);

impl std::fmt::Display for GameId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

pub fn of_client(game: GameId) -> String {
    format!("{FROM_CLIENT}{VERSION} {game} ; exit {SHELL_EXIT_CODE}\n")
}

pub fn of_relay() -> String {
    format!("{FROM_RELAY}{VERSION}\n")
}

/// Whether a client's line could begin so. If not, there may never be a newline to wait for.
pub fn may_be_clients(start: &[u8]) -> bool {
    start.iter().zip(FROM_CLIENT.as_bytes()).all(|(byte, expected)| byte == expected)
}

pub fn read_clients(line: &str) -> Result<GameId, String> {
    let no_client = || format!("{NO_CLIENT}; it is started by `glyphfire --via`");
    let mut words = line.strip_prefix(FROM_CLIENT).ok_or_else(no_client)?.split_whitespace();
    match words.next().and_then(|version| version.parse().ok()).ok_or_else(no_client)? {
        VERSION => {}
        theirs => return Err(mismatch(theirs, VERSION)),
    }
    words.next().and_then(|id| u64::from_str_radix(id, 16).ok()).map(GameId).ok_or_else(no_client)
}

fn mismatch(client: u32, relay: u32) -> String {
    let older = if client < relay { "this machine" } else { "the relay's host" };
    format!(
        "the client speaks version {client} of the link and the relay version {relay}; update glyphfire on {older}"
    )
}

/// Finds the relay's greeting in a transport's output, after anything that a login shell prints.
#[derive(Default)]
pub struct Search {
    line: Vec<u8>,
}

impl Search {
    /// Gives the bytes that follow the greeting, once it has come.
    pub fn handle_bytes<'b>(&mut self, mut bytes: &'b [u8]) -> Result<Option<&'b [u8]>, String> {
        while let Some(part) = bytes.split_inclusive(|&byte| byte == b'\n').next() {
            bytes = &bytes[part.len()..];
            self.line.extend(part);
            self.line.drain(..self.line.len().saturating_sub(MAX_LINE_LEN));
            if !self.line.ends_with(b"\n") {
                break;
            }
            let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
            match line.rsplit_once(FROM_RELAY).map(|(_, version)| version.trim_end().parse()) {
                Some(Ok(_)) if line.ends_with("\r\n") => return Err(CHANGES_BYTES.into()),
                Some(Ok(VERSION)) => return Ok(Some(bytes)),
                Some(Ok(theirs)) => return Err(mismatch(VERSION, theirs)),
                _ => {}
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relays_line_is_found_after_a_shells_chatter_however_it_is_cut() {
        let stream = format!("Welcome!\n{}no newline{}rest", "x".repeat(999), of_relay());
        for size in 1..stream.len() {
            let mut search = Search::default();
            let mut chunks = stream.as_bytes().chunks(size);
            let first = chunks.find_map(|chunk| search.handle_bytes(chunk).unwrap()).unwrap();
            assert_eq!([first].into_iter().chain(chunks).collect::<Vec<_>>().concat(), b"rest");
        }
    }

    #[test]
    fn mismatch_names_the_machine_to_update() {
        let newer = Search::default().handle_bytes(b"glyphfire relay 2\n").unwrap_err();
        assert!(newer.ends_with("on this machine"), "{newer}");
        assert!(
            read_clients("glyphfire link 2 anything").unwrap_err().ends_with("the relay's host")
        );
    }

    #[test]
    fn games_name_is_only_ever_a_number() {
        assert_eq!(read_clients(&of_client(GameId(0xabc))), Ok(GameId(0xabc)));
        assert!(read_clients("glyphfire link 1 ../../x\n").is_err());
    }
}
