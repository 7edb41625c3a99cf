cmake_minimum_required(VERSION 4.4)
project(clobber VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests and clobber's own benchmarks" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_testing()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)
include(cmake/instrumented.cmake)

foreach(directory base types clc scenario reference driver check generate reduce triage export
                  fuzzers stress bench campaign tools)
  add_subdirectory(${directory})
endforeach()

# clobber's own speed. bench/ times drivers instead.
if(BUILD_TESTING)
  file(GLOB_RECURSE benchmarks CONFIGURE_DEPENDS reference/*_benchmark.cc fuzzers/*_benchmark.cc)
  add_executable(own_benchmarks ${benchmarks})
  target_link_libraries(own_benchmarks PRIVATE clobber_fuzzers benchmark::benchmark_main)
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
