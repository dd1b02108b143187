# Generates the Unicode tables that both back ends compile in.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)
set(unicode_script ${CMAKE_CURRENT_LIST_DIR}/unicode_tables.py)
set(unicode_directory ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(unicode_header ${unicode_directory}/unicode_data.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${unicode_script})

# Written while configuring, so that linters can read it before anything is built.
if(${unicode_script} IS_NEWER_THAN ${unicode_header})
  file(MAKE_DIRECTORY ${unicode_directory})
  execute_process(COMMAND ${Python_EXECUTABLE} ${unicode_script} ${unicode_header}
    COMMAND_ERROR_IS_FATAL ANY)
endif()
target_include_directories(colonnade_objects PRIVATE ${unicode_directory})
