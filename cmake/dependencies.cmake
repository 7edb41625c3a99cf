# The libraries that clobber depends on, each as one target.

find_package(Threads REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# Khronos's own CMake packages take precedence over the distribution's files.
find_package(OpenCLHeaders CONFIG QUIET)
find_package(OpenCLICDLoader CONFIG QUIET)
if(NOT OpenCLICDLoader_FOUND)
  find_package(OpenCL MODULE REQUIRED)
endif()
add_library(opencl_headers INTERFACE)
if(OpenCLHeaders_FOUND)
  target_link_libraries(opencl_headers INTERFACE OpenCL::Headers)
else()
  find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
  target_include_directories(opencl_headers SYSTEM INTERFACE ${OPENCL_INCLUDE_DIR})
endif()
target_compile_definitions(opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)

# Intel's runtime does not load into a process that has loaded an older libstdc++ than its own.
# So libstdc++ is linked statically, and so is every C++ library that would load it.
add_link_options(-static-libstdc++ -static-libgcc)

find_library(ABSL_STATUS_ARCHIVE libabsl_status.a REQUIRED)
find_path(ABSL_INCLUDE_DIR absl/status/status.h REQUIRED)
cmake_path(GET ABSL_STATUS_ARCHIVE PARENT_PATH absl_directory)
file(GLOB absl_archives ${absl_directory}/libabsl_*.a)
list(JOIN absl_archives "," absl_archives)
add_library(abseil INTERFACE)
target_include_directories(abseil SYSTEM INTERFACE ${ABSL_INCLUDE_DIR})
# Abseil 20220623 uses uintptr_t without including its header.
target_compile_options(abseil INTERFACE "SHELL:-include cstdint")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(abseil INTERFACE -include${CMAKE_CURRENT_LIST_DIR}/abseil_warnings.h)
endif()
target_link_libraries(abseil INTERFACE "$<LINK_GROUP:RESCAN,${absl_archives}>" Threads::Threads)

# libFuzzer is part of Clang's runtime, and links into a program that GCC has compiled.
find_program(CLOBBER_CLANG NAMES clang-22 clang REQUIRED DOC "The Clang whose libFuzzer is used")
execute_process(COMMAND ${CLOBBER_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_directory
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
function(find_clang_runtime variable name description)
  find_library(${variable} REQUIRED DOC ${description}
               NAMES clang_rt.${name}-${CMAKE_SYSTEM_PROCESSOR} clang_rt.${name}
               HINTS ${clang_directory}/lib
               PATH_SUFFIXES linux ${CMAKE_SYSTEM_PROCESSOR}-unknown-linux-gnu)
endfunction()
find_clang_runtime(LIBFUZZER_NO_MAIN fuzzer_no_main "libFuzzer without main()")
if(NOT CLOBBER_FUZZING_ENGINE)
  find_clang_runtime(CLOBBER_FUZZING_ENGINE fuzzer "The library or flag that provides main()")
endif()
add_library(libfuzzer INTERFACE)
target_link_libraries(libfuzzer INTERFACE ${LIBFUZZER_NO_MAIN})

if(BUILD_TESTING)
  find_package(benchmark CONFIG REQUIRED)
  find_package(GTest CONFIG REQUIRED)
endif()
