//! Fetches the lists of public servers. It blocks, so it is run as an errand.

use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(8);
const LONGEST_PAGE: u64 = 1 << 20;

/// The pages of the mirrors that answered, or else why the first did not.
pub type Pages = Result<Vec<Vec<u8>>, String>;

pub fn fetch(urls: &[String]) -> Pages {
    let agent: ureq::Agent =
        ureq::Agent::config_builder().timeout_global(Some(PATIENCE)).build().into();
    let get = |url: &String| {
        let page = agent
            .get(url)
            .call()
            .and_then(|mut reply| reply.body_mut().with_config().limit(LONGEST_PAGE).read_to_vec());
        page.map_err(|error| format!("{url}: {error}"))
    };
    // Side by side, so that dead mirrors cost one wait between them.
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
