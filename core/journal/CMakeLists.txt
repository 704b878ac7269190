pt_folder(USES core/report)
