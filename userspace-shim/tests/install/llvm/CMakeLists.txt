# SPDX-License-Identifier: GPL-2.0 OR MIT
# Like LLVM's own build, this knows nothing of Ashlar.
cmake_minimum_required(VERSION 3.20)
project(optimise C CXX)

find_package(LLVM REQUIRED CONFIG)
llvm_map_components_to_libnames(libraries bitreader bitwriter passes)

add_executable(optimise optimise.cc)
target_include_directories(optimise PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(optimise PRIVATE ${libraries})
