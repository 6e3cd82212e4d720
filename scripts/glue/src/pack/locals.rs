//! Gives the busiest values of every function the same few locals, so that like code has like bytes.

use std::collections::{BTreeMap, HashSet};

use wasm_encoder::{Instruction, ValType};

use super::Body;
use super::values::{Value, values};
use crate::Result;

/// What browsers allow in one function.
const MOST_LOCALS: usize = 50_000;

/// The numbers to try first. They are bytes that are common anyway, as opcodes or offsets, and so
/// have short codes.
fn favourites(kind: ValType) -> &'static [usize] {
    match kind {
        ValType::I32 => &[11, 16, 8, 12, 13, 4, 2, 1, 0, 3],
        ValType::F64 => &[32, 33, 34, 35, 36, 37, 38, 39],
        ValType::F32 => &[40, 41, 42, 43, 44, 45, 46, 47],
        ValType::I64 => &[54, 55, 56, 57, 58, 59],
        _ => &[24, 25, 26, 27, 28, 29, 30, 31],
    }
}

pub fn renumber(body: &mut Body) -> Result<()> {
    let values = values(&body.code)?;
    let parameters = body.parameters.len();
    let old_kinds = [&body.parameters[..], &body.locals].concat();
    let mut kinds: BTreeMap<usize, ValType> = body.parameters.iter().copied().enumerate().collect();
    let argument = |value: &Value| value.is_initial && value.local < parameters;
    let mut numbers: Vec<_> =
        values.iter().map(|value| argument(value).then_some(value.local)).collect();

    let business = |value: &Value| value.mentions.len() as f64 / (value.span as f64 + 1.0).sqrt();
    let mut order: Vec<usize> = (0..values.len()).filter(|&at| numbers[at].is_none()).collect();
    order.sort_by(|&a, &b| business(&values[b]).total_cmp(&business(&values[a])));
    for at in order {
        let (value, kind) = (&values[at], old_kinds[values[at].local]);
        let taken: HashSet<usize> =
            value.rivals.iter().filter_map(|&rival| numbers[rival]).collect();
        let is_free = |number: &usize| {
            !taken.contains(number)
                && kinds.get(number).is_none_or(|&held| held == kind)
                && !(value.is_initial && *number < parameters)
        };
        let number = favourites(kind)
            .iter()
            .copied()
            .chain(0..MOST_LOCALS)
            .find(is_free)
            .ok_or("too many locals")?;
        kinds.insert(number, kind);
        numbers[at] = Some(number);
        for &mention in &value.mentions {
            if let Instruction::LocalGet(local)
            | Instruction::LocalSet(local)
            | Instruction::LocalTee(local) = &mut body.code[mention]
            {
                *local = number as u32;
            }
        }
    }

    // An unused local takes the type of the next, which makes the list of types shortest.
    body.locals.clear();
    for (&number, &kind) in kinds.range(parameters..) {
        body.locals.resize(number + 1 - parameters, kind);
    }
    Ok(())
}
