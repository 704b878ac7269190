# The Expert Advisor's own source, compiled as C++ against a stand-in for the terminal.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
foreach(subject IN ITEMS accounts decisions forecasts orders)
  add_executable(client_mql5_${subject} test_${subject}.cpp)
  target_link_libraries(client_mql5_${subject} PRIVATE test_support OpenSSL::SSL)
  pt_test(client_mql5_${subject} client_mql5_${subject})
endforeach()
