// SPDX-License-Identifier: GPL-2.0 OR MIT
//! arenas.cpp's `run` and `phase`, on the crate's arena.

use ashlar::Arena;
use std::alloc::Layout;
use std::{ptr, slice};

const NODE_ALIGN: usize = 8;

#[inline(never)]
fn phase(arena: &Arena, sizes: impl Iterator<Item = usize>) -> *mut u8 {
    sizes.fold(ptr::null_mut(), |list, size| {
        // SAFETY: a size is small, and has room for a pointer.
        unsafe {
            let node = arena.alloc_layout(Layout::from_size_align_unchecked(size, NODE_ALIGN));

            node.cast::<*mut u8>().as_ptr().write(list);
            node.as_ptr()
        }
    })
}

/// # Safety
///
/// `sizes` is null, for nodes of 32 bytes, or has `nodes` elements. `sink` can be written to.
#[no_mangle]
pub unsafe extern "C" fn run_in_rust(
    sizes: *const u16,
    nodes: usize,
    phases: usize,
    sink: *mut *mut u8,
) {
    let mut arena = Arena::new();

    for done in 0..phases {
        if done > 0 {
            arena.reset();
        }
        sink.write_volatile(if sizes.is_null() {
            phase(&arena, (0..nodes).map(|_| 32))
        } else {
            phase(&arena, slice::from_raw_parts(sizes, nodes).iter().map(|&size| size.into()))
        });
    }
}
