.. SPDX-License-Identifier: GPL-2.0 OR MIT

.. csv-table::
   :header: Work, Peer, Ashlar's time, Peer's time, Ratio

   "One arena, a million 32-byte nodes", "BumpPtrAllocator", 2.59 ns, 19.97 ns, 0.13
   "", "obstack", 2.59 ns, 30.82 ns, 0.08
   "", "monotonic_buffer_resource", 2.59 ns, 19.33 ns, 0.13
   "One arena, a million mixed nodes", "BumpPtrAllocator", 4.22 ns, 39.06 ns, 0.11
   "", "obstack", 4.22 ns, 49.51 ns, 0.09
   "", "monotonic_buffer_resource", 4.22 ns, 39.65 ns, 0.11
   "A new arena for every 1,024 mixed nodes", "BumpPtrAllocator", 2.43 ns, 3.22 ns, 0.74
   "", "obstack", 2.43 ns, 7.62 ns, 0.32
   "", "monotonic_buffer_resource", 2.43 ns, 3.17 ns, 0.78
   "A reset after every 1,024 mixed nodes", "BumpPtrAllocator", 1.93 ns, 2.95 ns, 0.65
   "", "obstack", 1.93 ns, 7.44 ns, 0.26
   "", "monotonic_buffer_resource", 1.93 ns, 2.90 ns, 0.69
   "A reset after every 64 nodes of 32 bytes", "BumpPtrAllocator", 1.66 ns, 1.98 ns, 0.83
   "", "obstack", 1.66 ns, 5.55 ns, 0.30
   "", "monotonic_buffer_resource", 1.66 ns, 3.86 ns, 0.46
   "Interning, one table for all files", "StringMap", 23.75 ns, 27.29 ns, 0.85
   "Interning, a table for each file", "StringMap", 30.15 ns, 31.28 ns, 0.96
   "ashlar-collapse, 1 GB", "wc -l", 3.04 s, 0.18 s, 17.42
