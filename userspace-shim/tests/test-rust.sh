#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The crate, with Debian's Rust, which is the oldest that it supports.
# Needs: rustc cargo git librust-cc-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross
# shellcheck source=userspace-shim/tests/vendoring/lib.sh
. "$(dirname "$0")/vendoring/lib.sh"

crate=$release/userspace-shim/rust
url=$(repository)
export PATH=$tmp/bin:/usr/bin:$PATH CARGO_HOME=$tmp/cargo CARGO_TARGET_DIR=$tmp/target
export RUSTFLAGS='-Dwarnings -Cdebuginfo=0' CFLAGS=-O0

# Nothing may call make.
mkdir bin cargo debian
ln -s /bin/false bin/make

# cc is Debian's, in a local registry. Never name Debian's folder as a source:
# "cargo vendor" deletes what it reads there, expecting to unpack it again.
cc=$(basename /usr/share/cargo/registry/cc-1*)
tar -czf "debian/$cc.crate" -C /usr/share/cargo/registry --exclude=.cargo-checksum.json "$cc"
mkdir -p debian/index/2
cat >debian/index/2/cc <<-END
	{"name": "cc", "vers": "${cc#cc-}", "deps": [], "features": {}, \
	"cksum": "$(sha256sum <"debian/$cc.crate" | cut -c-64)"}
END
cat >cargo/config.toml <<-END
	[source.crates-io]
	replace-with = "debian"
	[source.debian]
	local-registry = "$tmp/debian"
END

own_tests() {
	grep -x "version = \"$version\"" "$crate/Cargo.toml"
	cd "$crate"
	ASHLAR_LIB_DIR=$O cargo test --offline --features std
}
check "the crate passes its own tests" own_tests

refuses_unsound_code() {
	local source=$tests/vendoring/unsound.rs library=(target/debug/deps/libashlar-*.rlib) part

	for part in threads borrows; do
		fails rustc --edition 2021 --crate-type lib --emit metadata --cfg $part \
			--error-format short --extern ashlar="${library[0]}" "$source" 2>>errors
	done
	diff <(grep -no 'E0[0-9]*$' "$source") \
		<(sed -nE 's/.*unsound.rs:([0-9]+):[0-9]+: error\[?(E[0-9]*)?.*/\1:\2/p' errors | sort -nu)
}
check "safe code that would be unsound does not compile" refuses_unsound_code

# The build script runs as cargo would run it, since Debian has no Rust library for arm64.
packaged_and_cross_compiled() {
	local script=("$tmp"/target/debug/build/ashlar-*/build-script-build)

	(cd "$crate" && cargo package --offline --no-verify --allow-dirty)
	tar -xf "$tmp/target/package/ashlar-$version.crate" --strip-components=1
	equal "$(find . -type l)" ''
	OUT_DIR=$PWD OPT_LEVEL=0 DEBUG=false HOST=$(uname -m)-unknown-linux-gnu \
		TARGET=aarch64-unknown-linux-gnu CARGO_CFG_TARGET_OS=linux \
		CARGO_CFG_TARGET_POINTER_WIDTH=64 "${script[0]}"
	readelf -h libashlar.a | grep AArch64
}
scenario "its package builds for another processor" packaged_and_cross_compiled

vendored() {
	mkdir src .cargo
	cat >Cargo.toml <<-END
		[package]
		name = "user"
		version = "0.0.0"
		[dependencies]
		ashlar = { git = "$url" }
	END
	cat >src/main.rs <<-END
		#[global_allocator]
		static HEAP: ashlar::Ashlar = ashlar::Ashlar;
		fn main() {
		    print!("{}", Vec::<u8>::new().try_reserve(64 << 20).is_ok());
		}
	END
	cargo vendor --respect-source-config
	# Only Ashlar is taken from the copy, so that cc need not be compiled again.
	cat >.cargo/config.toml <<-END
		[source.original]
		git = "$url"
		replace-with = "copy"
		[source.copy]
		directory = "vendor"
	END
	rm -rf "$release" "$CARGO_HOME/git"
	cargo build --frozen
	equal "$("$tmp/target/debug/user")" true
	equal "$(ASHLAR_LIMIT=16M "$tmp/target/debug/user")" false
}
scenario "it builds offline after cargo vendor from a git URL, with no make" vendored
