pt_folder(USES core/features kernels LINK OpenSSL::Crypto)
pt_embed(pareto_core_model pt_base_file ${PROJECT_SOURCE_DIR}/conf/base.safetensors)
