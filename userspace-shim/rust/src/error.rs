// SPDX-License-Identifier: GPL-2.0 OR MIT
//! How an allocation fails.

use alloc::alloc::handle_alloc_error;
use core::alloc::Layout;
use core::fmt;

/// The memory was not to be had: the system has none, a limit is reached, or the size overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocError {
    /// What was asked for, or `None` if no layout can describe it.
    layout: Option<Layout>,
}

impl AllocError {
    pub(crate) const TOO_LONG: Self = Self { layout: None };

    pub(crate) fn of(layout: Layout) -> Self {
        Self { layout: Some(layout) }
    }

    /// Fails as the standard collections do.
    #[cold]
    pub(crate) fn raise(self) -> ! {
        match self.layout {
            Some(layout) => handle_alloc_error(layout),
            None => panic!("{self}"),
        }
    }
}

impl fmt::Display for AllocError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layout {
            Some(layout) => write!(formatter, "the arena cannot allocate {} bytes", layout.size()),
            None => formatter.write_str("the slice is too long"),
        }
    }
}

/// The arena already needs more than the limit that was asked for. Its old limit stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitError;

impl fmt::Display for LimitError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the arena already needs more than that limit")
    }
}

#[cfg(feature = "std")]
impl std::error::Error for AllocError {}

#[cfg(feature = "std")]
impl std::error::Error for LimitError {}

/// The layout of `len` elements. Before Rust 1.64, `Layout` allows more than a slice may have.
#[inline]
pub(crate) fn array_layout<T>(len: usize) -> Result<Layout, AllocError> {
    Layout::array::<T>(len)
        .ok()
        .filter(|layout| layout.size() <= isize::MAX as usize)
        .ok_or(AllocError::TOO_LONG)
}
