find_package(OpenCL REQUIRED)
pt_sources(sources *.c)
target_sources(pareto_kernels PRIVATE ${sources})
target_link_libraries(pareto_kernels PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

# Each file uses only those before it.
pt_embed(pareto_kernels pt_cl_inference_source stage.h cl/team.cl cl/elementwise.cl cl/linear.cl
         cl/norm.cl cl/keys.cl cl/attention.cl cl/quantiles.cl cl/ladder.cl)
pt_embed(pareto_kernels pt_cl_training_source cl/attention_backward.cl cl/loss.cl
         cl/gradients.cl cl/update.cl)
pt_embed(pareto_kernels pt_cl_run_source cl/run.cl)
