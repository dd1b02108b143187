# The shared and static libraries, which export only cln_ symbols, and their install rules.
include(GNUInstallDirs)

add_library(colonnade SHARED)
target_link_libraries(colonnade PRIVATE colonnade_objects)
target_link_options(colonnade PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(colonnade PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# An archive cannot hide what its members share, so they are first linked into one member.
add_custom_command(OUTPUT colonnade.o
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o colonnade.o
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
install(EXPORT colonnade-config NAMESPACE colonnade:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/colonnade)
install(DIRECTORY include/ TYPE INCLUDE)
