# A toolchain file for 64-bit Arm Linux, with Clang and Debian's cross libraries. If the cross GCC is
# older than 16, set CLOBBER_GCC_DIRECTORY as ci/checks/aarch64 does.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CLOBBER_GCC aarch64-linux-gnu-g++ CACHE STRING "The GCC whose libstdc++ a Clang build uses")
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
