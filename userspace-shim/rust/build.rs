// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Builds libashlar.a with the project's Makefile, or takes it from `ASHLAR_LIB_DIR`.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::SystemTime;
use std::{env, fs};

const ARCHIVE: &str = "libashlar.a";

fn setting(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Looks for `CC`, say, under the names that other crates use for it.
fn for_target(name: &str) -> Option<String> {
    let target = from_cargo("TARGET").replace('-', "_");

    setting(&format!("{name}_{target}"))
        .or_else(|| setting(&format!("TARGET_{name}")))
        .or_else(|| setting(name))
}

fn default_compiler() -> String {
    let arch = from_cargo("CARGO_CFG_TARGET_ARCH");
    let libc = from_cargo("CARGO_CFG_TARGET_ENV");

    if from_cargo("TARGET") == from_cargo("HOST") {
        "cc".into()
    } else if libc == "musl" && arch == env::consts::ARCH {
        "musl-gcc".into()
    } else {
        format!("{arch}-linux-{libc}-gcc")
    }
}

fn make(top: &Path, work: &Path, out: &Path) -> Result<(), String> {
    let compiler = for_target("CC").unwrap_or_else(default_compiler);
    let flags = for_target("CFLAGS").unwrap_or_default();
    let status = Command::new("make")
        .current_dir(top)
        .env_remove("MAKEFLAGS")
        .arg(format!("-sj{}", from_cargo("NUM_JOBS")))
        .arg(format!("O={}", work.display()))
        .arg(format!("CC={compiler}"))
        .arg(format!("CFLAGS=-O2 {flags}"))
        // Cargo sets DEBUG, with another meaning.
        .arg("DEBUG=")
        .arg(work.join(ARCHIVE))
        .status()
        .map_err(|error| format!("cannot run make: {error}"))?;

    if !status.success() {
        return Err(format!("{compiler} could not build {ARCHIVE}; CC names another compiler"));
    }
    fs::copy(work.join(ARCHIVE), out.join(ARCHIVE))
        .map(drop)
        .map_err(|error| format!("cannot copy {ARCHIVE}: {error}"))
}

fn build() -> Result<PathBuf, String> {
    let top = Path::new(&from_cargo("CARGO_MANIFEST_DIR")).join("../..");
    let out = PathBuf::from(from_cargo("OUT_DIR"));
    // Not in OUT_DIR, whose path may have spaces, which make cannot take.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let work = env::temp_dir().join(format!("ashlar-{}-{}", process::id(), now.as_nanos()));

    // All but this crate's own folder, which holds its target directory.
    println!("cargo:rerun-if-changed=../../module");
    for entry in fs::read_dir(top.join("userspace-shim")).into_iter().flatten().flatten() {
        if entry.file_name() != "rust" {
            println!("cargo:rerun-if-changed={}", entry.path().display());
        }
    }
    fs::create_dir(&work).map_err(|error| format!("{}: {error}", work.display()))?;
    let made = make(&top, &work, &out);
    fs::remove_dir_all(&work).ok();
    made.map(|()| out)
}

fn library_folder() -> Result<PathBuf, String> {
    if from_cargo("CARGO_CFG_TARGET_OS") != "linux"
        || from_cargo("CARGO_CFG_TARGET_POINTER_WIDTH") != "64"
    {
        return Err("only 64-bit Linux is supported".into());
    }
    match setting("ASHLAR_LIB_DIR") {
        Some(folder) => {
            println!("cargo:rerun-if-changed={folder}/{ARCHIVE}");
            Ok(folder.into())
        }
        None => build(),
    }
}

fn main() {
    match library_folder() {
        Ok(folder) => {
            println!("cargo:rustc-link-search=native={}", folder.display());
            println!("cargo:rustc-link-lib=static=ashlar");
        }
        Err(message) => {
            eprintln!("ashlar: {message}");
            process::exit(1);
        }
    }
}
