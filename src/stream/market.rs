//! A round's choice when objects share files.
//!
//! Once the level of each shared file is fixed, what is left is a multiple-choice knapsack. So the
//! shared levels are searched: first by a price for a byte, at which each file can be weighed by
//! its users alone, and then by solving that knapsack, for every combination if they are few.

use std::ops::Range;

use super::choice::{Problem, Solution, price_between};
use super::pricing::{Bin, Earnings};

/// Partial solutions and options that a round's knapsacks may look at.
const WORK_LIMIT: usize = 300_000;
/// Options that one weighing of all shared files may look at. Past it, their users are sampled.
const WEIGHING_LIMIT: usize = 40_000;
/// The price is sought in this many halvings, over this ratio below the highest that could matter.
const PRICE_STEPS: usize = 14;
const PRICE_RANGE: f64 = 1e-18;
const MAX_COMBINATIONS: usize = 1024;

/// An object's claim on bytes.
pub(super) struct Bid {
    /// Their values are still to be multiplied by the quality of each need.
    options: Range<usize>,
    needs: Range<usize>,
    /// An object still to come adds to the worth of what it needs, and is not planned.
    is_to_come: bool,
}

struct Shared {
    /// Their values are qualities.
    options: Range<usize>,
    users: Vec<usize>,
}

/// The options of each bid and shared file rise in size, from one of no bytes.
#[derive(Default)]
pub(super) struct Market {
    pub options: Vec<Bin>,
    needs: Vec<usize>,
    bids: Vec<Bid>,
    shared: Vec<Shared>,
}

/// The option of each shared file.
type Picks = Vec<usize>;

/// The bytes to spend, and what they would earn if kept.
#[derive(Clone, Copy)]
pub(super) struct Purse<'a> {
    pub capacity: f64,
    pub future: &'a Earnings,
}

impl Market {
    /// Makes a shared file of the options from `first` on.
    pub fn add_shared(&mut self, first: usize) {
        self.shared.push(Shared { options: first..self.options.len(), users: Vec::new() });
    }

    /// Makes a bid of the options from `first` on. Returns its number, unless it has nothing to
    /// choose: a forest of such bids, with the same needs, is summed into one.
    pub fn add_bid(&mut self, first: usize, needs: &[usize], is_to_come: bool) -> Option<usize> {
        let top = self.options[self.options.len() - 1];
        let is_free = top.bytes == 0.0;
        if is_free {
            self.options.truncate(first);
            let &need = needs.first()?;
            for &user in self.shared[need].users.iter().take(16) {
                let bid = &self.bids[user];
                if bid.options.len() == 1 && self.needs[bid.needs.clone()] == *needs {
                    self.options[bid.options.start].value += top.value;
                    return None;
                }
            }
            self.options.push(top);
        }
        for &need in needs {
            self.shared[need].users.push(self.bids.len());
        }
        let range = self.needs.len()..self.needs.len() + needs.len();
        self.needs.extend(needs);
        self.bids.push(Bid { options: first..self.options.len(), needs: range, is_to_come });
        (!is_free).then_some(self.bids.len() - 1)
    }

    /// How many options above its first each shared file gets, and each bid.
    pub fn clear(&self, purse: Purse) -> (Vec<usize>, Vec<usize>) {
        let lowest: Picks = self.shared.iter().map(|file| file.options.start).collect();
        let count =
            self.shared.iter().fold(1usize, |count, file| count.saturating_mul(file.options.len()));
        let (price, mut trials) =
            if count > 1 { self.estimate(&lowest, purse) } else { (0.0, vec![]) };
        if trials.is_empty() {
            trials.push(lowest.clone());
        }
        let mut search = Search { market: self, purse, price, work: 0, best: None };
        for picks in &trials {
            search.try_picks(picks, WORK_LIMIT / if count > 1 { 4 } else { 1 });
        }
        if (2..=MAX_COMBINATIONS).contains(&count) && count * self.options.len() < WORK_LIMIT / 8 {
            search.try_all(count);
        } else {
            while search.try_neighbours() {}
        }
        let Some((shared, solution)) = search.best else {
            return (vec![0; lowest.len()], vec![0; self.bids.len()]);
        };
        let mut picks = solution.picks.into_iter();
        let bids = self.bids.iter().map(|bid| {
            let pick = if bid.is_to_come { None } else { picks.next() };
            pick.map_or(0, |pick| pick - bid.options.start)
        });
        (shared.iter().zip(lowest).map(|(pick, first)| pick - first).collect(), bids.collect())
    }

    fn quality(&self, bid: &Bid, picks: &[usize]) -> f64 {
        self.needs[bid.needs.clone()].iter().map(|&need| self.options[picks[need]].value).product()
    }

    /// The option that a bid would buy at a price.
    fn purchase(&self, bid: &Bid, picks: &[usize], price: f64) -> Bin {
        let (quality, mut best) = (self.quality(bid, picks), Bin::default());
        for option in &self.options[bid.options.clone()] {
            let option = Bin { value: option.value * quality, ..*option };
            if option.surplus(price) > best.surplus(price) {
                best = option;
            }
        }
        best
    }

    fn shared_bytes(&self, picks: &[usize]) -> f64 {
        picks.iter().map(|&pick| self.options[pick].bytes).sum()
    }

    fn fits(&self, picks: &[usize], price: f64, Purse { capacity, future }: Purse) -> bool {
        let in_view = self.bids.iter().filter(|bid| !bid.is_to_come);
        let bytes: f64 = in_view.map(|bid| self.purchase(bid, picks, price).bytes).sum();
        bytes + self.shared_bytes(picks) + future.demand(price).min(capacity) <= capacity
    }

    /// The price at which demand just fits, and the picks on either side of that edge.
    fn estimate(&self, lowest: &[usize], purse: Purse) -> (f64, Vec<Picks>) {
        let value: f64 = self.bids.iter().map(|bid| self.options[bid.options.end - 1].value).sum();
        let sizes = self.options.iter().map(|option| option.bytes).filter(|&bytes| bytes > 0.0);
        let mut dear = 2.0 * value / sizes.fold(f64::MAX, f64::min);
        let mut cheap = dear * PRICE_RANGE;
        let mut least = lowest.to_vec();
        let mut most: Picks = self.shared.iter().map(|file| file.options.end - 1).collect();
        for _ in 0..PRICE_STEPS {
            let price = price_between(cheap, dear);
            let picks = self.respond(price, &least, &most);
            if self.fits(&picks, price, purse) {
                (dear, least) = (price, picks);
            } else {
                (cheap, most) = (price, picks);
            }
        }
        // Many files may tie at the price. They are let in by their users, as far as they fit.
        let admit = |count: usize| {
            let mut picks = least.clone();
            for &need in
                &self.needs[..self.bids.get(count).map_or(self.needs.len(), |bid| bid.needs.start)]
            {
                picks[need] = most[need];
            }
            picks
        };
        let (mut few, mut many) = (0, self.bids.len());
        while few + 1 < many && least != most {
            let count = usize::midpoint(few, many);
            *(if self.fits(&admit(count), cheap, purse) { &mut few } else { &mut many }) = count;
        }
        let mut trials = vec![admit(few), admit(many)];
        trials.dedup();
        (dear, trials)
    }

    /// The picks between two bounds that earn most at a price. It comes down from the top, since
    /// from the bottom no file would be worth having without the others.
    fn respond(&self, price: f64, least: &[usize], most: &[usize]) -> Picks {
        let mut work = 0usize;
        for (at, file) in self.shared.iter().enumerate().filter(|&(at, _)| least[at] < most[at]) {
            let size = |&user: &usize| self.bids[user].options.len() + self.bids[user].needs.len();
            work = work.saturating_add(
                (most[at] - least[at] + 1) * file.users.iter().map(size).sum::<usize>(),
            );
        }
        let stride = 1 + work / WEIGHING_LIMIT;
        let (mut picks, mut earnings) = (most.to_vec(), Vec::new());
        for _ in 0..if stride > 1 { 1 } else { 3 } {
            let before = picks.clone();
            for at in (0..picks.len()).filter(|&at| least[at] < most[at]) {
                self.reconsider(at, &mut picks, least, (price, stride), &mut earnings);
            }
            if picks == before {
                break;
            }
        }
        picks
    }

    /// Lowers one file to the option that its users pay for best.
    fn reconsider(
        &self,
        at: usize,
        picks: &mut [usize],
        least: &[usize],
        (price, stride): (f64, usize),
        earnings: &mut Vec<f64>,
    ) {
        let users = &self.shared[at].users;
        let Some(&user) = users.first() else { return picks[at] = least[at] };
        let stride = stride.min(users.len().div_ceil(8));
        let scale = users.len() as f64 / users.len().div_ceil(stride) as f64;
        let earned = |picks: &[usize]| {
            let sample = users.iter().step_by(stride);
            scale
                * sample
                    .map(|&user| self.purchase(&self.bids[user], picks, price).surplus(price))
                    .sum::<f64>()
        };
        let levels = &self.options[least[at]..=picks[at]];
        earnings.clear();
        earnings.resize(levels.len(), 0.0);
        for &user in users.iter().step_by(stride) {
            let bid = &self.bids[user];
            let mut others = 1.0;
            for &need in &self.needs[bid.needs.clone()] {
                others *= if need == at { 1.0 } else { self.options[picks[need]].value };
            }
            add_surpluses(&self.options[bid.options.clone()], others, levels, price, earnings);
        }
        let mut best = (f64::MIN, least[at]);
        for (option, earning) in (least[at]..).zip(&*earnings) {
            let surplus = scale * earning - price * self.options[option].bytes;
            if surplus > best.0 {
                best = (surplus, option);
            }
        }
        picks[at] = best.1;
        // Files with the same users, like a model and its texture, may each pay alone and not together.
        let (mut kept, mut saved_bytes) = (Vec::new(), 0.0);
        for &twin in &self.needs[self.bids[user].needs.clone()] {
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

/// Adds what a bid would gain at a price with each level of one need, given the others' quality.
fn add_surpluses(options: &[Bin], others: f64, levels: &[Bin], price: f64, sums: &mut [f64]) {
    // A purchase never grows as quality falls, so each level looks no further than the last did.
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

/// Tries picks for the shared files, each with the best choice for the objects in view.
struct Search<'a> {
    market: &'a Market,
    purse: Purse<'a>,
    /// What the objects to come are expected to pay for their own bytes.
    price: f64,
    work: usize,
    best: Option<(Picks, Solution)>,
}

impl Search<'_> {
    /// Says whether they are the best so far.
    fn try_picks(&mut self, picks: &[usize], work_limit: usize) -> bool {
        let (market, future) = (self.market, self.purse.future);
        let capacity = self.purse.capacity - market.shared_bytes(picks);
        self.work += picks.len();
        if capacity < 0.0 {
            return false;
        }
        let (mut options, mut classes, mut to_come) = (market.options.clone(), Vec::new(), 0.0);
        for bid in &market.bids {
            if bid.is_to_come {
                to_come += market.purchase(bid, picks, self.price).surplus(self.price);
                continue;
            }
            let (quality, mut class) = (market.quality(bid, picks), bid.options.clone());
            options[class.clone()].iter_mut().for_each(|option| option.value *= quality);
            class.end = class.start
                + options[class.clone()].partition_point(|option| option.bytes <= capacity).max(1);
            classes.push(class);
        }
        let to_beat = self.best.as_ref().map_or(-1.0, |best| best.1.value);
        let problem = Problem { options: &options, classes: &classes, capacity, future };
        let mut solution = problem.solve(to_beat - to_come, work_limit);
        solution.value += to_come;
        self.work += solution.work;
        let is_best = solution.value > to_beat;
        if is_best {
            self.best = Some((picks.to_vec(), solution));
        }
        is_best
    }

    fn try_all(&mut self, count: usize) {
        for mut number in 0..count {
            let digit = |file: &Shared| {
                let pick = file.options.start + number % file.options.len();
                number /= file.options.len();
                pick
            };
            let picks: Picks = self.market.shared.iter().map(digit).collect();
            if self.work < WORK_LIMIT {
                self.try_picks(&picks, (WORK_LIMIT - self.work) / 4);
            }
        }
    }

    /// Moves each file up and down by one option. Says whether that helped.
    fn try_neighbours(&mut self) -> bool {
        let (market, Purse { capacity, future }) = (self.market, self.purse);
        let Some((picks, solution)) = &self.best else { return false };
        // The knapsack's own price, not the estimate: an error in it loosens the bound below by
        // that share of the future's bytes, which grow with the level.
        let (mut picks, value, price) = (picks.clone(), solution.value, solution.price);
        let price_to_come = self.price;
        let surplus = |bid: &Bid, picks: &[usize]| {
            let price = if bid.is_to_come { price_to_come } else { price };
            market.purchase(bid, picks, price).surplus(price)
        };
        // At any price, surplus bounds what picks can be worth. A move that loses more of it than
        // the best answer falls short of its own bound cannot win.
        let kept = future.demand(price).min(capacity);
        let earned: f64 = market.bids.iter().map(|bid| surplus(bid, &picks)).sum();
        let slack =
            earned + future.of(kept) + price * (capacity - kept - market.shared_bytes(&picks))
                - value;
        for (at, file) in market.shared.iter().enumerate() {
            let net = |picks: &[usize]| {
                let earned: f64 =
                    file.users.iter().map(|&user| surplus(&market.bids[user], picks)).sum();
                earned - price * market.options[picks[at]].bytes
            };
            let (held, mut net_held) = (picks[at], None);
            for pick in [held + 1, held.wrapping_sub(1)] {
                if file.options.contains(&pick) && self.work < WORK_LIMIT / 2 {
                    self.work += 2 * file.users.len();
                    let before = *net_held.get_or_insert_with(|| net(&picks));
                    picks[at] = pick;
                    if before - net(&picks) < slack && self.try_picks(&picks, WORK_LIMIT / 32) {
                        return true;
                    }
                    picks[at] = held;
                }
            }
        }
        false
    }
}
