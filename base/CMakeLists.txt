pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)

add_library(pareto_error STATIC error.c)

pt_sources(sources *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/error.c)
add_library(pareto_base STATIC ${sources})
target_link_libraries(pareto_base PUBLIC pareto_error PkgConfig::JANSSON PkgConfig::YAML m)
