pt_suites()
pt_test(scripts_setup ${CMAKE_CURRENT_SOURCE_DIR}/test_setup.sh)
set_tests_properties(scripts_check_includes scripts_setup PROPERTIES LABELS plain)
