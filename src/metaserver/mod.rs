//! The public list of servers. Each entry is written by that server's operator.

mod fetch;

pub use fetch::{Pages, fetch};

use crate::protocol::Address;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub address: Address,
    pub players: u32,
    pub comment: Text,
}

/// Mirrors list the same servers, so each address is kept once. The busiest come first.
pub fn parse(pages: &[Vec<u8>]) -> Vec<Listing> {
    let lines: Vec<Text> = pages.iter().flat_map(|page| Text::lines(page)).collect();
    let blocks = lines.split(|line| line.trim().ends_with("_SERVER_DATA"));
    let mut listings: Vec<Listing> = blocks.filter_map(listing).collect();
    listings.sort_by_key(|listing| listing.address.to_string());
    listings.dedup_by(|one, other| one.address == other.address);
    listings.sort_by_key(|listing| std::cmp::Reverse(listing.players));
    listings
}

fn listing(block: &[Text]) -> Option<Listing> {
    let field = |key: &str| {
        let value = block.iter().find_map(|line| line.trim().strip_prefix(key)?.strip_prefix('='));
        value.map(str::trim).filter(|value| !value.is_empty())
    };
    let host = field("hostname")?;
    let host = if host.contains(':') { format!("[{host}]") } else { host.into() };
    let address = field("port").map_or(host.clone(), |port| format!("{host}:{port}"));
    Some(Listing {
        address: address.parse().ok()?,
        players: field("num_players").and_then(|players| players.parse().ok()).unwrap_or(0),
        comment: field("text_comment").unwrap_or_default().into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrors_are_merged_and_unusable_entries_left_out() {
        let block = |fields: &str| {
            format!("START_SERVER_DATA\r\n{fields}\r\nEND_SERVER_DATA\r\n").into_bytes()
        };
        let listings = parse(&[
            block("hostname=quiet.test\ntext_comment=a=b\x1b"),
            block("port=13327\nhostname=Quiet.test"),
            block("num_players=4\nport=99\nhostname=busy.test"),
            block("hostname=bad host"),
            block("port=1"),
        ]);
        let shown = listings
            .iter()
            .map(|listing| format!("{} {} {}", listing.address, listing.players, listing.comment));
        assert_eq!(shown.collect::<Vec<_>>(), ["busy.test:99 4 ", "quiet.test 0 a=b"]);
    }
}
