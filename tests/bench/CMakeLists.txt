add_executable(bench_step step.c)
target_link_libraries(bench_step PRIVATE pareto_core)

add_executable(bench_limits limits.c)
target_compile_options(bench_limits PRIVATE -march=native)
target_link_libraries(bench_limits PRIVATE pareto_kernels)
