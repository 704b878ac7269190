pt_folder(USES daemon/compute daemon/observe)
