//! Writes the JavaScript glue for one wasm build. Being in the workspace, it always has the
//! wasm-bindgen version that the crate was compiled with, and needs no download.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, name, out_dir] = arguments.as_slice() else {
        return Err("usage: hexnap-glue INPUT.wasm NAME OUT_DIR".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(out_dir)?;
    Ok(())
}
