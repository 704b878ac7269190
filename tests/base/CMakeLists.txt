pt_suites()
