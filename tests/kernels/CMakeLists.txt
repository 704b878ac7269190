pt_sources(sources support/*.c)
add_library(kernel_support STATIC ${sources})
target_link_libraries(kernel_support PUBLIC test_support)
pt_suites(kernel_support)
target_link_options(kernels_allocation PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=mmap)

# By themselves the suites run on every CPU instruction set; see support/devices.h.
foreach(suite IN ITEMS vectors forward attention batches gradients steps ladder)
  pt_test(kernels_${suite}_opencl ${CMAKE_COMMAND} -E env PT_TEST_DEVICE=opencl
          $<TARGET_FILE:kernels_${suite}>)
endforeach()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/opencl/CMakeLists.txt)
  add_subdirectory(opencl)
endif()
