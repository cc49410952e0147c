// SPDX-License-Identifier: GPL-2.0 OR MIT

use crate::ffi;
use core::alloc::{GlobalAlloc, Layout};

/// Ashlar's heap, for `#[global_allocator]`. The C library's `malloc` is left alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ashlar;

#[inline]
unsafe fn allocate(size: usize, align: usize, gfp: u32) -> *mut u8 {
    if align <= ffi::ALIGN {
        ffi::ashlar_alloc(size, gfp)
    } else {
        ffi::ashlar_alloc_aligned(size, align, gfp)
    }
}

// SAFETY: any thread may allocate and free, and a failure gives a null pointer.
unsafe impl GlobalAlloc for Ashlar {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocate(layout.size(), layout.align(), ffi::GFP)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        allocate(layout.size(), layout.align(), ffi::GFP | ffi::ZERO)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        ffi::ashlar_free(block);
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.align() <= ffi::ALIGN {
            return ffi::ashlar_realloc(block, size, ffi::GFP);
        }
        // The library would keep only its usual alignment.
        let moved = allocate(size, layout.align(), ffi::GFP);
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            ffi::ashlar_free(block);
        }
        moved
    }
}
