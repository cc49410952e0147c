// SPDX-License-Identifier: GPL-2.0 OR MIT

use ashlar::{Arena, Ashlar};
use std::alloc::{GlobalAlloc, Layout};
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
