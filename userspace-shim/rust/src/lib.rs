// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Ashlar's heap as a global allocator, and its arenas.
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

mod arena;
mod ffi;
mod heap;

pub use arena::Arena;
pub use heap::Ashlar;
