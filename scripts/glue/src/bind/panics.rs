//! Makes each panic trap at once. A wasm has nowhere to print one, so all that a caller ever sees
//! is the trap, and the code that builds the message is waste. Every check stays.

use std::collections::{HashMap, HashSet};

use walrus::ir::{Block, Br, BrIf, Call, IfElse, Instr, InstrLocId, InstrSeqId, Unreachable};
use walrus::{FunctionId, FunctionKind, LocalFunction, Module};

use super::code::{blocks, instructions};

pub fn to_traps(module: &mut Module) {
    let may_throw = callers_of_javascript(module);
    for (_, function) in module.funcs.iter_local_mut() {
        let mut trapping = HashSet::new();
        for block in blocks(function) {
            trap_in_place(function, block, &trapping);
            let body = &mut function.block_mut(block).instrs;
            drop_last_words(body, &may_throw);
            // What follows a block is where a branch to it leads.
            let mut leads_to_trap = trapping.contains(&block);
            for (instruction, _) in body.iter().rev() {
                leads_to_trap = match instruction {
                    Instr::Block(Block { seq }) if leads_to_trap => {
                        trapping.insert(*seq);
                        false
                    }
                    other => other.is_unreachable(),
                };
            }
        }
    }
}

/// Those that reach an import by direct calls. wasm-bindgen throws its errors that way.
fn callers_of_javascript(module: &Module) -> HashSet<FunctionId> {
    let mut callers: HashMap<FunctionId, Vec<FunctionId>> = HashMap::new();
    let mut waiting = Vec::new();
    for function in module.funcs.iter() {
        let FunctionKind::Local(body) = &function.kind else {
            waiting.push(function.id());
            continue;
        };
        for (instruction, _) in instructions(body) {
            if let Instr::Call(Call { func }) = instruction {
                callers.entry(*func).or_default().push(function.id());
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(function) = waiting.pop() {
        found.insert(function);
        waiting.extend(callers.remove(&function).unwrap_or_default());
    }
    found
}

/// Replaces each branch to a trap with a trap. All checks then end in the same bytes, which
/// compress better than branches of many depths.
fn trap_in_place(function: &mut LocalFunction, block: InstrSeqId, trapping: &HashSet<InstrSeqId>) {
    for index in 0..function.block(block).len() {
        let replacement = match function.block(block)[index].0 {
            Instr::Br(Br { block }) if trapping.contains(&block) => Unreachable {}.into(),
            Instr::BrIf(BrIf { block }) if trapping.contains(&block) => {
                let builder = function.builder_mut();
                let consequent = builder.dangling_instr_seq(None).unreachable().id();
                IfElse { consequent, alternative: builder.dangling_instr_seq(None).id() }.into()
            }
            _ => continue,
        };
        function.block_mut(block)[index].0 = replacement;
    }
}

/// Drops the straight run of instructions before a closing trap.
fn drop_last_words(body: &mut Vec<(Instr, InstrLocId)>, may_throw: &HashSet<FunctionId>) {
    let [before @ .., (Instr::Unreachable(_), _)] = &body[..] else { return };
    let may_escape = |(instruction, _): &(Instr, InstrLocId)| match instruction {
        Instr::Call(Call { func }) => may_throw.contains(func),
        Instr::Block(_)
        | Instr::Loop(_)
        | Instr::IfElse(_)
        | Instr::BrIf(_)
        | Instr::CallIndirect(_) => true,
        other => other.following_instructions_are_unreachable(),
    };
    body.drain(before.iter().rposition(may_escape).map_or(0, |last| last + 1)..before.len());
}
