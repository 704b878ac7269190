pt_folder(USES core/model)
