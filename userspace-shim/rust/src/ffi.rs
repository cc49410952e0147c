// SPDX-License-Identifier: GPL-2.0 OR MIT
//! What the crate uses of `<ashlar/ashlar.h>`.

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

/// A table of names, whose insides are private.
#[repr(C)]
pub struct Table {
    opaque: [u8; 0],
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
    pub fn ashlar_arena_reserved(arena: *const Cursor) -> usize;
    pub fn ashlar_arena_resize(arena: *mut Cursor, p: *mut u8, old: usize, new: usize) -> i32;
    pub fn ashlar_arena_set_limit(arena: *mut Cursor, bytes: usize) -> i32;

    pub fn ashlar_strtab_create(arena: *mut Cursor) -> *mut Table;
    pub fn ashlar_intern(table: *mut Table, bytes: *const u8, len: usize) -> *mut u8;
    pub fn ashlar_strtab_find(table: *const Table, bytes: *const u8, len: usize) -> *mut u8;
    pub fn ashlar_strtab_count(table: *const Table) -> u32;
    pub fn ashlar_strtab_name(table: *const Table, id: u32) -> *mut u8;
    pub fn ashlar_interned_len(interned: *const u8) -> usize;
    pub fn ashlar_interned_id(interned: *const u8) -> u32;
}
