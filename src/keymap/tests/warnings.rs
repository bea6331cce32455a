use super::*;

fn warnings(source: &str) -> Vec<String> {
    let checked = check("mine.toml", Path::new(""), &|_| Ok(source.into())).unwrap();
    checked.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn what_is_probably_not_meant_gets_one_warning_at_its_line() {
    for (source, line, words) in [
        ("[play]\nf1 = 'who'\nF1 = 'time'", 2, "shadowed by `F1` on line 3"),
        ("[play]\nw = 'who'\n'w w' = 'time'", 2, "shadowed by `w w`"),
        ("[play]\n'g s' = 'search'", 2, "`g s` shadows `g`"),
        ("[play]\nq = 'search'", 2, "`q` shadows `q 0`"),
        ("[play]\nctrl-c = 'who'", 2, "shadows `exit` in [global]"),
        ("[line]\nx = 'erase-word'", 2, "can no longer be typed"),
        ("[list]\nj = 'next'", 2, "no longer chooses its row"),
        ("[play]\n\"'\" = 'who'", 2, "no key opens the command line"),
        ("[play]\nF1 = [\n'search',\n'disram']", 4, "did you mean `disarm`?"),
        ("[play]\nF1 = 'itmes'", 2, "did you mean `items`?"),
        ("[play]\nF1 = 'cats frost'", 2, "did you mean `cast`?"),
        ("[play]\nF1 = 'search; disarm'", 2, "write a list"),
        ("[play]\nF1 = ''", 2, "write false"),
        ("[play]\nF1 = 'cast\u{a0}frost'", 2, "no-break space"),
        ("[play]\nctrl-i = 'who'", 2, "arrives as `tab`"),
        ("[play]\n'w ctrl-1' = 'who'", 2, "cannot send `ctrl-1`"),
        ("[play]\nshift-1 = 'who'", 2, "binds plain `1`"),
    ] {
        let found = warnings(source);
        let place = format!("mine.toml:{line}:");
        let is_right =
            matches!(&found[..], [only] if only.contains(words) && only.contains(&place));
        assert!(is_right, "{source}\n{}", found.join("\n"));
    }
}

#[test]
fn what_is_plainly_meant_gets_none() {
    for entries in [
        "a = 'who'",
        "g = false\n'g s' = 'search'",
        "'g s' = 'search'\n'g g' = 'ground'",
        "\"'\" = 'who'\nw = 'command'",
        "F1 = ['wave', 'bow', 'east fire', 'help spells', 'frobnicate', 'say so; be it']",
    ] {
        assert_eq!(warnings(&format!("[play]\n{entries}")), [""; 0]);
    }
}
