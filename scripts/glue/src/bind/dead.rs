//! Blanks what only panics used: their messages, source paths, and the formatting code that they
//! point to. Later tools cannot, because to them an address is only a number.

use std::collections::{HashMap, HashSet};

use walrus::ir::{Call, Instr, RefFunc};
use walrus::{ExportItem, FunctionId, FunctionKind, Module};

use super::code::instructions;
use super::links::{Links, Target};

pub fn blank(module: &mut Module, links: &Links) {
    let functions: Vec<FunctionId> = module.funcs.iter().map(walrus::Function::id).collect();
    let live = find_live(module, &functions, links);

    for (index, &id) in functions.iter().enumerate() {
        if let FunctionKind::Local(function) = &mut module.funcs.get_mut(id).kind
            && !live.contains(&Target::Function(index))
        {
            let mut body = function.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }

    let segments: Vec<_> = module.data.iter().map(|data| (data.id(), data.value.clone())).collect();
    for (segment, bytes) in &links.data {
        module.data.get_mut(segments[*segment].0).value[bytes.clone()].fill(0);
    }
    // Strings that end alike share their bytes, so a live one may lie inside a dead one.
    for datum @ (segment, bytes) in &links.data {
        let (id, original) = &segments[*segment];
        // A source path may be passed around, but only a panic would read it.
        if live.contains(&Target::Data(datum.clone()))
            && !original[bytes.clone()].ends_with(b".rs\0")
        {
            module.data.get_mut(*id).value[bytes.clone()].copy_from_slice(&original[bytes.clone()]);
        }
    }
}

/// All that the exports can reach.
fn find_live(module: &Module, functions: &[FunctionId], links: &Links) -> HashSet<Target> {
    let indices: HashMap<FunctionId, usize> = functions.iter().copied().zip(0..).collect();
    let mut waiting = Vec::new();
    for export in module.exports.iter() {
        if let ExportItem::Function(id) = export.item {
            waiting.push(Target::Function(indices[&id]));
        }
    }
    let mut live = HashSet::new();
    while let Some(target) = waiting.pop() {
        if !live.insert(target.clone()) {
            continue;
        }
        let function = match &target {
            Target::Function(index) => &module.funcs.get(functions[*index]).kind,
            Target::Data(datum) => {
                waiting.extend(links.in_datum(datum).cloned());
                continue;
            }
        };
        let FunctionKind::Local(function) = function else { continue };
        for (instruction, offset) in instructions(function) {
            match instruction {
                Instr::Call(Call { func }) | Instr::RefFunc(RefFunc { func }) => {
                    waiting.push(Target::Function(indices[func]));
                }
                Instr::Const(_) | Instr::Load(_) | Instr::Store(_) | Instr::LoadSimd(_) => {
                    waiting.extend(links.in_instruction(offset.data() as usize).cloned());
                }
                _ => {}
            }
        }
    }
    live
}
