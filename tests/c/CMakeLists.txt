find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Colonnade: cmocka was not found, so the C tests are left out")
  return()
endif()

# An object library, because operations list themselves and nothing refers to them.
file(GLOB operations CONFIGURE_DEPENDS operations/*.c)
add_library(test_support OBJECT support.c sample.c ${operations})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
if(NOT TARGET CUDA::cudart_static)
  list(REMOVE_ITEM sources test_cuda.c)
endif()
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support
    $<IF:$<STREQUAL:${name},test_allocations>,colonnade_static,colonnade>)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_options(test_allocations PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign)

add_executable(soak soak.c)
target_link_libraries(soak PRIVATE test_support colonnade)
add_test(NAME soak COMMAND soak 4)
# It watches the free memory of the whole GPU.
set_tests_properties(soak PROPERTIES RUN_SERIAL ON)
target_compile_definitions(soak PRIVATE SOAK_SANITIZED=$<BOOL:${COLONNADE_SANITIZE}>)

if(TARGET CUDA::cudart_static)
  target_link_libraries(test_cuda PRIVATE CUDA::cudart_static)
  target_link_libraries(soak PRIVATE CUDA::cudart_static)
  target_compile_definitions(soak PRIVATE SOAK_WITH_CUDA)
endif()

add_test(NAME example COMMAND colonnade-example)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION
  "customer 1: orders 2, total 30.00\ncustomer 3: orders 1, total 7.50\n$")

# The benchmark checks its own results, so small cases test every family from end to end.
add_test(NAME benchmark COMMAND colonnade-bench --runs 1
  semi/i32/dense/75/1000/1000 anti/i64/sparse/0/100000/1000 semi/str/5000/100 semi/longstr/5000/100
  contains/i32/10000 contains/nulls/5000 contains/list/5000
  groupby/wide/four/3000 groupby/dense/10000/100 groupby/sparse/300000/100000 groupby/str/5000/100
  groupby/longstr/5000/100 groupby/two/5000/100 groupby/skew/5000
  reduce/*/10000 reduce/dict_any/5000 reduce/dict_all/5000
  explode/narrow/5000 explode/nested/10000 split/5000/7 filter/10000 gather/10000
  sort/i64/5000 sort/f64/5000 sort/two/5000 sort/str/5000 upload/5000 download/5000
  replace/*/4096/32 find/5000/32 upper/5000/32)

add_test(NAME exports COMMAND nm --extern-only --defined-only --just-symbols
  $<TARGET_FILE:colonnade> $<TARGET_FILE:colonnade_static>)
set_tests_properties(exports PROPERTIES PASS_REGULAR_EXPRESSION "^(cln_[a-z0-9_]+\n)+$")
