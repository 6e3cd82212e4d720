//! Reads the maps of the Tiled and LDtk editors, and works out their walls.
//!
//! `tiled` or `ldtk` makes a `map` of the file, `choice` picks what blocks and what hides, `walls`
//! traces those outlines and `raster` paints them on a grid. `docs/maps.md` has the rules.

mod canvas;
mod choice;
mod element;
mod files;
mod gids;
mod layout;
mod ldtk;
mod map;
mod marks;
mod notes;
mod raster;
mod shape;
#[cfg(test)]
mod tests;
mod tiled;
mod tileset;
mod walls;

use glam::DVec2;

use self::choice::Plan;
use self::map::{Extent, Map};
use super::map_file::{GridMap, MapFile, MapFormat, MapLevel, MapOptions, MapUnits};
use crate::Result;
use crate::error::ensure;

/// The most tiles in all layers, empty ones included. This also bounds decompressed data.
const MAX_TILES: u64 = 1 << 24;
const MAX_CELLS_PER_TILE: u32 = 32;
const MAX_FILE_BYTES: usize = 128 << 20;
const MAX_FILES: usize = 4096;
const MAX_LAYERS: usize = 4096;
const MAX_NAME_CHARS: usize = 200;

pub(super) fn read(file: &[u8], format: MapFormat, options: &MapOptions) -> Result<MapFile> {
    let cells = options.cells_per_tile.unwrap_or(1);
    ensure!(
        (1..=MAX_CELLS_PER_TILE).contains(&cells),
        InvalidArgument,
        "cellsPerTile must be from 1 to {MAX_CELLS_PER_TILE}, got {cells}"
    );
    let (mut map, missing) = if format == MapFormat::Ldtk {
        ldtk::read(file, options)?
    } else {
        tiled::read(file, options.files)?
    };
    if !missing.is_empty() && !options.ignore_missing {
        return Ok(MapFile::Incomplete(missing));
    }
    if options.units == MapUnits::Pixels {
        map.layout.measure_in_pixels();
    }
    let layers: Vec<_> = map.layers.iter().map(map::Layer::summary).collect();
    let mut plan = Plan::new(&map, options)?;
    let may_ask = options.walls.is_none() && layers.iter().any(|layer| layer.count > 0);
    if may_ask && plan.blocking.is_empty() && plan.opaque.is_empty() {
        return Ok(MapFile::Unclear(layers));
    }
    let raster = raster::rasterise(&map, &mut plan, options)?;
    // A guess that leaves no walls or no floor is wrong, so the user must choose the layers.
    if may_ask && !(raster.has_walls && raster.grid.blocked().contains(&0)) {
        return Ok(MapFile::Unclear(layers));
    }
    Ok(MapFile::Grid(GridMap {
        notes: notes::notes(&map, &plan, &raster, &missing, options),
        walls: plan.blocking.iter().map(|choice| choice.layer.name.clone()).collect(),
        grid: raster.grid,
        origin: raster.origin.into(),
        tile_pixels: Some(map.layout.tile_pixels().into()),
        spawns: spawns(&map),
        levels: levels(&map),
        layers,
    }))
}

/// The middle of each object that is called a spawn, in the grid's units.
fn spawns(map: &Map) -> Vec<[f64; 2]> {
    let projection = map.layout.projection();
    let on_screen = map.layers.iter().flat_map(|layer| {
        let spawns = layer.objects.iter().filter(|object| object.mark.is_spawn);
        spawns.map(move |object| layer.offset + object.middle(projection))
    });
    on_screen.map(|point| in_units(map, point)).collect()
}

fn levels(map: &Map) -> Vec<MapLevel> {
    let Extent::Levels(levels) = &map.extent else { return Vec::new() };
    let placed = levels.iter().map(|level| MapLevel {
        name: level.name.clone(),
        min: in_units(map, level.corner),
        max: in_units(map, level.corner + level.size),
    });
    placed.collect()
}

fn in_units(map: &Map, on_screen: DVec2) -> [f64; 2] {
    // Adding zero turns -0 into 0.
    (map.layout.screen_to_world() * on_screen * map.layout.unit_length() + 0.0).into()
}

/// A layer's name as it is kept: trimmed, and no longer than the limit.
fn short_name(name: &str) -> String {
    name.trim().chars().take(MAX_NAME_CHARS).collect()
}

/// A name from the file, fit for a message.
fn quoted(name: &str) -> String {
    let printable = name.chars().take(300).map(|c| if c.is_control() { '?' } else { c });
    format!("\"{}\"", printable.collect::<String>())
}

/// Names for a message. A long list is cut short.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 40;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MAX_LISTED).map(quoted).collect();
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
