add_clobber_library(DEPENDS clobber_generate clobber_check clobber_triage libfuzzer)

foreach(target image args unary constant commands kernel api)
  add_executable(fuzz_${target} fuzz_main.cc)
  target_compile_definitions(fuzz_${target} PRIVATE CLOBBER_TARGET="${target}")
  target_link_libraries(fuzz_${target} PRIVATE clobber_fuzzers ${CLOBBER_FUZZING_ENGINE})
endforeach()
