cmake_minimum_required(VERSION 3.25)
project(colonnade VERSION 0.1.0 LANGUAGES C)

option(COLONNADE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(COLONNADE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(COLONNADE_PYTHON "Build the Python extension" OFF)
option(COLONNADE_JAVA "Build the Java binding if a JDK is found" ON)
option(COLONNADE_PROGRAMS "Build the tests, benchmarks and examples" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The last two change no result, and let loops over floats be vectorised.
set(c_options -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(COLONNADE_SANITIZE)
  # Instrumenting every forced copy of a loop would take minutes, and find no more.
  list(APPEND c_options -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    -Dalways_inline=)
  add_link_options(-fsanitize=address,undefined)
endif()
if(COLONNADE_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  set(fuzzing ON)
  # The code is written for GCC, whose warnings count. Clang lacks its names for clones, and takes
  # adding 0 to NULL for a pointer overflow.
  list(APPEND c_options -fsanitize=fuzzer-no-link "-Dtarget_clones(...)=" -w
    -fno-sanitize=pointer-overflow)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_options}>")

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS
  src/core/*.c src/ops/*.c src/arrow/*.c src/cpu/*.c)
add_library(colonnade_objects OBJECT ${host_sources})
target_include_directories(colonnade_objects PUBLIC include PRIVATE src)
target_compile_definitions(colonnade_objects PRIVATE _GNU_SOURCE CLN_VERSION="${PROJECT_VERSION}")
target_link_libraries(colonnade_objects PUBLIC OpenMP::OpenMP_C Threads::Threads m)

enable_testing()
include(cmake/cuda.cmake)
include(cmake/unicode.cmake)
include(cmake/libraries.cmake)
include(cmake/java.cmake)

if(COLONNADE_PYTHON)
  add_subdirectory(python)
endif()
if(COLONNADE_PROGRAMS)
  add_executable(colonnade-example examples/c/orders.c)
  target_link_libraries(colonnade-example PRIVATE colonnade)
  add_subdirectory(bench)
  add_subdirectory(tests/c)
  add_test(NAME install COMMAND ${PROJECT_SOURCE_DIR}/tests/install/c-library
    ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(install PROPERTIES DISABLED ${COLONNADE_SANITIZE})
  add_subdirectory(fuzz)
endif()
