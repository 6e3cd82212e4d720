//! Shortens the names by which the wasm and its glue call each other, which no minifier can.

use std::collections::HashMap;

use walrus::{ExportItem, Module};

/// From each old name to its new one.
pub struct Renames {
    imports: HashMap<String, String>,
    exports: HashMap<String, String>,
}

pub fn shorten(module: &mut Module) -> Renames {
    let (mut imports, mut exports) = (HashMap::new(), HashMap::new());
    for import in module.imports.iter_mut() {
        // The rest come straight from a module of ours, under their own names.
        if import.name.starts_with("__wb") {
            rename(&mut import.name, &mut imports);
        }
    }
    for export in module.exports.iter_mut() {
        if let ExportItem::Function(_) = export.item {
            rename(&mut export.name, &mut exports);
        }
    }
    Renames { imports, exports }
}

fn rename(name: &mut String, renames: &mut HashMap<String, String>) {
    let short = format!("f{}", renames.len());
    let short = renames.entry(name.clone()).or_insert(short);
    name.clone_from(short);
}

impl Renames {
    /// The glue holds each import as a key, and calls each export as `wasm.NAME`.
    pub fn apply(&self, script: &str) -> String {
        let is_break = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        let mut output = String::new();
        for piece in script.split_inclusive(is_break) {
            let word = piece.trim_end_matches(is_break);
            let renames = if output.ends_with("wasm.") { &self.exports } else { &self.imports };
            output += renames.get(word).map_or(word, String::as_str);
            output += &piece[word.len()..];
        }
        output
    }
}
