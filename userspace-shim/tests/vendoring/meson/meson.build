# SPDX-License-Identifier: GPL-2.0 OR MIT
project('user', 'c', default_options: ['buildtype=plain', 'warning_level=3', 'werror=true'])

malloc = dependency('ashlar-malloc', version: '>= 0.2')
executable('api', 'api.c', dependencies: dependency('ashlar'))
executable('malloc-libc', 'only-libc.c', c_args: '-D_GNU_SOURCE', dependencies: malloc)
executable('malloc-after-api', 'api.c', dependencies: [dependency('ashlar'), malloc])
executable('killed', 'killed.c', dependencies: dependency('ashlar-profile'),
  c_args: '-fprofile-instr-generate', link_args: '-fprofile-instr-generate')
