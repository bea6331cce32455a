//! Any keys in any order, on a server that is slow to answer.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

#[derive(Clone, Debug)]
enum RandomInput {
    Keys(String, usize),
    Resize(u16, u16),
    Scroll(u16, u16),
    Click(u16, u16),
}

fn any_whim() -> impl Strategy<Value = RandomInput> {
    let keys = "[ -~]|[0-9]{1,2}[hjklyubn]|[xMVigzm:?/@]|\r|\t|\x7f|\x1b|\x1b\\[[A-DHF]|\x1b\\[[356]~|[é漢]";
    prop_oneof![
        20 => (keys, prop_oneof![9 => Just(1), 1 => 2..60usize]).prop_map(|(keys, times)| RandomInput::Keys(keys, times)),
        1 => (1..130u16, 1..45u16).prop_map(|(columns, rows)| RandomInput::Resize(columns, rows)),
        1 => (0..30u16, 0..30u16).prop_map(|(x, y)| RandomInput::Scroll(x, y)),
        1 => (1..140u16, 1..50u16).prop_map(|(x, y)| RandomInput::Click(x, y)),
    ]
}

proptest! {
    #![proptest_config(crate::testing::seeded(30))]

    #[test]
    fn no_order_of_keys_breaks_the_screen(lag in 50..3_000u32, inputs in vec(any_whim(), 0..50)) {
        let mut game = TestApp::in_the_mill();
        game.server.lag = lag * MILLISECOND;
        for input in inputs {
            match input {
                RandomInput::Keys(keys, times) => game.input(&keys.repeat(times)),
                RandomInput::Resize(columns, rows) => game.resize(columns, rows),
                RandomInput::Scroll(x, y) => game.receive(&[b"map2 ", &(x << 10 | y << 4 | 1).to_be_bytes()[..]].concat()),
                RandomInput::Click(x, y) => game.input(&format!("\x1b[<0;{x};{y}M")),
            };
            // One that came just before the look would not have its frame yet.
            game.wait(20).server.answers.iter_mut().for_each(|(due, _)| *due += 50 * MILLISECOND);
            game.screen();
        }
    }
}
