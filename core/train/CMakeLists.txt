pt_folder(USES core/backtest)

# Each preset is built in as pt_preset_NAME, and listed for preset.c.
pt_sources(presets ${PROJECT_SOURCE_DIR}/conf/presets/*.yaml)
set(preset_list "")
foreach(preset IN LISTS presets)
  cmake_path(GET preset STEM name)
  pt_embed(pareto_core_train pt_preset_${name} ${preset})
  string(APPEND preset_list "PRESET(${name})")
endforeach()
set_source_files_properties(preset.c PROPERTIES COMPILE_DEFINITIONS PT_PRESETS=${preset_list})
