//! Which code and data hold the address of what, from the linker's `--emit-relocs`.

use std::collections::BTreeMap;
use std::ops::Range;

use wasmparser::{KnownCustom, Linking, Parser, Payload, RelocationType, SymbolInfo};

use crate::Result;

/// A variable or constant: a data segment's number, and a run of its bytes.
pub type Datum = (usize, Range<usize>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Target {
    /// By its index.
    Function(usize),
    Data(Datum),
}

#[derive(Default)]
pub struct Links {
    /// By the offset in the file at which the address is written.
    addresses: BTreeMap<usize, Target>,
    /// Where each data segment's bytes begin in the file.
    segment_starts: Vec<usize>,
    pub data: Vec<Datum>,
}

impl Links {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut links = Self::default();
        let (mut section_starts, mut symbols, mut relocations) = (vec![], vec![], vec![]);
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            section_starts.extend(payload.as_section().map(|(_, range)| range.start));
            match payload {
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        links.segment_starts.push(segment.range.end - segment.data.len());
                    }
                }
                Payload::CustomSection(section) => match section.as_known() {
                    KnownCustom::Linking(parts) => {
                        for part in parts {
                            if let Linking::SymbolTable(table) = part? {
                                for symbol in table {
                                    symbols.push(target_of(symbol?));
                                }
                            }
                        }
                    }
                    KnownCustom::Reloc(list) => relocations.push(list),
                    _ => {}
                },
                _ => {}
            }
        }
        if symbols.is_empty() {
            return Err("the wasm must be linked with --emit-relocs".into());
        }
        for list in relocations {
            for entry in list.entries() {
                use RelocationType::{
                    MemoryAddrI32, MemoryAddrLeb, MemoryAddrSleb, TableIndexI32, TableIndexSleb,
                };
                let entry = entry?;
                if let MemoryAddrLeb | MemoryAddrSleb | MemoryAddrI32 | TableIndexSleb
                | TableIndexI32 = entry.ty
                    && let Some(target) = &symbols[entry.index as usize]
                {
                    let start = section_starts[list.section_index() as usize];
                    links.addresses.insert(start + entry.offset as usize, target.clone());
                }
            }
        }
        for symbol in symbols {
            // A variable that starts as zeros has no bytes in the file.
            if let Some(Target::Data(datum)) = symbol
                && datum.0 < links.segment_starts.len()
            {
                links.data.push(datum);
            }
        }
        Ok(links)
    }

    /// What the instruction at an offset in the file refers to. The address may come after a
    /// two-byte opcode and an alignment. It takes five bytes, so no more than one is in reach.
    pub fn in_instruction(&self, offset: usize) -> Option<&Target> {
        self.addresses.range(offset + 1..offset + 5).next().map(|(_, target)| target)
    }

    /// What a datum points to.
    pub fn in_datum(&self, (segment, bytes): &Datum) -> impl Iterator<Item = &Target> {
        let place = self.segment_starts.get(*segment);
        let place = place.map_or(0..0, |start| start + bytes.start..start + bytes.end);
        self.addresses.range(place).map(|(_, target)| target)
    }
}

fn target_of(symbol: SymbolInfo) -> Option<Target> {
    match symbol {
        SymbolInfo::Func { index, .. } => Some(Target::Function(index as usize)),
        SymbolInfo::Data { symbol: Some(datum), .. } => {
            let start = datum.offset as usize;
            Some(Target::Data((datum.index as usize, start..start + datum.size as usize)))
        }
        _ => None,
    }
}
