//! Which layers block movement and which hide, and which of their tiles and objects.

use glam::DVec2;

use super::map::{Layer, Map, Object, Stamp};
use super::marks::{Mark, Role, Sight};
use super::{listed, quoted};
use crate::Result;
use crate::error::refusal;
use crate::import::map_file::{LayerKind, MapOptions, Opaque};
use crate::import::text::counted;

/// All that is painted on the grid.
pub(super) struct Plan<'a> {
    pub blocking: Vec<Choice<'a>>,
    /// Layers named as walls, beside a collision layer. They block unless they are its picture.
    pub doubtful: Vec<Choice<'a>>,
    /// What hides where the way is blocked.
    pub walls: Vec<Choice<'a>>,
    /// What hides wherever it is.
    pub opaque: Vec<Choice<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(map: &'a Map, options: &MapOptions) -> Result<Self> {
        let (blocking, doubtful) = match options.walls {
            Some(names) => (named(map, names)?, Vec::new()),
            None => choose_layers(map),
        };
        let (walls, opaque) = match options.opaque {
            Opaque::Layers(names) => (Vec::new(), named(map, names)?),
            Opaque::Marked if options.walls != Some(&[]) => {
                (hiding(map, &blocking, Sight::Wall), hiding(map, &blocking, Sight::Opaque))
            }
            _ => (Vec::new(), Vec::new()),
        };
        Ok(Self { blocking, doubtful, walls, opaque })
    }
}

/// A layer, and the part of it that is taken.
pub(super) struct Choice<'a> {
    map: &'a Map,
    pub layer: &'a Layer,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The layer is scenery, in which some things are marked as in the way.
    Marked,
    AllButPassable,
    All,
    /// The things that do this to sight. One with no mark does as `usual` says.
    Hiding {
        wanted: Sight,
        usual: Option<Sight>,
    },
}

impl<'a> Choice<'a> {
    fn new(map: &'a Map, layer: &'a Layer) -> Self {
        let marked = Self { map, layer, scope: Scope::Marked };
        let is_scenery = layer.mark.role < Role::Walls && !marked.is_empty();
        if is_scenery { marked } else { Self { scope: Scope::AllButPassable, ..marked } }
    }

    /// Takes all of a layer that has no walls: the user named it, perhaps as the floor.
    fn when_named(self) -> Self {
        if self.is_empty() { Self { scope: Scope::All, ..self } } else { self }
    }

    fn takes(&self, Mark { blocks, sight, .. }: Mark) -> bool {
        match self.scope {
            Scope::Marked => blocks == Some(true),
            Scope::AllButPassable => blocks != Some(false),
            Scope::All => true,
            Scope::Hiding { wanted, usual } => {
                sight.or(usual) == Some(wanted) && (wanted, blocks) != (Sight::Wall, Some(false))
            }
        }
    }

    pub fn tiles(&self) -> impl Iterator<Item = (DVec2, Stamp)> {
        let stamps = self.layer.tiles().map(|(at, gid)| (at, Stamp::new(gid, &self.map.tilesets)));
        stamps.filter(|(_, stamp)| self.takes(stamp.mark()))
    }

    pub fn objects(&self) -> impl Iterator<Item = &'a Object> {
        self.layer.objects.iter().filter(|object| self.takes(object.whole_mark()))
    }

    fn is_empty(&self) -> bool {
        self.tiles().next().is_none() && self.objects().next().is_none()
    }

    /// Says in a sentence what was taken as walls.
    pub fn note(&self) -> String {
        let noun = if self.layer.kind == LayerKind::Tiles { "tile" } else { "object" };
        let all = self.layer.summary().count as usize;
        let taken = self.tiles().count() + self.objects().count();
        let (name, things) = (quoted(&self.layer.name), counted(all, noun));
        if taken == all {
            format!("Walls from {name}: its {things}.")
        } else if self.scope == Scope::Marked {
            format!("Walls from {name}: {taken} of its {things}, by property, class or shape.")
        } else {
            format!("Walls from {name}: {taken} of its {things}; the rest are marked as passable.")
        }
    }
}

/// Chooses the layers that are marked as in the way, or that hold a tile or object which is. Apart
/// from those, it gives the layers of walls that a collision layer outranks.
fn choose_layers(map: &Map) -> (Vec<Choice<'_>>, Vec<Choice<'_>>) {
    let mut choices: Vec<_> = map.layers.iter().map(|layer| Choice::new(map, layer)).collect();
    choices.retain(|choice| choice.layer.mark.role != Role::Passable && !choice.is_empty());
    let surest = choices.iter().map(|it| it.layer.mark.role).fold(Role::Walls, Role::max);
    let is_sure = |it: &Choice| it.scope == Scope::Marked || it.layer.mark.role == surest;
    let (sure, mut rest): (Vec<_>, Vec<_>) = choices.into_iter().partition(is_sure);
    let hides = |it: &Choice| matches!(it.layer.mark.sight, Some(Sight::Wall | Sight::Opaque));
    rest.retain(|it| it.layer.mark.role == Role::Walls && hides(it));
    (sure, rest)
}

/// The part of each layer that does `wanted` to sight.
fn hiding<'a>(map: &'a Map, blocking: &[Choice], wanted: Sight) -> Vec<Choice<'a>> {
    let choices = map.layers.iter().filter_map(|layer| {
        let chosen = blocking.iter().find(|choice| std::ptr::eq(choice.layer, layer));
        let is_overhead = layer.mark.role == Role::Passable && chosen.is_none();
        if is_overhead && layer.mark.sight != Some(Sight::Opaque) {
            return None;
        }
        // Where the map says nothing of a layer, it is the user who has called it walls.
        let is_users = chosen.is_some_and(|choice| choice.scope != Scope::Marked)
            && layer.mark.role < Role::Walls;
        let usual = layer.mark.sight.or(is_users.then_some(Sight::Wall));
        Some(Choice { map, layer, scope: Scope::Hiding { wanted, usual } })
    });
    choices.filter(|choice| !choice.is_empty()).collect()
}

/// Why layers that hold something marked as a wall were not taken.
pub(super) fn notes_on_skipped(map: &Map) -> impl Iterator<Item = String> {
    let passable = map.layers.iter().filter(|layer| layer.mark.role == Role::Passable);
    passable.filter(|layer| Choice::new(map, layer).scope == Scope::Marked).map(|layer| {
        format!("Left out: {}, which is named or marked as not in the way.", quoted(&layer.name))
    })
}

/// The layers that the user named, in the map's order.
fn named<'a>(map: &'a Map, names: &[String]) -> Result<Vec<Choice<'a>>> {
    let mut is_named = vec![false; map.layers.len()];
    for name in names {
        for index in find(map, name)? {
            is_named[index] = true;
        }
    }
    let layers = map.layers.iter().zip(is_named).filter(|(_, is_named)| *is_named);
    Ok(layers.map(|(layer, _)| Choice::new(map, layer).when_named()).collect())
}

/// Finds layers by exact path; or, in any letter case, by their group or the end of their path.
fn find(map: &Map, name: &str) -> Result<Vec<usize>> {
    let wanted = name.trim().to_lowercase();
    let those = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..map.layers.len()).filter(|&index| fits(&map.layers[index].name)).collect()
    };
    let exact = those(&|path| path == name);
    let in_group = those(&|path| path.to_lowercase().starts_with(&format!("{wanted}/")));
    let by_end =
        those(&|path| format!("/{}", path.to_lowercase()).ends_with(&format!("/{wanted}")));
    let (fault, choices) = match (exact.len(), in_group.len(), by_end.len()) {
        (1.., _, _) => return Ok(exact),
        (_, 1.., _) => return Ok(in_group),
        (_, _, 1) => return Ok(by_end),
        (_, _, 0) => ("no layer is", those(&|_| true)),
        _ => ("several layers are", by_end),
    };
    let choices = listed(choices.iter().map(|&index| map.layers[index].name.as_str()));
    Err(refusal!(InvalidArgument, "{fault} called {}; the choices are {choices}", quoted(name)))
}
