pt_folder(USES core/train)
pt_embed(pareto_core_pretrain pt_base_recipe ${PROJECT_SOURCE_DIR}/conf/base.yaml)
