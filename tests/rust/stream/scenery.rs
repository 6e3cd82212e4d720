use hexnap::sim::scenery::{KINDS, generate};
use hexnap::stream::SceneObject;

#[test]
fn scenery_is_seeded_clustered_and_off_the_walls() {
    let blocked: Vec<u8> = (0..90 * 60).map(|cell| u8::from(cell % 90 % 15 == 0)).collect();
    let make = |seed| generate(90, 60, &blocked, 2.5, 300, seed).unwrap();
    let objects = make(1);
    assert_eq!((objects.len(), &objects), (300, &make(1)));
    assert_ne!(objects, make(2));
    for object in &objects {
        assert_eq!(blocked[(object.y / 2.5) as usize * 90 + (object.x / 2.5) as usize], 0);
    }
    assert!((0..KINDS.len()).all(|kind| objects.iter().any(|object| object.kind as usize == kind)));

    let nearest = |from: &SceneObject| {
        let others = objects.iter().filter(|other| other.id != from.id);
        others.map(|other| (other.x - from.x).hypot(other.y - from.y)).fold(f64::MAX, f64::min)
    };
    // Clark and Evans: an even random scatter has a mean gap of half the root of the area for each.
    let scattered_gap = 0.5 * f64::sqrt(225.0 * 150.0 / 300.0);
    assert!(objects.iter().map(nearest).sum::<f64>() / 300.0 < 0.85 * scattered_gap);
}
