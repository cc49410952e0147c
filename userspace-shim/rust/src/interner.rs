// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Interning: one copy of each name, so that names compare by address.

use crate::{ffi, AllocError, Arena, LimitError};
use core::alloc::Layout;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::ops::Deref;
use core::ptr::NonNull;
use core::{fmt, slice, str};

/// A table of names, in an arena of its own. It may move to another thread, but not be shared.
///
/// ```
/// let names = ashlar::Interner::new();
/// let main = names.intern("main");
///
/// assert_eq!(main, names.intern(&format!("ma{}", "in")));
/// assert_eq!((main.as_str(), main.id()), ("main", 0));
/// ```
pub struct Interner {
    table: NonNull<ffi::Table>,
    arena: Arena,
}

// SAFETY: a table has one user at a time, but belongs to no thread.
unsafe impl Send for Interner {}

impl Interner {
    /// Makes an empty table.
    pub fn new() -> Self {
        let arena = Arena::new();

        // SAFETY: the arena is alive, and is never reset.
        match NonNull::new(unsafe { ffi::ashlar_strtab_create(arena.as_ptr()) }) {
            Some(table) => Self { table, arena },
            None => AllocError::of(Layout::new::<Self>()).raise(),
        }
    }

    /// Takes a result of the table's functions.
    #[inline]
    fn name(&self, interned: *mut u8) -> Option<Name<'_>> {
        NonNull::new(interned).map(|text| Name { text, table: PhantomData })
    }

    /// Finds a name, or adds it. That fails without memory, or for a name of 4 GiB.
    #[inline]
    pub fn try_intern(&self, text: &str) -> Result<Name<'_>, AllocError> {
        // SAFETY: only this thread uses the table, and its names never move.
        self.name(unsafe { ffi::ashlar_intern(self.table.as_ptr(), text.as_ptr(), text.len()) })
            .ok_or_else(|| AllocError::of(Layout::for_value(text)))
    }

    /// Finds a name, or adds it.
    #[inline]
    pub fn intern(&self, text: &str) -> Name<'_> {
        self.try_intern(text).unwrap_or_else(|error| error.raise())
    }

    /// Finds a name without adding it.
    #[inline]
    pub fn find(&self, text: &str) -> Option<Name<'_>> {
        // SAFETY: only this thread uses the table.
        self.name(unsafe {
            ffi::ashlar_strtab_find(self.table.as_ptr(), text.as_ptr(), text.len())
        })
    }

    /// The name that has this id.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Name<'_>> {
        // SAFETY: only this thread uses the table.
        self.name(unsafe { ffi::ashlar_strtab_name(self.table.as_ptr(), id) })
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        // SAFETY: only this thread uses the table.
        unsafe { ffi::ashlar_strtab_count(self.table.as_ptr()) as usize }
    }

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names that it has now, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = Name<'_>> {
        (0..self.len() as u32).filter_map(|id| self.get(id))
    }

    /// As [`Arena::set_limit`].
    pub fn set_limit(&self, bytes: Option<usize>) -> Result<(), LimitError> {
        self.arena.set_limit(bytes)
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Interner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

/// An interned name: one pointer, which compares and hashes as an address, and sorts by its text.
///
/// Names from different tables are never equal.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    text: NonNull<u8>,
    table: PhantomData<&'a str>,
}

// SAFETY: a name's text, length and id never change, even while its table grows.
unsafe impl Send for Name<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Name<'_> {}

impl<'a> Name<'a> {
    /// The text, which lasts as long as the table.
    #[inline]
    pub fn as_str(self) -> &'a str {
        let text = self.text.as_ptr();

        // SAFETY: the table holds a copy of a `str` here.
        unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(text, ffi::ashlar_interned_len(text)))
        }
    }

    /// 0 for the first name of its table, 1 for the second, and so on.
    #[inline]
    pub fn id(self) -> u32 {
        // SAFETY: the table is alive.
        unsafe { ffi::ashlar_interned_id(self.text.as_ptr()) }
    }
}

impl Deref for Name<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for Name<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Name<'_> {}

impl PartialEq<&str> for Name<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Name<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

impl Ord for Name<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.as_str(), self.text).cmp(&(other.as_str(), other.text))
    }
}

impl PartialOrd for Name<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}
