# Builds colonnade._core: the whole library in one extension, for CPython 3.11 and later.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB binding_sources CONFIGURE_DEPENDS binding/*)
add_custom_command(OUTPUT _core.c
  COMMAND Python::Interpreter -m cython --module-name colonnade._core
          binding/_core.pyx -o ${CMAKE_CURRENT_BINARY_DIR}/_core.c
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${binding_sources})

Python_add_library(colonnade_python MODULE _core.c)
set_target_properties(colonnade_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so)
target_compile_definitions(colonnade_python PRIVATE Py_LIMITED_API=0x030B0000)
# The generated code only passes arguments on, so more optimisation buys nothing but build time.
target_compile_options(colonnade_python PRIVATE -O1 -Wno-shadow)
target_link_libraries(colonnade_python PRIVATE colonnade_objects)
target_link_options(colonnade_python PRIVATE LINKER:-Bsymbolic)

if(SKBUILD)
  install(TARGETS colonnade_python LIBRARY DESTINATION colonnade COMPONENT python)
else()
  # Beside the sources, so that PYTHONPATH=python imports the package with no install.
  set_target_properties(colonnade_python PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/colonnade)
endif()
