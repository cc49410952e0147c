// SPDX-License-Identifier: GPL-2.0 OR MIT
// Under ASHLAR_LIMIT=16M it tells whose malloc it has.
fn main() {
    let mut bytes = Vec::<u8>::new();
    let whose = if bytes.try_reserve(32 << 20).is_ok() { "libc" } else { "ashlar" };
    println!("{}", whose);
}
