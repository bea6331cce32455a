use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, Instant};

use super::*;
use crate::game::profile::{Change, Owner, Profile};
use crate::keymap::edit::BindRequest;

pub fn vera() -> Owner {
    Owner { server: "play.test".into(), character: "Vera".into() }
}

pub fn files_in(home: &Path) -> Files {
    let (folder, config) = (home.into(), Some(home.into()));
    let edit_config: EditConfig = |_, settings| Ok(format!("{settings:?}"));
    Files {
        png_cache: None,
        keys: KeyFiles { name: "default".into(), folder, config, ..KeyFiles::default() },
        config: Some((home.join("config.toml"), edit_config)),
        profile: Some(home.join("profile.json")),
        chat_log: Some(home.join("chat")),
        picture_cache: None,
        maps: None,
    }
}

pub fn bind(keys: &KeyFiles, key: &str, command: &str) -> Request {
    let keymap = keys.load(Some(&vera())).unwrap();
    let edit = BindRequest::parse(command).unwrap().on(key.parse().unwrap(), &keymap).unwrap();
    Request::Keys(Some(vera()), KeyTask::Edit(edit))
}

fn typed(line: &str) -> Request {
    Request::Profile(Change::Typed(line.into()))
}

/// A queue whose batches run on the test's own thread, on a simulated clock.
struct Store {
    home: tempfile::TempDir,
    queue: Queue,
    now: Instant,
    notices: Vec<String>,
    keymaps_loaded: Vec<Option<Owner>>,
}

impl Store {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let queue = Queue::new(files_in(home.path()));
        Self { home, queue, now: Instant::now(), notices: Vec::new(), keymaps_loaded: Vec::new() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn profile(&self) -> Profile {
        profile_file::read(&self.path("profile.json")).unwrap().0
    }

    fn lock_profile(&self) -> fs::File {
        atomic::lock(&self.path("profile.lock"), Duration::ZERO).unwrap()
    }

    fn save(&mut self, requests: impl IntoIterator<Item = Request>) {
        requests.into_iter().for_each(|request| self.queue.push(request));
        while let Some(mut batch) = self.queue.poll_batch(self.now) {
            batch.run();
            for outcome in self.queue.handle_batch(batch, self.now) {
                match outcome {
                    Outcome::Notice(notice) => self.notices.push(notice),
                    Outcome::Keys(owner, _) => self.keymaps_loaded.push(owner),
                    Outcome::Profile(_) => {}
                }
            }
        }
    }

    /// Jumps to the next retry, and gives the wait for it.
    fn retry(&mut self) -> Duration {
        let wait = self.queue.poll_timeout().unwrap() - self.now;
        self.now += wait;
        self.save([]);
        wait
    }
}

#[test]
fn first_format_opens_and_takes_changes_from_two_clients() {
    let mut store = Store::new();
    let json = r#"{"version":1,"servers":["a.test"],"history":["who"],"slots":{"solo/Vera":["","x","","","","","","","",""]}}"#;
    fs::write(store.path("profile.json"), json).unwrap();
    profile_file::save(&store.path("profile.json"), &[Change::Typed("time".into())]).unwrap();
    store.save([typed("who")]);

    let profile = store.profile();
    assert_eq!(profile.history, ["time", "who"]);
    assert_eq!((&*profile.servers[0], &*profile.slots["solo/Vera"][1]), ("a.test", "x"));
    assert_eq!(store.queue.poll_timeout(), None, "an idle client sets no timer");
}

#[test]
fn damaged_profile_with_no_backup_or_newer_profile_is_never_overwritten() {
    let mut store = Store::new();
    let path = store.path("profile.json");
    let assert_kept = |json: &str| {
        fs::write(&path, json).unwrap();
        assert!(profile_file::save(&path, &[Change::Typed("who".into())]).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), json);
    };
    ["{\"history\": [", "{\"version\": 2}"].into_iter().for_each(assert_kept);
    fs::remove_file(&path).unwrap();
    store.save([typed("backed up")]);
    ["{\"version\": 2}", "\u{feff}{\"history\": {}, \"version\": 2}"]
        .into_iter()
        .for_each(assert_kept);
}

#[test]
fn damaged_profile_gives_way_to_its_backup_and_is_kept_aside() {
    for damaged in [&b"{\"history\": ["[..], b"", b"\0\xff", b"{\"version\": 1, \"slots\": 3}"] {
        let mut store = Store::new();
        store.save([typed("before")]);
        fs::write(store.path("profile.json"), damaged).unwrap();
        assert_eq!(store.profile().history, ["before"]);

        store.save([typed("after")]);
        store.save([typed("later")]);
        assert_eq!(store.profile().history, ["before", "after", "later"]);
        let [notice] = &store.notices[..] else { panic!("{:?}", store.notices) };
        let copy = notice.split_once("kept as ").unwrap().1.trim_end_matches('.');
        assert_eq!(fs::read(copy).unwrap(), damaged);
    }
}

#[test]
fn held_profile_lock_delays_only_the_profile() {
    let mut store = Store::new();
    let lock = store.lock_profile();
    store.save([typed("who"), Request::Keys(Some(vera()), KeyTask::Load)]);
    store.save([typed("time"), Request::LogChat("hello".into())]);
    assert_eq!(store.keymaps_loaded, [Some(vera())]);
    assert!(store.read("chat").ends_with(" hello\n"));
    assert!(matches!(&store.notices[..], [notice] if notice.contains("profile.lock")));

    drop(lock);
    store.retry();
    assert_eq!(store.profile().history, ["who", "time"]);
    assert_eq!((store.queue.poll_timeout(), store.queue.losses().len()), (None, 0));
}

#[test]
fn settings_and_bindings_behind_a_held_lock_are_saved_later_in_order() {
    let (mut store, file) = (Store::new(), "keys/play.test/Vera.toml");
    let keys = files_in(store.home.path()).keys;
    let locks = [file, "config.toml"].map(|name| atomic::lock_folder(&store.path(name)).unwrap());
    store.save([bind(&keys, "F5", "first"), Request::Settings(vec![("a", Setting::Number(1))])]);
    store.save([bind(&keys, "F5", "second"), Request::Keys(None, KeyTask::Load)]);
    assert_eq!(store.queue.losses().len(), 2);

    store.queue.retry_now();
    let mut retry = store.queue.poll_batch(store.now).unwrap();
    assert!(retry.needs_sync, "a binding that is saved late must still reach the relay");
    retry.run();
    store.queue.handle_batch(retry, store.now);
    drop(locks);
    store.retry();
    assert!(store.read(file).contains("second") && store.read("config.toml").contains("Number(1)"));
    assert!(store.keymaps_loaded.iter().all(Option::is_none), "Vera has left play");
}

#[test]
#[cfg(target_os = "linux")]
fn full_disk_is_retried_ever_more_slowly_and_named_until_there_is_room() {
    let mut store = Store::new();
    symlink("/dev/full", store.path("chat")).unwrap();
    store.save([Request::LogChat("hello".into())]);
    let waits = [(); 8].map(|()| store.retry().as_millis());
    assert_eq!(waits, [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
    let loss = store.queue.losses().pop_first().unwrap();
    assert!(loss.contains("/chat: No space left"), "{loss}");

    fs::remove_file(store.path("chat")).unwrap();
    store.retry();
    assert!(store.read("chat").ends_with(" hello\n"));
    assert_eq!(store.notices[1..], ["Saving works again."]);
    assert_eq!(store.queue.poll_timeout(), None);
}

#[test]
fn busy_script_does_not_fill_the_queue_but_an_overflow_is_reported() {
    let mut store = Store::new();
    let count = |kills: u32| Change::Stored {
        owner: "Vera".into(),
        values: vec![("kills".into(), Some(kills.into()))],
    };
    store.save([typed("who")].into_iter().chain((0..6000).map(count).map(Request::Profile)));
    assert_eq!((store.profile().history.len(), store.queue.losses().len()), (1, 0));
    assert_eq!(store.profile().stores["Vera"]["kills"], 5999);

    store.save((0..6000).map(|_| typed("time")));
    assert!(store.queue.losses().first().unwrap().ends_with("profile.json"));
}

#[test]
fn write_that_never_ends_is_named_on_leaving() {
    let mut store = Store::new();
    store.queue.push(typed("who"));
    let _stuck = store.queue.poll_batch(store.now).unwrap();
    let loss = store.queue.losses().pop_first().unwrap();
    assert!(loss.contains("timed out") && loss.ends_with("profile.json"), "{loss}");
}
