add_clobber_library(DEPENDS abseil nlohmann_json::nlohmann_json)

# The corpus has the same path relative to the command in the build tree and when installed.
set(data_directory ${CMAKE_INSTALL_DATADIR}/clobber)
set(corpus_from_bin ../${data_directory}/corpus)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data_directory})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/${data_directory}/corpus SYMBOLIC)

set(version ${PROJECT_VERSION})
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(APPEND version +${commit})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
configure_file(version.cc.in version.cc)
target_sources(clobber_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/version.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
