//! The dungeon generator.

use hexnap::ErrorCode;
use hexnap::sim::dungeon::generate_dungeon;

use super::assert_refused;

#[test]
fn a_dungeon_is_walled_roomy_and_connected() {
    let mut rng = fastrand::Rng::with_seed(1);
    for seed in 0..300 {
        let (width, height) = (rng.usize(8..140), rng.usize(8..100));
        let grid = generate_dungeon(width as u32, height as u32, seed).unwrap();
        let mut cells = grid.blocked().to_vec();
        let mut frontier = vec![cells.iter().position(|&cell| cell == 0).unwrap()];
        let mut free = 0;
        while let Some(cell) = frontier.pop() {
            if std::mem::replace(&mut cells[cell], 1) == 0 {
                assert!(
                    (1..width - 1).contains(&(cell % width))
                        && (1..height - 1).contains(&(cell / width))
                );
                frontier.extend([cell - 1, cell + 1, cell - width, cell + width]);
                free += 1;
            }
        }
        assert!(!cells.contains(&0), "seed {seed} has a part that cannot be reached");
        let least_percent = if width.min(height) < 30 { 15 } else { 33 };
        assert!(100 * free >= least_percent * cells.len(), "seed {seed} lost rooms: {free} cells");
    }
}

#[test]
fn the_seed_decides_the_dungeon() {
    assert_eq!(generate_dungeon(60, 40, 7), generate_dungeon(60, 40, 7));
    assert_ne!(generate_dungeon(60, 40, 7), generate_dungeon(60, 40, 8));
}

#[test]
fn sizes_out_of_range_are_refused() {
    assert_refused(generate_dungeon(7, 40, 1), ErrorCode::InvalidArgument, "7 x 40");
    assert_refused(generate_dungeon(40, u32::MAX, 1), ErrorCode::LimitExceeded, "4096");
}
