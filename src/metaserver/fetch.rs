//! Fetches the lists of public servers. It blocks, so the event loop runs it on a worker thread.

use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(8);
const MAX_PAGE_LEN: u64 = 1 << 20;

/// The pages of the mirrors that answered, or else why the first did not.
pub type Pages = Result<Vec<Vec<u8>>, String>;

pub fn fetch(urls: &[String]) -> Pages {
    #[expect(deprecated, reason = "a public list needs no post-quantum secrecy")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    let agent: ureq::Agent =
        ureq::Agent::config_builder().timeout_global(Some(TIMEOUT)).build().into();
    let get = |url: &String| {
        let read = |body: ureq::Body| body.into_with_config().limit(MAX_PAGE_LEN).read_to_vec();
        let page = agent.get(url).call().and_then(|reply| read(reply.into_body()));
        page.map_err(|error| format!("{url}: {error}"))
    };
    // Mirrors are fetched in parallel, so that dead ones cost only one timeout in all.
    let answers: Vec<_> = std::thread::scope(|scope| {
        let fetches: Vec<_> = urls.iter().map(|url| scope.spawn(|| get(url))).collect();
        fetches.into_iter().filter_map(|fetch| fetch.join().ok()).collect()
    });
    match answers.first() {
        _ if answers.iter().any(Result::is_ok) => Ok(answers.into_iter().flatten().collect()),
        Some(Err(cause)) => Err(cause.clone()),
        _ => Err("the `server-lists` setting names none".into()),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn https_mirror_is_greeted_in_tls_and_its_failure_is_named() {
        let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", mirror.local_addr().unwrap());
        let first_byte = std::thread::spawn(move || {
            let mut byte = [0];
            mirror.accept().unwrap().0.read_exact(&mut byte).unwrap();
            byte
        });
        assert!(fetch(std::slice::from_ref(&url)).unwrap_err().starts_with(&url));
        assert_eq!(first_byte.join().unwrap(), [0x16], "a TLS handshake");
    }
}
