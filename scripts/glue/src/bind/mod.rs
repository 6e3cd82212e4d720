//! Trims a linked wasm and writes its JavaScript glue. Being in the workspace, this always has the
//! wasm-bindgen version that the crate was compiled with, and needs no download.

mod code;
mod dead;
mod links;
mod names;
mod panics;

use std::fs;
use std::path::Path;

use walrus::ModuleConfig;
use wasm_bindgen_cli_support::Bindgen;

use crate::Result;

pub fn bind(wasm: &[u8], name: &str, out_dir: &Path) -> Result<()> {
    let mut module = ModuleConfig::new()
        .generate_name_section(std::env::var_os("HEXNAP_WASM_NAMES").is_some())
        .generate_producers_section(false)
        .parse(wasm)?;
    panics::to_traps(&mut module);
    dead::blank(&mut module, &links::Links::read(wasm)?);
    for section in ["linking", "reloc.CODE", "reloc.DATA"] {
        module.customs.remove_raw(section);
    }

    let mut output =
        Bindgen::new().input_module(name, module).web(true)?.typescript(true).generate_output()?;
    let renames = names::shorten(output.wasm_mut());
    output.emit(out_dir)?;
    let script = out_dir.join(format!("{name}.js"));
    fs::write(&script, renames.apply(&fs::read_to_string(&script)?))?;
    Ok(())
}
