//! Writes a .wasm and its JavaScript bindings into a folder: bind FILE FOLDER
//!
//! This is what `wasm-bindgen --target web` does. That tool must have the crate's own version, which the lock file sees to here.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [file, folder] = arguments.as_slice() else { bail!("usage: bind FILE FOLDER") };
    Bindgen::new()
        .input_path(file)
        .web(true)?
        .omit_default_module_path(false)
        .typescript(true)
        .remove_name_section(true)
        .generate(folder)
}
