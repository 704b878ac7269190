# pt_sources(VARIABLE PATTERN...): the files that match, below the current folder.
function(pt_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# pt_folder([USES FOLDER...] [LINK LIBRARY...]): makes the current folder a static library, such as
# pareto_core_model, of its sources but main.c. A subfolder is part of it, unless that has a
# CMakeLists.txt of its own. The folder may include what it USES, and whatever those use:
# scripts/check_includes.py reads that from this call.
function(pt_folder)
  cmake_parse_arguments(PARSE_ARGV 0 folder "" "" "USES;LINK")
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target pareto_${path})
  list(TRANSFORM folder_USES REPLACE "/" "_")
  list(TRANSFORM folder_USES PREPEND pareto_)

  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c *.cpp)
  file(GLOB parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
  list(TRANSFORM parts REPLACE "/CMakeLists.txt" "")
  list(REMOVE_ITEM sources main.c)
  foreach(part IN LISTS parts)
    list(FILTER sources EXCLUDE REGEX "^${part}/")
  endforeach()

  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${folder_USES} ${folder_LINK})
  foreach(part IN LISTS parts)
    add_subdirectory(${part})
  endforeach()
endfunction()

# pt_embed(TARGET SYMBOL FILE...): builds the files, end to end, into TARGET as the
# NUL-terminated `const char SYMBOL[]`, whose NUL is `SYMBOL_end`.
function(pt_embed target symbol)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(text "__asm__(\".pushsection .rodata\\n.global ${symbol}\\n.hidden ${symbol}\\n${symbol}:\\n\"\n")
  set(paths "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND paths ${file})
    file(SHA256 ${file} digest) # In the text, so that a compiler cache sees each change.
    string(APPEND text "\".incbin \\\"${file}\\\" /* ${digest} */\\n\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}\".global ${symbol}_end\\n.hidden ${symbol}_end\\n${symbol}_end: .byte 0\\n.popsection\");\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  target_sources(${target} PRIVATE ${source})
endfunction()
