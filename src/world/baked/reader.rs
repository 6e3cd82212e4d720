//! Reads a baked world, with the same checks as a world that is built.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use xxhash_rust::xxh32::xxh32;

use super::{AREAS, GRID, TRIANGLES, WALLS};
use crate::error::{ensure, refusal};
use crate::world::areas::Areas;
use crate::world::doors::MAX_DOORS;
use crate::world::map::Space;
use crate::world::records::segments_from;
use crate::world::tiles::{Terrain, Tiles};
use crate::world::{
    AreaMap, AreaOptions, Axes, Door, Grid, TileOptions, TriangleOptions, Up, Walls, World, Zone,
};
use crate::{Error, ErrorCode, Result};

pub(super) struct Reader<'a> {
    pub rest: &'a [u8],
    pub version: u32,
}

impl<'a> Reader<'a> {
    pub fn take(&mut self, size_bytes: u64) -> Result<&'a [u8]> {
        ensure!(size_bytes <= self.rest.len() as u64, BadData, "it is cut short");
        let (taken, rest) = self.rest.split_at(size_bytes as usize);
        self.rest = rest;
        Ok(taken)
    }

    pub fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.take(4)?.as_chunks().0[0]))
    }

    fn flag(&mut self) -> Result<bool> {
        let word = self.word()?;
        ensure!(word <= 1, BadData, "it has {word} where 0 or 1 belongs");
        Ok(word == 1)
    }

    fn float(&mut self) -> Result<f32> {
        self.word().map(f32::from_bits)
    }

    pub fn list(&mut self, floats_each: u64) -> Result<Vec<f32>> {
        let count = u64::from(self.word()?);
        let (words, _) = self.take(count * floats_each * 4)?.as_chunks();
        Ok(words.iter().map(|&word| f32::from_le_bytes(word)).collect())
    }

    fn bits(&mut self, count: usize) -> Result<Vec<u8>> {
        // Copies the byte into each of eight, keeps a different bit of each, and carries it to the
        // top.
        let unpack = |&byte: &u8| {
            const ONES: u64 = u64::MAX / 255;
            let bits = (u64::from(byte) * ONES) & 0x8040_2010_0804_0201;
            ((bits + 0x7F * ONES) >> 7 & ONES).to_le_bytes()
        };
        let packed = self.take(count.div_ceil(8) as u64)?;
        let mut cells = packed.iter().map(unpack).collect::<Vec<_>>().into_flattened();
        cells.truncate(count);
        Ok(cells)
    }

    pub fn strip_checksum(&mut self, whole: &[u8]) -> Result<()> {
        let body = self.take(self.rest.len().saturating_sub(4) as u64)?;
        ensure!(
            self.word()? == xxh32(&whole[..whole.len() - 4], 0),
            BadData,
            "its checksum is wrong, so it was changed or cut short"
        );
        self.rest = body;
        Ok(())
    }

    pub fn world(&mut self) -> Result<World> {
        let kind = self.word()?;
        let axes = if self.version == 1 { Axes::default() } else { self.axes()? };
        let space = match kind {
            GRID | WALLS => {
                let terrain = if kind == GRID { self.grid()? } else { self.walls()? };
                let tiles = Tiles::new(terrain, &self.tile_options()?)?;
                let pvs = tiles.pvs(Some(self.rest))?;
                Space::Tiles(tiles, pvs)
            }
            AREAS => {
                let areas = self.areas()?;
                let pvs = areas.pvs(Some(self.rest))?;
                Space::Areas(Arc::new(areas), pvs)
            }
            TRIANGLES if self.version > 1 => return self.level(axes),
            _ => {
                return Err(refusal!(BadData, "it is of the unknown kind {kind}"));
            }
        };
        Ok(World::new(space, axes))
    }

    fn axes(&mut self) -> Result<Axes> {
        let up = if self.flag()? { Up::Y } else { Up::Z };
        let axes = Axes { origin: Vec3::new(self.float()?, self.float()?, self.float()?), up };
        axes.check().map(|()| axes)
    }

    /// The doors, and whether each is shut.
    fn doors<Shape>(
        &mut self,
        read_shape: fn(&mut Self) -> Result<Shape>,
    ) -> Result<(Vec<Door<Shape>>, Vec<bool>)> {
        let count = if self.version == 1 { 0 } else { self.word()? as usize };
        ensure!(count <= MAX_DOORS, BadData, "it has {count} doors");
        let (mut doors, mut shut) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let size_bytes = self.word()?;
            let name = str::from_utf8(self.take(size_bytes.into())?)
                .map_err(|_| Error::new(ErrorCode::BadData, "a door's name is not UTF-8"))?;
            shut.push(self.flag()?);
            doors.push(Door { name: name.into(), shape: read_shape(self)? });
        }
        Ok((doors, shut))
    }

    fn grid(&mut self) -> Result<Terrain> {
        let (width, height, cell_size) = (self.word()?, self.word()?, self.float()?);
        let count = Grid::check_size(width, height)?;
        let mut grid = Grid::new(width, height, self.bits(count)?, cell_size)?;
        if self.version > 1 && self.flag()? {
            grid = grid.with_opaque(self.bits(count)?)?;
            grid.add_see_through_bits(self.take(count.div_ceil(8) as u64)?);
        }
        Ok(Terrain::Grid(grid))
    }

    fn segments(&mut self) -> Result<Vec<[Vec2; 2]>> {
        segments_from("segments", &self.list(4)?)
    }

    fn walls(&mut self) -> Result<Terrain> {
        let (width, height, segments) = (self.float()?, self.float()?, self.segments()?);
        let (doors, shut) = self.doors(Self::segments)?;
        let mut walls = Walls::with_doors(width, height, segments, &doors)?;
        (0..).zip(shut).for_each(|(door, is_shut)| walls.doors.set_shut(door, is_shut));
        Ok(Terrain::Walls(walls))
    }

    fn tile_options(&mut self) -> Result<TileOptions> {
        let (vision_radius, tile_radius) = (self.float()?, Some(self.float()?));
        Ok(TileOptions { vision_radius, tile_radius, zones: Zone::from_records(&self.list(6)?)? })
    }

    fn areas(&mut self) -> Result<Areas> {
        let vision_radius = Some(self.float()?);
        let eye_height = [self.float()?, self.float()?];
        let map = AreaMap::from_records(&self.list(6)?, &self.list(3)?, &self.list(9)?);
        Areas::new(map, &AreaOptions { vision_radius, eye_height })
    }

    fn level(&mut self, axes: Axes) -> Result<World> {
        let (smallest_gap, vision_radius) = (self.float()?, Some(self.float()?));
        let walls = self.mesh()?;
        let (doors, shut) = self.doors(Self::mesh)?;
        ensure!(self.rest.is_empty(), BadData, "it goes on after its last door");
        let options = TriangleOptions { smallest_gap, vision_radius, axes };
        let names: Vec<String> = doors.iter().map(|door| door.name.clone()).collect();
        let mut world = World::from_triangles(walls, doors, &options)?;
        for (name, is_shut) in names.iter().zip(shut) {
            world.set_door(name, !is_shut)?;
        }
        Ok(world)
    }
}
