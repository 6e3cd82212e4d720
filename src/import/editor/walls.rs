//! Turns the chosen tiles and objects into outlines in world units.
//!
//! A tile blocks its collision shapes, or else its whole place. A tile object without shapes blocks
//! its image, or on an isometric or staggered map the diamond at its foot. A closed shape blocks
//! its inside, and a polyline a line one cell thick.

use glam::{DAffine2, DMat2, DVec2, Vec2Swizzles, dvec2};

use super::choice::Choice;
use super::gids::Gid;
use super::layout::{Layout, Orientation};
use super::map::{Layer, Object, PlacedLevel, Stamp};
use super::shape::Path;
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Figure {
    /// A whole place of the map, which fits its neighbours with no gap.
    Place,
    Polygon,
    Line,
}

pub(super) type Visit<'a> = &'a mut dyn FnMut(Figure, &[DVec2]) -> Result<()>;

/// Hands each outline to a visitor and keeps none, since a map may have millions.
pub(super) struct Tracer<'a> {
    layout: &'a Layout,
    to_world: DAffine2,
    place: Vec<DVec2>,
    points: Vec<DVec2>,
    visit: Visit<'a>,
}

impl<'a> Tracer<'a> {
    pub fn new(layout: &'a Layout, visit: Visit<'a>) -> Self {
        let to_world = DAffine2::from_mat2(layout.screen_to_world());
        Self { layout, to_world, place: layout.outline(), points: Vec::new(), visit }
    }

    /// The whole of the place in a column and row, moved by `offset` pixels.
    pub fn place(&mut self, place: DVec2, offset: DVec2) -> Result<()> {
        self.scaled_place(self.layout.corner(place) + offset, DVec2::ONE)
    }

    pub fn level(&mut self, level: &PlacedLevel) -> Result<()> {
        self.scaled_place(level.corner, level.size / self.layout.tile_size)
    }

    fn scaled_place(&mut self, corner: DVec2, scale: DVec2) -> Result<()> {
        self.points.clear();
        let on_screen = self.place.iter().map(|&point| corner + point * scale);
        self.points.extend(on_screen.map(|point| self.to_world.transform_point2(point)));
        (self.visit)(Figure::Place, &self.points)
    }

    pub fn walls(&mut self, choices: &[Choice]) -> Result<()> {
        for choice in choices {
            let offset = choice.layer.offset;
            choice.tiles().try_for_each(|(place, stamp)| self.tile(place, &stamp, choice.layer))?;
            choice.objects().try_for_each(|object| self.object(object, offset))?;
        }
        Ok(())
    }

    fn tile(&mut self, place: DVec2, stamp: &Stamp, layer: &Layer) -> Result<()> {
        let (paths, offset) = (paths_of(stamp), layer.offset);
        if paths.is_empty() {
            let corner = self.layout.corner(place) + offset;
            return self.scaled_place(corner, DVec2::splat(layer.tile_scale));
        }
        let grid_size = self.layout.tile_size;
        let image_size = stamp.image_size().unwrap_or(grid_size);
        let size = if stamp.tileset.fits_grid { grid_size } else { image_size };
        let foot = self.layout.corner(place) + dvec2(0.0, grid_size.y) + offset;
        let to_screen = DAffine2::from_translation(foot) * self.drawn(stamp, image_size, size);
        paths.iter().try_for_each(|path| self.path(path, to_screen))
    }

    fn object(&mut self, Object { shape, stamp, .. }: &Object, offset: DVec2) -> Result<()> {
        let (projection, moved) = (self.layout.projection(), DAffine2::from_translation(offset));
        let Some(stamp) = stamp else {
            return shape.path(projection).map_or(Ok(()), |path| self.path(&path, moved));
        };
        let image_size = stamp.image_size().unwrap_or(self.layout.tile_size);
        let size = DVec2::select(shape.size.cmpeq(DVec2::ZERO), image_size, shape.size);
        let is_isometric = self.layout.orientation == Orientation::Isometric;
        let anchor =
            stamp.tileset.anchor.unwrap_or(dvec2(if is_isometric { 0.5 } else { 0.0 }, 1.0));
        let foot = DAffine2::from_translation((DVec2::Y - anchor) * size);
        let from_foot = moved * shape.placement(projection) * foot;
        let to_screen = from_foot * self.drawn(stamp, image_size, size);
        let paths = paths_of(stamp);
        if !paths.is_empty() {
            return paths.iter().try_for_each(|path| self.path(path, to_screen));
        }
        if is_isometric || self.layout.orientation == Orientation::Staggered {
            // The image stands upright, so only the diamond at its foot is in the way.
            let scale = size.x / self.layout.tile_size.x;
            let lift = dvec2(0.0, self.layout.tile_size.y);
            let points = self.place.iter().map(|&point| (point - lift) * scale).collect();
            return self.path(&Path { points, is_filled: true }, from_foot);
        }
        let points = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| it * image_size).into();
        self.path(&Path { points, is_filled: true }, to_screen)
    }

    /// Maps a tile's image to the screen, when it is drawn at `size` with its bottom left at 0.
    fn drawn(
        &self,
        Stamp { tileset, gid, .. }: &Stamp,
        image_size: DVec2,
        size: DVec2,
    ) -> DAffine2 {
        let mut scale = size / image_size;
        if tileset.keeps_aspect {
            scale = DVec2::splat(scale.min_element());
        }
        let value = |flag, set: f64, clear: f64| if gid.has(flag) { set } else { clear };
        let flips = dvec2(value(Gid::FLIP_X, -1.0, 1.0), value(Gid::FLIP_Y, -1.0, 1.0));
        let flip = DMat2::from_diagonal(flips);
        let (turn, size) = if self.layout.orientation == Orientation::Hexagonal {
            let degrees = value(Gid::DIAGONAL, 60.0, 0.0) + value(Gid::TURN_120, 120.0, 0.0);
            (DMat2::from_angle(degrees.to_radians()) * flip, size)
        } else if gid.has(Gid::DIAGONAL) {
            (flip * DMat2::from_cols(DVec2::Y, DVec2::X), size.yx())
        } else {
            (flip, size)
        };
        let centre = dvec2(size.x, -size.y) / 2.0 + tileset.draw_offset * scale;
        DAffine2::from_mat2_translation(turn * DMat2::from_diagonal(scale), centre)
            * DAffine2::from_translation(-image_size / 2.0)
    }

    fn path(&mut self, path: &Path, to_screen: DAffine2) -> Result<()> {
        let to_world = self.to_world * to_screen;
        self.points.clear();
        self.points.extend(path.points.iter().map(|&point| to_world.transform_point2(point)));
        (self.visit)(if path.is_filled { Figure::Polygon } else { Figure::Line }, &self.points)
    }
}

fn paths_of(stamp: &Stamp) -> &[Path] {
    stamp.tile().map_or(&[], |tile| &tile.paths)
}
