pt_folder(USES core/market)
