file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(pareto_kernels PRIVATE ${sources})

# ops/ is compiled once for each instruction set; device.c checks for the same features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(isas avx512 avx2 sse2)
else()
  set(isas portable)
endif()
set(flags_avx512 -mavx512f -mavx512vl -mavx512dq -mfma)
set(flags_avx2 -mavx2 -mfma)

pt_sources(ops ops/*.c)
foreach(isa IN LISTS isas)
  add_library(cpu_${isa} OBJECT ${ops})
  # Only explicit multiply-adds fuse, so every tile shape rounds alike.
  target_compile_options(cpu_${isa} PRIVATE -O3 ${flags_${isa}} -DPT_ISA=${isa} -ffp-contract=off
                                            -fno-math-errno -fno-stack-protector)
  # These checks would keep a product's sums out of registers, and make training five times as slow.
  if(PT_SANITIZE MATCHES address)
    target_compile_options(cpu_${isa} PRIVATE -O2 -fno-sanitize-address-use-after-scope
                                              -fno-sanitize=null,alignment,pointer-overflow,object-size)
  endif()
  target_sources(pareto_kernels PRIVATE $<TARGET_OBJECTS:cpu_${isa}>)
  if(isa MATCHES "avx2|sse2") # The linter reads one copy.
    set_target_properties(cpu_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
