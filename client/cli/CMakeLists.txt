pt_folder(USES client/common client/lib core/journal core/pretrain core/publish)
# As objects, since nothing refers to a command: each one lists itself.
add_executable(pareto main.c $<TARGET_OBJECTS:pareto_client_cli>)
target_link_libraries(pareto PRIVATE pareto_client_cli)
add_dependencies(programs pareto)

# Each program writes its own man page, from the tables that parse its options.
set(pages "")
foreach(program IN ITEMS pareto paretod)
  if(TARGET ${program})
    set(page ${PROJECT_BINARY_DIR}/man/${program}.1)
    add_custom_command(OUTPUT ${page} COMMAND ${program} --manual > ${page} DEPENDS ${program})
    list(APPEND pages ${page})
  endif()
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
add_custom_target(manuals ALL DEPENDS ${pages})
add_dependencies(programs manuals)
