# End-to-end tests. To run one: tests/run_test.sh build [test_name...]
file(GLOB scripts CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
endforeach()
