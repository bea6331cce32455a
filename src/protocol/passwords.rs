//! The words of the passwords sent so far. The server repeats some of them in its messages.

use std::borrow::Cow;
use std::collections::HashSet;

use super::request::{Request, Secrets};
use super::split_command;

#[derive(Default)]
pub struct Passwords(HashSet<Vec<u8>>);

impl Passwords {
    pub fn handle_request(&mut self, request: &Request) {
        if let Some(secret) = request.secret() {
            self.0.extend(secret.expose().split_ascii_whitespace().map(Vec::from));
        }
    }

    /// A server packet with the passwords masked.
    pub fn mask<'a>(&self, packet: &'a [u8]) -> Cow<'a, [u8]> {
        let header_words = match split_command(packet).0 {
            b"drawextinfo" => 4,
            b"drawinfo" => 2,
            _ => return packet.into(),
        };
        if let Some(masked) = without_party_password(&String::from_utf8_lossy(packet)) {
            return masked.into_bytes().into();
        }
        // Only whole words after the header are masked, so that a short password corrupts nothing.
        let mut masked = Vec::with_capacity(packet.len());
        for (index, word) in packet.split_inclusive(u8::is_ascii_whitespace).enumerate() {
            let (bare, space) = word.split_at(word.trim_ascii_end().len());
            // The echo of an answer begins with the prompt's colon.
            let unprompted = bare.strip_prefix(b":").unwrap_or(bare);
            let is_secret =
                index >= header_words && (self.0.contains(bare) || self.0.contains(unprompted));
            masked.extend(if is_secret { Secrets::MASK.as_bytes() } else { bare });
            masked.extend(space);
        }
        masked.into()
    }
}

/// If `message` announces a party's password, the message with that masked. Any member may have set it.
pub fn without_party_password(message: &str) -> Option<String> {
    let (_, party) = message.split_once("assword for party ")?;
    let (_, password) = party.split_once(" is ")?;
    Some([message.strip_suffix(password)?, Secrets::MASK].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Secret;

    #[test]
    fn password_of_several_words_is_masked() {
        let mut passwords = Passwords::default();
        passwords.handle_request(&Request::HiddenReply(Secret::new("sloe gin")));
        assert_eq!(*passwords.mask(b"drawinfo 0 :sloe gin"), *b"drawinfo 0 ******** ********");
    }

    #[test]
    fn every_word_of_a_command_s_password_is_masked() {
        let mut passwords = Passwords::default();
        let text = "accountpasswd ada sloe gin".into();
        passwords.handle_request(&Request::Command { serial: 1, count: 0, text });
        assert_eq!(*passwords.mask(b"drawinfo 0 sloe gin"), *b"drawinfo 0 ******** ********");
    }

    #[test]
    fn party_password_that_another_member_has_set_is_masked() {
        let masked =
            Passwords::default().mask(b"drawinfo 1 Password for party owls is now sloe, eh");
        assert_eq!(*masked, *b"drawinfo 1 Password for party owls is ********");
    }
}
