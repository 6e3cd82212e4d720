//! Gathers the layers of all levels. Each IntGrid value becomes a layer of its own, so that it can
//! be chosen by name.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, IVec2, dvec2};

use super::super::gids::Gid;
use super::super::map::{Chunk, Layer, Object};
use super::super::marks::{LayerMark, Mark};
use super::super::shape::Shape;
use super::super::tileset::{Tile, Tileset};
use super::super::{MAX_LAYERS, MAX_TILES, short_name};
use super::schema::{Definitions, Entity, LayerInstance, LayerType, TileInstance};
use crate::Result;
use crate::error::ensure;
use crate::import::map_file::LayerKind;
use crate::import::text::bad_data;

/// The most tiles, entities and runs of one IntGrid value along a row. Each is an allocation.
const MAX_PIECES: usize = 1 << 21;
/// A tile of which nothing is known. It stands for every IntGrid cell.
const PLAIN_TILE: Gid = Gid(1);

/// The names of an IntGrid value and of its group.
type ValueNames<'a> = (Option<&'a str>, Option<&'a str>);

pub(super) struct Layers<'a> {
    /// The side of the map's own tile, in pixels.
    tile_side: f64,
    /// The names of IntGrid values, by the layer's uid and the value.
    value_names: BTreeMap<(i64, u32), ValueNames<'a>>,
    /// What enum tags say of tiles, by the tileset's uid and the tile's id.
    tagged: BTreeMap<(i64, u32), Mark>,
    /// The distinct marks of placed tiles. A tile's id is its mark's index, from 1.
    marks: Vec<Mark>,
    gathered: Vec<Layer>,
    index_by_name: BTreeMap<String, usize>,
    cell_count: u64,
    piece_count: usize,
}

impl<'a> Layers<'a> {
    pub fn new(definitions: &'a Definitions, tile_side: f64) -> Self {
        let mut value_names = BTreeMap::new();
        for layer in &definitions.layers {
            let groups: BTreeMap<_, _> =
                layer.groups.iter().map(|it| (it.uid, it.identifier.as_deref())).collect();
            for (number, value) in (1..).zip(&layer.values) {
                let group = value.group_uid.and_then(|uid| *groups.get(&uid)?);
                let key = (layer.uid, value.value.unwrap_or(number));
                value_names.insert(key, (value.identifier.as_deref(), group));
            }
        }
        let mut tagged = BTreeMap::new();
        for tileset in &definitions.tilesets {
            for tag in &tileset.enum_tags {
                let mark = Mark::of_tag(&tag.enum_value_id);
                for &id in tag.tile_ids.iter().filter(|_| mark != Mark::default()) {
                    let known: &mut Mark = tagged.entry((tileset.uid, id)).or_default();
                    *known = known.and(mark);
                }
            }
        }
        Self {
            tile_side,
            value_names,
            tagged,
            marks: vec![Mark::default()],
            gathered: Vec::new(),
            index_by_name: BTreeMap::new(),
            cell_count: 0,
            piece_count: 0,
        }
    }

    /// Adds a layer of the level whose top left is at `corner`, in pixels.
    pub fn add(&mut self, instance: &LayerInstance, corner: DVec2) -> Result<()> {
        ensure!(instance.grid_size > 0, BadData, "__gridSize must be 1 or more");
        let corner = corner + IVec2::new(instance.offset_x, instance.offset_y).as_dvec2();
        let name = &short_name(&instance.identifier);
        let own_mark = LayerMark::default().within(name);
        let tiles = instance.grid_tiles.iter().chain(&instance.auto_layer_tiles);
        match instance.kind {
            LayerType::Entities => {
                let index = self.layer(name, LayerKind::Objects, own_mark, instance)?;
                for entity in &instance.entity_instances {
                    self.count_piece()?;
                    self.gathered[index].objects.push(object_of(entity, corner));
                }
                Ok(())
            }
            LayerType::Tiles | LayerType::AutoLayer => {
                let index = self.layer(name, LayerKind::Tiles, own_mark, instance)?;
                self.add_tiles(index, tiles, instance, corner)
            }
            LayerType::IntGrid => {
                self.add_values(name, own_mark, instance, corner)?;
                // Tiles that rules paint on an IntGrid are only its picture, unless they are
                // tagged.
                let is_tagged = |tile: &&_| self.mark_of(tile, instance) != Mark::default();
                let tagged: Vec<_> = tiles.filter(is_tagged).collect();
                if tagged.is_empty() {
                    return Ok(());
                }
                let name = format!("{name} tiles");
                let index = self.layer(&name, LayerKind::Tiles, LayerMark::default(), instance)?;
                self.add_tiles(index, tagged.into_iter(), instance, corner)
            }
        }
    }

    /// The layers, and the tileset that their tile ids refer to.
    pub fn finish(self) -> (Vec<Layer>, Rc<Tileset>) {
        let tiles = self.marks.into_iter().map(|mark| Tile { mark, ..Tile::default() });
        (
            self.gathered,
            Rc::new(Tileset { tiles: (0..).zip(tiles).collect(), ..Tileset::default() }),
        )
    }

    fn add_values(
        &mut self,
        name: &str,
        outer: LayerMark,
        instance: &LayerInstance,
        corner: DVec2,
    ) -> Result<()> {
        let LayerInstance { columns, rows, .. } = *instance;
        let count = u64::from(columns) * u64::from(rows);
        self.cell_count += count;
        ensure!(
            self.cell_count <= MAX_TILES,
            LimitExceeded,
            "IntGrid layers hold at most {MAX_TILES} cells in all; read fewer levels"
        );
        let values = instance.int_grid_csv.as_ref().ok_or_else(|| {
            bad_data("it has no intGridCsv; save the project again from LDtk 0.8 or later")
        })?;
        ensure!(
            values.len() as u64 == count,
            BadData,
            "it holds {} cells, but its size is {columns} x {rows}",
            values.len()
        );
        let mut index_by_value = BTreeMap::new();
        for (row, cells) in values.chunks(columns.max(1) as usize).enumerate() {
            let mut column = 0;
            for run in cells.chunk_by(PartialEq::eq) {
                let at = corner + dvec2(column as f64, row as f64) * f64::from(instance.grid_size);
                column += run.len();
                let value = run[0];
                if value == 0 {
                    continue;
                }
                let index = match index_by_value.get(&value) {
                    Some(&index) => index,
                    None => self.value_layer(name, outer, instance, value)?,
                };
                index_by_value.insert(value, index);
                self.add_run(index, at, vec![PLAIN_TILE; run.len()])?;
            }
        }
        Ok(())
    }

    fn value_layer(
        &mut self,
        layer_name: &str,
        outer: LayerMark,
        instance: &LayerInstance,
        value: u32,
    ) -> Result<usize> {
        let names = instance.layer_def_uid.and_then(|uid| self.value_names.get(&(uid, value)));
        let (own, group) = names.copied().unwrap_or_default();
        let mark = group.into_iter().chain(own).fold(outer, LayerMark::within_value);
        let name = format!("{layer_name}/{}", own.map_or_else(|| value.to_string(), short_name));
        self.layer(&name, LayerKind::Tiles, mark, instance)
    }

    fn add_tiles<'t>(
        &mut self,
        index: usize,
        tiles: impl Iterator<Item = &'t TileInstance>,
        instance: &LayerInstance,
        corner: DVec2,
    ) -> Result<()> {
        for tile in tiles {
            let mark = self.mark_of(tile, instance);
            let known = self.marks.iter().position(|&it| it == mark);
            let id = 1 + known.unwrap_or(self.marks.len()) as u32;
            self.marks.extend(known.is_none().then_some(mark));
            self.add_run(index, corner + IVec2::from(tile.px).as_dvec2(), vec![Gid(id)])?;
        }
        Ok(())
    }

    fn mark_of(&self, tile: &TileInstance, instance: &LayerInstance) -> Mark {
        let key = instance.override_tileset_uid.or(instance.tileset_uid).zip(tile.id);
        key.and_then(|key| self.tagged.get(&key).copied()).unwrap_or_default()
    }

    fn add_run(&mut self, index: usize, at_pixels: DVec2, gids: Vec<Gid>) -> Result<()> {
        self.count_piece()?;
        let chunk = Chunk { start: at_pixels / self.tile_side, width: gids.len(), gids };
        self.gathered[index].chunks.push(chunk);
        Ok(())
    }

    fn count_piece(&mut self) -> Result<()> {
        self.piece_count += 1;
        ensure!(
            self.piece_count <= MAX_PIECES,
            LimitExceeded,
            "a map has at most {MAX_PIECES} tiles, entities and runs of an IntGrid value; read \
             fewer levels"
        );
        Ok(())
    }

    /// The index of the layer with this name, which the first level to have it makes.
    fn layer(
        &mut self,
        name: &str,
        kind: LayerKind,
        mark: LayerMark,
        instance: &LayerInstance,
    ) -> Result<usize> {
        let tile_scale = f64::from(instance.grid_size) / self.tile_side;
        let visible = instance.visible.unwrap_or(true);
        if let Some(&index) = self.index_by_name.get(name) {
            let layer = &mut self.gathered[index];
            let is_alike = layer.kind == kind && layer.tile_scale == tile_scale;
            ensure!(is_alike, BadData, "its type or __gridSize is not that of an earlier level");
            layer.visible |= visible;
            return Ok(index);
        }
        let index = self.gathered.len();
        ensure!(
            index < MAX_LAYERS,
            LimitExceeded,
            "a map has at most {MAX_LAYERS} layers and IntGrid values"
        );
        self.index_by_name.insert(name.into(), index);
        self.gathered.push(Layer {
            name: name.into(),
            kind,
            visible,
            mark,
            offset: DVec2::ZERO,
            tile_scale,
            chunks: Vec::new(),
            objects: Vec::new(),
        });
        Ok(index)
    }
}

fn object_of(entity: &Entity, corner: DVec2) -> Object {
    let size = dvec2(entity.width.into(), entity.height.into());
    let pivot = DVec2::from(entity.pivot).clamp(DVec2::ZERO, DVec2::ONE);
    let position = corner + IVec2::from(entity.px).as_dvec2() - pivot * size;
    let by_field = entity.fields.iter().filter_map(|field| {
        Some(Mark::of_property(&field.identifier, field.value.as_ref()?.get()))
    });
    let by_name = entity.tags.iter().chain([&entity.identifier]).map(|name| Mark::of_class(name));
    let mark = Mark::of_all(by_field).or(Mark::of_all(by_name));
    Object { shape: Shape::rectangle(position, size), stamp: None, mark }
}
