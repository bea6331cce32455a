//! The relay beside a direct connection: the bytes of a login and of the Scorn walk, and walking
//! through a real sshd and a slow link.

#[path = "../tests/support/mod.rs"]
mod support;
#[path = "parts/throttle.rs"]
mod throttle;

#[path = "parts/relay_bytes.rs"]
mod bytes;
#[path = "parts/relay_walking.rs"]
mod walking;

fn main() {
    let is_wanted = |part: &str| {
        let mut names = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
        names.peek().is_none() || names.any(|name| name == part)
    };
    if is_wanted("bytes") {
        bytes::report();
    }
    if is_wanted("walking") {
        walking::report();
    }
}
