# SPDX-License-Identifier: GPL-2.0 OR MIT
# Runs inside LLVM's project(), and changes its targets once they all exist.

# Only the final programs get the allocator: if TableGen had it too, a new one
# would rebuild everything. The build directory's "allocator" holds link flags.
function(link_allocator)
  set(flags "${CMAKE_BINARY_DIR}/allocator")
  foreach(program ${ASHLAR_PROGRAMS})
    target_link_options(${program} PRIVATE "@${flags}")
    # Less code makes a compile 1% faster. lld warns of each object that it cannot fold.
    target_link_options(${program} PRIVATE LINKER:--gc-sections,--icf=safe,--no-warnings)
    set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS "${flags}")
  endforeach()
endfunction()
cmake_language(DEFER CALL link_allocator)

if(ASHLAR_PRECOMPILE)
  include("${CMAKE_CURRENT_LIST_DIR}/precompile.cmake")
  cmake_language(DEFER CALL precompile_llvm)
endif()
