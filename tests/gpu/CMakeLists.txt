add_library(gpu_pretend MODULE EXCLUDE_FROM_ALL pretend.c)
target_link_libraries(gpu_pretend PRIVATE ${CMAKE_DL_LIBS})

# What proof.sh and bundle.sh run.
file(STRINGS suites.txt suites)
add_custom_target(gpu_checks)
add_dependencies(gpu_checks gpu_pretend programs bench_step ${suites})
