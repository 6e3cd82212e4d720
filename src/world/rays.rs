//! What the simulator asks of a level's triangles, in the game's coordinates.

use glam::Vec3;

use super::World;
use super::map::Space;

impl World {
    /// The share of the way from `a` to `b` at which a level's wall or shut door first stands, and
    /// its normal. `None` if the line is clear, or the world is not of triangles.
    pub(crate) fn first_hit(&self, a: Vec3, b: Vec3) -> Option<(f32, Vec3)> {
        let (map, axes) = (self.map(), self.axes());
        let (share, normal) =
            map.level()?.first_hit(axes.to_map(a), axes.to_map(b), map.doors())?;
        Some((share, axes.turn(normal)))
    }

    /// A level's triangles, without its doors'.
    pub(crate) fn level_triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let origin = self.axes().origin;
        let corners = match &self.map().space {
            Space::Level(built, _) => Some(built.walls.corners()),
            _ => None,
        };
        corners.into_iter().flatten().map(move |triangle| triangle.map(|corner| corner + origin))
    }
}
