add_library(ops_support STATIC answers.c bad_clients.c requests.c)
target_link_libraries(ops_support PUBLIC pareto_client test_support)
add_dependencies(ops_support paretod)
pt_suites(ops_support)

foreach(script IN ITEMS credentials package)
  pt_test(ops_${script} ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.sh)
endforeach()
# A sanitizer cannot start under a cap on address space, and does not belong in a package.
set_tests_properties(ops_limits ops_package PROPERTIES LABELS plain)
