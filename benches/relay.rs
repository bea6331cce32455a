//! The relay beside a direct connection: the bytes of a login and of the Scorn walk, and walking
//! through a real sshd and a slow link.
//!
//! Arguments choose `bytes`, `login`, or the rows of `walking` that have them all: `-- walking Held known`.

#[path = "../tests/support/mod.rs"]
mod support;
#[path = "parts/throttle.rs"]
mod throttle;

#[path = "parts/relay_bytes.rs"]
mod bytes;
#[path = "parts/relay_login.rs"]
mod login;
#[path = "parts/relay_walking.rs"]
mod walking;

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    if is_wanted("bytes") {
        bytes::report();
    }
    if is_wanted("login") {
        login::report();
    }
    if is_wanted("walking") {
        let filters =
            || words.iter().filter(|word| !["bytes", "login", "walking"].contains(&word.as_str()));
        walking::report(|label| filters().all(|word| label.contains(word)));
    }
}
