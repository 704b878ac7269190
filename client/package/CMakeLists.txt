# The library behind the Python package, which loads it with ctypes.
pt_folder(USES client/common core/publish)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(package ${PROJECT_BINARY_DIR}/python/pareto)
add_library(python_library MODULE $<TARGET_OBJECTS:pareto_client_package>)
target_link_libraries(python_library PRIVATE pareto_client_package)
target_link_options(python_library PRIVATE LINKER:--version-script=${exports},--no-undefined)
set_target_properties(python_library PROPERTIES
  OUTPUT_NAME pareto_jobs
  LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${exports})
add_dependencies(programs python_library)

if(SKBUILD)
  install(TARGETS python_library DESTINATION pareto)
  install(TARGETS pareto paretod DESTINATION pareto_programs)
else()
  # So that PYTHONPATH=build/python:client/python imports the package as it is being edited.
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pareto CONFIGURE_DEPENDS pareto/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pareto/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
