pt_folder(USES core/forecast proto LINK PkgConfig::DAEMON_LIBS OpenSSL::SSL)
