// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Compiles the amalgamation, or takes libashlar.a from `ASHLAR_LIB_DIR`.
//!
//! The folder `c/` has links to the C sources, laid out as in the checkout. `cargo vendor` and
//! `cargo package` replace links with copies, so the crate takes its C along.

use std::env;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};

const GENERATOR: &str = "c/scripts/amalgamation/generate";

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn generate() -> Result<PathBuf, String> {
    let folder = PathBuf::from(from_cargo("OUT_DIR")).join("amalgamation");
    let output = Command::new("sh")
        .arg(GENERATOR)
        .arg(&folder)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run sh: {error}"))?;

    if !output.status.success() {
        return Err(format!("{GENERATOR} failed"));
    }
    for input in String::from_utf8_lossy(&output.stdout).lines() {
        println!("cargo:rerun-if-changed=c/{input}");
    }
    Ok(folder.join("ashlar.c"))
}

fn compile() -> Result<(), String> {
    let target = from_cargo("TARGET").replace('-', "_");

    // Older releases of cc do not report what they read.
    for name in ["CC", "CFLAGS"] {
        for variable in [name.into(), format!("TARGET_{name}"), format!("{name}_{target}")] {
            println!("cargo:rerun-if-env-changed={variable}");
        }
    }
    // Like the standard library, the allocator is optimised in a debug build too.
    cc::Build::new()
        .file(generate()?)
        .define("ASHLAR_NO_MALLOC", None)
        .opt_level(2)
        .try_compile("ashlar")
        .map_err(|error| format!("{error}; CC names another compiler"))
}

fn link() -> Result<(), String> {
    if from_cargo("CARGO_CFG_TARGET_OS") != "linux"
        || from_cargo("CARGO_CFG_TARGET_POINTER_WIDTH") != "64"
    {
        return Err("only 64-bit Linux is supported".into());
    }
    println!("cargo:rerun-if-env-changed=ASHLAR_LIB_DIR");
    match env::var("ASHLAR_LIB_DIR") {
        Ok(folder) if !folder.is_empty() => {
            println!("cargo:rerun-if-changed={folder}/libashlar.a");
            println!("cargo:rustc-link-search=native={folder}");
            println!("cargo:rustc-link-lib=static=ashlar");
            Ok(())
        }
        _ => compile(),
    }
}

fn main() {
    if let Err(message) = link() {
        eprintln!("ashlar: {message}");
        process::exit(1);
    }
}
