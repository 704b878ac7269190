pt_folder(USES daemon/models)
