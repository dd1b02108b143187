# Adds the CUDA back end to colonnade_objects where nvcc is found.
if(COLONNADE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT COLONNADE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Colonnade: building the CPU back end alone (nvcc is missing or turned off)")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 90-real 75-virtual)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
message(STATUS "Colonnade: building the CPU and CUDA back ends (${CMAKE_CUDA_ARCHITECTURES})")

file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS src/cuda/*.c src/cuda/*.cu)
target_sources(colonnade_objects PRIVATE ${cuda_sources})
set_target_properties(colonnade_objects PROPERTIES
  CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# A host-only builtin in shared code only warns, and the kernel then stores 0, so warnings are
# errors. Fused multiply-add is off so that both back ends round alike. "Unique" symbols
# could not be hidden in the static library.
target_compile_options(colonnade_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;--fmad=false;-Xfatbin=-compress-all;-Xcompiler=-fno-gnu-unique>")
target_compile_definitions(colonnade_objects PRIVATE CLN_WITH_CUDA)
target_link_libraries(colonnade_objects PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
