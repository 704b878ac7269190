# One test for each file, so that a file that lacks a package or data is skipped alone.
file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "client_python_\\1" name ${file})
  pt_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh ${file})
  set_tests_properties(${name} PROPERTIES LABELS plain)
endforeach()
