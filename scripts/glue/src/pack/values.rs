//! Splits a function's locals into the separate values that they hold, and finds which of those
//! are needed at the same time.

use std::collections::BTreeMap;

use wasm_encoder::Instruction::{self, LocalGet, LocalSet, LocalTee};

use super::flow::predecessors;
use crate::Result;

/// The reads of one local, with all the writes that can reach them.
#[derive(Default)]
pub struct Value {
    pub local: usize,
    /// The instructions that read or write it.
    pub mentions: Vec<usize>,
    /// How many instructions it must outlast.
    pub span: usize,
    /// It may be read before it is written: a parameter, or a local that starts as zero.
    pub is_initial: bool,
    /// The values that cannot share its local.
    pub rivals: Vec<usize>,
}

pub fn values(code: &[Instruction]) -> Result<Vec<Value>> {
    let before = predecessors(code)?;
    let mut mentions: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (at, instruction) in code.iter().enumerate() {
        if let LocalGet(local) | LocalSet(local) | LocalTee(local) = instruction {
            mentions.entry(*local).or_default().push(at);
        }
    }

    // Each mention leads, through others, to the one that stands for its value.
    let mut leaders: Vec<usize> = (0..code.len()).collect();
    // For each instruction, a read of each value that is needed after it.
    let mut needed_after = vec![Vec::new(); code.len()];
    let mut needed_at_start = Vec::new();
    for (&local, mentions) in &mentions {
        let mut read_ahead = vec![None; code.len()];
        for &read in mentions.iter().filter(|&&at| matches!(code[at], LocalGet(_))) {
            // Walks back from the read to the writes.
            let mut waiting = vec![read];
            while let Some(at) = waiting.pop() {
                if let Some(other) = read_ahead[at] {
                    join(&mut leaders, other, read);
                    continue;
                }
                read_ahead[at] = Some(read);
                if at == 0 {
                    needed_at_start.push(read);
                }
                for &earlier in &before[at] {
                    needed_after[earlier].push(read);
                    match code[earlier] {
                        LocalSet(set) | LocalTee(set) if set == local => {
                            join(&mut leaders, earlier, read);
                        }
                        _ => waiting.push(earlier),
                    }
                }
            }
        }
    }

    let (mut values, mut numbers) = (Vec::<Value>::new(), BTreeMap::new());
    let mut value_at = vec![0; code.len()];
    for (&local, mentions) in &mentions {
        for &at in mentions {
            value_at[at] = *numbers.entry(leader(&mut leaders, at)).or_insert_with(|| {
                values.push(Value { local: local as usize, ..Value::default() });
                values.len() - 1
            });
            values[value_at[at]].mentions.push(at);
        }
    }
    for (at, reads) in needed_after.iter().enumerate() {
        for needed in reads.iter().map(|&read| value_at[read]) {
            values[needed].span += 1;
            if let LocalSet(_) | LocalTee(_) = code[at] {
                values[needed].rivals.push(value_at[at]);
                values[value_at[at]].rivals.push(needed);
            }
        }
    }
    for &read in &needed_at_start {
        let value = &mut values[value_at[read]];
        value.is_initial = true;
        value.rivals.extend(needed_at_start.iter().map(|&other| value_at[other]));
    }
    Ok(values)
}

fn leader(leaders: &mut [usize], mut at: usize) -> usize {
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}

fn join(leaders: &mut [usize], a: usize, b: usize) {
    let (a, b) = (leader(leaders, a), leader(leaders, b));
    leaders[a] = b;
}
