# A user's project, which finds an installed Colonnade.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)
find_package(colonnade 0.1 REQUIRED)

foreach(library colonnade colonnade_static)
  add_executable(with_${library} ../../examples/c/orders.c)
  target_link_libraries(with_${library} PRIVATE colonnade::${library})
endforeach()
