use super::*;
use crate::protocol::{Point, SoundKind};

const TABLE: &str = "# Mine\nstep:50:tap.ogg\ngate moving:200:deep/creak.wav\n";

fn sounds(table: &str) -> Sounds {
    Sounds::new(Path::new("/noises"), Ok(table.into()), 100)
}

fn sound(action: &str, x: i32, volume: u8) -> Sound {
    let (action, source) = (action.into(), "moth".into());
    Sound { offset: Point::new(x, 0), volume, kind: SoundKind::Ground, action, source }
}

fn effect(file: &str, gain: f32) -> Option<Effect> {
    Some(Effect { file: file.into(), gain })
}

#[test]
fn table_saved_on_windows_plays_like_a_clean_one_and_volumes_multiply() {
    let messy = "\u{feff}Step : 50 : tap.ogg\r\n\r\n  # Mine\r\n GATE MOVING:200:deep/creak.wav ";
    for mut sounds in [TABLE, messy].map(sounds) {
        let mut choose = |sound| sounds.choose(&sound, 0, Instant::now());
        assert_eq!(choose(sound("step", 4, 50)), effect("/noises/tap.ogg", 0.25));
        assert_eq!(choose(sound("Gate moving", 0, 100)), effect("/noises/deep/creak.wav", 1.0));
        assert_eq!(sounds.take_complaints(), [""; 0]);
    }
}

#[test]
fn name_from_the_server_is_only_a_key() {
    for action in ["tap.ogg", "../../etc/passwd", "/noises/tap.ogg", "--help", "step; id", ""] {
        assert_eq!(sounds(TABLE).choose(&sound(action, 0, 100), 0, Instant::now()), None);
    }
}

#[test]
fn faulty_lines_are_named_and_the_rest_plays() {
    let mut faulty = sounds("step:50:tap.ogg\nopen:loud:door.wav\nkill:80\n");
    assert!(faulty.take_complaints()[0].starts_with("/noises/sounds.conf: line 2 and 1 more are"));
    assert!(faulty.choose(&sound("step", 0, 100), 0, Instant::now()).is_some());

    let absent = Sounds::new(Path::new("/noises"), Err(std::io::ErrorKind::NotFound.into()), 100);
    for mut sounds in [sounds("# Nothing\n"), absent] {
        assert!(sounds.is_off() && sounds.take_complaints()[0].starts_with("Sound is off"));
    }
}

#[test]
fn flood_is_bounded_and_steps_leave_room_for_the_rest() {
    let table: String = (0..99).map(|number| format!("hum {number}:100:{number}.wav\n")).collect();
    let count = |action: &dyn Fn(u32) -> Sound, playing| {
        let (mut sounds, start) = (sounds(&format!("{TABLE}{table}")), Instant::now());
        let at = |step| start + Duration::from_millis(10) * step;
        (0..100).filter_map(|step| sounds.choose(&action(step), playing, at(step))).count()
    };
    assert_eq!(count(&|step| sound(&format!("hum {step}"), 0, 100), 0), 10);
    assert_eq!(count(&|step| sound(&format!("hum {step}"), 0, 100), 10), 0);
    assert_eq!(count(&|_| sound("step", 0, 100), 0), 7);
    assert_eq!(count(&|_| sound("step", 5, 100), 0), 3);
}

#[test]
fn each_fault_is_named_once() {
    let (mut sounds, now) = (sounds(TABLE), Instant::now());
    let (tap, creak) = (Path::new("/noises/tap.ogg"), Path::new("/noises/deep/creak.wav"));
    for failure in [Failure::NoFile, Failure::Player("hum".into(), "exit status: 1".into())] {
        for file in [tap, tap, creak] {
            sounds.handle_failure(file, failure.clone(), now);
        }
    }
    assert_eq!(sounds.take_complaints().len(), 3);
    let step = sound("step", 0, 100);
    assert_eq!(sounds.choose(&step, 0, now + WINDOW), None);
    assert!(sounds.choose(&step, 0, now + PAUSE_AFTER_FAILURE).is_some());

    for _ in 0..2 {
        sounds.handle_failure(tap, Failure::NoPlayer("no hum".into()), now);
    }
    assert_eq!(sounds.take_complaints(), ["Sound is off: no hum."]);
    assert_eq!(sounds.choose(&step, 0, now + 9 * PAUSE_AFTER_FAILURE), None);
}

#[test]
fn file_reaches_the_users_command_as_one_word() {
    let effect = effect("/my noises/$(exit); 'x'.wav", 0.5).unwrap();
    let printed = |command: &str| {
        let (program, arguments) = Player::Shell(command.into()).commands(&effect).remove(0);
        let output = std::process::Command::new(program).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(printed("printf [%s]"), "[/my noises/$(exit); 'x'.wav]");
    assert_eq!(printed(r#"printf [%s] "$2" "$1""#), "[0.500][/my noises/$(exit); 'x'.wav]");
}
