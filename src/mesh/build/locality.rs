//! Renumbers points and faces along a Morton curve, so that neighbours share cache lines. Scanned
//! meshes come in no useful order, and a collapse's time is mostly cache misses.

use glam::Vec3A;

use super::weld::Welded;

/// Returns, for each face, the number that it had before.
pub(super) fn sort_by_place(mesh: &mut Welded) -> Vec<u32> {
    let count = mesh.positions.len();
    // About as many cells as points, most of them empty: a surface leaves a few points in each.
    let bits = (count.ilog2() / 3 + 1).min(7);
    let low = mesh.positions.iter().fold(Vec3A::INFINITY, |low, &position| low.min(position));
    let high = mesh.positions.iter().fold(low, |high, &position| high.max(position));
    let last_cell = (1 << bits) - 1;
    let to_cells = (last_cell + 1) as f32 / (high - low).max_element();
    let spread: Vec<u32> = (0..=last_cell)
        .map(|cell| (0..bits).map(|bit| (cell >> bit & 1) << (3 * bit)).sum())
        .collect();
    let key = |&position: &Vec3A| {
        let [x, y, z] = ((position - low) * to_cells)
            .as_uvec3()
            .to_array()
            .map(|cell| spread[cell.min(last_cell) as usize]);
        x | y << 1 | z << 2
    };
    let keys: Vec<u32> = mesh.positions.iter().map(key).collect();
    let (old_points, new_points) = counting_sort(&keys, 1 << (3 * bits));
    mesh.positions = old_points.iter().map(|&point| mesh.positions[point as usize]).collect();

    for point in mesh.faces.as_flattened_mut() {
        *point = new_points[*point as usize];
    }
    let keys: Vec<u32> = mesh.faces.iter().map(|&[a, b, c]| a.min(b).min(c)).collect();
    let (old_faces, _) = counting_sort(&keys, count);
    mesh.faces = old_faces.iter().map(|&face| mesh.faces[face as usize]).collect();
    old_faces
}

/// The item at each place, and the place of each item.
fn counting_sort(keys: &[u32], key_count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; key_count];
    for &key in keys {
        starts[key as usize] += 1;
    }
    let mut total = 0;
    for start in &mut starts {
        total += std::mem::replace(start, total);
    }
    let (mut items, mut places) = (vec![0; keys.len()], Vec::with_capacity(keys.len()));
    for (item, &key) in keys.iter().enumerate() {
        let place = &mut starts[key as usize];
        items[*place as usize] = item as u32;
        places.push(*place);
        *place += 1;
    }
    (items, places)
}
