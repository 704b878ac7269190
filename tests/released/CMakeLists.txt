pt_suites(client_fixture)
