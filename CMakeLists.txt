cmake_minimum_required(VERSION 3.25)
project(pareto VERSION 0.1.0 LANGUAGES C CXX)

set(PT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # Makes CMake name the standard, which the linter must be told.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # Assertions stay on.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_definitions(_GNU_SOURCE PT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -fstack-protector-strong
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
add_link_options(-Wl,--as-needed)
if(PT_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=${PT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PT_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/helpers.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)

add_custom_target(pareto_generated) # Every generated source, for the linters.
add_custom_target(programs)         # What users run, without the tests.
foreach(part IN ITEMS base kernels core proto daemon client/lib client/common client/cli
                      client/package)
  add_subdirectory(${part})
endforeach()

if(SKBUILD) # pip wants only what client/package installs.
  return()
endif()

include(cmake/install.cmake)

pkg_check_modules(CHECK IMPORTED_TARGET check)
if(CHECK_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
