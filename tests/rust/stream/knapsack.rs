use fastrand::Rng;
use hexnap::stream::{DEFAULT_WORK_LIMIT, Packing, knapsack};

use crate::support::data_path;

#[derive(Debug)]
struct Instance {
    values: Vec<f64>,
    sizes: Vec<f64>,
    capacity: f64,
}

impl Instance {
    /// Solves it, and checks all that must hold at any work limit.
    fn solve(&self, optimum: f64, work_limit: u64) -> Packing {
        let packing = knapsack(&self.values, &self.sizes, self.capacity, work_limit).unwrap();
        let sum =
            |numbers: &[f64]| packing.selected.iter().map(|&i| numbers[i as usize]).sum::<f64>();
        assert!(packing.selected.is_sorted_by(|a, b| a < b));
        assert!(sum(&self.sizes) <= self.capacity, "over capacity: {self:?}");
        assert_eq!(sum(&self.values), packing.value);
        assert!(packing.bound >= optimum, "{packing:?} bounds {optimum} in {self:?}");
        if packing.optimal {
            assert!(packing.value >= optimum * (1.0 - 1e-12), "{packing:?}, {optimum}, {self:?}");
            assert!(packing.bound <= packing.value * (1.0 + 1e-9));
        }
        packing
    }

    fn check_at_every_limit(&self, optimum: f64) {
        for work_limit in [0, 30, 1000, 20_000] {
            self.solve(optimum, work_limit);
        }
        assert!(self.solve(optimum, DEFAULT_WORK_LIMIT).optimal, "not proved: {self:?}");
    }

    fn brute_force(&self) -> f64 {
        let mut subsets = vec![(0.0, 0.0)];
        for (value, size) in self.values.iter().zip(&self.sizes) {
            let with: Vec<_> = subsets.iter().map(|(v, s)| (v + value, s + size)).collect();
            subsets.extend(with.into_iter().filter(|&(_, size)| size <= self.capacity));
        }
        subsets.into_iter().fold(0.0, |best, (value, _)| f64::max(best, value))
    }

    /// Bellman's table, for whole sizes.
    fn table(&self) -> f64 {
        let mut best = vec![0.0f64; self.capacity as usize + 1];
        for (value, &size) in self.values.iter().zip(&self.sizes) {
            for room in (size as usize..best.len()).rev() {
                best[room] = best[room].max(best[room - size as usize] + value);
            }
        }
        best[best.len() - 1]
    }

    /// One of Pisinger's families, with `draw` for its random numbers.
    fn random(rng: &mut Rng, count: usize, draw: fn(&mut Rng) -> f64) -> Self {
        let (family, offset) = (rng.u8(..7), draw(rng));
        let item = |_| {
            let (a, b) = (draw(rng), draw(rng));
            match family {
                0 => (b, a),
                1 => (a + b / 8.0, a),
                2 => (a + offset, a),
                3 => (a, a + offset),
                4 => (a, a),
                5 => (offset, a),
                _ => (3.0 * (a / 3.0).ceil(), a),
            }
        };
        let (values, sizes): (Vec<f64>, Vec<f64>) = (0..count).map(item).unzip();
        // The size of some subset, so that exact fits are common.
        let share = rng.f64();
        let capacity = sizes.iter().filter(|_| rng.f64() < share).sum::<f64>();
        Self { values, sizes, capacity: capacity + if rng.bool() { 0.0 } else { draw(rng) } }
    }
}

#[test]
fn matches_brute_force_on_whole_real_decimal_and_huge_numbers() {
    let draws: [fn(&mut Rng) -> f64; 6] = [
        |rng| rng.u32(..12).into(),
        Rng::f64,
        |rng| f64::from(rng.u32(..20)) / 10.0,
        |rng| rng.u64(..40_000_000_000) as f64,
        |rng| rng.u64(..1 << 53) as f64,
        |rng| 10f64.powf(rng.f64() * 40.0 - 20.0),
    ];
    let mut rng = Rng::with_seed(1);
    for round in 0..18_000 {
        let instance = Instance::random(&mut rng, round % 13, draws[round % draws.len()]);
        instance.check_at_every_limit(instance.brute_force());
    }
}

#[test]
fn matches_the_table_on_hundreds_of_items() {
    let mut rng = Rng::with_seed(2);
    for round in 0..250 {
        let mut instance = Instance::random(&mut rng, 30 + round, |rng| rng.u32(..200).into());
        if round % 3 == 0 {
            instance.values.iter_mut().for_each(|value| *value *= 0.37);
        }
        instance.check_at_every_limit(instance.table());
    }
}

#[test]
fn a_fit_is_what_adding_in_order_says() {
    let solve = |sizes: &[f64], capacity| knapsack(&[1.0; 3], sizes, capacity, 1000).unwrap();
    // These add to 0.6 and to 0.6000000000000001.
    assert_eq!(solve(&[0.3, 0.2, 0.1], 0.6).value, 3.0);
    let packing = solve(&[0.1, 0.2, 0.3], 0.6);
    assert_eq!((packing.value, packing.bound, packing.optimal), (2.0, 2.0, true));
}

#[test]
fn takes_what_is_free_and_leaves_what_is_worthless() {
    for (capacity, selected) in [(0.0, vec![0]), (f64::INFINITY, vec![0, 3])] {
        let packing = knapsack(&[2.0, 0.0, 0.0, 5.0], &[0.0, 0.0, 1.0, 4.0], capacity, 0).unwrap();
        assert_eq!((packing.selected, packing.optimal), (selected, true));
    }
}

/// Each published instance of a set, with its optimum.
fn published(set: &str) -> Option<Vec<(Instance, f64)>> {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        let list = |key: &str| serde_json::from_value(json[key].clone()).unwrap();
        let capacity = json["capacity"].as_f64().unwrap();
        let instance = Instance { values: list("values"), sizes: list("weights"), capacity };
        (instance, json["optimum"].as_f64().unwrap())
    };
    Some(data_path(&format!("knapsack/{set}"))?.read_dir().unwrap().map(read).collect())
}

#[test]
fn proves_all_31_published_optima() {
    let Some((large, small)) = published("pisinger").zip(published("low-dimensional")) else {
        return;
    };
    assert_eq!(large.len() + small.len(), 31);
    for (instance, optimum) in large.into_iter().chain(small) {
        // One optimum is published to four decimals.
        let packing = instance.solve(optimum - 5e-5, DEFAULT_WORK_LIMIT);
        assert!(packing.optimal && (packing.value - optimum).abs() < 5e-5, "{optimum}");
    }
}

#[test]
fn comes_close_with_a_true_bound_on_the_jooken_instances() {
    let Some(instances) = published("jooken") else { return };
    assert_eq!(instances.len(), 6);
    for (instance, optimum) in instances {
        let packing = instance.solve(optimum, DEFAULT_WORK_LIMIT);
        assert!(packing.value >= 0.999 * optimum);
        assert_eq!(packing, instance.solve(optimum, DEFAULT_WORK_LIMIT));
    }
}
