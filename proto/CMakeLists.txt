pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(
  OUTPUT pareto.pb-c.c pareto.pb-c.h
  COMMAND ${PROTOC_C} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} pareto.proto
  DEPENDS pareto.proto)
add_custom_target(pareto_messages DEPENDS pareto.pb-c.c pareto.pb-c.h)
add_dependencies(pareto_generated pareto_messages)

pt_folder(USES base LINK PkgConfig::PROTOBUF_C)
target_sources(pareto_proto PRIVATE pareto.pb-c.c)
add_dependencies(pareto_proto pareto_messages)
