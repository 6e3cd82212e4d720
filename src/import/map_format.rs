//! Tells map formats apart by their content.

use super::map_file::{GridMap, MapFile, MapFormat, MapOptions, MapUnits, Opaque};
use super::text::{bad_data, decode, excerpt, numbered_lines, unpack};
use super::{areas, editor, moving_ai, picture};
use crate::Result;
use crate::error::ensure;
use crate::world::Grid;

const NOT_A_MAP: &str =
    "this is not a Moving AI map, a Tiled or LDtk map, a PNG or an engine's areas";
const OTHER_PICTURES: [&[u8]; 6] = [b"\xff\xd8\xff", b"GIF8", b"BM", b"RIFF", b"II*\0", b"MM\0*"];

/// The kind of map that a file seems to be, if any. A tileset or a template is not a map.
pub fn map_format(file: &[u8]) -> Option<MapFormat> {
    identify(&unpack(file).ok()?).ok()
}

/// Reads a Tiled or LDtk map, a black-and-white PNG, a Moving AI map or an engine's areas, gzipped
/// or not.
///
/// # Errors
/// If the file is none of these, is damaged or is past a limit in `docs/limits.md`; or if an
/// option names an unknown layer or does not apply to the format.
pub fn read_map(file: &[u8], options: &MapOptions) -> Result<MapFile> {
    let file = unpack(file)?;
    let format = identify(&file)?;
    check_options(format, options)?;
    match format {
        MapFormat::Tiled | MapFormat::Ldtk => editor::read(&file, format, options),
        MapFormat::Png => picture::read_png(&file, options.invert).map(MapFile::Grid),
        MapFormat::MovingAi => {
            let grid = moving_ai::read_moving_ai(&file)?;
            let grid = if options.invert { inverted(&grid)? } else { grid };
            Ok(MapFile::Grid(GridMap::plain(grid, Vec::new())))
        }
        MapFormat::Areas => {
            ensure!(!options.invert, InvalidArgument, "an engine's areas have no walls to invert");
            areas::read_areas(&file).map(MapFile::Areas)
        }
    }
}

fn check_options(format: MapFormat, options: &MapOptions) -> Result<()> {
    let has_levels = format == MapFormat::Ldtk || options.levels.is_empty();
    ensure!(has_levels, InvalidArgument, "only an LDtk project has levels to choose from");
    if matches!(format, MapFormat::Tiled | MapFormat::Ldtk) {
        return Ok(());
    }
    for (is_given, what) in [
        (options.walls.is_some_and(|names| !names.is_empty()), "layers to take walls from"),
        (!matches!(options.opaque, Opaque::Marked), "a choice of what is opaque"),
        (options.cells_per_tile.is_some(), "tiles to divide into cells"),
        (options.units == MapUnits::Pixels, "a choice of units"),
    ] {
        ensure!(!is_given, InvalidArgument, "only a Tiled or LDtk map has {what}");
    }
    Ok(())
}

fn inverted(grid: &Grid) -> Result<Grid> {
    let blocked = grid.blocked().iter().map(|&cell| u8::from(cell == 0)).collect();
    Grid::new(grid.width(), grid.height(), blocked, grid.cell_size())
}

/// Tells the format from few signs, so that a damaged map reaches the reader that names the damage.
fn identify(file: &[u8]) -> Result<MapFormat> {
    if file.starts_with(b"\x89PNG") {
        return Ok(MapFormat::Png);
    }
    let is_picture = OTHER_PICTURES.iter().any(|magic| file.starts_with(magic));
    ensure!(!is_picture, BadData, "this picture is not a PNG; save it as one, in black and white");
    let text = decode(file);
    let Some((_, line)) = numbered_lines(&text).next() else {
        return Err(bad_data(format!("{NOT_A_MAP}: the file is empty")));
    };
    let words = match line.as_bytes()[0] {
        b'<' => root_tag(&text).into_iter().collect(),
        b'{' => top_keys(&text),
        _ => line.split_whitespace().take(1).collect(),
    };
    let has = |known: &[&str]| {
        words.iter().any(|word| known.iter().any(|it| it.eq_ignore_ascii_case(word.trim())))
    };
    let part = |what| bad_data(format!("this is a Tiled {what}; open the map that uses it"));
    match line.as_bytes()[0] {
        b'<' if has(&["map"]) => Ok(MapFormat::Tiled),
        b'<' if has(&["tileset"]) => Err(part("tileset")),
        b'<' if has(&["template"]) => Err(part("template")),
        b'{' if has(&["__header__", "jsonVersion", "layerInstances"]) => Ok(MapFormat::Ldtk),
        b'{' if has(&["areas", "visible"]) => Ok(MapFormat::Areas),
        b'{' if has(&["layers", "tilesets", "orientation"]) => Ok(MapFormat::Tiled),
        b'{' if has(&["tilecount", "tilewidth"]) => Err(part("tileset")),
        b'{' if has(&["object"]) => Err(part("template")),
        b'{' if has(&["onlyShowAdjacentMaps", "patterns"]) => Err(part("world")),
        b'a'..=b'z' | b'A'..=b'Z' if has(&["type", "height", "width"]) => Ok(MapFormat::MovingAi),
        _ => Err(bad_data(format!("{NOT_A_MAP}: it starts \"{}\"", excerpt(line)))),
    }
}

fn root_tag(mut xml: &str) -> Option<&str> {
    loop {
        xml = xml.split_once('<')?.1;
        if xml.starts_with("!--") {
            xml = xml.split_once("-->")?.1;
        } else if !xml.starts_with(['?', '!']) {
            return xml.split(|c: char| !c.is_alphanumeric()).next();
        }
    }
}

/// The first keys of the outermost object, as far as the text goes.
pub(super) fn top_keys(json: &str) -> Vec<&str> {
    const MAX_KEYS: usize = 256;
    let (mut keys, mut depth, mut last_string) = (Vec::new(), 0, "");
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b':' if depth == 1 && keys.len() < MAX_KEYS => keys.push(last_string),
            b'"' => {
                let mut is_escaped = false;
                let end = bytes.find(|&(_, byte)| {
                    let is_end = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    is_end
                });
                last_string = end.map_or("", |(end, _)| &json[at + 1..end]);
            }
            _ => {}
        }
    }
    keys
}
