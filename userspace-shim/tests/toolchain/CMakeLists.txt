# SPDX-License-Identifier: GPL-2.0 OR MIT
# Stands in for llvm/CMakeLists.txt: the same project, programs and components.
cmake_minimum_required(VERSION 3.20)
project(LLVM CXX)

if(EXISTS "${CMAKE_SOURCE_DIR}/broken")
  set(PROBE failed CACHE STRING "")
endif()
if(PROBE)
  message(FATAL_ERROR "a probe has failed")
endif()

# Like TableGen, it writes a file that the programs are compiled from.
add_executable(tablegen tablegen.cc)
add_custom_command(OUTPUT generated.h DEPENDS tablegen
  COMMAND sh -c "if [ -p gate ]; then cat gate; fi" VERBATIM
  COMMAND tablegen > generated.h)
add_library(objects OBJECT program.cc generated.h)
target_include_directories(objects PRIVATE "${CMAKE_BINARY_DIR}")

foreach(program clang lld)
  add_executable(${program} $<TARGET_OBJECTS:objects>)
  set_property(TARGET ${program} PROPERTY INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS ${program} COMPONENT ${program})
endforeach()
