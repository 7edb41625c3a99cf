add_clobber_library(DEPENDS clobber_campaign EXCLUDE ^fault_layer/)

add_executable(clobber clobber_main.cc)
target_link_libraries(clobber PRIVATE clobber_tools CLI11::CLI11)
add_subdirectory(fault_layer)
