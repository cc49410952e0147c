// SPDX-License-Identifier: GPL-2.0 OR MIT
//! The arena, which holds values of any type.

use crate::drops::{Drops, Entry};
use crate::error::array_layout;
use crate::{ffi, AllocError, LimitError, Vec};
use alloc::alloc::handle_alloc_error;
use core::alloc::Layout;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::NonNull;
use core::{fmt, mem, slice, str};

/// Owns the C library's arena.
struct Memory(NonNull<ffi::Cursor>);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the arena.
        unsafe { ffi::ashlar_arena_destroy(self.0.as_ptr()) }
    }
}

/// Allocates by moving a pointer, inline, and frees everything at once.
///
/// Only the values given to [`alloc_owned`](Self::alloc_owned) are dropped. Running out of memory,
/// or into the [limit](Self::set_limit), ends in [`handle_alloc_error`] as it does for a `Box`,
/// except in the methods that start with `try_`.
///
/// What is allocated borrows the arena, so it cannot outlive a reset. An arena may move to another
/// thread, but two cannot share it.
pub struct Arena {
    /// Fields drop in this order, so the values go before their memory.
    drops: Drops,
    memory: Memory,
}

// SAFETY: an arena has one user at a time, but belongs to no thread. The values that it drops are
// `Send`, unless it is inside a `TypedArena`, which then is not.
unsafe impl Send for Arena {}

// No panic leaves an arena half changed.
impl UnwindSafe for Arena {}
impl RefUnwindSafe for Arena {}

// Each call returns memory that no other reference covers.
#[allow(clippy::mut_from_ref)]
impl Arena {
    /// Makes an empty arena, which the statistics call "rust".
    pub fn new() -> Self {
        // SAFETY: the name ends with a NUL.
        let raw = unsafe { ffi::ashlar_arena_create("rust\0".as_ptr(), 0, ffi::GFP) };

        match NonNull::new(raw) {
            Some(raw) => Self { drops: Drops::default(), memory: Memory(raw) },
            None => handle_alloc_error(Layout::new::<ffi::Cursor>()),
        }
    }

    #[inline]
    pub(crate) fn as_ptr(&self) -> *mut ffi::Cursor {
        self.memory.0.as_ptr()
    }

    /// Takes memory from the cursor, or else from `otherwise`.
    #[inline]
    fn bump(&self, layout: Layout, otherwise: fn(&Self, Layout) -> *mut u8) -> *mut u8 {
        let (cursor, size, align) = (self.as_ptr(), layout.size(), layout.align());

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
        unsafe { ffi::ashlar_arena_alloc_slow(self.as_ptr(), layout.size(), layout.align()) }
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

    #[inline]
    pub(crate) fn try_place(&self, layout: Layout) -> Result<NonNull<u8>, AllocError> {
        self.try_alloc_layout(layout).ok_or_else(|| AllocError::of(layout))
    }

    /// Extends `block` if it is the last allocation and has room behind it.
    ///
    /// # Safety
    ///
    /// `block` is an allocation of `size` bytes from this arena.
    pub(crate) unsafe fn grow_in_place(&self, block: NonNull<u8>, size: usize, to: usize) -> bool {
        ffi::ashlar_arena_resize(self.as_ptr(), block.as_ptr(), size, to) == 0
    }

    /// Moves a value into the arena.
    #[inline]
    pub fn alloc<T>(&self, value: T) -> &mut T {
        self.alloc_with(|| value)
    }

    /// Moves a value into the arena, or drops it if there is no memory.
    #[inline]
    pub fn try_alloc<T>(&self, value: T) -> Result<&mut T, AllocError> {
        self.try_alloc_with(|| value)
    }

    /// Allocates before it calls `make`, so that the optimiser can build a large value in place.
    #[inline]
    pub fn alloc_with<T>(&self, make: impl FnOnce() -> T) -> &mut T {
        let place = self.alloc_layout(Layout::new::<T>()).cast::<T>().as_ptr();

        // SAFETY: the memory is fresh, and lasts for as long as the arena is borrowed.
        unsafe {
            place.write(make());
            &mut *place
        }
    }

    /// As [`alloc_with`](Self::alloc_with). If there is no memory, `make` is not called.
    #[inline]
    pub fn try_alloc_with<T>(&self, make: impl FnOnce() -> T) -> Result<&mut T, AllocError> {
        let place = self.try_place(Layout::new::<T>())?.cast::<T>().as_ptr();

        // SAFETY: as in `alloc_with`.
        unsafe {
            place.write(make());
            Ok(&mut *place)
        }
    }

    /// Moves a value into the arena, which will drop it.
    ///
    /// # Safety
    ///
    /// It must be safe to drop the value wherever and whenever the arena is reset or dropped.
    #[inline]
    pub(crate) unsafe fn try_alloc_dropped<T>(&self, value: T) -> Result<&mut T, AllocError> {
        if !mem::needs_drop::<T>() {
            return self.try_alloc(value);
        }
        let place = self.try_place(Layout::new::<Entry<T>>())?;

        Ok(&mut *self.drops.add(place.cast(), value))
    }

    /// Moves a value into the arena. A reset or the arena's end drops such values, newest first.
    ///
    /// The arena may outlive any borrow and move to any thread, hence the bounds. For other values
    /// there is [`TypedArena`](crate::TypedArena).
    #[inline]
    pub fn alloc_owned<T: Send + 'static>(&self, value: T) -> &mut T {
        self.try_alloc_owned(value).unwrap_or_else(|error| error.raise())
    }

    /// As [`alloc_owned`](Self::alloc_owned), but drops the value now if there is no memory.
    #[inline]
    pub fn try_alloc_owned<T: Send + 'static>(&self, value: T) -> Result<&mut T, AllocError> {
        // SAFETY: with these bounds, any thread may drop it at any time.
        unsafe { self.try_alloc_dropped(value) }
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
        let layout = array_layout::<T>(len).unwrap_or_else(|error| error.raise());
        let first = self.alloc_layout(layout).cast::<T>().as_ptr();

        // SAFETY: as in `alloc_with`. Every element is written before the slice exists.
        unsafe {
            for i in 0..len {
                first.add(i).write(element(i));
            }
            slice::from_raw_parts_mut(first, len)
        }
    }

    /// Makes a slice of all that an iterator gives. The iterator may itself use the arena.
    #[inline]
    pub fn alloc_slice_fill_iter<T>(&self, elements: impl IntoIterator<Item = T>) -> &mut [T] {
        self.try_alloc_slice_fill_iter(elements).unwrap_or_else(|error| error.raise())
    }

    /// As [`alloc_slice_fill_iter`](Self::alloc_slice_fill_iter). A failure drops the elements.
    #[inline]
    pub fn try_alloc_slice_fill_iter<T>(
        &self,
        elements: impl IntoIterator<Item = T>,
    ) -> Result<&mut [T], AllocError> {
        let elements = elements.into_iter();
        let mut vector = Vec::new_in(self);

        vector.try_reserve_exact(elements.size_hint().0)?;
        for element in elements {
            vector.try_push(element)?;
        }
        Ok(vector.into_slice())
    }

    /// Clones a slice into the arena.
    #[inline]
    pub fn alloc_slice_clone<T: Clone>(&self, source: &[T]) -> &mut [T] {
        self.alloc_slice_fill_with(source.len(), |i| source[i].clone())
    }

    /// Copies a slice into the arena.
    #[inline]
    pub fn alloc_slice_copy<T: Copy>(&self, source: &[T]) -> &mut [T] {
        self.try_alloc_slice_copy(source).unwrap_or_else(|error| error.raise())
    }

    /// Copies a slice into the arena, if there is memory.
    #[inline]
    pub fn try_alloc_slice_copy<T: Copy>(&self, source: &[T]) -> Result<&mut [T], AllocError> {
        let first = self.try_place(Layout::for_value(source))?.cast::<T>().as_ptr();

        // SAFETY: as in `alloc_with`.
        unsafe {
            first.copy_from_nonoverlapping(source.as_ptr(), source.len());
            Ok(slice::from_raw_parts_mut(first, source.len()))
        }
    }

    /// Copies a string into the arena.
    #[inline]
    pub fn alloc_str(&self, source: &str) -> &mut str {
        self.try_alloc_str(source).unwrap_or_else(|error| error.raise())
    }

    /// Copies a string into the arena, if there is memory.
    #[inline]
    pub fn try_alloc_str(&self, source: &str) -> Result<&mut str, AllocError> {
        let bytes = self.try_alloc_slice_copy(source.as_bytes())?;

        // SAFETY: these are the bytes of a `str`.
        Ok(unsafe { str::from_utf8_unchecked_mut(bytes) })
    }

    /// Frees all that is in the arena, which keeps the memory for reuse.
    #[inline]
    pub fn reset(&mut self) {
        self.drops.run();
        // SAFETY: nothing borrows the arena.
        unsafe { ffi::ashlar_arena_reset(self.as_ptr()) }
    }

    /// Caps the [`reserved`](Self::reserved) bytes, or with `None` lifts the cap.
    pub fn set_limit(&self, bytes: Option<usize>) -> Result<(), LimitError> {
        // To the library, 0 means no limit.
        let bytes = bytes.map_or(0, |bytes| bytes.max(1));

        // SAFETY: only this thread uses the arena, and no memory that is in use is freed.
        match unsafe { ffi::ashlar_arena_set_limit(self.as_ptr(), bytes) } {
            0 => Ok(()),
            _ => Err(LimitError),
        }
    }

    /// The bytes allocated, with the padding for alignment.
    pub fn used(&self) -> usize {
        // SAFETY: the arena is alive.
        unsafe { ffi::ashlar_arena_used(self.as_ptr()) }
    }

    /// The bytes that the arena holds, used or not.
    pub fn reserved(&self) -> usize {
        // SAFETY: the arena is alive.
        unsafe { ffi::ashlar_arena_reserved(self.as_ptr()) }
    }
}

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Arena").field("used", &self.used()).finish()
    }
}
