# Support for instrumented drivers; see docs/continuous-fuzzing.md.

set(CLOBBER_LINK_DRIVER "" CACHE FILEPATH "A driver's shared library, to link in place of the ICD loader")
add_library(opencl INTERFACE)
if(CLOBBER_LINK_DRIVER)
  target_link_libraries(opencl INTERFACE ${CLOBBER_LINK_DRIVER})
  target_compile_definitions(opencl INTERFACE CLOBBER_LINKED_DRIVER="${CLOBBER_LINK_DRIVER}")
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
else()
  target_link_libraries(opencl INTERFACE OpenCL::OpenCL)
endif()

# An instrumented driver calls into libFuzzer and the sanitizer's runtime, which the executable
# exports. clobber's own code is not instrumented.
set(CLOBBER_SANITIZE "" CACHE STRING "The sanitizers that the driver is built with: address, undefined")
add_link_options("LINKER:--export-dynamic-symbol=__sanitizer_cov_*"
                 "LINKER:--export-dynamic-symbol=__sancov_*")
if(CLOBBER_SANITIZE)
  add_link_options(-fsanitize=${CLOBBER_SANITIZE})
endif()
