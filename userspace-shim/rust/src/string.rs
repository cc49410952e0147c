// SPDX-License-Identifier: GPL-2.0 OR MIT
//! A string that grows in an arena.

use crate::{AllocError, Arena, Vec};
use core::borrow::Borrow;
use core::hash::{Hash, Hasher};
use core::ops::{Deref, DerefMut};
use core::{fmt, str};

/// A string in an arena. Its methods mean what those of the standard string mean.
///
/// `write!` adds to it, and fails if there is no memory.
#[derive(Clone)]
pub struct String<'a> {
    /// Always UTF-8.
    bytes: Vec<'a, u8>,
}

impl<'a> String<'a> {
    /// Makes an empty string, which has no memory yet.
    #[inline]
    pub fn new_in(arena: &'a Arena) -> Self {
        Self { bytes: Vec::new_in(arena) }
    }

    /// Makes an empty string with room for `capacity` bytes.
    #[inline]
    pub fn with_capacity_in(capacity: usize, arena: &'a Arena) -> Self {
        Self { bytes: Vec::with_capacity_in(capacity, arena) }
    }

    /// Makes a copy of `text`.
    pub fn from_str_in(text: &str, arena: &'a Arena) -> Self {
        let mut string = Self::new_in(arena);

        string.push_str(text);
        string
    }

    /// Adds text at the end. A failure leaves the string as it was.
    #[inline]
    pub fn try_push_str(&mut self, text: &str) -> Result<(), AllocError> {
        self.bytes.try_extend_from_slice_copy(text.as_bytes())
    }

    /// Adds text at the end.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.try_push_str(text).unwrap_or_else(|error| error.raise());
    }

    /// Adds a character at the end.
    #[inline]
    pub fn push(&mut self, character: char) {
        self.push_str(character.encode_utf8(&mut [0; 4]));
    }

    /// Takes the last character.
    pub fn pop(&mut self) -> Option<char> {
        let (start, character) = self.char_indices().next_back()?;

        self.bytes.truncate(start);
        Some(character)
    }

    /// Keeps the first `len` bytes. Panics if that would cut a character.
    pub fn truncate(&mut self, len: usize) {
        assert!(len > self.len() || self.is_char_boundary(len), "byte {len} is inside a character");
        self.bytes.truncate(len);
    }

    /// Makes it empty.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: the bytes are UTF-8.
        unsafe { str::from_utf8_unchecked(&self.bytes) }
    }

    /// Leaves the text to the arena.
    #[inline]
    pub fn into_str(self) -> &'a mut str {
        // SAFETY: the bytes are UTF-8.
        unsafe { str::from_utf8_unchecked_mut(self.bytes.into_slice()) }
    }
}

impl Deref for String<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl DerefMut for String<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut str {
        // SAFETY: the bytes are UTF-8, and a `str` keeps them so.
        unsafe { str::from_utf8_unchecked_mut(&mut self.bytes) }
    }
}

impl fmt::Write for String<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.try_push_str(text).map_err(|_| fmt::Error)
    }
}

impl Extend<char> for String<'_> {
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|character| self.push(character));
    }
}

impl fmt::Display for String<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for String<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

impl AsRef<str> for String<'_> {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for String<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

/// It compares with any kind of string.
impl<Other: AsRef<str> + ?Sized> PartialEq<Other> for String<'_> {
    fn eq(&self, other: &Other) -> bool {
        self.as_str() == other.as_ref()
    }
}

impl Eq for String<'_> {}

impl Hash for String<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}
