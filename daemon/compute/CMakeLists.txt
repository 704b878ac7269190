pt_folder(USES daemon/calls)
