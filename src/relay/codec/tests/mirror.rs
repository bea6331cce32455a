//! The client's map follows the relay's.

use super::*;
use crate::protocol::map::{Label, LabelKind, decode_map2, encode_map2};
use crate::world::faces::{Face, FaceId};
use crate::world::map::{LAYERS, with_margin};

const BARN: u16 = 2;
const VERSIONS: [Version; 2] = [Version::One, Version::Two];

/// Both ends, and a client that is connected directly. Only the clients know that a barn is large.
struct Link {
    relay: Map,
    client: Map,
    direct: Map,
    faces: Faces,
    encoder: Encoder,
    decoder: Decoder,
    version: Version,
    read_size: usize,
}

impl Link {
    fn new(view: Extent, version: Version) -> Self {
        let mut faces = Faces::default();
        let barn = Face { name: "barn".into(), checksum: 0, size: Extent::new(2, 2), colour: None };
        faces.insert(FaceId(BARN), barn);
        let [relay, client, direct] = [(); 3].map(|()| map_with(view, []));
        let (encoder, decoder) = ends(true, version);
        Self { relay, client, direct, faces, encoder, decoder, version, read_size: usize::MAX }
    }

    fn change(&mut self, changes: Vec<MapChange>) {
        self.direct.apply(changes.clone(), &self.faces);
        change(&mut self.relay, changes);
    }

    fn enter_new_map(&mut self) {
        self.encoder.push(&packet(b"newmap"));
        self.relay.enter_new_map();
        self.direct.enter_new_map();
    }

    fn resize(&mut self, view: Extent) {
        self.enter_new_map();
        self.encoder.push(&packet(&[view.width as u8, view.height as u8]));
        self.relay.confirm_view(view);
        self.direct.confirm_view(view);
    }

    /// Sends a screen, checks the outcome, and returns the size of the frame.
    fn show(&mut self, whole: bool) -> usize {
        self.encoder.push_screen(&self.relay, whole);
        let frame = self.encoder.frame();
        for read in frame.chunks(self.read_size) {
            for piece in receive(&mut self.decoder, read).unwrap() {
                self.take(piece);
            }
        }
        assert_eq!(Screen::of(&self.client), Screen::of(&self.relay));
        assert_eq!(self.client.player(), self.relay.player());
        for offset in with_margin(self.relay.view()).points() {
            let place = self.relay.view_origin() + offset;
            assert_eq!(self.client.cell(place), self.direct.cell(place), "at {offset:?}");
            assert_eq!(self.client.kept_labels(place), self.relay.kept_labels(place));
        }
        frame.len()
    }

    fn take(&mut self, piece: Piece) {
        match piece {
            Piece::Screen(screen) => {
                for packet in screen.packets(&self.client) {
                    self.client.apply(decoded(&packet), &self.faces);
                }
                assert!(screen.packets(&self.client).is_empty());
            }
            Piece::Message(ServerMessage::Event(ServerEvent::Packet(bytes))) => match bytes[..] {
                [width, height] => {
                    self.client.confirm_view(Extent::new(width.into(), height.into()))
                }
                _ => self.client.enter_new_map(),
            },
            Piece::Message(other) => panic!("{other:?} was never sent"),
        }
    }
}

fn decoded(packet: &[u8]) -> Vec<MapChange> {
    assert!(packet.len() <= usize::from(u16::MAX));
    decode_map2(&mut Reader::new(packet.strip_prefix(b"map2 ").unwrap())).unwrap()
}

#[derive(Clone, Debug)]
enum Event {
    /// Offsets are folded into the view and its margin.
    Change(Vec<MapChange>),
    /// Covers the view with the ground that belongs there, but for every so many places.
    Look(i32),
    NewMap,
    Resize(Extent),
    Reconnect,
    Show {
        whole: bool,
        read_size: usize,
    },
}

fn any_view() -> impl Strategy<Value = Extent> {
    let side = || prop_oneof![8 => 1..8u16, 2 => 14..18u16, 1 => Just(41)];
    (side(), side()).prop_map(|(width, height)| Extent::new(width, height))
}

fn any_cell_change() -> impl Strategy<Value = CellChange> {
    let word = prop_oneof![4 => 0..5u16, 1 => any::<u16>()];
    let label = (1..5u8, "[a-zé ]{0,9}").prop_map(|(kind, text)| Label {
        kind: LabelKind::from_number(kind).unwrap(),
        text: text.as_str().into(),
    });
    prop_oneof![
        6 => (0..LAYERS as u8, word)
            .prop_map(|(layer, word)| CellChange::Layer(layer, Sprite::from_word(word))),
        2 => Just(CellChange::Clear),
        1 => any::<u8>().prop_map(CellChange::Light),
        1 => vec(label, 0..3).prop_map(CellChange::Labels),
    ]
}

fn any_change() -> impl Strategy<Value = MapChange> {
    let point =
        |range: std::ops::Range<i32>| (range.clone(), range).prop_map(|(x, y)| Point::new(x, y));
    let offset = prop_oneof![point(0..3), point(0..49)];
    prop_oneof![
        60 => (offset, any_cell_change()).prop_map(|(at, change)| MapChange::Cell(at, change)),
        4 => point(-1..2).prop_map(MapChange::Scroll),
        1 => point(-15..49).prop_map(MapChange::Scroll),
    ]
}

fn any_event() -> impl Strategy<Value = Event> {
    let show = (prop::bool::weighted(0.1), 1..200usize);
    prop_oneof![
        16 => vec(any_change(), 0..20).prop_map(Event::Change),
        6 => (2..6).prop_map(Event::Look),
        1 => Just(Event::NewMap),
        1 => any_view().prop_map(Event::Resize),
        1 => Just(Event::Reconnect),
        14 => show.prop_map(|(whole, read_size)| Event::Show { whole, read_size }),
    ]
}

/// A floor and a wall that depend on the place alone, and that no two nearby places share.
fn look(map: &Map, is_hidden: impl Fn(Point) -> bool) -> Vec<MapChange> {
    look_at_some(5000, map, is_hidden)
}

/// Version 2 is much quicker over few kinds of face.
fn look_at_some(kinds: u16, map: &Map, is_hidden: impl Fn(Point) -> bool) -> Vec<MapChange> {
    let cells = map.view().points().flat_map(|offset| {
        let place = map.view_origin() + offset;
        let [a, b, c, d, ..] = crate::relay::wire::hash(format!("{place:?}").as_bytes());
        let faces = [[a, b], [c, d]].map(|bytes| u16::from_le_bytes(bytes) % kinds + 10);
        let faces = if is_hidden(place) { [0; 2] } else { faces };
        [0, 1].map(|layer| put(offset.x, offset.y, layer, faces[usize::from(layer)]))
    });
    cells.collect()
}

fn folded(change: MapChange, view: Extent) -> MapChange {
    let MapChange::Cell(Point { x, y }, change) = change else {
        return change;
    };
    let grid = with_margin(view);
    MapChange::Cell(Point::new(x % i32::from(grid.width), y % i32::from(grid.height)), change)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn clients_map_equals_the_relays_under_any_splitting_and_skipping(
        view in any_view(),
        version in any_version(),
        events in vec(any_event(), 0..60),
    ) {
        let mut link = Link::new(view, version);
        for event in events {
            match event {
                Event::Change(changes) => {
                    let view = link.relay.view();
                    link.change(changes.into_iter().map(|change| folded(change, view)).collect());
                }
                Event::Look(gap) => link.change(look_at_some(5, &link.relay, |at| (at.x + at.y) % gap == 0)),
                Event::NewMap => link.enter_new_map(),
                Event::Resize(view) => link.resize(view),
                Event::Reconnect => {
                    // Messages are never lost, but the screens since the last one are.
                    let messages = receive(&mut link.decoder, &link.encoder.frame()).unwrap();
                    messages.into_iter().for_each(|piece| link.take(piece));
                    (link.encoder, link.decoder) = ends(true, link.version);
                }
                Event::Show { whole, read_size } => {
                    link.read_size = read_size;
                    link.show(whole);
                }
            }
        }
        link.show(false);
    }

    #[test]
    fn map2_packets_decode_to_what_was_encoded(changes in vec(any_change(), 0..30)) {
        // A record's labels are given last, so each change is kept in a record of its own.
        let pause = MapChange::Scroll(Point::default());
        let changes: Vec<_> = changes.into_iter().flat_map(|change| [change, pause.clone()]).collect();
        let packets = encode_map2(&changes);
        prop_assert_eq!(packets.iter().flat_map(|packet| decoded(packet)).collect::<Vec<_>>(), changes);
    }
}

#[test]
fn unchanged_screen_costs_nothing() {
    for version in VERSIONS {
        let mut link = Link::new(Extent::new(11, 11), version);
        link.change(look(&link.relay, |_| false));
        link.show(false);

        link.encoder.push_screen(&link.relay, false);
        assert!(link.encoder.is_empty());
    }
}

#[test]
fn map_that_is_entered_again_is_drawn_again() {
    for version in VERSIONS {
        let mut link = Link::new(Extent::new(11, 11), version);
        for _ in 0..2 {
            link.enter_new_map();
            link.change(look(&link.relay, |_| false));
            link.show(false);
        }
    }
}

#[test]
fn remembered_ground_costs_next_to_nothing() {
    for version in VERSIONS {
        let mut link = Link::new(Extent::new(25, 25), version);
        link.change(look(&link.relay, |_| false));
        link.show(true);
        let mut walk = |x| {
            let steps = (0..30).map(|_| {
                link.change(vec![MapChange::Scroll(Point::new(x, 0))]);
                link.change(look(&link.relay, |_| false));
                link.show(false)
            });
            steps.sum::<usize>() / 30
        };
        let (out, back) = (walk(1), walk(-1));
        assert!(out > 70 && back < 10, "{out} bytes a step out, and {back} back");
    }
}

#[test]
fn ends_agree_after_forgetting_distant_ground() {
    for version in VERSIONS {
        let mut link = Link::new(Extent::new(41, 41), version);
        for x in [[41; 10], [-41; 10]].concat() {
            link.change(vec![MapChange::Scroll(Point::new(x, 0))]);
            link.change(look_at_some(3, &link.relay, |_| false));
            link.show(false);
        }
    }
}

#[test]
fn player_is_followed_past_the_point_where_places_wrap() {
    for version in VERSIONS {
        let mut link = Link::new(Extent::new(3, 3), version);
        for _ in 0..4 {
            link.change(vec![MapChange::Scroll(Point::new(20_000, -20_000)), put(1, 1, 0, 1)]);
            link.show(false);
        }
    }
}

#[test]
fn fullest_screen_fits_the_limits() {
    let view = Extent::new(41, 41);
    let label = Label { kind: LabelKind::Player, text: "x".repeat(253).as_str().into() };
    for (whole, version) in [(true, Version::One), (false, Version::One), (false, Version::Two)] {
        let mut link = Link::new(view, version);
        link.show(true);
        let layers = (1..).zip(with_margin(view).points()).flat_map(|(face, at)| {
            (0..LAYERS as u8).map(move |layer| put(at.x, at.y, layer, face))
        });
        let labels = (view.points().take(64))
            .map(|at| MapChange::Cell(at, CellChange::Labels(vec![label.clone(); 8])));
        link.change(layers.chain(labels).collect());
        link.show(whole);
    }
}
