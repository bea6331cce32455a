//! The pages of the public list of servers.

use std::collections::BTreeSet;

use super::checks::assert_harmless;
use crate::metaserver::parse;

pub fn run(input: &[u8]) {
    let pages: Vec<Vec<u8>> = input.split(|&byte| byte == b'\x0c').map(Vec::from).collect();
    let listings = parse(&pages);
    assert!(listings.is_sorted_by(|one, other| one.players >= other.players));
    let mut seen = BTreeSet::new();
    for listing in listings {
        let address = listing.address.to_string();
        assert_harmless(&address);
        assert_harmless(&listing.comment);
        assert_eq!(address.parse(), Ok(listing.address));
        assert!(seen.insert(address), "a server is listed twice");
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let page = "START_SERVER_DATA\r\nhostname=marches.test\r\nport=13327\r\nnum_players=4\r\n\
        text_comment=Flour\x1b]0;x\x07\u{202e}\r\nEND_SERVER_DATA\r\n\x0cSTART_SERVER_DATA\n\
        hostname=2001:db8::1\nport=99\nEND_SERVER_DATA\nhostname=Marches.test\n";
    vec![page.into()]
}
