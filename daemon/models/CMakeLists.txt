pt_folder(USES daemon/base)
