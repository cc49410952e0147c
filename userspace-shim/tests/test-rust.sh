#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The crate, with Debian's Rust, which is the oldest that it supports.
# Needs: rustc cargo git
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

crate=userspace-shim/rust
export PATH=/usr/bin:$PATH CARGO_HOME=$tmp/cargo RUSTFLAGS=-Dwarnings
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
unset CC CARGO_TARGET_DIR

# A copy, since cargo writes beside the sources. Its path has a space.
copy="$tmp/a copy"
mkdir "$copy"
tar -c --exclude=target --exclude=Cargo.lock Makefile module userspace-shim | tar -xC "$copy"

own_tests() {
	grep -x "version = \"$(make -s version)\"" $crate/Cargo.toml
	cd "$copy/$crate"
	ASHLAR_LIB_DIR=$O cargo test --offline --target-dir "$tmp/target"
}

from_git() {
	git -C "$copy" init -q
	git -C "$copy" add .
	git -C "$copy" -c user.name=test -c user.email=test@invalid commit -qm test
	mkdir -p "$tmp/a user/src"
	cd "$tmp/a user"
	cat >Cargo.toml <<-END
		[package]
		name = "user"
		version = "0.0.0"
		[dependencies]
		ashlar = { git = "file://${copy// /%20}" }
	END
	cat >src/main.rs <<-END
		#[global_allocator]
		static HEAP: ashlar::Ashlar = ashlar::Ashlar;
		fn main() {
		    print!("{}", Vec::<u8>::new().try_reserve(64 << 20).is_ok());
		}
	END
	CFLAGS=-O0 cargo build
	equal "$(target/debug/user)" true
	equal "$(ASHLAR_LIMIT=16M target/debug/user)" false
}

# Debian has no Rust library for musl, so run the build script as cargo would.
for_musl() {
	local script=("$tmp"/target/debug/build/ashlar-*/build-script-build) arch

	arch=$(uname -m)
	mkdir "$tmp/broken"
	ln -s /bin/false "$tmp/broken/musl-gcc"
	fails env PATH="$tmp/broken:$PATH" CARGO_MANIFEST_DIR="$copy/$crate" \
		OUT_DIR="$tmp" NUM_JOBS=1 CARGO_CFG_TARGET_ARCH="$arch" \
		HOST="$arch-unknown-linux-gnu" TARGET="$arch-unknown-linux-musl" \
		CARGO_CFG_TARGET_ENV=musl CARGO_CFG_TARGET_OS=linux \
		CARGO_CFG_TARGET_POINTER_WIDTH=64 "${script[0]}" 2>"$tmp/message"
	grep 'musl-gcc could not build libashlar.a' "$tmp/message"
}

check "the crate passes its own tests" own_tests
check "plain cargo build takes it from a git URL" from_git
check "for a musl target it calls musl-gcc, and says so if that fails" for_musl
