//! Attributes through a collapse: Hoppe, "New Quadric Metric for Simplifying Meshes with Appearance
//! Attributes" (1999).
//!
//! Each face makes each channel a linear function of position. A wedge keeps the mean of its faces'
//! functions, and their variance goes into its point's quadric. That equals Hoppe's metric with the
//! attributes solved for, so placement stays a 3 x 3 problem.

use glam::{Vec2, Vec3A, Vec4};

use super::channels::Channels;
use super::log::Log;
use super::pose::Poses;
use super::quadric::Quadric;
use super::rules::Neighbourhood;
use super::surface::{Corner, Spoke, Surface};
use super::weld::weld_wedges;
use crate::Result;
use crate::mesh::data::MeshData;
use crate::mesh::history::NONE;
use crate::mesh::layout::{Layout, Role};

/// The most that a seam holds its line from each side, against how firmly a face holds its plane.
const SEAM_WEIGHT: f32 = 4.0;

pub(super) struct Wedges<'a> {
    pub rows: Vec<f32>,
    pub faces: Vec<[u32; 3]>,
    stride: usize,
    channels: Channels<'a>,
    /// For each wedge and channel: the gradient, then the value at the wedge's point.
    fields: Vec<Vec4>,
    areas: Vec<f32>,
    face_groups: &'a [u16],
    /// Whether each face's texture is the right way round (1), mirrored (2) or neither (0).
    handedness: Vec<u8>,
    members: Vec<Member>,
    poses: Poses,
    scratch: Vec<f32>,
}

/// A wedge at either end of a collapsing edge.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub wedge: u32,
    pub side: usize,
    /// The wedge that it merges into, or itself.
    pub root: u32,
    /// A wedge from the other end that merged into this one.
    absorbed: u32,
}

impl<'a> Wedges<'a> {
    /// `input_faces` gives, for each face of the surface, its number in `mesh`.
    pub fn new(
        mesh: &MeshData,
        input_faces: &[u32],
        layout: &'a Layout,
        face_groups: &'a [u16],
        surface: &mut Surface,
    ) -> Result<Self> {
        let (rows, faces) = weld_wedges(mesh, input_faces, layout.stride, face_groups, surface)?;
        let channels = Channels::new(layout, &rows, surface.diagonal, surface.scale)?;
        let count = rows.len() / layout.stride;
        let mut fields = Vec::with_capacity(count * channels.list.len());
        for row in rows.chunks_exact(layout.stride) {
            fields
                .extend(channels.list.iter().map(|channel| Vec4::W * channels.read(channel, row)));
        }
        let mut handedness = Vec::new();
        if let Some(uv) = layout
            .columns
            .iter()
            .find(|column| column.role == Role::Uv && column.format.weight > 0.0)
        {
            let uv_of = |wedge: u32| {
                Vec2::from_slice(&rows[wedge as usize * layout.stride + uv.span.start..])
            };
            handedness.extend(faces.iter().map(|&[a, b, c]| {
                let (ab, ac) = (uv_of(b) - uv_of(a), uv_of(c) - uv_of(a));
                let (area, noise) =
                    (ab.perp_dot(ac), 1e-4 * (ab.length_squared() + ac.length_squared()));
                u8::from(area > noise) + 2 * u8::from(area < -noise)
            }));
        }
        let (stride, areas, members, scratch) =
            (layout.stride, vec![0.0; count], Vec::new(), Vec::new());
        let mut wedges = Self {
            rows,
            faces,
            stride,
            channels,
            fields,
            areas,
            face_groups,
            handedness,
            members,
            poses: Poses::new(layout),
            scratch,
        };
        for face in 0..wedges.faces.len() {
            wedges.add_face(face, surface);
        }
        Ok(wedges)
    }

    #[inline]
    fn at(&self, corner: Corner) -> u32 {
        self.faces[corner.face()][corner.slot()]
    }

    fn fields_of(&self, wedge: u32) -> &[Vec4] {
        let count = self.channels.list.len();
        &self.fields[wedge as usize * count..][..count]
    }

    fn add_face(&mut self, face: usize, surface: &mut Surface) {
        let [a, b, c] = surface.faces[face].map(|point| surface.position(point));
        let normal = (b - a).cross(c - a);
        let area = normal.length() / 2.0;
        if !(area > 1e-12) {
            return;
        }
        // Across a sliver a gradient would be huge and mean nothing, so it is damped.
        let size =
            normal.length_squared().max((1e-3 * (b - a).length() * (c - a).length()).powi(2));
        let (toward_b, toward_c) = ((c - a).cross(normal) / size, normal.cross(b - a) / size);
        let wedges = self.faces[face].map(|wedge| wedge as usize);
        let shares = wedges.map(|wedge| area / (self.areas[wedge] + area));
        let count = self.channels.list.len();
        for (index, channel) in self.channels.list.iter().enumerate() {
            let [at_a, at_b, at_c] = wedges.map(|wedge| self.fields[wedge * count + index].w);
            let gradient = toward_b * (at_b - at_a) + toward_c * (at_c - at_a);
            for slot in 0..3 {
                let field = &mut self.fields[wedges[slot] * count + index];
                let difference = gradient - Vec3A::from_vec4(*field);
                let weight = self.areas[wedges[slot]] * shares[slot] * channel.weight;
                surface.quadrics[surface.faces[face][slot] as usize] +=
                    Quadric::plane(difference, 0.0, weight);
                *field += (difference * shares[slot]).extend(0.0);
            }
        }
        for wedge in wedges {
            self.areas[wedge] += area;
        }
    }

    /// How firmly an edge should hold its line, given a point's corners on its two sides. Moving a
    /// seam paints one side's values over the other, so the faint seams of flat shading barely
    /// count.
    pub fn seam_weight(&self, corner: Corner, twin: Corner, length_squared: f32) -> f32 {
        if self.face_groups.get(corner.face()) != self.face_groups.get(twin.face()) {
            return SEAM_WEIGHT;
        }
        let mut jump = 0.0;
        for (a, b) in
            [(self.at(corner), self.at(twin)), (self.at(corner.next()), self.at(twin.previous()))]
        {
            if a != b {
                let pairs =
                    self.fields_of(a).iter().zip(self.fields_of(b)).zip(&self.channels.list);
                jump += pairs
                    .map(|((a, b), channel)| (a.w - b.w).powi(2) * channel.weight)
                    .sum::<f32>();
            }
        }
        if jump > 0.0 { (jump / length_squared).min(SEAM_WEIGHT) } else { 0.0 }
    }

    /// Whether the texture folds back on itself within one of the wedges at these faces.
    pub fn is_mirror(&self, spokes: &[Spoke]) -> bool {
        let hand = |spoke: &Spoke| self.handedness[spoke.corner.face()];
        // Past a few hundred faces a point cannot move anyway, and the search would be quadratic.
        let spokes = &spokes[..spokes.len().min(256)];
        let is_folded = |a: &Spoke| {
            hand(a) == 1
                && spokes.iter().any(|b| hand(b) == 2 && self.at(a.corner) == self.at(b.corner))
        };
        !self.handedness.is_empty()
            && spokes.iter().fold(0, |seen, spoke| seen | hand(spoke)) == 3
            && spokes.iter().any(is_folded)
    }

    pub fn is_mirror_edge(&self, spokes: &[Spoke], to: u32) -> bool {
        let on_edge = spokes.iter().filter(|spoke| spoke.touches(to));
        on_edge.fold(0, |seen, spoke| seen | self.handedness[spoke.corner.face()]) == 3
    }

    /// The wedges that a face on an edge joins: this end's, then that of `to`.
    fn pair(&self, spoke: &Spoke, to: u32) -> [u32; 2] {
        let other = if spoke.next == to { spoke.corner.next() } else { spoke.corner.previous() };
        [self.at(spoke.corner), self.at(other)]
    }

    /// Merging the wedges along an edge adds squared planes to the error, measured from its start.
    /// This gives each one's gradient, offset and weight.
    fn merge_planes(
        &self,
        spokes: &[Spoke],
        to: u32,
        edge: Vec3A,
        mut add: impl FnMut(Vec3A, f32, f32),
    ) {
        let mut last = [NONE; 2];
        for spoke in spokes.iter().filter(|spoke| spoke.touches(to)) {
            let [near, far] = self.pair(spoke, to);
            if std::mem::replace(&mut last, [near, far]) == [near, far] {
                continue;
            }
            let (near_area, far_area) = (self.areas[near as usize], self.areas[far as usize]);
            let area = near_area * far_area / (near_area + far_area + f32::MIN_POSITIVE);
            let pairs = self.fields_of(near).iter().zip(self.fields_of(far));
            for ((&near, &far), channel) in pairs.zip(&self.channels.list) {
                let offset = near.w - far.w + Vec3A::from_vec4(far).dot(edge);
                add(Vec3A::from_vec4(near - far), offset, area * channel.weight);
            }
        }
    }

    /// The error that merging the wedges along an edge adds.
    #[inline(never)] // For speed: plain meshes never call it, and pricing stays a tight loop.
    pub fn merge_error(&self, spokes: &[Spoke], to: u32, edge: Vec3A) -> Quadric {
        let mut quadric = Quadric::default();
        self.merge_planes(spokes, to, edge, |gradient, offset, weight| {
            quadric += Quadric::plane(gradient, offset, weight);
        });
        quadric
    }

    /// `merge_error` along the edge alone: a parabola's curve, slope and constant.
    #[inline(never)] // For speed, as `merge_error` is.
    pub fn merge_error_along(&self, spokes: &[Spoke], to: u32, edge: Vec3A) -> [f32; 3] {
        let (mut curve, mut slope, mut constant) = (0.0, 0.0, 0.0);
        self.merge_planes(spokes, to, edge, |gradient, offset, weight| {
            let rise = gradient.dot(edge);
            curve += weight * rise * rise;
            slope += weight * rise * offset;
            constant += weight * offset * offset;
        });
        [curve, slope, constant]
    }

    /// Merges the wedges that meet across the edge, and moves the rest to the merged point. If the
    /// point `is_held` at one end, that end's attributes stay exactly as they are.
    pub fn collapse(
        &mut self,
        surface: &Surface,
        around: &Neighbourhood,
        kept: u32,
        position: Vec3A,
        is_held: bool,
        log: &mut Log,
    ) {
        let offsets = around.ends.map(|end| position - surface.position(end));
        let edge = offsets[0] - offsets[1];
        let along =
            (offsets[0].dot(edge) / (edge.length_squared() + f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        // Labels cannot be mixed, so they come from the nearer end.
        let nearer = usize::from(along > 0.5);
        self.members.clear();
        for spoke in &around.shared {
            let pair = self.pair(spoke, around.ends[1]);
            let roots = [0, 1].map(|side| self.add_member(pair[side], side, offsets[side]).root);
            self.merge(roots[nearer], roots[1 - nearer]);
        }
        if self.poses.are_used() {
            for (side, &offset) in offsets.iter().enumerate() {
                for spoke in around.side(side) {
                    self.add_member(self.at(spoke.corner), side, offset);
                }
            }
            self.poses.find_clusters(&self.members, &self.rows);
        }
        for (side, &offset) in offsets.iter().enumerate() {
            for spoke in around.side(side) {
                let Member { wedge, root, .. } =
                    self.add_member(self.at(spoke.corner), side, offset);
                if wedge != root {
                    log.edit_corner(spoke.corner, wedge);
                    self.faces[spoke.corner.face()][spoke.corner.slot()] = root;
                }
                if !log.has_edited(root) {
                    let root = self.add_member(root, side, offset);
                    let place = (position / surface.scale).extend(kept as f32);
                    let far_share = if root.side == 0 { along } else { 1.0 - along };
                    self.rewrite(root, place, far_share, is_held && root.side == nearer, log);
                }
            }
        }
        if self.poses.are_used() {
            // A held end must not change, and a merged wedge knows both ends' poses.
            let rank = |member: &Member| {
                let area = self.areas[member.wedge as usize];
                (is_held && member.side == nearer, member.absorbed != NONE, area)
            };
            self.poses.share(&self.members, &mut self.rows, log, |a, b| rank(a) > rank(b));
        }
    }

    /// Moves a wedge of a leaf that grows, once. Its attributes stretch with it.
    pub fn move_to(&mut self, wedge: u32, position: Vec3A, log: &mut Log) {
        if !log.has_edited(wedge) {
            let row = &mut self.rows[wedge as usize * self.stride..][..self.stride];
            log.edit_vertex(wedge, row);
            position.write_to_slice(row);
        }
    }

    /// Lists a wedge as part of this collapse, and moves its fields to the merged point, once.
    fn add_member(&mut self, wedge: u32, side: usize, offset: Vec3A) -> Member {
        if let Some(&member) = self.members.iter().find(|member| member.wedge == wedge) {
            return member;
        }
        let count = self.channels.list.len();
        for field in &mut self.fields[wedge as usize * count..][..count] {
            field.w += Vec3A::from_vec4(*field).dot(offset);
        }
        let member = Member { wedge, side, root: wedge, absorbed: NONE };
        self.members.push(member);
        member
    }

    fn merge(&mut self, root: u32, other: u32) {
        if root == other {
            return;
        }
        self.areas[root as usize] += self.areas[other as usize];
        let share = self.areas[other as usize] / (self.areas[root as usize] + f32::MIN_POSITIVE);
        let count = self.channels.list.len();
        for index in 0..count {
            let theirs = self.fields[other as usize * count + index];
            let field = &mut self.fields[root as usize * count + index];
            *field += (theirs - *field) * share;
        }
        for member in &mut self.members {
            if member.wedge == root {
                member.absorbed = other;
            } else if member.root == other {
                member.root = root;
            }
        }
    }

    fn rewrite(
        &mut self,
        member: Member,
        place: Vec4,
        far_share: f32,
        is_held: bool,
        log: &mut Log,
    ) {
        let span = |wedge: u32| wedge as usize * self.stride..(wedge as usize + 1) * self.stride;
        let (before, row) = (&self.rows[span(member.wedge)], &mut self.scratch);
        log.edit_vertex(member.wedge, before);
        row.clear();
        row.extend_from_slice(before);
        place.write_to_slice(row);
        if !is_held {
            let count = self.channels.list.len();
            let values =
                self.fields[member.wedge as usize * count..][..count].iter().map(|field| field.w);
            self.channels.write(values, before, row);
            if member.absorbed != NONE {
                self.channels.blend_skin(row, &self.rows[span(member.absorbed)], far_share);
            }
        }
        self.rows[span(member.wedge)].copy_from_slice(row);
    }
}
