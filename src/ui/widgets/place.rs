//! How maps and tiles are named and described.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use crate::faces::things::Survey;
use crate::faces::{Class, Classifier};
use crate::protocol::Point;
use crate::ui::style;
use crate::world::World;
use crate::world::map_name::with_numbers;
use crate::world::marks::{ITEM_SEPARATOR, Mark};

/// The real names of the items at `place`, as they were when the player last stood there.
pub fn items(place: Point, world: &World) -> Option<String> {
    world.map.marks().get(place, Mark::Items).map(|names| names.replace(ITEM_SEPARATOR, ", "))
}

/// What stands on a tile, and then whatever else is remembered of it.
pub fn describe(
    place: Point,
    world: &World,
    classifier: &mut Classifier,
) -> (Line<'static>, Option<Line<'static>>) {
    let (map, marks) = (&world.map, world.map.marks());
    let things = Survey::new(world, classifier)
        .covering(place, |thing| Some((thing.name(map), thing.head, thing.look.class)));
    let labels = map.labels(place).iter().map(|label| &label.text);
    let names = labels.chain(things.iter().map(|(name, ..)| name)).dedup().join(", ");
    let state = match map.is_in_sight(place) {
        _ if names.is_empty() => "You have not seen this tile.",
        true => "",
        false => " (remembered)",
    };
    let heading = Span::styled(names, style::HEADING) + Span::styled(state, style::QUIET);

    // A large thing has its marks at its head.
    let of_things = |mark| {
        things.iter().map(|&(_, head, _)| head).chain([place]).find_map(|at| marks.get(at, mark))
    };
    let has_items = things.iter().any(|&(.., class)| class == Class::Item);
    let remarks = [
        marks.get(place, Mark::Note).map(|text| format!("Note: {text}")),
        marks.get(place, Mark::Avoid).map(|_| "You keep travel off it.".into()),
        marks.get(place, Mark::Blocked).map(|_| "It would not yield.".into()),
        marks.get(place, Mark::WalkOnExit).map(|_| "A step onto it takes you away.".into()),
        of_things(Mark::LeadsTo).map(|name| format!("Leads to {}.", with_numbers(name, "World"))),
        items(place, world).filter(|_| has_items).map(|names| format!("Last seen here: {names}.")),
        marks.get(place, Mark::Sign).map(|text| format!("It reads: {text}")),
    ];
    let remarks = Some(remarks.into_iter().flatten().join("  ")).filter(|it| !it.is_empty());
    (heading, remarks.map(|text| Span::styled(text, style::DETAIL).into()))
}
