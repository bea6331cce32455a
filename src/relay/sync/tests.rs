use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::SyncDriver;
use super::layout::Remote;
use super::syncer::{SyncStep, Syncer};
use crate::game::profile::{Change, Profile};
use crate::keymap::document::portable::Part;
use crate::keymap::document::{BLANK, Document};
use crate::keymap::edit::Edit;
use crate::keymap::tests::bound;
use crate::relay::host::Spaces;
use crate::relay::space::{Answer, Operation, ROW, Reply, Request, Space};
use crate::storage::tests::{bind, files_in, vera};
use crate::storage::{self, Files, KeyFiles, KeyTask, Outcome, Queue, atomic, profile_file};
use crate::text::toml_file::TomlFile;

/// Tests name a quick slot by its index, a binding by a function key, and a stored value otherwise.
const ONE_OF_EACH: [&str; 3] = ["0", "F5", "kills"];

struct Relay {
    home: TempDir,
    spaces: Spaces,
}

impl Relay {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { spaces: Spaces::new(home.path().into(), "play.test"), home }
    }

    fn space(&mut self) -> Space {
        let Reply::Opened(contents) = self.spaces.open("Vera").reply else { panic!("not opened") };
        Space::from_contents(contents).unwrap()
    }

    fn apply(&mut self, operations: Vec<Operation>) {
        let request =
            Request { character: "Vera".into(), revision: self.space().revision(), operations };
        assert!(matches!(self.spaces.change(request).reply, Reply::Done(..)));
    }

    /// As someone who can write on the relay's host.
    fn plant(&mut self, planted: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let remote = Remote::read(self.space()).unwrap();
        let entries = remote.entries.clone().into_iter().chain(planted).collect();
        self.apply(remote.changed_to(entries).unwrap().0);
    }
}

struct Machine {
    home: TempDir,
    files: KeyFiles,
    profile: Profile,
    syncer: Syncer,
    requests: VecDeque<Request>,
    answers: VecDeque<Answer>,
    /// What `sync` gave, until it is saved.
    unsaved: Option<SyncStep>,
    unsent: Option<Request>,
    notices: String,
}

impl Machine {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let files = files_in(home.path()).keys;
        Self {
            home,
            files,
            profile: Profile::default(),
            syncer: Syncer::default(),
            requests: VecDeque::new(),
            answers: VecDeque::new(),
            unsaved: None,
            unsent: None,
            notices: String::new(),
        }
    }

    fn key_file(&self) -> PathBuf {
        self.home.path().join("keys/play.test/Vera.toml")
    }

    fn write_keys(&self, text: &str) {
        fs::create_dir_all(self.key_file().parent().unwrap()).unwrap();
        fs::write(self.key_file(), text).unwrap();
    }

    fn document(&self) -> Document {
        let source = &fs::read_to_string(self.key_file()).unwrap_or(BLANK.into());
        Document::parse(TomlFile { name: "", source }).unwrap()
    }

    /// An empty value deletes.
    fn set(&mut self, name: &str, value: &str) {
        let (owner, given) = (vera().profile_key(), Some(value).filter(|it| !it.is_empty()));
        if let Ok(slot) = name.parse() {
            self.profile.apply(Change::Slot { owner, slot, command: value.into() });
        } else if name.starts_with('F') {
            let mut document = self.document();
            document.copy_in(name, given.map(|it| Some(vec![Part::Command(it.into())])).as_ref());
            self.write_keys(&document.to_string());
        } else {
            let values = vec![(name.into(), given.map(Into::into))];
            self.profile.apply(Change::Stored { owner, values });
        }
    }

    fn set_each(&mut self, value: &str) {
        ONE_OF_EACH.iter().for_each(|name| self.set(name, value));
    }

    fn get(&self, name: &str) -> String {
        let owner = vera().profile_key();
        let value = if let Ok(slot) = name.parse::<usize>() {
            self.profile.slots.get(&owner).map(|slots| slots[slot].clone())
        } else if name.starts_with('F') {
            let parts = self.document().bindings().remove(name).flatten().flatten();
            parts.map(|parts| parts[0].text().into())
        } else {
            let value = self.profile.stores.get(&owner).and_then(|store| store.get(name));
            value.map(|value| value.as_str().unwrap().into())
        };
        value.unwrap_or_default()
    }

    fn each(&self) -> [String; 3] {
        ONE_OF_EACH.map(|name| self.get(name))
    }

    /// Does the next thing that a kill could come after. Says whether there was one.
    fn step(&mut self, relay: &mut Relay) -> bool {
        if let Some(synced) = self.unsaved.take() {
            synced.changes.into_iter().for_each(|change| self.profile.apply(change));
            self.unsent = synced.request;
        } else if let Some(request) = self.unsent.take() {
            self.requests.push_back(request);
        } else {
            let synced = self.syncer.sync(&vera(), &self.profile, &self.files);
            self.notices += &synced.notices.concat();
            if synced != SyncStep::default() {
                self.unsaved = Some(synced);
            } else if let Some(answer) = self.answers.pop_front() {
                self.syncer.handle_answer(answer);
            } else if let Some(request) = self.requests.pop_front() {
                self.answers.push_back(relay.spaces.change(request));
            } else {
                return false;
            }
        }
        true
    }

    /// What was sent may still arrive.
    fn kill(&mut self) {
        (self.syncer, self.unsaved, self.unsent) = (Syncer::default(), None, None);
        self.answers.clear();
        self.profile = Profile::parse(&serde_json::to_string(&self.profile).unwrap()).unwrap();
    }

    fn log_in(&mut self, relay: &mut Relay) {
        self.answers.push_back(relay.spaces.open("Vera"));
    }

    fn settle(&mut self, relay: &mut Relay) {
        assert!((0..100).any(|_| !self.step(relay)), "it never comes to rest");
    }

    fn play(&mut self, relay: &mut Relay) {
        self.log_in(relay);
        self.settle(relay);
        self.kill();
    }

    /// Returns whether the kill came before all was done.
    fn play_until_killed(&mut self, steps: usize, relay: &mut Relay) -> bool {
        self.log_in(relay);
        let was_busy = (0..steps).all(|_| self.step(relay));
        self.kill();
        was_busy
    }
}

/// Two machines that both have `value` for one of each kind.
fn in_step(value: &str) -> (Relay, Machine, Machine) {
    let (mut relay, mut desk, mut laptop) = (Relay::new(), Machine::new(), Machine::new());
    desk.set_each(value);
    desk.play(&mut relay);
    laptop.play(&mut relay);
    (relay, desk, laptop)
}

fn all_play(relay: &mut Relay, first: &mut Machine, second: &mut Machine) {
    first.play(relay);
    second.play(relay);
    first.play(relay);
}

#[test]
fn character_with_nothing_to_keep_writes_nothing() {
    let (mut relay, mut desk) = (Relay::new(), Machine::new());
    desk.play(&mut relay);
    assert_eq!(fs::read_dir(relay.home.path()).unwrap().count(), 0);
    assert_eq!(desk.profile, Profile::default());
}

#[test]
fn first_upload_takes_a_row_for_each_short_value_and_is_not_repeated() {
    let (mut relay, mut desk, _) = in_step("who");
    let space = relay.space();
    assert!(space.header().starts_with("glyphfire 1 "));
    assert_eq!(space.rows()[2], *b"\x02s0\x03who\0\0\0\0\0");
    desk.play(&mut relay);
    assert_eq!((relay.space(), &*desk.notices), (space, ""));
}

#[test]
fn second_machine_gets_bindings_slots_and_store() {
    let (_, _, laptop) = in_step("cast icestorm");
    assert_eq!(laptop.each(), ["cast icestorm"; 3]);
    assert_eq!(bound(&laptop.files.load(Some(&vera())).unwrap(), "F5"), "cast icestorm");
}

#[test]
fn every_form_of_binding_syncs_and_the_rest_of_the_file_stays() {
    let (mut relay, mut desk, mut laptop) = (Relay::new(), Machine::new(), Machine::new());
    desk.write_keys(
        "script = 'eat'\n[play]\nS = false\n'w s' = ['search', { edit = 'say ' }]\nf6.lua = 'heal'",
    );
    laptop.write_keys("# Mine\nextends = 'wasd'\n");
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!(laptop.document().bindings(), desk.document().bindings());
    let text = laptop.document().to_string();
    assert!(text.starts_with("# Mine\nextends = 'wasd'\n") && !text.contains("script"), "{text}");
}

#[test]
fn change_in_play_sends_only_its_row_and_a_receipt() {
    let (mut relay, mut desk, _) = in_step("who");
    desk.log_in(&mut relay);
    desk.settle(&mut relay);
    desk.set("0", "time");
    let request = desk.syncer.sync(&vera(), &desk.profile, &desk.files).request.unwrap();
    assert!(postcard::to_stdvec(&request).unwrap().len() < 50);
}

#[test]
fn changes_made_apart_on_both_sides_are_merged() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.set_each("desk");
    let others = ["1", "F6", "deaths"];
    others.iter().for_each(|name| laptop.set(name, "laptop"));
    all_play(&mut relay, &mut desk, &mut laptop);
    for machine in [desk, laptop] {
        assert_eq!(machine.each(), ["desk"; 3]);
        assert_eq!(others.map(|name| machine.get(name)), ["laptop"; 3]);
        assert_eq!(machine.notices, "");
    }
}

#[test]
fn deletions_sync() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    laptop.set_each("");
    all_play(&mut relay, &mut laptop, &mut desk);
    assert_eq!([desk.each(), laptop.each()], [[""; 3]; 2]);
}

#[test]
fn change_wins_over_a_deletion_whichever_comes_first() {
    for (first, second) in [("new", ""), ("", "new")] {
        let (mut relay, mut desk, mut laptop) = in_step("old");
        desk.set_each(first);
        laptop.set_each(second);
        all_play(&mut relay, &mut desk, &mut laptop);
        assert_eq!([desk.each(), laptop.each()], [["new"; 3]; 2]);
    }
}

#[test]
fn conflict_goes_to_the_machine_in_use_and_is_told() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.set_each("desk");
    laptop.set_each("laptop");
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!([desk.each(), laptop.each()], [["laptop"; 3]; 2]);
    assert_eq!(
        laptop.notices,
        "Also changed elsewhere: the key `F5`, quick slot 1, `store.kills`. This machine's is kept."
    );
}

#[test]
fn lost_or_faulty_keymap_file_deletes_no_binding() {
    let (mut relay, mut desk, _) = in_step("old");
    desk.write_keys("[paly]\nF5 = 'old'");
    desk.play(&mut relay);
    assert!(desk.notices.contains("needs mending"));
    fs::remove_file(desk.key_file()).unwrap();
    desk.play(&mut relay);
    assert_eq!(desk.get("F5"), "old");
}

#[test]
fn keymap_file_cut_to_nothing_gets_its_bindings_back() {
    for blank in ["", " \n\t\r\n", "\0\0\0\0", "\u{feff}"] {
        let (mut relay, mut desk, mut laptop) = in_step("old");
        desk.write_keys(blank);
        all_play(&mut relay, &mut desk, &mut laptop);
        assert_eq!([desk.get("F5"), laptop.get("F5")], ["old"; 2], "{blank:?}");
    }
}

fn run_batch(machine: &mut Machine, request: storage::Request) {
    let files = Files { keys: machine.files.clone(), ..Files::default() };
    let mut queue = Queue::new(files);
    queue.push(request);
    let mut batch = queue.poll_batch(Instant::now()).unwrap();
    batch.run();
    batch.new_changes.into_iter().for_each(|change| machine.profile.apply(change));
}

#[test]
fn unbinding_the_last_key_is_synced_even_if_the_file_held_nothing_else() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.write_keys("play.F5 = 'old'");
    let edit = Edit::forget(&desk.files.load(Some(&vera())).unwrap().own[0]);
    run_batch(&mut desk, storage::Request::Keys(Some(vera()), KeyTask::Edit(edit)));
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!([desk.get("F5"), laptop.get("F5")], [""; 2]);
}

#[test]
fn binding_a_key_in_a_lost_file_before_the_next_sync_deletes_no_other() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.write_keys("\0\0");
    let request = bind(&desk.files, "F6", "new");
    run_batch(&mut desk, request);
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!([desk.get("F5"), laptop.get("F5"), laptop.get("F6")], ["old", "old", "new"]);
}

/// Runs one batch and its sync job, as the event loop does. `meanwhile` is pushed while they run.
fn run_job(
    (queue, driver, profile): (&mut Queue, &mut SyncDriver, &mut Profile),
    meanwhile: Option<Change>,
) -> Option<Request> {
    queue.push(storage::Request::Sync);
    let mut batch = queue.poll_batch(Instant::now()).unwrap();
    let mut job = driver.start(vera(), profile.clone());
    if let Some(change) = meanwhile {
        profile.apply(change.clone());
        queue.push(storage::Request::Profile(change));
    }
    batch.run();
    job.run(&mut batch);
    for outcome in queue.handle_batch(batch, Instant::now()) {
        if let Outcome::Profile(change) = outcome {
            profile.apply(change);
        }
    }
    driver.finish(job)
}

#[test]
fn request_waits_until_its_base_is_on_disk() {
    let (mut relay, mut desk, mut driver) = (Relay::new(), Machine::new(), SyncDriver::default());
    let files = files_in(desk.home.path());
    let (path, mut queue) = (files.profile.clone().unwrap(), Queue::new(files));
    desk.set("0", "who");
    driver.handle_answer(relay.spaces.open("Vera"));

    let lock = atomic::lock(&path.with_extension("lock"), Duration::ZERO).unwrap();
    assert_eq!(run_job((&mut queue, &mut driver, &mut desk.profile), None), None);
    assert!(queue.poll_timeout().is_some() && desk.profile.bases.is_empty());
    drop(lock);
    assert!(run_job((&mut queue, &mut driver, &mut desk.profile), None).is_some());
    assert_eq!(profile_file::read(&path).unwrap().0.bases, desk.profile.bases);
}

#[test]
fn change_made_while_a_download_is_saved_wins_in_memory_and_on_disk() {
    let ((mut relay, ..), mut new) = (in_step("old"), Machine::new());
    let (files, mut driver) = (files_in(new.home.path()), SyncDriver::default());
    let (path, mut queue) = (files.profile.clone().unwrap(), Queue::new(files));
    driver.handle_answer(relay.spaces.open("Vera"));
    let mine = Change::Slot { owner: vera().profile_key(), slot: 0, command: "mine".into() };
    run_job((&mut queue, &mut driver, &mut new.profile), Some(mine));
    assert_eq!(new.each(), ["mine", "old", "old"]);
    assert!(run_job((&mut queue, &mut driver, &mut new.profile), None).is_some());
    assert_eq!(profile_file::read(&path).unwrap().0, new.profile);
}

#[test]
fn wiped_space_or_another_relay_is_filled_and_deletes_nothing() {
    let (_, mut desk, _) = in_step("old");
    let (mut other, mut third) = (Relay::new(), Machine::new());
    all_play(&mut other, &mut desk, &mut third);
    assert_eq!([desk.each(), third.each()], [["old"; 3]; 2]);
}

#[test]
fn unknown_header_or_garbled_rows_are_left_alone() {
    for header in ["glyphfire 2 0123456789", "other", "empty", "glyphfire 1 0123456789"] {
        let (mut relay, mut desk) = (Relay::new(), Machine::new());
        let shape = Operation::Shape { header: Some(header.into()), size: 2 };
        relay.apply(vec![shape, Operation::Set(0, [0xff; ROW])]);
        let before = relay.space();
        desk.set_each("mine");
        desk.play(&mut relay);
        assert_eq!(relay.space(), before);
        assert_eq!(desk.each(), ["mine"; 3]);
        assert!(desk.notices.contains("left alone"), "{header}");
    }
}

#[test]
fn entries_of_an_unknown_kind_are_kept() {
    let (mut relay, mut desk, _) = in_step("old");
    relay.plant([("xnew".into(), vec![1, 2])]);
    desk.set_each("new");
    desk.play(&mut relay);
    assert_eq!(Remote::read(relay.space()).unwrap().entries["xnew"], [1, 2]);
}

#[test]
fn hostile_rows_change_nothing_here() {
    let binding = |parts: &[Part]| postcard::to_stdvec(&Some(parts)).unwrap();
    let command = |line: &str| Part::Command(line.into());
    let hostile = [
        ("kF5", binding(&[command("script evil")])),
        ("kF6", binding(&[command("who"), command(" SCRIPT evil")])),
        ("kF7", binding(&[Part::Edit("script evil".into())])),
        ("kF8", binding(&[Part::Edit("scr".into()), command("complete"), command("accept")])),
        ("kF9", binding(&[command("bind script evil")])),
        ("kF10", binding(&[command("macro"), command("scr\u{200e}ipt evil")])),
        ("kF11", binding(&[Part::Lua("x\nscript evil".into())])),
        ("kF12", vec![0xff; 9]),
        ("kscript", binding(&[command("evil.lua")])),
        ("k", binding(&[command("who")])),
        ("s0", b"script evil".into()),
        ("s1", b"who; script evil ".into()),
        ("s2", vec![0xff]),
        ("s10", b"who".into()),
        ("vkills", b"{".into()),
        ("vdeep", ["[".repeat(126), "]".repeat(126)].concat().into()),
        ("", Vec::new()),
    ];
    let (mut relay, mut desk, _) = in_step("old");
    let (before, keys) = (desk.profile.clone(), desk.document().to_string());
    relay.plant(hostile.map(|(name, value)| (name.into(), value)));
    desk.play(&mut relay);
    assert_eq!((&desk.profile, desk.document().to_string()), (&before, keys));
    assert!(desk.notices.starts_with("Not taken") && desk.notices.ends_with("and 11 more."));
}

#[test]
fn flood_of_bindings_is_not_taken() {
    let (mut relay, mut desk, _) = in_step("old");
    let keys = |number: usize| {
        format!("kF1 {} {} {} {}", number / 1000, number / 100 % 10, number / 10 % 10, number % 10)
    };
    relay.plant((0..5000).map(|number| (keys(number), vec![0])));
    desk.play(&mut relay);
    assert_eq!(desk.document().bindings().len(), 1);
    assert!(desk.notices.contains("more than 1000"), "{}", desk.notices);
}

#[test]
fn own_program_neither_leaves_this_machine_nor_is_replaced() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.set("F5", "script mine");
    laptop.set("F5", "new");
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!([desk.get("F5"), laptop.get("F5")], ["script mine", "new"]);
}

#[test]
fn too_much_to_fit_is_kept_here_and_syncs_once_it_fits() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    let before = relay.space();
    desk.set_each("new");
    desk.set("diary", &"x".repeat(200_000));
    desk.play(&mut relay);
    assert_eq!((relay.space(), desk.get("diary").len()), (before, 200_000));
    assert!(desk.notices.contains("do not fit"));

    desk.set("diary", &"x".repeat(190_000));
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!((laptop.get("F5"), laptop.get("diary").len()), ("new".into(), 190_000));
}

#[test]
fn relay_that_cannot_save_is_not_asked_again_until_something_changes() {
    let (mut relay, mut desk) = (Relay::new(), Machine::new());
    desk.set_each("new");
    desk.log_in(&mut relay);
    let mut refusing = Relay::new();
    desk.settle(&mut refusing);
    assert!(desk.notices.contains("kept here"));

    desk.set("1", "more");
    desk.settle(&mut relay);
    assert_eq!(Remote::read(relay.space()).unwrap().entries["s0"], b"new");
}

#[test]
fn kill_between_any_two_steps_of_an_upload_loses_nothing() {
    for (steps, arrives) in (0..).flat_map(|steps| [(steps, false), (steps, true)]) {
        let (mut relay, mut desk, mut laptop) = in_step("old");
        desk.set_each("desk");
        let was_busy = desk.play_until_killed(steps, &mut relay);
        desk.requests.drain(..).filter(|_| arrives).for_each(|it| drop(relay.spaces.change(it)));
        laptop.play(&mut relay);
        // What the laptop has seen and replaced must not come back.
        let latest = if laptop.get("0") == "desk" { "laptop" } else { "desk" };
        if latest == "laptop" {
            laptop.set_each(latest);
        }
        laptop.play(&mut relay);
        all_play(&mut relay, &mut desk, &mut laptop);
        assert_eq!([desk.each(), laptop.each()], [[latest; 3]; 2], "after {steps} steps");
        if !was_busy {
            break;
        }
    }
}

#[test]
fn kill_between_any_two_steps_of_a_download_undoes_no_later_change() {
    for steps in 0.. {
        let (mut relay, mut desk, mut laptop) = in_step("old");
        desk.set_each("new");
        desk.play(&mut relay);
        let was_busy = laptop.play_until_killed(steps, &mut relay);
        desk.set_each("newer");
        all_play(&mut relay, &mut desk, &mut laptop);
        assert_eq!([desk.each(), laptop.each()], [["newer"; 3]; 2], "after {steps} steps");
        if !was_busy {
            break;
        }
    }
}

#[test]
fn request_that_arrives_after_the_next_login_undoes_nothing() {
    let (mut relay, mut desk, mut laptop) = in_step("old");
    desk.set_each("mistake");
    desk.log_in(&mut relay);
    while desk.requests.is_empty() {
        desk.step(&mut relay);
    }
    desk.kill();
    desk.set_each("old");
    desk.set("1", "more");
    all_play(&mut relay, &mut desk, &mut laptop);
    assert_eq!([desk.each(), laptop.each()], [["old"; 3]; 2]);
}

/// Every value is new. None that a player has replaced comes back, and no other is lost untold.
#[test]
fn machines_converge_and_lose_nothing_under_random_edits_and_kills() {
    for seed in 0..24 {
        fastrand::seed(seed);
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut relay, mut machines) = (Relay::new(), [Machine::new(), Machine::new()]);
        // For each value, its name and whether it is still wanted, if that is known.
        let mut values: BTreeMap<String, (&str, Option<bool>)> = BTreeMap::new();
        for turn in 0..100 {
            let machine = &mut machines[random.usize(..2)];
            match random.u8(..12) {
                0..3 if machine.unsaved.is_none() => {
                    let name = ONE_OF_EACH[random.usize(..3)];
                    let new = if random.u8(..3) == 0 { String::new() } else { format!("v{turn}") };
                    // A binding deleted before its arrival was noted counts as never seen.
                    let mut bases = machine.profile.bases.values().flatten();
                    let is_doubtful =
                        name == "F5" && bases.any(|base| !base.pending_imports.is_empty());
                    if let Some((_, wanted)) = values.get_mut(&machine.get(name)) {
                        *wanted = (!is_doubtful || !new.is_empty()).then_some(false);
                    }
                    machine.set(name, &new);
                    values.extend((!new.is_empty()).then_some((new, (name, Some(true)))));
                }
                3 => {
                    machine.kill();
                    machine.requests.retain(|_| random.bool());
                }
                4 | 5 => machine.log_in(&mut relay),
                _ => _ = (0..random.u8(1..6)).all(|_| machine.step(&mut relay)),
            }
        }
        let [desk, laptop] = &mut machines;
        all_play(&mut relay, desk, laptop);
        laptop.play(&mut relay);
        assert_eq!(desk.each(), laptop.each(), "seed {seed}");

        let notices = desk.notices.clone() + &laptop.notices;
        for (value, (name, wanted)) in values {
            let is_kept = desk.get(name) == value;
            let was_told = notices.contains(if name == "0" { "quick slot 1" } else { name });
            assert!(wanted != Some(false) || !is_kept, "seed {seed}: {value} is back");
            assert!(wanted != Some(true) || is_kept || was_told, "seed {seed}: {value} is lost");
        }
    }
}
