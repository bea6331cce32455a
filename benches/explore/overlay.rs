//! A temporary copy of the server, with tamed maps and a way in to any square.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::objects::records;
use crate::support::server_root;
use crate::truth::{Place, World};

pub const DATA: &str = "usr/share/games/crossfire";

/// A force that gives light, and keeps off hunger and all harm.
pub const WARD: &str = "bench_ward";
const HARMS: &str = "physical magic fire electricity cold confusion acid drain weaponmagic ghosthit \
    poison slow paralyze fear cancellation deplete death chaos godpower holyword blind life_stealing disease";

pub struct Overlay(tempfile::TempDir);

impl Overlay {
    pub fn new() -> Self {
        // Beside the server, so that its files can be linked and need no copying.
        let overlay = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::set_permissions(overlay.root(), fs::Permissions::from_mode(0o755)).unwrap();
        let stock = Path::new(server_root());
        // An installed server's root is the machine's, which must not be copied whole.
        for part in ["usr/sbin/crossfire-server", "etc/crossfire", DATA] {
            link_tree(&stock.join(part), &overlay.root().join(part));
        }
        for libraries in ["usr/lib", "lib"].into_iter().filter(|_| stock != Path::new("/")) {
            link_tree(&stock.join(libraries), &overlay.root().join(libraries));
        }
        let resistances = HARMS.split(' ').map(|harm| format!("resist_{harm} 100")).join("\n");
        let ward = format!(
            "Object {WARD}\ntype 114\nface blank.111\ninvisible 1\nno_drop 1\napplied 1\n\
             glow_radius 4\nfood 100\n{resistances}\nend\n"
        );
        let archetypes = fs::read(overlay.data().join("archetypes")).unwrap();
        overlay.replace("archetypes", &[&archetypes, ward.as_bytes()].concat());
        overlay
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    fn data(&self) -> PathBuf {
        self.root().join(DATA)
    }

    /// Writing through a link would change the stock file.
    fn replace(&self, name: &str, bytes: &[u8]) {
        let mut file = tempfile::NamedTempFile::new_in(self.data()).unwrap();
        std::io::Write::write_all(&mut file, bytes).unwrap();
        file.as_file().set_permissions(fs::Permissions::from_mode(0o644)).unwrap();
        file.persist(self.data().join(name)).unwrap();
    }

    /// Takes hostile creatures and the night off these maps, and off the tiles around them.
    pub fn tame<'a>(&self, world: &World, paths: impl IntoIterator<Item = &'a String>) {
        let mut all = Vec::new();
        for path in paths.into_iter().unique() {
            let (width, height) = world.map(path).size;
            for (x, y) in [0, width - 1].into_iter().cartesian_product([0, height - 1]) {
                let steps = [-1, 0, 1].into_iter().cartesian_product([-1, 0, 1]);
                let around = steps.filter_map(|it| world.beside(&Place::new(path, (x, y)), it));
                all.extend(around.map(|it| it.map));
            }
        }
        for path in all.into_iter().unique() {
            let text = world.text(&path).unwrap();
            let records = records(&text);
            let (header, objects) = records.split_first().unwrap();
            // Only outdoor maps follow the clock, which a short tick would hurry into night.
            let mut tamed = header.text.replace("\noutdoor 1\n", "\n");
            let kept = objects
                .iter()
                .filter(|it| world.archetypes.head(it).is_none_or(|thing| !thing.is_hostile()));
            tamed.extend(kept.map(|it| it.text));
            self.replace(&format!("maps{path}"), tamed.as_bytes());
        }
    }

    /// Makes a map of two squares, whose second has stairs to `place`, and returns its path.
    ///
    /// Each place has its own, so that the client never sees one exit lead to two places.
    pub fn porch(&self, Place { map, at: (x, y) }: &Place) -> String {
        let path = format!("/porch{}_{x}_{y}", map.replace('/', "_"));
        let text = format!(
            "arch map\nname Porch\nwidth 2\nheight 1\nend\n\
             arch flagstone\nend\narch flagstone\nx 1\nend\n\
             arch stair_down\nslaying {map}\nhp {x}\nsp {y}\nx 1\nend\n"
        );
        self.replace(&format!("maps{path}"), text.as_bytes());
        path
    }
}

fn link_tree(from: &Path, to: &Path) {
    if from.is_dir() {
        for entry in from.read_dir().unwrap() {
            let name = entry.unwrap().file_name();
            link_tree(&from.join(&name), &to.join(&name));
        }
    } else if from.exists() {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        let from = from.canonicalize().unwrap();
        fs::hard_link(&from, to).or_else(|_| fs::copy(&from, to).map(drop)).unwrap();
    }
}
