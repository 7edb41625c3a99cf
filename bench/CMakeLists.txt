add_clobber_library(DEPENDS clobber_check nlohmann_json::nlohmann_json EXCLUDE ^harness\\.cc$)

# Distributions build Google Benchmark as a shared library, which brings the shared libstdc++ with
# it. Workers must do without that, so only `clobber bench` loads this module.
add_library(clobber_harness MODULE harness.cc)
target_include_directories(clobber_harness PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clobber_harness PRIVATE benchmark::benchmark)
set_target_properties(clobber_harness PROPERTIES LINK_OPTIONS ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
