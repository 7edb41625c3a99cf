add_clobber_library(DEPENDS clobber_reduce clobber_driver)
if(BUILD_TESTING)
  target_link_libraries(triage_test PRIVATE clobber_generate)
endif()
