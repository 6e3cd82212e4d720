//! Levels and shared files, against brute force and against books kept by hand.

use fastrand::Rng;
use hexnap::stream::{
    Importance, ObjectDetails, ObjectLevel, PlannerOptions, Policy, SceneObject, SharedFile,
    SkipReason, Status, StreamPlanner, View,
};

use super::planner::POLICIES;

/// Files with ids from 0: objects on a line, each of its own kind, and then shared files.
#[derive(Default)]
struct Scene {
    files: Vec<SharedFile>,
    needs: Vec<Vec<u32>>,
    weights: Vec<f64>,
    places: Vec<f64>,
    required: Vec<usize>,
}

impl Scene {
    fn random(rng: &mut Rng, object_count: u32, shared_count: u32, length: f64) -> Self {
        let mut scene = Self::default();
        for id in 0..object_count + shared_count {
            let mut file = SharedFile { id, ..SharedFile::default() };
            let mut quality = 0.0;
            if id >= object_count || shared_count == 0 || rng.u8(..3) > 0 {
                for _ in 0..rng.usize(..3) {
                    file.bytes += f64::from(rng.u32(1..50));
                    quality += (1.0 - quality) * (0.01 + 0.8 * rng.f64());
                    file.levels.push(ObjectLevel { bytes: file.bytes, quality });
                }
                file.bytes += f64::from(rng.u32(1..50));
            }
            scene.files.push(file);
        }
        for _ in 0..object_count {
            let mut needs: Vec<u32> = (object_count..object_count + shared_count).collect();
            rng.shuffle(&mut needs);
            needs.truncate(rng.usize(..4));
            scene.needs.push(needs);
            scene.weights.push(0.01 + rng.f64());
            scene.places.push(rng.f64() * length);
        }
        scene
    }

    /// Objects (weight, bytes, x, needs), and the sizes of the shared files.
    fn of(objects: &[(f64, f64, f64, &[u32])], shared: &[f64]) -> Self {
        let sizes = objects.iter().map(|object| object.1).chain(shared.iter().copied());
        let file = |(bytes, id)| SharedFile { id, bytes, ..SharedFile::default() };
        Self {
            files: sizes.zip(0..).map(file).collect(),
            needs: objects.iter().map(|object| object.3.to_vec()).collect(),
            weights: objects.iter().map(|object| object.0).collect(),
            places: objects.iter().map(|object| object.2).collect(),
            required: Vec::new(),
        }
    }

    fn planner(&self, policy: Policy, total_bytes: f64) -> StreamPlanner {
        let (own, shared) = self.files.split_at(self.weights.len());
        let (mut objects, mut details) = (Vec::new(), Vec::new());
        for (at, file) in own.iter().cloned().enumerate() {
            let SharedFile { id, bytes, cached_bytes, levels } = file;
            let (required, needs) = (self.required.contains(&at), self.needs[at].clone());
            objects.push(SceneObject { id, kind: id, bytes, x: self.places[at], y: 0.0 });
            details.push((id, ObjectDetails { required, cached_bytes, levels, needs }));
        }
        let mut options = PlannerOptions::new(total_bytes, 10.0);
        options.policy = policy;
        let importance = Importance::new(1, self.weights.clone()).unwrap();
        StreamPlanner::with_details(&objects, &details, shared, importance, options).unwrap()
    }

    fn bytes(&self) -> f64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    fn quality(&self, id: usize, held_bytes: f64) -> f64 {
        let SharedFile { bytes, levels, .. } = &self.files[id];
        let level = levels.iter().rfind(|level| level.bytes <= held_bytes);
        if held_bytes >= *bytes { 1.0 } else { level.map_or(0.0, |level| level.quality) }
    }

    fn worth(&self, held: &[f64]) -> f64 {
        let earned = |(id, weight): (usize, &f64)| {
            let files = self.needs[id].iter().map(|&need| need as usize).chain([id]);
            weight * files.map(|file| self.quality(file, held[file])).product::<f64>()
        };
        self.weights.iter().enumerate().map(earned).sum()
    }

    fn brute_force(&self, held: &mut Vec<f64>, room: f64) -> f64 {
        let Some(file) = self.files.get(held.len()) else { return self.worth(held) };
        let sizes = file.levels.iter().map(|level| level.bytes).chain([0.0, file.bytes]);
        let mut best = 0.0f64;
        for bytes in sizes.filter(|&bytes| bytes <= room) {
            held.push(bytes);
            best = best.max(self.brute_force(held, room - bytes));
            held.pop();
        }
        best
    }
}

fn ids(planner: &mut StreamPlanner, x: f64) -> Vec<u32> {
    planner.plan(View { x, y: 0.0, activity: 0 }).unwrap().iter().map(|fetch| fetch.id).collect()
}

#[test]
fn a_round_matches_brute_force_over_all_levels_and_shared_files() {
    let mut rng = Rng::with_seed(6);
    for shared_count in (0..5).cycle().take(1000) {
        let object_count = rng.u32(1..9 - shared_count);
        let scene = Scene::random(&mut rng, object_count, shared_count, 0.0);
        let total_bytes = (rng.f64() * scene.bytes()).floor();
        let mut planner = scene.planner(Policy::Optimal, total_bytes);
        ids(&mut planner, 0.0);
        let (gained, best) =
            (planner.gained_importance(), scene.brute_force(&mut vec![], total_bytes));
        assert!((gained - best).abs() < 1e-7, "{gained} of {best} with {shared_count} shared");
    }
}

#[test]
fn a_level_under_the_hull_is_taken_when_nothing_else_fits() {
    let mut scene = Scene::of(&[(1.0, 100.0, 0.0, &[])], &[]);
    scene.files[0].levels = vec![ObjectLevel { bytes: 50.0, quality: 0.125 }];
    let mut planner = scene.planner(Policy::Optimal, 60.0);
    assert_eq!((ids(&mut planner, 0.0), planner.gained_importance()), (vec![0], 0.125));
}

#[test]
fn a_shared_file_is_valued_by_its_users_to_come() {
    // One tree is worth less than the chest, and the forest more, unless the trees are few.
    for (tree_count, takes_model) in [(2, false), (20, true), (500, true)] {
        let model = [tree_count as u32 + 1];
        let mut objects = vec![(1.0, 0.0, 99.0, &model[..]); tree_count];
        objects[0].2 = 0.0;
        objects.push((5.0, 100.0, 0.0, &[]));
        let mut planner = Scene::of(&objects, &[100.0]).planner(Policy::Optimal, 100.0);
        let expected = if takes_model { vec![model[0], 0] } else { vec![model[0] - 1] };
        assert_eq!(ids(&mut planner, 0.0), expected);
    }
}

#[test]
fn a_required_object_reserves_its_needs_until_it_cannot_be_had() {
    let mut scene = Scene::of(&[(9.0, 50.0, 0.0, &[]), (0.0, 10.0, 99.0, &[2])], &[50.0]);
    scene.required = vec![1];
    for policy in POLICIES {
        let mut planner = scene.planner(policy, 109.0);
        assert_eq!((ids(&mut planner, 0.0), ids(&mut planner, 99.0)), (vec![], vec![2, 1]));
        // The paper's round budget never holds a lone object.
        for lost in [1, 2].into_iter().filter(|_| policy != Policy::Paper) {
            let mut planner = scene.planner(policy, 50.0);
            planner.exclude(lost).unwrap();
            assert_eq!((ids(&mut planner, 99.0), ids(&mut planner, 0.0)), (vec![], vec![0]));
            assert_eq!(planner.status(1), Ok(Status::Skipped(SkipReason::Excluded)));
        }
    }
}

#[test]
fn no_byte_is_planned_twice_or_past_the_limit_whatever_a_loader_reports() {
    let mut rng = Rng::with_seed(7);
    for policy in POLICIES.into_iter().cycle().take(200) {
        let (object_count, shared_count) = (rng.u32(1..120), rng.u32(1..20));
        let mut scene = Scene::random(&mut rng, object_count, shared_count, 100.0);
        scene.required = (0..scene.weights.len()).filter(|_| rng.u8(..15) == 0).collect();
        for file in &mut scene.files {
            file.cached_bytes = f64::from(rng.i32(-500..100)).clamp(0.0, file.bytes);
        }
        let mut held: Vec<f64> = scene.files.iter().map(|file| file.cached_bytes).collect();
        let (mut spent, mut total, mut excluded) = (0.0, 0.0, Vec::new());
        let mut planner = scene.planner(policy, total);
        for _ in 0..80 {
            let (id, amount) = (rng.u32(..object_count + shared_count), f64::from(rng.u32(1..80)));
            match rng.u8(..30) {
                0 => {
                    planner.exclude(id).unwrap();
                    excluded.push(id);
                }
                1..4 => {
                    planner.forget(id).unwrap();
                    held[id as usize] = 0.0;
                }
                4..10 => {
                    assert_eq!(planner.charge(amount), Ok(spent + amount <= total));
                    if spent + amount <= total {
                        planner.refund(amount - 1.0).unwrap();
                        spent += 1.0;
                    }
                }
                _ => total = (total + 2.0 * amount - 30.0).max(0.0),
            }
            planner.set_total_bytes(total).unwrap();
            let plan = planner.plan(View { x: rng.f64() * 100.0, y: 0.0, activity: 0 }).unwrap();
            for fetch in &plan {
                let at = fetch.id as usize;
                assert!(fetch.offset == held[at] && !excluded.contains(&fetch.id));
                for &need in scene.needs.get(at).into_iter().flatten() {
                    assert!(scene.quality(need as usize, held[need as usize]) > 0.0);
                    assert!(!excluded.contains(&need));
                }
                (held[at], spent) = (held[at] + fetch.bytes, spent + fetch.bytes);
                assert!(fetch.bytes == 0.0 || spent <= total);
            }
            for fetch in &plan {
                let lost = f64::from(rng.u32(..=fetch.bytes as u32) * rng.u32(..2));
                (held[fetch.id as usize], spent) = (held[fetch.id as usize] - lost, spent - lost);
                planner.cancel(fetch.id, held[fetch.id as usize]).unwrap();
            }
            assert_eq!(planner.spent_bytes(), spent);
        }
    }
}

#[test]
fn details_for_a_shared_file_are_refused_with_the_cause() {
    let shared = [SharedFile { id: 7, bytes: 10.0, ..SharedFile::default() }];
    let details = [(7, ObjectDetails::default())];
    let (importance, options) =
        (Importance::new(1, vec![1.0]).unwrap(), PlannerOptions::new(100.0, 10.0));
    let error =
        StreamPlanner::with_details(&[], &details, &shared, importance, options).err().unwrap();
    assert_eq!(error.message(), "7 is a shared file, not an object");
}
