// SPDX-License-Identifier: GPL-2.0 OR MIT
//! An arena of one type, whose values may borrow and are dropped.

use crate::{AllocError, Arena, LimitError};
use core::cell::UnsafeCell;
use core::fmt;
use core::marker::PhantomData;

/// An arena of one type, which drops its values, newest first, when it is reset or dropped.
///
/// Unlike those of [`Arena::alloc_owned`], the values may borrow, even from each other:
///
/// ```
/// use std::cell::Cell;
///
/// struct Node<'a> {
///     name: String,
///     next: Cell<Option<&'a Node<'a>>>,
/// }
///
/// let nodes = ashlar::TypedArena::new();
/// let first = &*nodes.alloc(Node { name: "first".into(), next: Cell::new(None) });
/// let second = nodes.alloc(Node { name: "second".into(), next: Cell::new(Some(first)) });
/// first.next.set(Some(second));
/// assert_eq!(first.next.get().unwrap().name, "second");
/// ```
pub struct TypedArena<T> {
    arena: Arena,
    /// Tells the compiler that values of `T` are dropped here, so that it refuses those whose
    /// `Drop` could see a dead one. The cell keeps the lifetimes in `T` from being shortened.
    /// This type must have no `Drop` of its own, or the values could not borrow from it.
    values: PhantomData<UnsafeCell<T>>,
}

// Each call returns memory that no other reference covers.
#[allow(clippy::mut_from_ref)]
impl<T> TypedArena<T> {
    /// Makes an empty arena.
    pub fn new() -> Self {
        Self { arena: Arena::new(), values: PhantomData }
    }

    /// Moves a value into the arena.
    #[inline]
    pub fn alloc(&self, value: T) -> &mut T {
        self.try_alloc(value).unwrap_or_else(|error| error.raise())
    }

    /// Moves a value into the arena, or drops it if there is no memory.
    #[inline]
    pub fn try_alloc(&self, value: T) -> Result<&mut T, AllocError> {
        // SAFETY: by `values`, this is dropped only where and while a `T` may be.
        unsafe { self.arena.try_alloc_dropped(value) }
    }

    /// Drops the values, and keeps their memory for reuse.
    pub fn reset(&mut self) {
        self.arena.reset();
    }

    /// As [`Arena::set_limit`].
    pub fn set_limit(&self, bytes: Option<usize>) -> Result<(), LimitError> {
        self.arena.set_limit(bytes)
    }
}

impl<T> Default for TypedArena<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for TypedArena<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TypedArena").field("used", &self.arena.used()).finish()
    }
}
