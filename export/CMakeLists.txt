clobber_folder(USES clobber_check)
