# SPDX-License-Identifier: GPL-2.0 OR MIT
# LLVM's settings for a static clang and lld. Give this file to "cmake -C".

function(option_is value)
  foreach(name ${ARGN})
    set(${name} "${value}" CACHE STRING "" FORCE)
  endforeach()
endfunction()

option_is(Release CMAKE_BUILD_TYPE)
option_is("-O2 -DNDEBUG -w" CMAKE_C_FLAGS_RELEASE CMAKE_CXX_FLAGS_RELEASE)
option_is("clang;lld" LLVM_ENABLE_PROJECTS ASHLAR_PROGRAMS)
option_is("${CMAKE_CURRENT_LIST_DIR}/project.cmake" CMAKE_PROJECT_LLVM_INCLUDE)

# It runs on musl, and compiles for the system's glibc unless told otherwise.
option_is(x86_64-unknown-linux-musl LLVM_HOST_TRIPLE)
option_is(x86_64-unknown-linux-gnu LLVM_DEFAULT_TARGET_TRIPLE)

# Without these two, lld cannot read compressed debug sections.
option_is(FORCE_ON LLVM_ENABLE_ZLIB LLVM_ENABLE_ZSTD)
option_is(ON LLVM_BUILD_STATIC LLVM_USE_STATIC_ZSTD)
# A static program has no run path for the install to rewrite.
option_is(ON CMAKE_SKIP_RPATH)
option_is(OFF
  LLVM_ENABLE_PIC LLVM_ENABLE_LIBXML2 LLVM_ENABLE_LIBEDIT LLVM_ENABLE_LIBPFM
  LLVM_ENABLE_BINDINGS LLVM_ENABLE_WARNINGS LLVM_APPEND_VC_REV
  LLVM_INCLUDE_TESTS LLVM_INCLUDE_BENCHMARKS LLVM_INCLUDE_EXAMPLES LLVM_INCLUDE_DOCS
  CLANG_ENABLE_STATIC_ANALYZER CLANG_ENABLE_ARCMT)
