//! The GTK client's `keys` files, as far as the keymap that is made of them.

use std::path::Path;

use super::checks::assert_harmless_lines;
use crate::keymap::document::{BLANK, Document};
use crate::keymap::gtk::translate;
use crate::keymap::{self, Keymap, Lookup};
use crate::text::toml_file::TomlFile;

thread_local!(static DEFAULT: Keymap = keymap::load_default().unwrap());

pub fn run(input: &[u8]) {
    let translation = DEFAULT.with(|default| translate(input, default));
    if translation.bindings.is_empty() {
        return;
    }
    let mut document = Document::parse(TomlFile { name: "", source: BLANK }).unwrap();
    for binding in &translation.bindings {
        document.set(binding.mode, binding.key, Some(&binding.meaning));
    }
    // `keys import` prints this.
    let text = document.to_string();
    assert_harmless_lines(&text);

    let keymap = keymap::load("imported", Path::new(""), &|_| Ok(text.clone())).unwrap();
    for binding in &translation.bindings {
        let Lookup::Bound(bound) = keymap.lookup(&[binding.mode], &[binding.key]) else {
            panic!("{binding:?} is lost in\n{text}");
        };
        assert_eq!(bound.actions, binding.meaning.steps().unwrap(), "{text}");
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "# Mine\nF5 1 N cast kindle; stay fire\nKP_Add 86 FR say \"hello\"\nquotedbl 1 AE say \n",
        "\u{feff}! commandkey slash 61\r\n! firekey0 f 41\r\n! nextkey Down 1\r\nw 25 A north\r\n",
        "eacute 1 L apply\rU20AC 1 M get all\r0x1000142 1 N stay\rPrior 1 NFS northeast\r",
    ]
    .map(Vec::from)
    .into()
}
