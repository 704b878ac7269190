# The tree's own programs link this statically, and so run from anywhere; libpareto is for users.
pt_folder(USES proto LINK OpenSSL::SSL)
add_library(pareto_client ALIAS pareto_client_lib)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(libpareto SHARED $<TARGET_OBJECTS:pareto_client_lib>)
target_link_libraries(libpareto PRIVATE pareto_client_lib)
target_link_options(libpareto PRIVATE -Wl,--version-script=${exports})
set_target_properties(libpareto PROPERTIES
  OUTPUT_NAME pareto
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${exports})
add_dependencies(programs libpareto)
