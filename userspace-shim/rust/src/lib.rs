// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Ashlar's heap as a global allocator, its arenas and its interning.
//!
//! ```
//! #[global_allocator]
//! static HEAP: ashlar::Ashlar = ashlar::Ashlar;
//!
//! let arena = ashlar::Arena::new();
//! let name = arena.alloc_str("main");
//! let node = arena.alloc((&*name, 1));
//! node.1 += 1;
//! assert_eq!(*node, ("main", 2));
//! ```
#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arena;
mod drops;
mod error;
mod ffi;
mod heap;
mod interner;
mod string;
mod typed;
mod vec;

pub use arena::Arena;
pub use error::{AllocError, LimitError};
pub use heap::Ashlar;
pub use interner::{Interner, Name};
pub use string::String;
pub use typed::TypedArena;
pub use vec::{IntoIter, Vec};
