pt_suites()
set_tests_properties(scripts_check_includes PROPERTIES LABELS plain)
