pkg_check_modules(DAEMON_LIBS REQUIRED IMPORTED_TARGET libuv libsystemd libmicrohttpd)

pt_folder(USES base/command daemon/net)

add_executable(paretod main.c)
target_link_libraries(paretod PRIVATE pareto_daemon)
add_dependencies(programs paretod)
