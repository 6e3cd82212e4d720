//! Puts like functions together, since gzip looks back only 32 kB for a repeat.

use std::collections::HashMap;

use wasm_encoder::Instruction;

use super::Body;

/// Functions are alike if they share runs of this many bytes.
const RUN_BYTES: usize = 6;
/// A function's pull on those like it fades over about this distance.
const FADE_BYTES: f64 = 10_000.0;
/// A call to a function with a lower index than this is a byte shorter.
const SHORT_INDICES: usize = 128;

/// The bodies' places in the list, in their new order.
pub fn by_likeness(bodies: &[Body], imports: usize) -> Vec<usize> {
    let code: Vec<_> =
        bodies.iter().map(|body| body.encode(|index| index).into_raw_body()).collect();
    let mut runs: Vec<Vec<&[u8]>> = Vec::new();
    let mut holders: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (function, bytes) in code.iter().enumerate() {
        let mut own: Vec<_> = bytes.windows(RUN_BYTES).collect();
        own.sort_unstable();
        own.dedup();
        for run in &own {
            holders.entry(run).or_default().push(function);
        }
        runs.push(own);
    }

    let mut popular = most_called_first(bodies, imports);
    let others = popular.split_off(SHORT_INDICES.saturating_sub(imports).min(popular.len()));
    let (mut order, mut pulls) = (Vec::new(), vec![0.0; bodies.len()]);
    for mut left in [popular, others] {
        loop {
            let likeness = |at: &usize| pulls[left[*at]] / (runs[left[*at]].len() as f64 + 10.0);
            let best = (0..left.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let Some(function) = best.map(|at| left.remove(at)) else { break };
            order.push(function);
            let fade = FADE_BYTES / (FADE_BYTES + code[function].len() as f64);
            for pull in &mut pulls {
                *pull *= fade;
            }
            // A rare run says more than a common one.
            for sharers in runs[function].iter().map(|run| &holders[run]) {
                for &other in sharers {
                    pulls[other] += 1.0 / sharers.len() as f64;
                }
            }
        }
    }
    order
}

fn most_called_first(bodies: &[Body], imports: usize) -> Vec<usize> {
    let mut calls = vec![0; imports + bodies.len()];
    for instruction in bodies.iter().flat_map(|body| &body.code) {
        if let Instruction::Call(callee) = instruction {
            calls[*callee as usize] += 1;
        }
    }
    let mut order: Vec<usize> = (0..bodies.len()).collect();
    order.sort_by_key(|&body| std::cmp::Reverse(calls[imports + body]));
    order
}
