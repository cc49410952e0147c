// SPDX-License-Identifier: GPL-2.0 OR MIT

use crate::ffi;
use alloc::alloc::handle_alloc_error;
use core::alloc::Layout;
use core::ptr::NonNull;
use core::{fmt, slice, str};

/// Allocates by moving a pointer, inline, and frees everything at once.
///
/// Values are never dropped. Running out of memory ends in [`handle_alloc_error`], as it does for
/// a `Box`. What is allocated borrows the arena, so it cannot outlive a reset:
///
/// ```compile_fail,E0502
/// let mut arena = ashlar::Arena::new();
/// let number = arena.alloc(1);
/// arena.reset();
/// *number += 1;
/// ```
///
/// An arena may move to another thread, but two cannot share it:
///
/// ```compile_fail,E0277
/// let arena = ashlar::Arena::new();
/// std::thread::scope(|scope| {
///     scope.spawn(|| *arena.alloc(1));
/// });
/// ```
pub struct Arena {
    raw: NonNull<ffi::Cursor>,
}

// SAFETY: an arena has one user at a time, but belongs to no thread.
unsafe impl Send for Arena {}

// Each call returns memory that no other reference covers.
#[allow(clippy::mut_from_ref)]
impl Arena {
    /// Makes an empty arena, which the statistics call "rust".
    pub fn new() -> Self {
        // SAFETY: the name ends with a NUL.
        let raw = unsafe { ffi::ashlar_arena_create("rust\0".as_ptr(), 0, ffi::GFP) };

        match NonNull::new(raw) {
            Some(raw) => Self { raw },
            None => handle_alloc_error(Layout::new::<ffi::Cursor>()),
        }
    }

    /// Takes memory from the cursor, or else from `otherwise`.
    #[inline]
    fn bump(&self, layout: Layout, otherwise: fn(&Self, Layout) -> *mut u8) -> *mut u8 {
        let (cursor, size, align) = (self.raw.as_ptr(), layout.size(), layout.align());

        // SAFETY: only this thread uses the arena, and the room up to `end` is free.
        unsafe {
            let (next, end) = ((*cursor).next, (*cursor).end as usize);
            let address = (next as usize + (align - 1)) & !(align - 1);

            // An alignment of up to ALIGN cannot take the address past the end.
            if (align > ffi::ALIGN && address > end) || size >= end - address {
                return otherwise(self, layout);
            }
            let start = next.add(address - next as usize);
            (*cursor).next = start.add(size);
            start
        }
    }

    #[cold]
    fn ask_library(&self, layout: Layout) -> *mut u8 {
        // SAFETY: only this thread uses the arena.
        unsafe { ffi::ashlar_arena_alloc_slow(self.raw.as_ptr(), layout.size(), layout.align()) }
    }

    #[cold]
    fn ask_library_or_fail(&self, layout: Layout) -> *mut u8 {
        let block = self.ask_library(layout);

        if block.is_null() {
            handle_alloc_error(layout);
        }
        block
    }

    /// Allocates uninitialised memory, or returns `None` if there is none to be had.
    #[inline]
    pub fn try_alloc_layout(&self, layout: Layout) -> Option<NonNull<u8>> {
        NonNull::new(self.bump(layout, Self::ask_library))
    }

    /// Allocates uninitialised memory.
    #[inline]
    pub fn alloc_layout(&self, layout: Layout) -> NonNull<u8> {
        // SAFETY: neither source returns null.
        unsafe { NonNull::new_unchecked(self.bump(layout, Self::ask_library_or_fail)) }
    }

    /// Moves a value into the arena.
    #[inline]
    pub fn alloc<T>(&self, value: T) -> &mut T {
        let place = self.alloc_layout(Layout::new::<T>()).cast::<T>().as_ptr();

        // SAFETY: the memory is fresh, and lasts for as long as the arena is borrowed.
        unsafe {
            place.write(value);
            &mut *place
        }
    }

    /// Makes a slice whose elements are `element(0)`, `element(1)` and so on.
    ///
    /// # Panics
    ///
    /// If its size would pass `isize::MAX` bytes.
    #[inline]
    pub fn alloc_slice_fill_with<T>(
        &self,
        len: usize,
        mut element: impl FnMut(usize) -> T,
    ) -> &mut [T] {
        let layout = Layout::array::<T>(len).expect("the slice is too long");
        let first = self.alloc_layout(layout).cast::<T>().as_ptr();

        // SAFETY: as in `alloc`. Every element is written before the slice exists.
        unsafe {
            for i in 0..len {
                first.add(i).write(element(i));
            }
            slice::from_raw_parts_mut(first, len)
        }
    }

    /// Copies a slice into the arena.
    #[inline]
    pub fn alloc_slice_copy<T: Copy>(&self, source: &[T]) -> &mut [T] {
        let first = self.alloc_layout(Layout::for_value(source)).cast::<T>().as_ptr();

        // SAFETY: as in `alloc`.
        unsafe {
            first.copy_from_nonoverlapping(source.as_ptr(), source.len());
            slice::from_raw_parts_mut(first, source.len())
        }
    }

    /// Copies a string into the arena.
    #[inline]
    pub fn alloc_str(&self, source: &str) -> &mut str {
        // SAFETY: these are the bytes of a `str`.
        unsafe { str::from_utf8_unchecked_mut(self.alloc_slice_copy(source.as_bytes())) }
    }

    /// Frees all that is in the arena, which keeps the memory for reuse.
    #[inline]
    pub fn reset(&mut self) {
        // SAFETY: nothing borrows the arena.
        unsafe { ffi::ashlar_arena_reset(self.raw.as_ptr()) }
    }

    /// The bytes allocated, with the padding for alignment.
    pub fn used(&self) -> usize {
        // SAFETY: the arena is alive.
        unsafe { ffi::ashlar_arena_used(self.raw.as_ptr()) }
    }
}

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the arena.
        unsafe { ffi::ashlar_arena_destroy(self.raw.as_ptr()) }
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Arena").field("used", &self.used()).finish()
    }
}
