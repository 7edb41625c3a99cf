add_custom_target(check_layers COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/layers.cmake
                  COMMENT "Checking includes against cmake/layers.cmake")

# add_clobber_library([DEPENDS target...] [EXCLUDE regex])
#
# Builds the library clobber_<directory> from every source file below the current directory. Files
# named *_test.cc go into bin/<directory>_test instead. *_benchmark.cc, *_main.cc and the files that
# match EXCLUDE are left to the caller.
function(add_clobber_library)
  cmake_parse_arguments(arg "" "EXCLUDE" "DEPENDS" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  set(test_sources ${sources})
  list(FILTER test_sources INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "_(test|benchmark|main)\\.cc$")

  add_library(clobber_${directory} STATIC ${sources})
  target_sources(clobber_${directory} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}
                 FILES ${headers})
  target_link_libraries(clobber_${directory} PUBLIC ${arg_DEPENDS})
  add_dependencies(clobber_${directory} check_layers)

  if(BUILD_TESTING AND test_sources)
    add_executable(${directory}_test ${test_sources})
    # Tests spend their time in the library, so optimizing their own code only slows the build.
    target_compile_options(${directory}_test PRIVATE -O0)
    target_link_libraries(${directory}_test PRIVATE clobber_${directory} GTest::gmock
                          GTest::gtest_main)
    add_test(NAME ${directory} COMMAND ${directory}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()
