//! Thins foliage without baring it: leaves go whole, and a neighbour grows to cover for them.
//!
//! The idea is that of Cook and others, "Stochastic Simplification of Aggregate Detail" (2007).
//! Here each step changes just a few leaves, so that a change of level still costs only the change.

use std::ops::Range;

use glam::Vec3A;

use super::collapse::Simplifier;
use super::leaves::{Bounds, Leaf, find_leaves};
use super::passes::limit_among;
use super::surface::{CARD, Surface};

/// A leaf looks for a partner among this many that follow it.
const PARTNERS: usize = 16;
/// A material keeps this many leaves, since a lone card cannot be seen from its edge.
const FEWEST_LEAVES: usize = 4;
/// A stream must place a leaf again each time it grows, so among more than `MANY_LEAVES` a pair
/// takes in others, up to this many in all. They may cost `CLUSTER_SLACK` times the pairs' limit.
const CLUSTER_LEAVES: usize = 4;
const MANY_LEAVES: usize = 64;
const CLUSTER_SLACK: f32 = 6.0;
/// A leaf that goes in a cluster costs about this many times what its first pair does.
const CLUSTER_COST: f32 = 2.0;
/// The share of pairs that are candidates in one pass.
const CANDIDATE_SHARE: f32 = 0.4;
/// Turns the spread of the leaves that one stands for into the quadrics' measure of error.
const ERROR_WEIGHT: f32 = 2.0;
/// Leaves at one place still differ, by about this share of their size.
const SHAPE_SHARE: f32 = 0.3;
/// Halvings of the search for a leaf's growth, which find its area to within a percent.
const GROWTH_STEPS: usize = 10;

/// A leaf's cheapest pairing with one that follows it.
struct Pair {
    leaves: [usize; 2],
    cost: f32,
    /// The leaves that may join it.
    others: Range<usize>,
}

pub(super) struct Foliage {
    leaves: Vec<Leaf>,
    pairs: Vec<Pair>,
    /// The cost up to which the next pass merges pairs, if there are any.
    pair_limit: Option<f32>,
}

impl Foliage {
    /// Finds the leaves, and marks their points so that no edge collapse cuts a card in half.
    pub fn new(surface: &mut Surface, face_groups: &[u16]) -> Self {
        let leaves = find_leaves(surface, face_groups);
        for &face in leaves.iter().flat_map(|leaf| &leaf.faces) {
            for point in surface.faces[face as usize] {
                surface.flags[point as usize] |= CARD;
            }
        }
        let mut foliage = Self { leaves, pairs: Vec::new(), pair_limit: None };
        foliage.pair_up();
        foliage
    }

    /// What the next pass would cost, to set beside an edge's cost.
    pub fn next_limit(&self) -> Option<f32> {
        self.pair_limit.map(|limit| limit * CLUSTER_COST)
    }

    fn pair_up(&mut self) {
        self.pairs.clear();
        let mut start = 0;
        for run in self.leaves.chunk_by(|a, b| a.group == b.group) {
            // The last leaves start no pair, so each pass leaves at least that many.
            for (at, leaf) in run[..run.len().saturating_sub(FEWEST_LEAVES)].iter().enumerate() {
                let partners = start + at + 1..start + run.len().min(at + 1 + PARTNERS);
                let pairs = partners.clone().map(|other| Pair {
                    leaves: [start + at, other],
                    cost: cost_of(leaf, &self.leaves[other]),
                    others: if run.len() > MANY_LEAVES { partners.clone() } else { 0..0 },
                });
                self.pairs.extend(pairs.min_by(|a, b| a.cost.total_cmp(&b.cost)));
            }
            start += run.len();
        }
        let costs = self.pairs.iter().map(|pair| pair.cost.to_bits().into()).collect();
        self.pair_limit = limit_among(costs, CANDIDATE_SHARE);
    }

    /// One pass: merges the cheaper pairs, and no leaf twice.
    pub fn thin(&mut self, mesh: &mut Simplifier) {
        let Self { leaves, pairs, pair_limit: Some(limit) } = self else { return };
        let mut is_taken = vec![false; leaves.len()];
        for pair in pairs.iter().filter(|pair| pair.cost <= *limit) {
            let [mut heir, mut other] = pair.leaves;
            if is_taken[heir] || is_taken[other] {
                continue;
            }
            let (mut lost_faces, mut error) = (Vec::new(), 0.0);
            for _ in 1..CLUSTER_LEAVES {
                (is_taken[heir], is_taken[other]) = (true, true);
                error += cost_of(&leaves[heir], &leaves[other]);
                if leaves[other].cover > leaves[heir].cover {
                    std::mem::swap(&mut heir, &mut other);
                }
                lost_faces.append(&mut leaves[other].faces);
                let Leaf { cover, bounds, .. } = leaves[other];
                let leaf = &mut leaves[heir];
                (leaf.cover, leaf.bounds) = (leaf.cover + cover, leaf.bounds.with(bounds));
                leaf.centre = leaf.bounds.centre();

                let free = pair.others.clone().filter(|&at| !is_taken[at]);
                let costs = free.map(|at| (cost_of(&leaves[heir], &leaves[at]), at));
                match costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    Some((cost, next)) if cost <= CLUSTER_SLACK * *limit => other = next,
                    _ => break,
                }
            }
            let heir = &mut leaves[heir];
            heir.faces.retain(|&face| mesh.surface.alive[face as usize]);
            let growth = Growth::of(heir, &mesh.surface);
            mesh.replace_leaves(&lost_faces, &heir.faces, |position| growth.moved(position), error);
        }
        leaves.retain(|leaf| !leaf.faces.is_empty());
        self.pair_up();
    }
}

/// What merging two leaves adds to the spread of the originals about their leaf (Ward 1963).
fn cost_of(a: &Leaf, b: &Leaf) -> f32 {
    let shape = SHAPE_SHARE * SHAPE_SHARE * (a.cover + b.cover);
    let reduced_cover = a.cover * b.cover / (a.cover + b.cover);
    ERROR_WEIGHT * reduced_cover * (a.centre.distance_squared(b.centre) + shape)
}

/// A stretch along each axis about a leaf's centre, and a move of that centre.
struct Growth {
    from: Vec3A,
    to: Vec3A,
    stretch: Vec3A,
}

impl Growth {
    /// Gives a leaf the area that it stands for, as far as the bounds of those leaves allow. A
    /// crown so keeps its outline, and grass gets wider but no taller.
    fn of(leaf: &Leaf, surface: &Surface) -> Self {
        let points = leaf.faces.iter().flat_map(|&face| surface.faces[face as usize]);
        let own = Bounds::of(points.map(|point| surface.position(point)));
        let most = leaf.bounds.size() / own.size().max(Vec3A::splat(f32::MIN_POSITIVE));
        let stretch_at = |factor: f32| Vec3A::splat(factor).min(most.max(Vec3A::ONE));
        let area_at = |factor: f32| -> f32 {
            let [x, y, z] = stretch_at(factor).to_array();
            let areas = Vec3A::new(y * z, z * x, x * y) / 2.0;
            leaf.faces.iter().map(|&face| (surface.normal_of(face as usize) * areas).length()).sum()
        };
        // One axis alone would need this factor. More would only turn the leaf.
        let (mut low, mut high) = (1.0, (leaf.cover / area_at(1.0)).clamp(1.0, 8.0));
        for _ in 0..GROWTH_STEPS {
            let middle = f32::midpoint(low, high);
            *(if area_at(middle) < leaf.cover { &mut low } else { &mut high }) = middle;
        }
        let (from, stretch) = (own.centre(), stretch_at(high));
        let half = own.size() * stretch / 2.0;
        Self { from, to: from.max(leaf.bounds.low + half).min(leaf.bounds.high - half), stretch }
    }

    fn moved(&self, position: Vec3A) -> Vec3A {
        self.to + (position - self.from) * self.stretch
    }
}
