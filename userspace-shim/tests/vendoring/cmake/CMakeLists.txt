# SPDX-License-Identifier: GPL-2.0 OR MIT
cmake_minimum_required(VERSION 3.14)
project(user C CXX)

include(FetchContent)
FetchContent_Declare(Ashlar GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Ashlar)

function(program name source)
  add_executable(${name} ../../install/${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(api api.c Ashlar::ashlar)
program(api-archive api.c Ashlar::ashlar_static)
program(malloc-libc only-libc.c Ashlar::malloc)
program(malloc-new-static only-new.cc Ashlar::malloc_static -static)
program(malloc-after-api api.c Ashlar::ashlar Ashlar::malloc)

add_library(library SHARED ../../install/api.c)
target_link_libraries(library PUBLIC Ashlar::malloc)
program(malloc-through-library api.c library)

program(killed pkg-config/killed.c Ashlar::profile -fprofile-instr-generate)
target_compile_options(killed PRIVATE -fprofile-instr-generate)
