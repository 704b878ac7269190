pkg_check_modules(ICU REQUIRED IMPORTED_TARGET GLOBAL icu-uc) # Only what reads bar files links it.

pt_sources(sources *.c)
add_library(pareto_core STATIC ${sources})
target_link_libraries(pareto_core PUBLIC pareto_kernels pareto_base PkgConfig::ICU OpenSSL::Crypto csv)
pt_embed(pareto_core pt_report_style backtest/report/report.css)

# Each preset is built in as pt_preset_NAME, and listed for core/train/preset.c.
pt_sources(presets ${PROJECT_SOURCE_DIR}/conf/presets/*.yaml)
set(preset_list "")
foreach(preset IN LISTS presets)
  cmake_path(GET preset STEM name)
  pt_embed(pareto_core pt_preset_${name} ${preset})
  string(APPEND preset_list "PRESET(${name})")
endforeach()
set_source_files_properties(train/preset.c PROPERTIES COMPILE_DEFINITIONS PT_PRESETS=${preset_list})
