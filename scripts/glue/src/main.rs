//! The steps of a wasm build that come before and after wasm-opt.

mod bind;
mod pack;

use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bind", input, name, out_dir] => bind::bind(&fs::read(input)?, name, Path::new(out_dir)),
        ["pack", file] => Ok(fs::write(file, pack::pack(&fs::read(file)?)?)?),
        _ => Err("usage: hexnap-glue bind INPUT.wasm NAME OUT_DIR | pack FILE.wasm".into()),
    }
}
