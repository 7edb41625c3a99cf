add_clobber_library(DEPENDS clobber_scenario)
# At -O2, GCC does not vectorize the interpreter's loops over work-items, which then take over twice
# as long.
target_compile_options(clobber_reference PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
