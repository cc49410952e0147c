# SPDX-License-Identifier: GPL-2.0 OR MIT
# For a subproject: the dependencies that pkg-config would find, built from the
# amalgamation when something links them. To install Ashlar, use make.
project('ashlar', 'c', license: 'GPL-2.0-only OR MIT', meson_version: '>= 0.57',
  version: run_command('sh', '-c',
    'sed -n "s/^#define ASHLAR_VERSION_[A-Z]* //p" module/include/ashlar/version.h | paste -sd. -',
    check: true).stdout().strip())

# The first run only asks which files ashlar.c depends on.
generate = ['sh', files('scripts/amalgamation/generate'), meson.current_build_dir()]
source = custom_target('amalgamation', output: 'ashlar.c',
  depend_files: run_command(generate, check: true).stdout().split(),
  command: ['sh', '-c', '"$@" >/dev/null', 'sh', generate])

headers = include_directories('module/include', is_system: true)
system = [dependency('threads'), meson.get_compiler('c').find_library('dl', required: false)]

options = ['c_std=gnu11', 'warning_level=1']
wanted = not meson.is_subproject()

api = static_library('ashlar', source, c_args: ['-fno-plt', '-DASHLAR_NO_MALLOC'], pic: true,
  build_by_default: wanted, override_options: options)
ashlar_dep = declare_dependency(link_with: api, include_directories: headers,
  dependencies: system)

# It is linked whole, since the program itself may never call malloc.
malloc = static_library('ashlar-malloc', source, c_args: '-fno-plt', pic: true,
  build_by_default: wanted, override_options: options)
ashlar_malloc_dep = declare_dependency(link_whole: malloc, include_directories: headers,
  dependencies: system)

# It must not count itself, in a project that instruments everything.
uncounted = meson.get_compiler('c').get_id() != 'clang' ? [] : [
  '-fno-coverage-mapping', '-fno-profile-instr-generate']
profile = static_library('ashlar-profile',
  run_command('sh', '-c', 'echo userspace-shim/lib/profile/*.c', check: true).stdout().split(),
  include_directories: headers, c_args: ['-D_GNU_SOURCE', uncounted], pic: true,
  gnu_symbol_visibility: 'hidden', build_by_default: wanted,
  override_options: options + ['b_lto=false'])
ashlar_profile_dep = declare_dependency(link_whole: profile)

meson.override_dependency('ashlar', ashlar_dep)
meson.override_dependency('ashlar-malloc', ashlar_malloc_dep)
meson.override_dependency('ashlar-malloc-static', ashlar_malloc_dep)
meson.override_dependency('ashlar-profile', ashlar_profile_dep)
