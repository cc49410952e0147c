# SPDX-License-Identifier: GPL-2.0 OR MIT
cmake_minimum_required(VERSION 3.13)
project(user C CXX)

find_package(Ashlar 99 QUIET)
if(Ashlar_FOUND)
  message(FATAL_ERROR "Ashlar ${Ashlar_VERSION} passed for version 99")
endif()
find_package(Ashlar 0.1 REQUIRED)
find_package(Ashlar REQUIRED)

add_link_options(-Wl,--as-needed)

function(program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(api api.c Ashlar::ashlar)
program(api-archive api.c Ashlar::ashlar_static)
program(malloc-api api.c Ashlar::malloc)
program(malloc-libc only-libc.c Ashlar::malloc)
program(malloc-libc-archive only-libc.c Ashlar::malloc_static)
program(malloc-new only-new.cc Ashlar::malloc)
program(malloc-new-static only-new.cc Ashlar::malloc -static)
