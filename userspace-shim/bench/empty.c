// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A library with nothing in it: the least that any preloading costs. */
