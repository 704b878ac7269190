# Each tests/PART/CMakeLists.txt declares its tests with the functions below. A test labelled
# "plain" is left out of sanitizer runs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_compile_definitions(PT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PT_BUILD_DIR="${PROJECT_BINARY_DIR}")

pt_sources(sources support/*.c)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC pareto_core pareto_proto PkgConfig::CHECK)

# pt_test(NAME COMMAND...): a test that finds the programs on its PATH; exit status 77 skips it.
function(pt_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600
    SKIP_RETURN_CODE 77
    ENVIRONMENT "PT_BUILD_DIR=${PROJECT_BINARY_DIR};POCL_CACHE_DIR=${PROJECT_SOURCE_DIR}/build/pocl"
    ENVIRONMENT_MODIFICATION
      "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_append:${PROJECT_SOURCE_DIR}/build/tools/usr/bin")
endfunction()

# pt_suites(LIBRARY...): one program for each test_*.c below the current folder.
# tests/core/market/test_times.c becomes the target and test core_market_times. Those of
# its tests that need licensed data are the test core_market_times_data.
function(pt_suites)
  pt_sources(suites test_*.c)
  foreach(suite IN LISTS suites)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${suite})
    string(REGEX REPLACE "test_|\\.c$" "" name ${name})
    string(REPLACE "/" "_" name ${name})
    add_executable(${name} ${suite})
    target_link_libraries(${name} PRIVATE ${ARGN} test_support)
    file(READ ${suite} text)
    if(text MATCHES "pt_test_with_data" AND text MATCHES "_test[a-z_]*\\(tests,")
      pt_test(${name} ${CMAKE_COMMAND} -E env CK_RUN_CASE=all $<TARGET_FILE:${name}>)
      pt_test(${name}_data ${CMAKE_COMMAND} -E env CK_RUN_CASE=data $<TARGET_FILE:${name}>)
    else()
      pt_test(${name} ${name})
    endif()
  endforeach()
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
