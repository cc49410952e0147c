// SPDX-License-Identifier: GPL-2.0 OR MIT
//! What the crate uses of `<ashlar/alloc.h>` and `<ashlar/arena.h>`.

pub const GFP: u32 = 0x1;
pub const ZERO: u32 = 0x100;

/// Every block has this alignment, and so has the end of a cursor.
pub const ALIGN: usize = 16;

/// Every arena starts with this. With `next == end` all calls go to the library.
#[repr(C)]
pub struct Cursor {
    pub next: *mut u8,
    pub end: *mut u8,
}

extern "C" {
    pub fn ashlar_alloc(size: usize, gfp: u32) -> *mut u8;
    pub fn ashlar_alloc_aligned(size: usize, align: usize, gfp: u32) -> *mut u8;
    pub fn ashlar_realloc(p: *mut u8, size: usize, gfp: u32) -> *mut u8;
    pub fn ashlar_free(p: *mut u8);

    pub fn ashlar_arena_create(name: *const u8, flags: u32, gfp: u32) -> *mut Cursor;
    pub fn ashlar_arena_destroy(arena: *mut Cursor);
    pub fn ashlar_arena_alloc_slow(arena: *mut Cursor, size: usize, align: usize) -> *mut u8;
    pub fn ashlar_arena_reset(arena: *mut Cursor);
    pub fn ashlar_arena_used(arena: *const Cursor) -> usize;
}
