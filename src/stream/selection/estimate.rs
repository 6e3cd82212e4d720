//! Estimates the levels of the shared files from a price per byte, at which each file can be
//! weighed by its users alone.

use super::{Constraint, Picks, Selection};
use crate::stream::multiple_choice::price_between;
use crate::stream::pricing::Payoff;

/// The most options that one pass over the shared files may examine. Past it, users are sampled.
const WEIGHING_LIMIT: usize = 40_000;
/// The price is bisected this many times, between the highest price that could matter and
/// `PRICE_RANGE` times that.
const PRICE_STEPS: usize = 14;
const PRICE_RANGE: f64 = 1e-18;

impl Selection {
    /// Estimates the price at which demand just fits, and the shared picks on either side of it.
    pub(super) fn estimate(&self, lowest: &[usize], constraint: Constraint) -> (f64, Vec<Picks>) {
        let value: f64 =
            self.choices.iter().map(|choice| self.options[choice.options.end - 1].value).sum();
        let sizes = self.options.iter().map(|option| option.bytes).filter(|&bytes| bytes > 0.0);
        let mut high = 2.0 * value / sizes.fold(f64::MAX, f64::min);
        let mut low = high * PRICE_RANGE;
        let mut least = lowest.to_vec();
        let mut most: Picks = self.shared.iter().map(|file| file.options.end - 1).collect();
        for _ in 0..PRICE_STEPS {
            let price = price_between(low, high);
            let picks = self.best_picks(price, &least, &most);
            if self.fits(&picks, price, constraint) {
                (high, least) = (price, picks);
            } else {
                (low, most) = (price, picks);
            }
        }
        // Many shared files may tie at that price. Those of the first `count` objects get their
        // higher pick, and bisection finds the greatest count that fits.
        let admit = |count: usize| {
            let mut picks = least.clone();
            for &need in &self.needs
                [..self.choices.get(count).map_or(self.needs.len(), |choice| choice.needs.start)]
            {
                picks[need] = most[need];
            }
            picks
        };
        let (mut few, mut many) = (0, self.choices.len());
        while few + 1 < many && least != most {
            let count = usize::midpoint(few, many);
            let fits = self.fits(&admit(count), low, constraint);
            (few, many) = if fits { (count, many) } else { (few, count) };
        }
        let mut trials = vec![admit(few), admit(many)];
        trials.dedup();
        (high, trials)
    }

    fn fits(
        &self,
        picks: &[usize],
        price: f64,
        Constraint { capacity, future }: Constraint,
    ) -> bool {
        let in_view = self.choices.iter().filter(|choice| !choice.is_unseen);
        let bytes: f64 = in_view.map(|choice| self.best_option(choice, picks, price).bytes).sum();
        bytes + self.shared_bytes(picks) + future.demand(price).min(capacity) <= capacity
    }

    /// The shared picks between two bounds that earn most at a price. The search starts from the
    /// upper bound, because from the lower one no file would be worth buying without the others.
    fn best_picks(&self, price: f64, least: &[usize], most: &[usize]) -> Picks {
        let mut work = 0usize;
        for (at, file) in self.shared.iter().enumerate().filter(|&(at, _)| least[at] < most[at]) {
            let size =
                |&user: &usize| self.choices[user].options.len() + self.choices[user].needs.len();
            work = work.saturating_add(
                (most[at] - least[at] + 1) * file.users.iter().map(size).sum::<usize>(),
            );
        }
        let stride = 1 + work / WEIGHING_LIMIT;
        let mut picks = most.to_vec();
        for _ in 0..if stride > 1 { 1 } else { 3 } {
            let before = picks.clone();
            for at in (0..picks.len()).filter(|&at| least[at] < most[at]) {
                self.lower_pick(at, &mut picks, least, price, stride);
            }
            if picks == before {
                break;
            }
        }
        picks
    }

    /// Lowers one shared file's pick to the option that gives its users the greatest surplus.
    fn lower_pick(
        &self,
        at: usize,
        picks: &mut [usize],
        least: &[usize],
        price: f64,
        stride: usize,
    ) {
        let users = &self.shared[at].users;
        let Some(&user) = users.first() else { return picks[at] = least[at] };
        let stride = stride.min(users.len().div_ceil(8));
        let scale = users.len() as f64 / users.len().div_ceil(stride) as f64;
        let earned = |picks: &[usize]| {
            let sample = users.iter().step_by(stride);
            scale
                * sample
                    .map(|&user| self.best_option(&self.choices[user], picks, price).surplus(price))
                    .sum::<f64>()
        };
        let levels = &self.options[least[at]..=picks[at]];
        let mut earnings = vec![0.0; levels.len()];
        for &user in users.iter().step_by(stride) {
            let choice = &self.choices[user];
            let mut others = 1.0;
            for &need in &self.needs[choice.needs.clone()] {
                others *= if need == at { 1.0 } else { self.options[picks[need]].value };
            }
            add_surpluses(
                &self.options[choice.options.clone()],
                others,
                levels,
                price,
                &mut earnings,
            );
        }
        let mut best = (f64::MIN, least[at]);
        for (option, earning) in (least[at]..).zip(earnings) {
            let surplus = scale * earning - price * self.options[option].bytes;
            if surplus > best.0 {
                best = (surplus, option);
            }
        }
        picks[at] = best.1;
        // Files with the same users, such as a model and its texture, may each be worth their bytes
        // given the other, and yet not be worth them together. So dropping them all is tried too.
        let (mut kept, mut saved_bytes) = (Vec::new(), 0.0);
        for &twin in &self.needs[self.choices[user].needs.clone()] {
            if twin != at && picks[twin] > least[twin] && self.shared[twin].users == *users {
                saved_bytes += self.options[picks[twin]].bytes - self.options[least[twin]].bytes;
                kept.push((twin, std::mem::replace(&mut picks[twin], least[twin])));
            }
        }
        if !kept.is_empty() {
            kept.push((at, std::mem::replace(&mut picks[at], least[at])));
            if earned(picks) - price * (self.options[least[at]].bytes - saved_bytes) < best.0 {
                for (file, pick) in kept {
                    picks[file] = pick;
                }
            }
        }
    }
}

/// Adds to `sums` an object's surplus at each level of one need. `others` is the quality of its
/// other needs.
fn add_surpluses(options: &[Payoff], others: f64, levels: &[Payoff], price: f64, sums: &mut [f64]) {
    // The best option never grows as quality falls, so each level searches only up to the previous
    // level's best.
    let mut end = options.len();
    for (level, sum) in levels.iter().zip(sums).rev() {
        let (quality, mut best) = (others * level.value, 0.0);
        for (at, option) in options[..std::mem::take(&mut end)].iter().enumerate() {
            let surplus = option.value * quality - price * option.bytes;
            if surplus > best {
                (best, end) = (surplus, at + 1);
            }
        }
        if end == 0 {
            return;
        }
        *sum += best;
    }
}
