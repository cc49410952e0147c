// SPDX-License-Identifier: GPL-2.0 OR MIT
//! A vector that grows in an arena.

use crate::error::array_layout;
use crate::{AllocError, Arena};
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};
use core::{fmt, slice};

/// A vector in an arena. It drops its elements, and its memory stays with the arena.
///
/// While it is the arena's last allocation, it grows in place. Its methods mean what those of the
/// standard vector mean.
pub struct Vec<'a, T> {
    arena: &'a Arena,
    first: NonNull<T>,
    len: usize,
    capacity: usize,
    elements: PhantomData<T>,
}

impl<'a, T> Vec<'a, T> {
    const LEAST_CAPACITY: usize = 4;

    /// Makes an empty vector, which has no memory yet.
    #[inline]
    pub fn new_in(arena: &'a Arena) -> Self {
        let capacity = if mem::size_of::<T>() == 0 { usize::MAX } else { 0 };

        Self { arena, first: NonNull::dangling(), len: 0, capacity, elements: PhantomData }
    }

    /// Makes an empty vector with room for `capacity` elements.
    #[inline]
    pub fn with_capacity_in(capacity: usize, arena: &'a Arena) -> Self {
        let mut vector = Self::new_in(arena);

        vector.try_reserve_exact(capacity).unwrap_or_else(|error| error.raise());
        vector
    }

    /// How many elements it can hold without growing.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, capacity: usize) -> Result<(), AllocError> {
        let layout = array_layout::<T>(capacity)?;
        let size = self.capacity * mem::size_of::<T>();

        // SAFETY: the vector has `size` bytes of the arena at `first`, which start with `len`
        // elements. The new memory is fresh and larger.
        unsafe {
            if size == 0 || !self.arena.grow_in_place(self.first.cast(), size, layout.size()) {
                let moved = self.arena.try_place(layout)?.cast::<T>();

                moved.as_ptr().copy_from_nonoverlapping(self.first.as_ptr(), self.len);
                self.first = moved;
            }
        }
        self.capacity = capacity;
        Ok(())
    }

    /// Makes room for `more` elements and no others. A failure leaves the vector as it was.
    #[inline]
    pub fn try_reserve_exact(&mut self, more: usize) -> Result<(), AllocError> {
        if more <= self.capacity - self.len {
            return Ok(());
        }
        self.grow_to(self.len.checked_add(more).ok_or(AllocError::TOO_LONG)?)
    }

    /// Makes room for at least `more` elements. A failure leaves the vector as it was.
    #[inline]
    pub fn try_reserve(&mut self, more: usize) -> Result<(), AllocError> {
        if more <= self.capacity - self.len {
            return Ok(());
        }
        self.try_reserve_exact(more.max(self.len).max(Self::LEAST_CAPACITY))
    }

    /// Makes room for `more` elements.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        self.try_reserve(more).unwrap_or_else(|error| error.raise());
    }

    /// Adds an element at the end, or drops it if there is no memory.
    #[inline]
    pub fn try_push(&mut self, element: T) -> Result<(), AllocError> {
        self.try_reserve(1)?;
        // SAFETY: there is room for it.
        unsafe { self.first.as_ptr().add(self.len).write(element) };
        self.len += 1;
        Ok(())
    }

    /// Adds an element at the end.
    #[inline]
    pub fn push(&mut self, element: T) {
        self.try_push(element).unwrap_or_else(|error| error.raise());
    }

    /// Takes the last element.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: it is an element, and no longer counted as one.
        Some(unsafe { self.first.as_ptr().add(self.len).read() })
    }

    /// Puts an element before the one at `index`. Panics if that is past the end.
    pub fn insert(&mut self, index: usize, element: T) {
        assert!(index <= self.len, "index {index} is past the length, {}", self.len);
        self.push(element);
        self[index..].rotate_right(1);
    }

    /// Takes the element at `index`, and closes the gap. Panics if there is none.
    pub fn remove(&mut self, index: usize) -> T {
        assert!(index < self.len, "index {index} is not below the length, {}", self.len);
        self[index..].rotate_left(1);
        self.swap_remove(self.len - 1)
    }

    /// Takes the element at `index`, and puts the last in its place. Panics if there is none.
    pub fn swap_remove(&mut self, index: usize) -> T {
        let last = self.len.saturating_sub(1);

        self.swap(index, last);
        self.pop().expect("it has the element that was swapped")
    }

    /// Drops all but the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        if let Some(tail) = self.get_mut(len..).map(|tail| tail as *mut [T]) {
            self.len = len;
            // SAFETY: they are no longer counted, even if a drop panics.
            unsafe { ptr::drop_in_place(tail) };
        }
    }

    /// Drops all the elements.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Drops the elements for which `keep` is false. The others stay in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut kept = 0;

        for i in 0..self.len {
            if keep(&self[i]) {
                self.swap(kept, i);
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    /// Adds clones of `elements` at the end.
    #[inline]
    pub fn extend_from_slice(&mut self, elements: &[T])
    where
        T: Clone,
    {
        self.extend(elements.iter().cloned());
    }

    /// Adds copies of `elements` at the end, or none if there is no memory.
    #[inline]
    pub fn try_extend_from_slice_copy(&mut self, elements: &[T]) -> Result<(), AllocError>
    where
        T: Copy,
    {
        self.try_reserve(elements.len())?;
        // SAFETY: there is room for them, which no reference covers.
        unsafe {
            let end = self.first.as_ptr().add(self.len);

            end.copy_from_nonoverlapping(elements.as_ptr(), elements.len());
        }
        self.len += elements.len();
        Ok(())
    }

    /// Leaves the elements to the arena, which never drops them.
    #[inline]
    pub fn into_slice(self) -> &'a mut [T] {
        let vector = ManuallyDrop::new(self);

        // SAFETY: the memory lasts as long as the arena is borrowed, and nothing else has it.
        unsafe { slice::from_raw_parts_mut(vector.first.as_ptr(), vector.len) }
    }
}

impl<T> Drop for Vec<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

impl<T> Deref for Vec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` places hold elements.
        unsafe { slice::from_raw_parts(self.first.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Vec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.first.as_ptr(), self.len) }
    }
}

impl<T> Extend<T> for Vec<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        let elements = elements.into_iter();

        // A hint may be wrong, so nothing depends on it.
        self.try_reserve(elements.size_hint().0).ok();
        elements.for_each(|element| self.push(element));
    }
}

impl<T: Clone> Clone for Vec<'_, T> {
    fn clone(&self) -> Self {
        let mut clone = Self::new_in(self.arena);

        clone.extend_from_slice(self);
        clone
    }
}

impl<T: fmt::Debug> fmt::Debug for Vec<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

impl<T> AsRef<[T]> for Vec<'_, T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

/// It compares with vectors, slices and arrays.
impl<T: PartialEq, Other: AsRef<[T]> + ?Sized> PartialEq<Other> for Vec<'_, T> {
    fn eq(&self, other: &Other) -> bool {
        **self == *other.as_ref()
    }
}

impl<T: Eq> Eq for Vec<'_, T> {}

impl<T: Hash> Hash for Vec<'_, T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

impl<'v, T> IntoIterator for &'v Vec<'_, T> {
    type Item = &'v T;
    type IntoIter = slice::Iter<'v, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'v, T> IntoIterator for &'v mut Vec<'_, T> {
    type Item = &'v mut T;
    type IntoIter = slice::IterMut<'v, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// Moves the elements out of a [`Vec`], and drops those that are not taken.
pub struct IntoIter<'a, T> {
    /// The elements that are left, which this owns.
    rest: slice::IterMut<'a, T>,
}

impl<'a, T: 'a> IntoIterator for Vec<'a, T> {
    type Item = T;
    type IntoIter = IntoIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIter { rest: self.into_slice().iter_mut() }
    }
}

impl<T> Iterator for IntoIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the slice's iterator gives each element once.
        self.rest.next().map(|element| unsafe { ptr::read(element) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<T> DoubleEndedIterator for IntoIter<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: as in `next`.
        self.rest.next_back().map(|element| unsafe { ptr::read(element) })
    }
}

impl<T> ExactSizeIterator for IntoIter<'_, T> {}

impl<T> Drop for IntoIter<'_, T> {
    fn drop(&mut self) {
        let rest = mem::replace(&mut self.rest, [].iter_mut());

        // SAFETY: these have not been taken.
        unsafe { ptr::drop_in_place(rest.into_slice()) };
    }
}
