// SPDX-License-Identifier: GPL-2.0 OR MIT
//! Safe code that would have undefined behaviour. Each marked line must get the error that it
//! names, and no other line any. With `--cfg borrows` it has those that the borrow checker finds,
//! which does not run after other errors.
#![allow(unused)]

use ashlar::{Arena, Interner, TypedArena};
use std::{cell::Cell, rc::Rc};

#[cfg(not(borrows))]
fn threads(arena: Arena) {
    fn send<T: Send>() {}
    fn sync<T: Sync>() {}

    send::<(Arena, TypedArena<u8>, Interner, ashlar::Name)>();
    sync::<Arena>(); // E0277
    sync::<TypedArena<u8>>(); // E0277
    sync::<Interner>(); // E0277
    send::<TypedArena<Rc<u8>>>(); // E0277
    send::<ashlar::Vec<u8>>(); // E0277
    sync::<ashlar::Vec<u8>>(); // E0277
    send::<ashlar::String>(); // E0277
    send::<ashlar::IntoIter<Rc<u8>>>(); // E0277
    arena.alloc_owned(Rc::new(1)); // E0277
}

#[cfg(borrows)]
mod borrows {
    use super::*;

    struct ReadsWhenDropped<'a>(Cell<Option<&'a ReadsWhenDropped<'a>>>);

    impl Drop for ReadsWhenDropped<'_> {
        fn drop(&mut self) {}
    }

    fn value_after_reset(mut arena: Arena) -> u8 {
        let number = arena.alloc(1);
        arena.reset(); // E0502
        *number
    }

    fn vector_after_reset(mut arena: Arena) {
        let vector = ashlar::Vec::<String>::new_in(&arena);
        arena.reset(); // E0502
    }

    fn text_after_its_arena(arena: Arena) -> usize {
        let text = ashlar::String::new_in(&arena).into_str();
        drop(arena); // E0505
        text.len()
    }

    fn element_after_growth(mut vector: ashlar::Vec<u8>) -> u8 {
        let first = &vector[0];
        vector.push(1); // E0502
        *first
    }

    fn name_after_its_table(names: Interner) -> usize {
        let text = names.intern("main").as_str();
        drop(names); // E0505
        text.len()
    }

    fn owned_value_that_borrows(arena: &Arena) {
        let local = 1;
        arena.alloc_owned(&local); // E0597
    }

    fn drop_that_sees_a_dropped_neighbour() {
        let nodes = TypedArena::new();
        let node = &*nodes.alloc(ReadsWhenDropped(Cell::new(None))); // E0597
        node.0.set(Some(node));
    }

    fn drop_that_sees_a_dead_local() {
        let nodes = TypedArena::new();
        let local = std::cell::RefCell::new(1);
        nodes.alloc(local.borrow()); // E0597
    }

    fn shortened_lifetime(names: &TypedArena<&'static str>) {
        let local = String::new();
        let shorter: &TypedArena<&str> = names;
        shorter.alloc(&local); // E0597
    }
}
