//! Random play with cancels and changing limits, checked against books kept by hand.

use fastrand::Rng;
use hexnap::stream::{
    Battery, Importance, PlannerOptions, Policy, SceneObject, Status, StreamPlanner, View,
};

use super::planner::POLICIES;

const RADIUS: f64 = 13.0;

struct Ledger {
    objects: Vec<SceneObject>,
    weights: Vec<f64>,
    policy: Policy,
    planner: StreamPlanner,
    /// The weight at which each planned object was gains.
    gains: Vec<Option<f64>>,
    is_seen: Vec<bool>,
    received_bytes: Vec<f64>,
    arrived_ids: Vec<u32>,
    spent_bytes: f64,
}

impl Ledger {
    fn new(rng: &mut Rng, policy: Policy) -> Self {
        let count = rng.usize(1..300);
        let object = |id| SceneObject {
            id,
            kind: rng.u32(..4),
            bytes: (rng.f64().powi(4) * 5000.0).floor(),
            x: rng.i32(-40..40).into(),
            y: rng.i32(-40..40).into(),
        };
        let objects: Vec<_> = (0..count as u32).map(object).collect();
        let weights: Vec<f64> = (0..12).map(|_| rng.u8(..6).into()).collect();
        let mut options = PlannerOptions::new(rng.f64() * count as f64 * 1000.0, RADIUS);
        options.policy = policy;
        let importance = Importance::new(3, weights.clone()).unwrap();
        let planner = StreamPlanner::new(&objects, importance, options).unwrap();
        let (gains, is_seen) = (vec![None; count], vec![false; count]);
        Self {
            objects,
            weights,
            policy,
            planner,
            gains,
            is_seen,
            received_bytes: vec![0.0; count],
            arrived_ids: Vec::new(),
            spent_bytes: 0.0,
        }
    }

    fn plan(&mut self, view: View) {
        let distance = |object: &SceneObject| (object.x - view.x).hypot(object.y - view.y);
        let plan = self.planner.plan(view).unwrap();
        let mut ranks = Vec::new();
        for fetch in &plan {
            let object = &self.objects[fetch.id as usize];
            let weight = self.weights[view.activity * 4 + object.kind as usize];
            assert!(distance(object) <= RADIUS && fetch.offset + fetch.bytes == object.bytes);
            assert_eq!(fetch.offset, self.received_bytes[fetch.id as usize]);
            assert_eq!(self.gains[fetch.id as usize].replace(weight), None, "planned twice");
            self.spent_bytes += fetch.bytes;
            assert!(fetch.bytes == 0.0 || self.spent_bytes <= self.planner.limit_bytes());
            ranks.push(if self.policy == Policy::Distance { distance(object) } else { -weight });
        }
        assert!(ranks.is_sorted_by(|a, b| *a <= b + 1e-9));

        for (index, status) in self.planner.statuses().enumerate() {
            self.is_seen[index] |= distance(&self.objects[index]) <= RADIUS;
            assert_eq!(status == Status::Unseen, !self.is_seen[index]);
            assert_eq!(status == Status::Chosen, plan.iter().any(|f| f.id as usize == index));
            let is_planned = matches!(status, Status::Chosen | Status::Streamed);
            assert_eq!(is_planned, self.gains[index].is_some());
        }
    }

    fn cancel(&mut self, rng: &mut Rng) {
        let SceneObject { id, bytes, .. } = self.objects[rng.usize(..self.objects.len())];
        let received = f64::from(rng.u32(..=bytes as u32));
        let is_under_way = self.gains[id as usize].is_some() && !self.arrived_ids.contains(&id);
        assert_eq!(self.planner.cancel(id, received).is_ok(), is_under_way);
        if is_under_way && received == bytes {
            self.arrived_ids.push(id);
        } else if is_under_way {
            self.gains[id as usize] = None;
            let kept = &mut self.received_bytes[id as usize];
            *kept = kept.max(received);
            self.spent_bytes -= bytes - *kept;
        }
    }
}

#[test]
fn the_limit_is_never_passed_and_nothing_is_planned_twice() {
    let mut rng = Rng::with_seed(3);
    for policy in POLICIES.into_iter().cycle().take(400) {
        let mut ledger = Ledger::new(&mut rng, policy);
        for _ in 0..120 {
            let amount = rng.f64() * ledger.objects.len() as f64;
            match rng.u8(..40) {
                0 => ledger.planner.set_total_bytes(amount * 1000.0).unwrap(),
                1 => {
                    let battery = Battery { joules: amount, joules_per_megabyte: 700.0 };
                    ledger.planner.set_battery(rng.bool().then_some(battery)).unwrap();
                }
                2..20 => ledger.cancel(&mut rng),
                _ => {
                    let (x, y) = (rng.i32(-45..45).into(), rng.i32(-45..45).into());
                    ledger.plan(View { x, y, activity: rng.usize(..3) });
                }
            }
            assert_eq!(ledger.planner.spent_bytes(), ledger.spent_bytes);
            assert_eq!(
                ledger.planner.gained_importance(),
                ledger.gains.iter().flatten().sum::<f64>()
            );
        }
    }
}
