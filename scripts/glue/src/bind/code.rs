//! Walks a function's instructions.

use walrus::LocalFunction;
use walrus::ir::{Instr, InstrLocId, InstrSeq, InstrSeqId, Visitor, dfs_in_order};

/// Every block of the function, each before those inside it.
pub fn blocks(function: &LocalFunction) -> Vec<InstrSeqId> {
    struct Blocks(Vec<InstrSeqId>);

    impl Visitor<'_> for Blocks {
        fn start_instr_seq(&mut self, block: &InstrSeq) {
            self.0.push(block.id());
        }
    }

    let mut found = Blocks(Vec::new());
    dfs_in_order(&mut found, function, function.entry_block());
    found.0
}

/// Every instruction, with its offset in the file.
pub fn instructions(function: &LocalFunction) -> impl Iterator<Item = &(Instr, InstrLocId)> {
    blocks(function).into_iter().flat_map(|block| &function.block(block).instrs)
}
