# SPDX-License-Identifier: GPL-2.0 OR MIT
# For add_subdirectory() and FetchContent: the targets of find_package(Ashlar), built
# from the amalgamation when something links them. To install Ashlar, use make.
cmake_minimum_required(VERSION 3.13...3.25)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "Building here would overwrite Ashlar's Makefile; use cmake -B DIRECTORY")
endif()

file(STRINGS module/include/ashlar/version.h numbers REGEX "^#define ASHLAR_VERSION_")
string(REGEX MATCHALL "[0-9]+" numbers "${numbers}")
string(REPLACE ";" "." version "${numbers}")
project(Ashlar VERSION ${version} LANGUAGES C)

execute_process(
  COMMAND sh scripts/amalgamation/generate "${PROJECT_BINARY_DIR}/amalgamation"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE inputs OUTPUT_STRIP_TRAILING_WHITESPACE
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot generate ashlar.c: ${failed}")
endif()
string(REPLACE "\n" ";" inputs "${inputs}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

set(source "${PROJECT_BINARY_DIR}/amalgamation/ashlar.c")
set(headers "${PROJECT_SOURCE_DIR}/module/include")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)

option(ASHLAR_NO_STATS "Leave out ASHLAR_STATS and ASHLAR_STACKS" OFF)
if(ASHLAR_NO_STATS)
  add_compile_definitions(ASHLAR_NO_STATS)
endif()

add_library(ashlar_api_static STATIC "${source}")
add_library(ashlar_malloc_static STATIC "${source}")
set(libraries ashlar_api_static ashlar_malloc_static)
target_compile_definitions(ashlar_api_static PRIVATE ASHLAR_NO_MALLOC)

# A program and its shared libraries should have one heap between them.
set(api ashlar_api_static)
if(BUILD_SHARED_LIBS)
  set(api ashlar_api_shared)
  add_library(${api} SHARED "${source}")
  list(APPEND libraries ${api})
  target_compile_definitions(${api} PRIVATE ASHLAR_NO_MALLOC)
  target_link_options(${api} PRIVATE -Wl,-z,nodelete)
  set_target_properties(${api} PROPERTIES OUTPUT_NAME ashlar SOVERSION 0)
endif()

foreach(library ${libraries})
  target_compile_options(${library} PRIVATE -fno-plt)
  target_include_directories(${library} SYSTEM INTERFACE "${headers}")
  target_link_libraries(${library} PUBLIC -pthread ${CMAKE_DL_LIBS})
endforeach()

# Both archives have the API, so the one with malloc has to be the first in the link.
# A shared library cannot hold malloc, and gets the API alone.
set(for_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
add_library(ashlar_malloc INTERFACE)
target_link_libraries(ashlar_malloc INTERFACE "$<IF:${for_program},ashlar_malloc_static,${api}>")
target_link_options(ashlar_malloc_static INTERFACE
  -Wl,-u,ashlar_as_malloc $<TARGET_FILE:ashlar_malloc_static>)

# Nothing refers to the profile library, so it has to be linked whole.
file(GLOB profile_sources CONFIGURE_DEPENDS userspace-shim/lib/profile/*.c)
add_library(ashlar_profile STATIC ${profile_sources})
target_include_directories(ashlar_profile PRIVATE "${headers}")
target_compile_definitions(ashlar_profile PRIVATE _GNU_SOURCE)
# It must not count itself, in a project that instruments everything.
target_compile_options(ashlar_profile PRIVATE -fvisibility=hidden -fno-lto
  "$<$<C_COMPILER_ID:Clang>:-fno-coverage-mapping;-fno-profile-instr-generate>")
target_link_options(ashlar_profile INTERFACE
  "-Wl,--whole-archive,$<TARGET_FILE:ashlar_profile>,--no-whole-archive")

if(NOT PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  set_target_properties(${libraries} ashlar_profile PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_library(Ashlar::ashlar ALIAS ${api})
add_library(Ashlar::ashlar_static ALIAS ashlar_api_static)
add_library(Ashlar::malloc ALIAS ashlar_malloc)
add_library(Ashlar::malloc_static ALIAS ashlar_malloc_static)
add_library(Ashlar::profile ALIAS ashlar_profile)
