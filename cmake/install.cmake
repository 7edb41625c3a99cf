# `cmake --install`, and `cpack` for a Debian package.
get_directory_property(fuzzer_targets DIRECTORY fuzzers BUILDSYSTEM_TARGETS)
list(FILTER fuzzer_targets INCLUDE REGEX ^fuzz_)
install(TARGETS clobber ${fuzzer_targets})
install(DIRECTORY corpus ci/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/clobber USE_SOURCE_PERMISSIONS)
install(PROGRAMS ci/nightly DESTINATION ${CMAKE_INSTALL_DATADIR}/clobber)
install(FILES docs/clobber.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN clobber.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clobber project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fuzzing and stress harness for OpenCL drivers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "clobber runs small OpenCL programs on a driver and on a reference model,
and turns each mismatch into a short C reproducer.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)
