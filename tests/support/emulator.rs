/// Shows as much of `unread` as is whole, and gives the terminal's answers to the queries in it.
/// The start of a character or a query whose end has not come yet stays in `unread`.
pub fn show(terminal: &mut avt::Terminal, unread: &mut Vec<u8>, answers_da1: bool) -> String {
    let whole = unread.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let whole = whole.trim_end_matches("\x1b[").trim_end_matches('\x1b');
    let mut answers = String::new();
    for piece in whole.split_inclusive(['c', 'n']) {
        terminal.feed(piece);
        if answers_da1 && piece.ends_with("\x1b[c") {
            answers += "\x1b[?62c";
        } else if piece.ends_with("\x1b[6n") {
            let cursor = terminal.cursor();
            answers += &format!("\x1b[{};{}R", cursor.row + 1, cursor.col + 1);
        }
    }
    unread.drain(..whole.len());
    answers
}
