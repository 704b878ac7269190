pkg_check_modules(ICU REQUIRED IMPORTED_TARGET GLOBAL icu-uc) # Only what reads bar files links it.
pkg_check_modules(UNPACK REQUIRED IMPORTED_TARGET GLOBAL libarchive zlib)

pt_folder(USES base LINK PkgConfig::ICU PkgConfig::UNPACK csv)
