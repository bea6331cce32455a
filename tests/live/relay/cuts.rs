//! A game that is cut again and again, while a script and the player talk and the store changes.

use std::time::Duration;

use super::Stage;
use crate::support::Player;
use crate::support::proxy::Condition;
use crate::support::relay_host::kill;

const CUTS: usize = 100;
const SEED: u64 = 0x5c02;

const COUNTER: &str = r#"
    local is_done = false
    game.command("recite", function()
      local number = 0
      while not is_done do
        number = number + 1
        store["value" .. number] = number
        game.send("say scripted " .. number)
      end
      game.print("Recited " .. number .. " in all.")
    end)
    game.command("enough", function() is_done = true end)
    game.command("audit", function()
      local number = 0
      while store["value" .. number + 1] == number + 1 do number = number + 1 end
      game.print("Kept " .. number .. " in all.")
    end)"#;

/// The numbers that the server has echoed after `word`, in the order of their arrival.
fn heard(player: &Player, word: &str) -> Vec<usize> {
    let start = format!("You say: {word} ");
    let number = |packet: &Vec<u8>| {
        String::from_utf8_lossy(packet).split_once(&start)?.1.trim().parse().ok()
    };
    player.received("drawextinfo ").iter().filter_map(number).collect()
}

#[test]
#[ignore = "needs the real server"]
fn hundred_cuts_lose_no_message_or_saved_value_and_repeat_no_command() {
    let mut stage = Stage::set();
    stage.install_lua(COUNTER);
    let mut vera = stage.vera();
    let (mut random, mut typed) = (fastrand::Rng::with_seed(SEED), 0);
    let mut says_the_next = |vera: &mut Player| {
        typed += 1;
        vera.types(&format!("'say typed {typed}\r"));
        typed
    };
    vera.types("'recite\r");
    for cut in 0..CUTS {
        let before = stage.host.proxy.connections();
        says_the_next(&mut vera);
        vera.watches_for(Duration::from_millis(random.u64(..130)));
        let has_reconnected = || stage.host.proxy.connections() > before;
        match random.u8(..3) {
            0 => _ = vera.waits_for("ssh", |_| stage.kill_ssh()),
            // The first that is found may be left over from the cut before.
            1 => {
                vera.waits_for("the relay to be missed", |_| {
                    has_reconnected() || {
                        kill(&stage.host.sshd.home, "relay");
                        false
                    }
                });
            }
            _ => stage.host.proxy.set(Condition::Reset),
        }
        let echo = hex::encode(format!("You say: typed {}", says_the_next(&mut vera)));
        vera.waits_for("another connection", |_| has_reconnected());
        // Some cuts fall on the reconnecting itself. Each of those costs a pause.
        if cut % 10 != 4 {
            // The screen may have scrolled on, and parsing the whole recording is slow.
            vera.waits_for("the echo", |vera| {
                std::fs::read_to_string(&vera.recording).unwrap().contains(&echo)
            });
        }
    }
    let screen = vera.types("'enough\r").sees(" in all.").screen();
    let recited = screen.split("Recited ").nth(1).unwrap().split(' ').next().unwrap();
    let recited: usize = recited.parse().unwrap();
    assert!(recited >= CUTS / 2, "the script got only to {recited}");
    vera.settles();
    assert_eq!(heard(&vera, "typed"), Vec::from_iter(1..=typed));
    assert_eq!(heard(&vera, "scripted"), Vec::from_iter(1..=recited));
    assert_eq!(stage.host.daemons().len(), 1);

    stage.change_machines(vera);
    stage.install_lua(COUNTER);
    stage.vera().types("'audit\r").sees(&format!("Kept {recited} in all."));
}
