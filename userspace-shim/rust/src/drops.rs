// SPDX-License-Identifier: GPL-2.0 OR MIT
//! The values that an arena has to drop. The C library's cleanups will not do, since a panic
//! must not unwind through C.

use core::cell::Cell;
use core::ptr::{self, NonNull};

struct Link {
    older: Option<NonNull<Link>>,
    drop: unsafe fn(NonNull<Link>),
}

/// A value in an arena, behind its place in the list.
#[repr(C)]
pub struct Entry<T> {
    link: Link,
    value: T,
}

unsafe fn drop_value<T>(link: NonNull<Link>) {
    ptr::drop_in_place(ptr::addr_of_mut!((*link.cast::<Entry<T>>().as_ptr()).value));
}

#[derive(Default)]
pub struct Drops {
    newest: Cell<Option<NonNull<Link>>>,
}

impl Drops {
    /// Moves `value` to `place`, and returns where in it.
    ///
    /// # Safety
    ///
    /// `place` is fresh memory. It lasts until `run`, when it must be safe to drop the value.
    #[inline]
    pub unsafe fn add<T>(&self, place: NonNull<Entry<T>>, value: T) -> *mut T {
        let link = Link { older: self.newest.get(), drop: drop_value::<T> };

        place.as_ptr().write(Entry { link, value });
        self.newest.set(Some(place.cast()));
        ptr::addr_of_mut!((*place.as_ptr()).value)
    }

    /// Drops the values, newest first. If one panics, the older ones stay in the list.
    #[inline]
    pub fn run(&mut self) {
        while let Some(link) = self.newest.get() {
            // SAFETY: `add` was promised this, and the value leaves the list before it drops.
            unsafe {
                let Link { older, drop } = link.as_ptr().read();

                self.newest.set(older);
                drop(link);
            }
        }
    }
}

impl Drop for Drops {
    fn drop(&mut self) {
        self.run();
    }
}
