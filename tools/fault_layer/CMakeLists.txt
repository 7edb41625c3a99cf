file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_library(fault_layer MODULE ${sources})
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fault_layer PRIVATE opencl_headers Threads::Threads)
target_compile_options(fault_layer PRIVATE -O1)
# Its copy of libstdc++ must stay its own, or a driver would bind to it.
target_link_options(fault_layer PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(fault_layer PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(BUILD_TESTING)
  add_executable(fault_layer_test layer_test.cc)
  add_dependencies(fault_layer_test fault_layer)
  target_compile_options(fault_layer_test PRIVATE -O0)
  target_compile_definitions(fault_layer_test PRIVATE FAULT_LAYER="$<TARGET_FILE:fault_layer>")
  target_link_libraries(fault_layer_test PRIVATE clobber_export GTest::gmock GTest::gtest_main)
  add_test(NAME fault_layer COMMAND fault_layer_test)
endif()
