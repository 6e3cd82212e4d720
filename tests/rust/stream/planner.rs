//! Tiny levels that isolate one rule each.

use hexnap::stream::{
    Battery, Importance, PlannerOptions, Policy, SceneObject, SkipReason, Status, StreamPlanner,
    View,
};

pub const POLICIES: [Policy; 4] =
    [Policy::Optimal, Policy::Paper, Policy::Threshold(None), Policy::Distance];

const ENEMY: u32 = 0;
const CHEST: u32 = 1;
const TREE: u32 = 2;
const FIGHT: usize = 0;
const LOOT: usize = 1;

/// Objects (kind, bytes, x) on a line, with ids from 0, seen from 10 away.
fn level(policy: Policy, total_bytes: f64, objects: &[(u32, f64, f64)]) -> StreamPlanner {
    let place = |(&(kind, bytes, x), id)| SceneObject { id, kind, bytes, x, y: 0.0 };
    let objects: Vec<_> = objects.iter().zip(0..).map(place).collect();
    let importance = Importance::new(2, vec![10.0, 6.0, 1.0, 2.0, 10.0, 0.0]).unwrap();
    let mut options = PlannerOptions::new(total_bytes, 10.0);
    options.policy = policy;
    StreamPlanner::new(&objects, importance, options).unwrap()
}

fn plan(planner: &mut StreamPlanner, x: f64, activity: usize) -> Vec<u32> {
    planner.plan(View { x, y: 0.0, activity }).unwrap().iter().map(|fetch| fetch.id).collect()
}

#[track_caller]
fn assert_skipped(planner: &StreamPlanner, id: u32, reason: SkipReason) {
    assert_eq!(planner.status(id), Ok(Status::Skipped(reason)));
}

#[test]
fn a_still_player_gets_nothing_twice() {
    for policy in POLICIES {
        let mut planner = level(policy, 100.0, &[60.0, 60.0, 0.0, 500.0].map(|s| (ENEMY, s, 0.0)));
        let mut ids: Vec<u32> = (0..1000).flat_map(|_| plan(&mut planner, 0.0, FIGHT)).collect();
        ids.sort_unstable();
        assert!(ids == [0, 2] || ids == [1, 2], "{policy:?} planned {ids:?}");
        assert_eq!(planner.spent_bytes(), 60.0);
        assert_skipped(&planner, 3, SkipReason::OverBudget);
    }
}

#[test]
fn a_cancelled_queue_is_ranked_again_and_refunds_only_what_did_not_arrive() {
    let objects: Vec<_> = (0..20).map(|id| (id % 2, 100.0, f64::from(id) / 4.0)).collect();
    let mut planner = level(Policy::Optimal, 5000.0, &objects);
    let queue = plan(&mut planner, 0.0, FIGHT);
    assert_eq!((queue.len(), &queue[..3]), (20, &[0, 2, 4][..]));

    planner.cancel(0, 100.0).unwrap();
    planner.cancel(2, 30.0).unwrap();
    queue[2..].iter().for_each(|&id| planner.cancel(id, 0.0).unwrap());
    assert_eq!((planner.spent_bytes(), planner.gained_importance()), (130.0, 10.0));
    assert!(plan(&mut planner, 900.0, FIGHT).is_empty());
    assert_skipped(&planner, 2, SkipReason::Cancelled);

    let queue = plan(&mut planner, 0.0, LOOT);
    assert_eq!((queue.len(), &queue[..3]), (19, &[1, 3, 5][..]));
    assert_eq!(planner.spent_bytes(), 2000.0);
}

#[test]
fn the_paper_solves_a_knapsack_under_its_round_budget() {
    // A quarter of the level is in view, so the round has 100 bytes. Greedy would take object 0.
    let objects = [(ENEMY, 70.0, 0.0), (CHEST, 50.0, 1.0), (CHEST, 50.0, 2.0), (TREE, 510.0, 99.0)];
    let mut planner = level(Policy::Paper, 400.0, &objects);
    assert_eq!(plan(&mut planner, 0.0, FIGHT), [1, 2]);
    assert!(plan(&mut planner, 0.0, FIGHT).is_empty());
    assert_skipped(&planner, 0, SkipReason::RoundBudget);
}

#[test]
fn the_baselines_rank_by_distance_and_by_importance() {
    let objects = [(ENEMY, 10.0, 10.0), (CHEST, 10.0, 5.0), (TREE, 10.0, 1.0), (ENEMY, 1.0, 10.1)];
    assert_eq!(plan(&mut level(Policy::Distance, 25.0, &objects), 0.0, LOOT), [2, 1]);
    let mut planner = level(Policy::Threshold(Some(6.0)), 99.0, &objects);
    assert_eq!(plan(&mut planner, 0.0, FIGHT), [0, 1]);
    assert_skipped(&planner, 2, SkipReason::BelowThreshold);
    assert_eq!(planner.status(3), Ok(Status::Unseen));
}

// Levels of 2 and of 500 objects are priced in different ways, so these try both.

#[test]
fn a_lone_object_is_not_starved_by_its_equals_or_by_what_cannot_fit() {
    for others in [1, 500] {
        for other in [(CHEST, 100.0, 99.0), (ENEMY, 101.0, 99.0)] {
            let objects = [vec![(CHEST, 100.0, 0.0)], vec![other; others]].concat();
            assert_eq!(plan(&mut level(Policy::Optimal, 100.0, &objects), 0.0, FIGHT), [0]);
            assert!(plan(&mut level(Policy::Paper, 100.0, &objects), 0.0, FIGHT).is_empty());
        }
    }
}

#[test]
fn early_scenery_does_not_starve_later_enemies() {
    for count in [1, 250] {
        let objects = [vec![(TREE, 40.0, 0.0); count], vec![(ENEMY, 100.0, 99.0); count]].concat();
        let mut planner = level(Policy::Optimal, 100.0 * count as f64, &objects);
        assert!((0..50).all(|_| plan(&mut planner, 0.0, FIGHT).is_empty()));
        assert_skipped(&planner, 0, SkipReason::SavedForLater);
        assert_eq!(plan(&mut planner, 99.0, FIGHT).len(), count);
    }
}

#[test]
fn a_budget_that_covers_the_level_skips_only_the_unimportant() {
    for count in [2, 500] {
        let objects: Vec<_> = (0..count).map(|id| (id % 3, 7.0, f64::from(id) * 30.0)).collect();
        let mut planner = level(Policy::Optimal, 7.0 * f64::from(count), &objects);
        for (&(kind, _, x), id) in objects.iter().zip(0..) {
            if plan(&mut planner, x, LOOT) != [id] {
                assert_eq!(kind, TREE);
                assert_skipped(&planner, id, SkipReason::Unimportant);
            }
        }
    }
}

#[test]
fn the_tighter_of_budget_and_battery_holds_as_both_change() {
    let mut planner = level(Policy::Optimal, 3e6, &[(ENEMY, 1e6, 0.0); 5]);
    planner.set_battery(Some(Battery { joules: 5.0, joules_per_megabyte: 2.0 })).unwrap();
    assert_eq!((planner.limit_bytes(), plan(&mut planner, 0.0, FIGHT).len()), (2.5e6, 2));
    assert!(planner.statuses().any(|status| status == Status::Skipped(SkipReason::OverBattery)));
    planner.set_battery(None).unwrap();
    assert_eq!(plan(&mut planner, 0.0, FIGHT).len(), 1);
    planner.set_total_bytes(0.0).unwrap();
    assert_eq!((plan(&mut planner, 0.0, FIGHT).len(), planner.spent_bytes()), (0, 3e6));
    planner.set_total_bytes(f64::INFINITY).unwrap();
    assert_eq!(plan(&mut planner, 0.0, FIGHT).len(), 2);
}

#[test]
fn far_outliers_and_an_endless_view_are_found() {
    let objects: Vec<_> = ([-1e300, -3e12, 0.0, 3e12, 1e300].into_iter().zip(0..))
        .map(|(at, id)| SceneObject { id, kind: 0, bytes: 1.0, x: at, y: -at })
        .collect();
    for (radius, counts) in [(1e-3, [1; 5]), (f64::INFINITY, [5, 0, 0, 0, 0])] {
        let importance = Importance::new(1, vec![1.0]).unwrap();
        let options = PlannerOptions::new(9.0, radius);
        let mut planner = StreamPlanner::new(&objects, importance, options).unwrap();
        for (&SceneObject { x, y, .. }, count) in objects.iter().zip(counts) {
            assert_eq!(planner.plan(View { x, y, activity: 0 }).unwrap().len(), count);
        }
    }
}
