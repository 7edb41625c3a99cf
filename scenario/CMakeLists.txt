clobber_folder(USES abseil opencl_headers)
