# The shared and static libraries, which export only cln_ symbols, and their install rules.
include(GNUInstallDirs)

add_library(colonnade SHARED)
target_link_libraries(colonnade PRIVATE colonnade_objects)
target_link_options(colonnade PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(colonnade PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# An archive cannot hide what its members share, so they are first linked into one member.
find_program(GNU_LINKER NAMES ld.bfd ld REQUIRED)
add_custom_command(OUTPUT colonnade.o
  COMMAND ${GNU_LINKER} -r --force-group-allocation -o colonnade.o
          $<TARGET_OBJECTS:colonnade_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cln_* colonnade.o
  DEPENDS colonnade_objects $<TARGET_OBJECTS:colonnade_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(colonnade_static STATIC colonnade.o)
set_target_properties(colonnade_static PROPERTIES OUTPUT_NAME colonnade LINKER_LANGUAGE C)
set(static_needs ${OpenMP_C_LIBRARIES} m)
if(TARGET CUDA::cudart_static)
  list(APPEND static_needs ${CUDA_cudart_static_LIBRARY} ${CMAKE_DL_LIBS} rt stdc++)
endif()
target_link_libraries(colonnade_static INTERFACE ${static_needs})

foreach(library colonnade colonnade_static)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

install(TARGETS colonnade colonnade_static EXPORT colonnade-config)
install(DIRECTORY include/ TYPE INCLUDE)

# Until version 1, a minor release may change the interface.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(colonnade-config-version.cmake COMPATIBILITY SameMinorVersion)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/colonnade)
install(EXPORT colonnade-config NAMESPACE colonnade:: DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/colonnade-config-version.cmake DESTINATION ${package_directory})

# Its paths are relative, so that it holds under any --prefix.
file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(TRANSFORM static_needs PREPEND -l REGEX "^[^/]" OUTPUT_VARIABLE static_flags)
list(JOIN static_flags " " static_flags)
configure_file(cmake/colonnade.pc.in colonnade.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/colonnade.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
