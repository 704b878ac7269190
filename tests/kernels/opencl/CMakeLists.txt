# pt_wrap(SUITE FUNCTION...): routes the calls to these functions through the suite.
function(pt_wrap suite)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(kernels_opencl_${suite} PRIVATE ${ARGN})
endfunction()

pt_wrap(device clGetDeviceInfo clGetPlatformIDs glob dlopen)
pt_wrap(calls clBuildProgram clCreateBuffer clReleaseMemObject clSetKernelArg
        clGetKernelWorkGroupInfo clEnqueueNDRangeKernel clGetEventInfo clFinish nanosleep)
pt_wrap(tuning clCreateProgramWithSource clEnqueueNDRangeKernel clEnqueueReadBuffer clock_gettime)

# No row fits in so little local memory, and no shape is a multiple of such work-groups.
foreach(suite IN ITEMS vectors forward attention batches gradients steps)
  pt_test(kernels_${suite}_opencl_tight ${CMAKE_COMMAND} -E env PT_TEST_DEVICE=opencl
          PT_TEST_LOCAL_BYTES=16 PT_TEST_GROUP_SIZE=3 $<TARGET_FILE:kernels_${suite}>)
  set_tests_properties(kernels_${suite}_opencl_tight PROPERTIES LABELS plain)
endforeach()

pt_test(kernels_opencl_races ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh
        $<TARGET_FILE:kernels_opencl_stages>)
set_tests_properties(kernels_opencl_races PROPERTIES LABELS plain)
