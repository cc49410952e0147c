# SPDX-License-Identifier: GPL-2.0 OR MIT
# A CMake toolchain file for static programs on musl and libc++. It is copied to
# the top of the sysroot, beside the compiler's configuration files.

set(CMAKE_SYSROOT "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_ASM_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_FLAGS_INIT "--config=\"${CMAKE_SYSROOT}/c.cfg\"")
set(CMAKE_ASM_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
set(CMAKE_CXX_FLAGS_INIT "--config=\"${CMAKE_SYSROOT}/c++.cfg\"")

# musl's threads get 128 KiB of stack unless the program's header asks for more.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,-z,stack-size=8388608")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
