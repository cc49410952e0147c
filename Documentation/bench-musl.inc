.. SPDX-License-Identifier: GPL-2.0 OR MIT

================ ========= ======
Static dtc            Time  Ratio
================ ========= ======
musl's malloc     380.9 ms   1.00
musl with Ashlar   46.5 ms   0.12
glibc's malloc     65.6 ms   0.17
================ ========= ======

The median of 21 alternating runs, as elapsed time, on
``qcom/x1e80100-crd.dts`` from linux-6.12.122 (9334 lines once
preprocessed). Every run wrote the same bytes. Machine: AMD EPYC, 2 CPUs,
transparent huge pages on madvise.
