pt_suites(client_fixture)
target_sources(client_cli_outlook_chart PRIVATE ${PROJECT_SOURCE_DIR}/client/cli/outlook_chart.c ${PROJECT_SOURCE_DIR}/client/cli/terminal.c)
