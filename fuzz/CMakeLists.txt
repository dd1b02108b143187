# Every build compiles the targets, so that they are linted. A sanitized clang build links them.
add_library(fuzz_support OBJECT support.c ../tests/c/sample.c)
target_include_directories(fuzz_support PUBLIC ../tests/c ../include)
target_compile_definitions(fuzz_support PUBLIC _GNU_SOURCE)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
if(NOT fuzzing)
  target_sources(fuzz_support PRIVATE ${sources})
  return()
endif()
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support colonnade m)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=10000 -timeout=60 -verbosity=0
    -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict)
endforeach()
