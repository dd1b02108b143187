cmake_minimum_required(VERSION 3.25)
project(colonnade VERSION 0.1.0 LANGUAGES C)

option(COLONNADE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(COLONNADE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(COLONNADE_PYTHON "Build the Python extension" OFF)
option(COLONNADE_PROGRAMS "Build the tests, benchmarks and examples" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>")
if(COLONNADE_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-O1;-g1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS
  src/core/*.c src/ops/*.c src/arrow/*.c src/cpu/*.c)
add_library(colonnade_objects OBJECT ${host_sources})
target_include_directories(colonnade_objects PUBLIC include PRIVATE src)
target_compile_definitions(colonnade_objects PRIVATE _GNU_SOURCE CLN_VERSION="${PROJECT_VERSION}")
target_link_libraries(colonnade_objects PUBLIC OpenMP::OpenMP_C Threads::Threads m)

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
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests/c)
endif()
