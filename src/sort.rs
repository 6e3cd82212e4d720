//! The one sort of integers. The standard library's takes 1.5 kB of gzipped wasm for each type.

/// Up to this many keys, inserting each is quicker than counting.
const FEW_KEYS: usize = 48;

/// Sorts in linear time, by each byte in which the keys differ, lowest first.
pub(crate) fn sort_keys(keys: &mut [u64]) {
    if keys.len() <= FEW_KEYS {
        for mut at in 1..keys.len() {
            while at > 0 && keys[at - 1] > keys[at] {
                keys.swap(at - 1, at);
                at -= 1;
            }
        }
        return;
    }
    let differing = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
    let mut sorted = keys.to_vec();
    for shift in (0..8).map(|byte| 8 * byte).filter(|shift| (differing >> shift) as u8 != 0) {
        let digit = |key: u64| (key >> shift) as u8 as usize;
        let mut places = [0; 256];
        for &key in &*keys {
            places[digit(key)] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        for &key in &*keys {
            sorted[places[digit(key)]] = key;
            places[digit(key)] += 1;
        }
        keys.copy_from_slice(&sorted);
    }
}

#[cfg(test)]
mod tests {
    use super::sort_keys;

    #[test]
    fn agrees_with_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..400 {
            // Some bytes are alike in every key, and narrow masks give repeats.
            let masks = [u64::MAX, 3, 0xFF00_00F0_0000_0100, 0];
            let (mask, shared) = (masks[count % 4], random.u64(..));
            let mut keys: Vec<u64> = (0..count).map(|_| random.u64(..) & mask ^ shared).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            sort_keys(&mut keys);
            assert_eq!(keys, expected);
        }
    }
}
