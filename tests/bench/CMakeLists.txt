add_executable(bench_step step.c)
target_link_libraries(bench_step PRIVATE pareto_core)

add_executable(bench_limits limits.c)
target_compile_options(bench_limits PRIVATE -march=native)
target_link_libraries(bench_limits PRIVATE pareto_kernels)

add_executable(bench_drift drift.c)
target_link_libraries(bench_drift PRIVATE pareto_daemon pareto_core)

add_custom_target(bench_programs DEPENDS bench_step bench_limits bench_drift)
