# SPDX-License-Identifier: GPL-2.0 OR MIT
cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(Ashlar REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(shared REQUIRED IMPORTED_TARGET ashlar-malloc)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET ashlar-malloc-static)
pkg_check_modules(profile REQUIRED IMPORTED_TARGET ashlar-profile)

add_link_options(-Wl,--as-needed,--gc-sections)
add_library(main OBJECT ../only-libc.c)
add_library(killed OBJECT killed.c)
target_compile_options(killed PRIVATE -fprofile-instr-generate)

function(program name objects)
  add_executable(${name} $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

foreach(linker bfd gold lld)
  program(target-${linker} main -fuse-ld=${linker} PkgConfig::shared)
  program(archive-${linker} main -fuse-ld=${linker} PkgConfig::archive)
  # These two variables hold the libraries, and no other flag.
  program(paths-${linker} main -fuse-ld=${linker} ${shared_LINK_LIBRARIES})
  program(names-${linker} main -fuse-ld=${linker} ${shared_LIBRARIES})
  target_link_directories(names-${linker} PRIVATE ${shared_LIBRARY_DIRS})
endforeach()

program(profile-package killed -fprofile-instr-generate Ashlar::profile)
program(profile-pkg-config killed -fprofile-instr-generate PkgConfig::profile)
