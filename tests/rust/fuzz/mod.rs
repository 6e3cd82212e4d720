//! Seeded mutations of every format that the crate reads. Checksums are made good again, so that
//! the decoders are reached, and whatever loads is then used.
//!
//! `HEXNAP_FUZZ=100` runs a hundred times as many cases.

mod maps;
mod meshes;
mod mutate;
mod tables;
mod worlds;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use hexnap::Result;

/// Runs a case for each seed. Enough must load, and enough be refused, to show that both are tried.
fn fuzz(cases: u64, case: impl Fn(&mut Rng) -> Result<()>) {
    let factor = std::env::var("HEXNAP_FUZZ").map_or(1, |text| text.parse().expect("a number"));
    let (cases, mut loaded, mut panicked) = (cases * factor, 0, Vec::new());
    for seed in 0..cases {
        match catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)))) {
            Ok(Ok(())) => loaded += 1,
            Ok(Err(error)) => {
                let length = error.message().len();
                assert!((1..2000).contains(&length), "seed {seed}: a message of {length} bytes");
            }
            Err(_) => panicked.push(seed),
        }
    }
    assert!(panicked.is_empty(), "these seeds panicked: {panicked:?}");
    assert!((cases / 50..cases - cases / 50).contains(&loaded), "{loaded} of {cases} loaded");
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
