clobber_folder(USES clobber_scenario OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(clobber_driver PRIVATE CL_USE_DEPRECATED_OPENCL_1_1_APIS)
