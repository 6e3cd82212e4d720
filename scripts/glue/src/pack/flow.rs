//! The control flow within a function.

use wasm_encoder::Instruction;

use crate::Result;

/// For each instruction, those that can run just before it.
pub fn predecessors(code: &[Instruction]) -> Result<Vec<Vec<usize>>> {
    use Instruction::{
        Block, Br, BrIf, BrOnCast, BrOnCastFail, BrOnNonNull, BrOnNull, BrTable, Else, End, If,
        Loop, Return, Try, TryTable, Unreachable,
    };

    /// An open block, and the jumps that wait to learn where it ends.
    #[derive(Default)]
    struct Open {
        loop_start: Option<usize>,
        /// The `if` that skips to the `else`, or to the end if there is none.
        condition: Option<usize>,
        exits: Vec<usize>,
    }

    let mut before = vec![Vec::new(); code.len() + 1];
    let mut open = vec![Open::default()];
    for (at, instruction) in code.iter().enumerate() {
        let innermost = open.len() - 1;
        let mut depths = Vec::new();
        match instruction {
            Block(_) => open.push(Open::default()),
            Loop(_) => open.push(Open { loop_start: Some(at), ..Open::default() }),
            If(_) => open.push(Open { condition: Some(at), ..Open::default() }),
            Else => {
                before[at + 1].extend(open[innermost].condition.take());
                depths.push(0);
            }
            End => {
                let Open { condition, exits, .. } = open.remove(innermost);
                before[at].extend(exits.into_iter().chain(condition));
            }
            Br(depth) | BrIf(depth) | BrOnNull(depth) | BrOnNonNull(depth) => depths.push(*depth),
            BrTable(cases, default) => depths.extend(cases.iter().chain([default])),
            Try(_) | TryTable(..) | BrOnCast { .. } | BrOnCastFail { .. } => {
                return Err(format!("cannot follow the jumps of {instruction:?}").into());
            }
            _ => {}
        }
        for depth in depths {
            match &mut open[innermost - depth as usize] {
                Open { loop_start: Some(start), .. } => before[*start].push(at),
                Open { exits, .. } => exits.push(at),
            }
        }
        if !matches!(instruction, Else | Br(_) | BrTable(..) | Return | Unreachable) {
            before[at + 1].push(at);
        }
    }
    Ok(before)
}
