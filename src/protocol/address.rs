//! A server's address, as people write it.

use std::fmt;
use std::net::{Ipv6Addr, SocketAddr};
use std::str::FromStr;

const DEFAULT_PORT: u16 = 13327;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
            _ => (text.as_str(), None),
        };
        let in_a_name =
            |character: char| character.is_ascii_alphanumeric() || ".-_".contains(character);
        let host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(ipv6) if ipv6.parse::<Ipv6Addr>().is_ok() => ipv6,
            None if (1..=253).contains(&host.len()) && host.chars().all(in_a_name) => host,
            _ => return Err("write HOST or HOST:PORT, with an IPv6 address in brackets".into()),
        };
        match port.map_or(Ok(DEFAULT_PORT), str::parse) {
            Ok(port @ 1..) => Ok(Self { host: host.into(), port }),
            _ => Err("the port must be a number from 1 to 65535".into()),
        }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { host: address.ip().to_string(), port: address.port() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(formatter, "[{}]", self.host)?,
            false => write!(formatter, "{}", self.host)?,
        }
        if self.port == DEFAULT_PORT { Ok(()) } else { write!(formatter, ":{}", self.port) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn port_is_optional_and_ipv6_goes_in_brackets() {
        for (text, host, port) in [
            ("Play.Example", "play.example", 13327),
            ("10.0.0.1:99", "10.0.0.1", 99),
            ("[::1]", "::1", 13327),
            ("[::1]:99", "::1", 99),
        ] {
            let address: Address = text.parse().unwrap();
            assert_eq!((address.host.as_str(), address.port), (host, port));
            assert_eq!(address.to_string(), text.to_lowercase());
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "::1", "host:", "host:0", "host:70000", "a b", "[host]", "a/b"] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
