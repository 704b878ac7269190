pkg_check_modules(ICU REQUIRED IMPORTED_TARGET GLOBAL icu-uc) # Only what reads bar files links it.

pt_folder(USES base LINK PkgConfig::ICU csv)
