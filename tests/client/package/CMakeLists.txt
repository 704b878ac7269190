pt_suites(pareto_client_package)

foreach(file IN ITEMS bars commands waiting walk_forward)
  pt_test(client_package_${file} ${CMAKE_CURRENT_SOURCE_DIR}/../python/pytest.sh
          ${CMAKE_CURRENT_SOURCE_DIR}/test_${file}.py)
  set_tests_properties(client_package_${file} PROPERTIES LABELS plain)
endforeach()
