# The supported compilers, and the options for all of clobber's C++.

set(minimum_version_GNU 16)
set(minimum_version_Clang 22)
set(minimum_version ${minimum_version_${CMAKE_CXX_COMPILER_ID}})
if(NOT minimum_version OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS minimum_version)
  message(FATAL_ERROR
    "clobber requires GCC ${minimum_version_GNU} or Clang ${minimum_version_Clang}, or later, but "
    "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
    "Set CXX to a supported compiler, and delete ${PROJECT_BINARY_DIR}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Clang uses the distribution's libstdc++ by default, which may predate C++23.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(CLOBBER_GCC g++ CACHE STRING "The GCC whose libstdc++ a Clang build uses")
  set(CLOBBER_GCC_DIRECTORY "" CACHE PATH "The directory of libgcc.a; overrides CLOBBER_GCC")
  set(gcc_directory "${CLOBBER_GCC_DIRECTORY}")
  if(NOT gcc_directory)
    execute_process(COMMAND ${CLOBBER_GCC} -print-libgcc-file-name
                    OUTPUT_VARIABLE libgcc_path COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(GET libgcc_path PARENT_PATH gcc_directory)
    cmake_path(NORMAL_PATH gcc_directory)
  endif()
  string(APPEND CMAKE_CXX_FLAGS " --gcc-install-dir=${gcc_directory}")
endif()
include(CheckSourceCompiles)
check_source_compiles(CXX "#include <version>
  static_assert(_GLIBCXX_RELEASE >= ${minimum_version_GNU});
  int main() {}" HAS_SUPPORTED_LIBSTDCXX)
if(NOT HAS_SUPPORTED_LIBSTDCXX)
  unset(HAS_SUPPORTED_LIBSTDCXX CACHE)
  message(FATAL_ERROR
    "clobber requires the libstdc++ of GCC ${minimum_version_GNU} or later, but a test program "
    "for it does not build with the GCC in ${gcc_directory}. Set -DCLOBBER_GCC to a supported g++.")
endif()

# The model's arithmetic must round after each operation, so contraction to FMA is disabled.
add_compile_options(-ffp-contract=off -fno-math-errno)
# Abseil 20220623 includes <ciso646>, which has a #warning since C++20.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # These two depend on inlining, and report absl::InlinedVector's storage and every scope guard.
  add_compile_options(-Wno-maybe-uninitialized -Wno-dangling-pointer)
  # No function of clobber's is ever interposed, so position-independent code may inline them.
  add_compile_options(-fno-semantic-interposition)
endif()
