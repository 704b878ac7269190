# What `cmake --install` installs, and the Debian package that `cpack` makes of the same files.
set(data ${CMAKE_INSTALL_DATADIR}/pareto)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS pareto paretod libpareto)
install(PROGRAMS scripts/credentials.sh TYPE BIN RENAME pareto-credentials)
install(FILES client/lib/pareto.h TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY conf/presets client/mql5 client/examples DESTINATION ${data})
install(FILES conf/alerts.yml conf/haproxy.cfg proto/pareto.proto DESTINATION ${data})
install(DIRECTORY docs/ TYPE DOC)
install(FILES systemd/paretod.service DESTINATION lib/systemd/system)
install(FILES systemd/pareto.sysusers DESTINATION lib/sysusers.d RENAME pareto.conf)
install(SCRIPT cmake/install_settings.cmake CODE "
  pt_install_settings([[${PROJECT_SOURCE_DIR}/conf/paretod.yaml]] pareto paretod.yaml)
  pt_install_settings([[${PROJECT_SOURCE_DIR}/systemd/pareto.logrotate]] logrotate.d pareto)")

# Relative, so that the file is right under any prefix.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/pareto.pc.in pareto.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pareto.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_PACKAGE_CONTACT "The pareto project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "daemon and tools for sparse-attention trading models")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "paretod keeps trained models on a GPU or the CPU, and answers each closed
price bar with buy, sell, close or hold. pareto trains and backtests them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "init-system-helpers, openssl, systemd | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS logrotate)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "haproxy, opencl-icd")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA cmake/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
