# Each folder is a library of its own; pareto_core links them all, for tests.
add_library(pareto_core INTERFACE)
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.c)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
  target_link_libraries(pareto_core INTERFACE pareto_core_${folder})
endforeach()
