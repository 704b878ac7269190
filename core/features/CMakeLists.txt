pt_folder(USES core/market)
# So that a square root is one instruction.
target_compile_options(pareto_core_features PRIVATE -fno-math-errno)
