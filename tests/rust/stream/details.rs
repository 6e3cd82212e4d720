//! Required objects, cached prefixes and levels.

use fastrand::Rng;
use hexnap::stream::{
    Importance, ObjectDetails, ObjectLevel, PlannerOptions, Policy, SceneObject, Status,
    StreamPlanner, View,
};

use super::planner::POLICIES;

const HERE: View = View { x: 0.0, y: 0.0, activity: 0 };

/// Objects on a line, each of its own kind.
#[derive(Default)]
struct Level {
    objects: Vec<SceneObject>,
    details: Vec<(u32, ObjectDetails)>,
    weights: Vec<f64>,
}

impl Level {
    fn add(&mut self, weight: f64, bytes: f64, x: f64) -> &mut ObjectDetails {
        let id = self.objects.len() as u32;
        self.objects.push(SceneObject { id, kind: id, bytes, x, y: 0.0 });
        self.weights.push(weight);
        self.details.push((id, ObjectDetails::default()));
        &mut self.details[id as usize].1
    }

    /// Objects of up to four levels, whose quality may rise in any way.
    fn random(rng: &mut Rng, count: usize, length: f64) -> Self {
        let mut level = Self::default();
        for _ in 0..count {
            let mut top = ObjectLevel { bytes: 0.0, quality: 0.0 };
            let level_count = rng.usize(..4);
            let next = |_| {
                top.bytes += f64::from(rng.u32(1..60));
                top.quality += (1.0 - top.quality) * (0.05 + 0.8 * rng.f64());
                top
            };
            let levels = (0..level_count).map(next).collect();
            let bytes = top.bytes + f64::from(rng.u32(1..90));
            level.add(rng.f64(), bytes, rng.f64() * length).levels = levels;
        }
        level
    }

    fn planner(&self, policy: Policy, total_bytes: f64) -> StreamPlanner {
        let importance = Importance::new(1, self.weights.clone()).unwrap();
        let mut options = PlannerOptions::new(total_bytes, 10.0);
        options.policy = policy;
        StreamPlanner::with_details(&self.objects, &self.details, &[], importance, options).unwrap()
    }

    fn levels(&self, id: usize) -> impl Iterator<Item = ObjectLevel> {
        let whole = ObjectLevel { bytes: self.objects[id].bytes, quality: 1.0 };
        self.details[id].1.levels.iter().copied().chain([whole])
    }

    fn best_level_within(&self, id: usize, bytes: f64) -> ObjectLevel {
        let level = self.levels(id).filter(|level| level.bytes <= bytes).last();
        level.unwrap_or(ObjectLevel { bytes: 0.0, quality: 0.0 })
    }

    /// The multiple-choice optimum, by a table.
    fn optimum(&self, capacity: usize) -> f64 {
        let mut best = vec![0.0f64; capacity + 1];
        for (id, weight) in self.weights.iter().enumerate() {
            let without = best.clone();
            for ObjectLevel { bytes, quality } in self.levels(id) {
                for (with, without) in best.iter_mut().skip(bytes as usize).zip(&without) {
                    *with = with.max(without + weight * quality);
                }
            }
        }
        best[capacity]
    }
}

fn fetches(planner: &mut StreamPlanner, x: f64) -> Vec<(u32, f64, f64)> {
    let plan = planner.plan(View { x, ..HERE }).unwrap();
    plan.iter().map(|fetch| (fetch.id, fetch.offset, fetch.bytes)).collect()
}

#[test]
fn bytes_are_set_aside_for_a_required_object_under_every_policy() {
    let mut level = Level::default();
    level.add(9.0, 50.0, 0.0);
    level.add(0.0, 60.0, 99.0).required = true;
    for policy in POLICIES {
        let mut planner = level.planner(policy, 100.0);
        for _ in 0..2 {
            assert_eq!(fetches(&mut planner, 0.0), []);
            assert_eq!(fetches(&mut planner, 99.0), [(1, 0.0, 60.0)]);
            planner.cancel(1, 0.0).unwrap();
        }
        assert_eq!(fetches(&mut level.planner(policy, 59.0), 99.0), []);
    }
}

#[test]
fn an_upgrade_is_not_picked_in_place_of_something_that_can_be_used() {
    let mut level = Level::default();
    // The second step of object 0 fits beside object 1, but is of no use without the first.
    level.add(10.0, 100.0, 0.0).levels = vec![ObjectLevel { bytes: 80.0, quality: 0.81 }];
    level.add(20.0, 70.0, 0.0);
    level.add(1.0, 30.0, 0.0);
    let mut planner = level.planner(Policy::Optimal, 100.0);
    assert_eq!(fetches(&mut planner, 0.0), [(1, 0.0, 70.0), (2, 0.0, 30.0)]);
}

#[test]
fn levels_come_close_to_the_multiple_choice_optimum() {
    let mut rng = Rng::with_seed(4);
    for (count, length, least_share) in [(60, 0.0, 0.99), (400, 1000.0, 0.95)] {
        for share in [0.1, 0.3, 0.1, 0.3, 0.1, 0.3] {
            let level = Level::random(&mut rng, count, length);
            let total_bytes = (share * level.objects.iter().map(|o| o.bytes).sum::<f64>()).floor();
            let mut planner = level.planner(Policy::Optimal, total_bytes);
            for x in (0..=length as u32).step_by(5) {
                fetches(&mut planner, x.into());
            }
            let reached = planner.gained_importance() / level.optimum(total_bytes as usize);
            assert!((least_share..1.0 + 1e-9).contains(&reached), "{reached} of {count}");
        }
    }
}

#[test]
fn each_fetch_starts_where_the_last_one_stopped_and_stays_in_budget() {
    let mut rng = Rng::with_seed(5);
    for policy in POLICIES.into_iter().cycle().take(200) {
        let mut level = Level::random(&mut rng, 80, 100.0);
        for ((_, details), object) in level.details.iter_mut().zip(&level.objects) {
            details.required = rng.u8(..12) == 0;
            details.cached_bytes = (f64::from(rng.i32(-500..150))).clamp(0.0, object.bytes);
        }
        let cached: Vec<f64> = level.details.iter().map(|(_, d)| d.cached_bytes).collect();
        let (mut held, mut spent, mut total) = (cached.clone(), 0.0, 0.0);
        let mut planner = level.planner(policy, total);
        for _ in 0..60 {
            total += 100.0 * rng.f64();
            planner.set_total_bytes(total).unwrap();
            for (id, offset, bytes) in fetches(&mut planner, rng.f64() * 100.0) {
                let index = id as usize;
                assert_eq!(offset, held[index]);
                assert!(level.levels(index).any(|level| level.bytes == offset + bytes));
                let received = if rng.bool() { bytes } else { (bytes * rng.f64()).floor() };
                spent += received;
                held[index] += received;
                if received < bytes {
                    planner.cancel(id, held[index]).unwrap();
                }
            }
            assert!(planner.spent_bytes() == spent && spent <= total);
        }
        let mut gained = 0.0;
        for (id, status) in planner.statuses().enumerate() {
            let quality = |bytes| level.best_level_within(id, bytes).quality;
            assert_eq!(
                matches!(status, Status::Chosen | Status::Streamed),
                quality(held[id]) > 0.0
            );
            gained += level.weights[id] * (quality(held[id]) - quality(cached[id]));
        }
        assert!((planner.gained_importance() - gained).abs() < 1e-9);
    }
}
