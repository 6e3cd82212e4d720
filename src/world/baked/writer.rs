//! Writes a baked world.

use glam::{Vec2, Vec3};

use super::{AREAS, GRID, TRIANGLES, WALLS};
use crate::world::areas::Areas;
use crate::world::map::Space;
use crate::world::pvs::Pvs;
use crate::world::tiles::{Terrain, Tiles};
use crate::world::{Doors, Grid, Teleport, Up, World};

pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn word(&mut self, value: u32) {
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    fn floats(&mut self, values: &[f32]) {
        for value in values {
            self.word(value.to_bits());
        }
    }

    fn points(&mut self, points: &[Vec3]) {
        for point in points {
            self.floats(&point.to_array());
        }
    }

    fn bits(&mut self, cells: &[u8]) {
        let pack = |cells: &[u8]| cells.iter().rfold(0, |byte, &it| byte << 1 | u8::from(it != 0));
        self.0.extend(cells.chunks(8).map(pack));
    }

    pub fn world(&mut self, world: &World) {
        let space = &world.map().space;
        self.word(match space {
            Space::Tiles(Tiles { terrain: Terrain::Grid(_), .. }, _) => GRID,
            Space::Tiles(..) => WALLS,
            Space::Areas(..) => AREAS,
            Space::Level(..) => TRIANGLES,
        });
        self.word((world.axes().up == Up::Y).into());
        self.points(&[world.axes().origin]);
        match space {
            Space::Tiles(tiles, pvs) => {
                self.tiles(tiles);
                self.pvs(pvs);
            }
            Space::Areas(areas, pvs) => {
                self.areas(areas);
                self.pvs(pvs);
            }
            Space::Level(built, doors) => {
                self.floats(&[built.options.smallest_gap, built.vision_radius()]);
                self.mesh(&built.walls);
                self.doors(doors, &|out, door| out.mesh(&built.doors[usize::from(door)]));
            }
        }
    }

    fn pvs(&mut self, pvs: &Pvs) {
        // The checksum follows, and must not make the whole buffer double.
        self.0.reserve_exact(pvs.pages().map(<[u8]>::len).sum::<usize>() + 4);
        pvs.pages().for_each(|page| self.0.extend_from_slice(page));
    }

    fn doors(&mut self, doors: &Doors, write_shape: &dyn Fn(&mut Self, u16)) {
        self.word(doors.names().len() as u32);
        for (door, name) in (0..).zip(doors.names()) {
            self.word(name.len() as u32);
            self.0.extend_from_slice(name.as_bytes());
            self.word(doors.is_shut(door).into());
            write_shape(self, door);
        }
    }

    fn grid(&mut self, grid: &Grid) {
        for word in [grid.width(), grid.height(), grid.cell_size().to_bits()] {
            self.word(word);
        }
        self.bits(grid.blocked());
        let is_plain = grid.is_plain();
        self.word((!is_plain).into());
        if !is_plain {
            self.bits(grid.opaque());
            self.0.extend_from_slice(grid.see_through_bits());
        }
    }

    fn segments(&mut self, segments: &[[Vec2; 2]]) {
        self.word(segments.len() as u32);
        for [a, b] in segments {
            self.floats(&[a.x, a.y, b.x, b.y]);
        }
    }

    fn tiles(&mut self, tiles: &Tiles) {
        match &tiles.terrain {
            Terrain::Grid(grid) => self.grid(grid),
            Terrain::Walls(walls) => {
                self.floats(&[walls.width(), walls.height()]);
                self.segments(walls.segments());
                self.doors(&walls.doors, &|out, door| out.segments(walls.door(door)));
            }
        }
        self.floats(&[tiles.vision_radius, tiles.layout.radius as f32]);
        self.word(tiles.zones.len() as u32);
        for zone in tiles.zones.iter() {
            self.floats(&zone.to_record());
        }
    }

    fn areas(&mut self, areas: &Areas) {
        self.floats(&[areas.vision_radius, areas.eye_height[0], areas.eye_height[1]]);
        self.word(areas.boxes.len() as u32);
        for area in &areas.boxes {
            self.points(&[area.min, area.max]);
        }
        self.word(areas.spawns.len() as u32);
        self.points(&areas.spawns);
        self.word(areas.teleports.len() as u32);
        for Teleport { from, to } in &areas.teleports {
            self.points(&[from.min, from.max, *to]);
        }
    }
}
