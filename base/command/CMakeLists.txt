pt_folder(USES base)
