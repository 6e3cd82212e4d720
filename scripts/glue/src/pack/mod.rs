//! Renumbers a wasm's locals and functions so that it compresses better. It does the same as
//! before, by the same instructions.

mod flow;
mod locals;
mod order;
mod values;

use std::convert::Infallible;

use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{CodeSection, Function, FunctionSection, Instruction, Module, ValType};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

use crate::Result;

struct Body<'a> {
    type_index: u32,
    parameters: Vec<ValType>,
    locals: Vec<ValType>,
    code: Vec<Instruction<'a>>,
}

impl Body<'_> {
    fn encode(&self, function_index: impl Fn(u32) -> u32) -> Function {
        let mut function = Function::new_with_locals_types(self.locals.iter().copied());
        for instruction in &self.code {
            function.instruction(&match *instruction {
                Instruction::Call(callee) => Instruction::Call(function_index(callee)),
                Instruction::ReturnCall(callee) => Instruction::ReturnCall(function_index(callee)),
                Instruction::RefFunc(callee) => Instruction::RefFunc(function_index(callee)),
                _ => instruction.clone(),
            });
        }
        function
    }
}

pub fn pack(wasm: &[u8]) -> Result<Vec<u8>> {
    let (imports, mut bodies) = read_functions(wasm)?;
    for body in &mut bodies {
        locals::renumber(body)?;
    }
    let order = order::by_likeness(&bodies, imports);
    let mut new_indices: Vec<u32> = (0..(imports + bodies.len()) as u32).collect();
    for (place, &body) in order.iter().enumerate() {
        new_indices[imports + body] = (imports + place) as u32;
    }
    let bodies = order.iter().map(|&body| &bodies[body]).collect();
    let mut module = Module::new();
    Writer { bodies, new_indices }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    let packed = module.finish();
    wasmparser::validate(&packed)?;
    Ok(packed)
}

/// How many functions are imported, and the others.
fn read_functions(wasm: &[u8]) -> Result<(usize, Vec<Body<'_>>)> {
    let (mut imports, mut bodies) = (0, Vec::new());
    let (mut types, mut type_indices) = (Vec::new(), Vec::new());
    let mut reader = RoundtripReencoder;
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::TypeSection(section) => {
                types = section.into_iter_err_on_gc_types().collect::<wasmparser::Result<_>>()?;
            }
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imports += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(section) => {
                type_indices = section.into_iter().collect::<wasmparser::Result<_>>()?;
            }
            Payload::CodeSectionEntry(entry) => {
                let type_index = type_indices[bodies.len()];
                let parameters = reader.val_types(types[type_index as usize].params().to_vec())?;
                let (mut locals, mut code) = (Vec::new(), Vec::new());
                for run in entry.get_locals_reader()? {
                    let (count, kind) = run?;
                    locals.resize(locals.len() + count as usize, reader.val_type(kind)?);
                }
                for operator in entry.get_operators_reader()? {
                    code.push(reader.instruction(operator?)?);
                }
                bodies.push(Body { type_index, parameters, locals, code });
            }
            _ => {}
        }
    }
    Ok((imports, bodies))
}

/// Copies a module, with these functions in place of its own.
struct Writer<'a> {
    bodies: Vec<&'a Body<'a>>,
    new_indices: Vec<u32>,
}

type Written<T> = std::result::Result<T, reencode::Error>;

impl Reencode for Writer<'_> {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Written<u32> {
        Ok(self.new_indices[index as usize])
    }

    fn parse_function_section(
        &mut self,
        section: &mut FunctionSection,
        _: FunctionSectionReader,
    ) -> Written<()> {
        for body in &self.bodies {
            section.function(body.type_index);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        section: &mut CodeSection,
        _: CodeSectionReader,
    ) -> Written<()> {
        for body in &self.bodies {
            section.function(&body.encode(|index| self.new_indices[index as usize]));
        }
        Ok(())
    }
}
