// SPDX-License-Identifier: GPL-2.0 OR MIT

use ashlar::{Arena, Ashlar, Interner, LimitError, TypedArena};
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::fmt::Write;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::thread;

#[global_allocator]
static HEAP: Ashlar = Ashlar;

extern "C" {
    fn ashlar_size(block: *const u8) -> usize;
}

fn layout(size: usize, align: usize) -> Layout {
    Layout::from_size_align(size, align).unwrap()
}

#[test]
fn vectors_are_ashlars_and_cross_threads() {
    let made = thread::spawn(|| (0..100_000).collect::<Vec<u32>>()).join().unwrap();

    assert!(unsafe { ashlar_size(made.as_ptr().cast()) } >= 400_000);
    assert_eq!(made[99_999], 99_999);
}

#[test]
fn blocks_keep_alignment_and_contents() {
    for align in (0..18).map(|shift| 1 << shift) {
        unsafe {
            let mut size = 24;
            let mut block = HEAP.alloc_zeroed(layout(size, align));

            assert_eq!(*block.cast::<[u8; 24]>(), [0; 24]);
            block.write_bytes(7, size);
            for next in [100, 5000, 300_000, 40] {
                block = HEAP.realloc(block, layout(size, align), next);
                size = next;
                assert_eq!(block as usize % align, 0);
                assert_eq!(*block.cast::<[u8; 24]>(), [7; 24]);
            }
            HEAP.dealloc(block, layout(size, align));
        }
    }
}

#[test]
fn failures_are_reported() {
    let arena = Arena::new();

    assert!(Vec::<u8>::new().try_reserve(1 << 60).is_err());
    arena.alloc(1u8);
    assert!(arena.try_alloc_layout(layout(isize::MAX as usize, 1)).is_none());
    assert!(arena.try_alloc_layout(layout(0, 1 << 62)).is_none());
    assert_eq!(*arena.alloc(2), 2);
}

#[test]
#[should_panic(expected = "too long")]
fn a_slice_cannot_overflow() {
    Arena::new().alloc_slice_fill_with(usize::MAX / 8 + 2, |_| 0u64);
}

#[test]
fn allocations_are_aligned_and_apart() {
    let arena = Arena::new();
    let mut slices = Vec::new();

    for i in 0..3000 {
        let align = 1 << (i % 13);
        let block = arena.alloc_layout(layout(i % 70, align)).as_ptr();

        assert_eq!(block as usize % align, 0);
        unsafe { block.write_bytes(0xff, i % 70) };
        slices.push(arena.alloc_slice_fill_with(i % 9, |_| *arena.alloc(i)));
    }
    for (i, slice) in slices.iter().enumerate() {
        assert_eq!(**slice, vec![i; i % 9]);
    }
}

#[test]
fn an_arena_copies_resets_and_moves() {
    let mut arena = Arena::default();

    arena.alloc(());
    assert!(arena.alloc_slice_copy::<u64>(&[]).is_empty());
    assert_eq!(arena.alloc_slice_copy(&[1u16, 2]), [1, 2]);
    assert_eq!(arena.alloc_str("größe"), "größe");
    assert!(arena.used() >= 11);
    arena.reset();
    assert_eq!(format!("{arena:?}"), "Arena { used: 0 }");
    assert_eq!(thread::spawn(move || *arena.alloc(3)).join().unwrap(), 3);
}

#[test]
fn a_limit_refuses_and_can_be_lifted() {
    let arena = Arena::new();
    let mut text = ashlar::String::from_str_in("kept", &arena);
    let large = "x".repeat(1 << 17);

    arena.set_limit(Some(1 << 16)).unwrap();
    assert!(arena.try_alloc_str(&large).is_err() && write!(text, "{large}").is_err());
    assert!(arena.try_alloc_with::<[u8; 1 << 17]>(|| unreachable!()).is_err());
    assert!(arena.try_alloc_slice_fill_iter((0..1 << 20).filter(|_| true)).is_err());
    while arena.try_alloc(0u64).is_ok() {}
    assert!(arena.used() > 1 << 15 && arena.reserved() <= 1 << 16);
    assert_eq!(arena.set_limit(Some(0)), Err(LimitError));
    arena.set_limit(None).unwrap();
    assert_eq!(*arena.alloc_str(&large), *large);
    assert_eq!(text, "kept");
}

/// Claims a length that it does not have.
struct Liar(std::ops::Range<u32>, usize);

impl Iterator for Liar {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.1, Some(self.1))
    }
}

#[test]
fn iterators_may_lie_and_allocate() {
    let arena = Arena::new();

    assert_eq!(arena.alloc_slice_fill_iter(0..3u8), [0, 1, 2]);
    assert_eq!(arena.used(), 3);
    for claim in [0, 2, 500] {
        let slice = arena.alloc_slice_fill_iter(Liar(0..100, claim).map(|i| &*arena.alloc(i)));

        assert!(slice.iter().map(|i| **i).eq(0..100));
    }
    assert_eq!(**arena.alloc_with(|| arena.alloc(5)), 5);
    assert_eq!(arena.alloc_slice_clone(&[(), ()]).len(), 2);
}

/// Logs its letter when it is dropped, and then panics if that is '!'.
struct Tracer(char, Arc<Mutex<String>>);

impl Drop for Tracer {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0);
        assert_ne!(self.0, '!');
    }
}

#[test]
fn owned_values_drop_once_and_newest_first() {
    let log = Arc::new(Mutex::new(String::new()));
    let mut arena = Arena::new();

    for letter in "ab!c".chars() {
        arena.alloc_owned(Tracer(letter, log.clone()));
    }
    arena.alloc(Tracer('-', log.clone()));
    assert!(catch_unwind(AssertUnwindSafe(|| arena.reset())).is_err());
    arena.alloc_owned(Tracer('d', log.clone())).0 = 'e';
    thread::spawn(move || drop(arena)).join().unwrap();
    assert_eq!(*log.lock().unwrap(), "c!eba");
}

#[test]
fn a_typed_arena_drops_a_cycle() {
    struct Node<'a>(Rc<()>, Cell<Option<&'a Node<'a>>>);
    let count = Rc::new(());
    {
        let nodes = TypedArena::new();
        let first = &*nodes.alloc(Node(count.clone(), Cell::new(None)));

        first.1.set(Some(nodes.alloc(Node(count.clone(), Cell::new(Some(first))))));
        assert_eq!(Rc::strong_count(&first.0), 3);
    }
    assert_eq!(Rc::strong_count(&count), 1);
}

#[test]
fn vectors_do_as_the_standard_ones_do() {
    let (arena, count) = (Arena::new(), Rc::new(()));
    let mut ours = [ashlar::Vec::new_in(&arena), ashlar::Vec::with_capacity_in(3, &arena)];
    let mut models = [Vec::new(), Vec::new()];
    let mut seed = 1u64;

    for step in 0..5000 {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        let random = (seed >> 33) as usize;
        let (vector, model) = (&mut ours[random % 2], &mut models[random % 2]);
        let (element, at) = ((step, count.clone()), random / 64 % (model.len() + 1));

        macro_rules! both {
            ($($call:tt)*) => {
                assert_eq!(vector.$($call)*, model.$($call)*)
            };
        }
        match random / 2 % 32 {
            0..=3 => both!(pop()),
            4..=7 => both!(insert(at, element.clone())),
            8..=9 if at < model.len() => both!(remove(at)),
            10..=11 if at < model.len() => both!(swap_remove(at)),
            12 => both!(truncate(at + 20)),
            13 => both!(retain(|element| element.0 % 7 != step % 7)),
            14 => both!(extend_from_slice(&[element.clone(), element.clone()])),
            _ => both!(push(element.clone())),
        }
        assert_eq!(*vector, *model);
    }
    let [whole, halved] = ours;
    assert!(whole.into_iter().rev().eq(models[0].iter().rev().cloned()));
    assert_eq!(halved.clone().into_iter().nth(1).as_ref(), models[1].get(1));
    drop((halved, models));
    assert_eq!(Rc::strong_count(&count), 1);
}

#[test]
fn vectors_grow_in_place_and_check_their_sizes() {
    let arena = Arena::new();
    let (mut bytes, mut units) = (ashlar::Vec::new_in(&arena), ashlar::Vec::new_in(&arena));

    (0..1000).for_each(|_| bytes.push(1u8));
    units.extend([(); 9]);
    assert_eq!((arena.used(), units.len()), (bytes.capacity(), 9));
    assert!(bytes.try_reserve(usize::MAX).is_err() && units.try_reserve(usize::MAX).is_err());
    assert!(bytes.try_reserve(isize::MAX as usize).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| bytes.insert(1001, 0))).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| bytes.swap_remove(1000))).is_err());
    assert_eq!(bytes.into_slice(), [1; 1000]);
}

#[test]
fn strings_stay_utf8() {
    let arena = Arena::new();
    let mut text = ashlar::String::new_in(&arena);

    write!(text, "{}ö", 12).unwrap();
    text.extend("ß€".chars());
    assert_eq!(text.pop(), Some('€'));
    assert!(catch_unwind(AssertUnwindSafe(|| text.truncate(3))).is_err());
    text.truncate(4);
    assert_eq!(format!("{text}{text:?}"), "12ö\"12ö\"");
    assert_eq!(text.into_str(), "12ö");
}

#[test]
fn names_are_interned() {
    let (names, others) = (Interner::new(), Interner::new());
    let (odd, empty) = (names.intern("z\0b"), names.intern(""));

    (0..3000).for_each(|i| assert_eq!(names.intern(&i.to_string()).id(), i + 2));
    assert_eq!((names.intern("z\0b"), names.find(""), names.get(0)), (odd, Some(empty), Some(odd)));
    assert_eq!((names.find("z"), names.get(3002), names.len()), (None, None, 3002));
    assert!(odd == "z\0b" && odd != others.intern("z\0b") && names.iter().max() == Some(odd));
    thread::scope(|scope| assert_eq!(scope.spawn(|| odd.len()).join().unwrap(), 3));
    others.set_limit(Some(1 << 16)).unwrap();
    assert!(others.try_intern(&"x".repeat(1 << 16)).is_err());
}
