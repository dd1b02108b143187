set(jar ${CMAKE_CURRENT_BINARY_DIR}/colonnade-${PROJECT_VERSION}.jar)
set(pom META-INF/maven/colonnade/colonnade/pom.xml)
set(javac ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -Xlint:all,-try,-path)
if(CMAKE_COMPILE_WARNING_AS_ERROR)
  list(APPEND javac -Werror)
endif()

file(GLOB_RECURSE classes CONFIGURE_DEPENDS src/main/java/*.java)
add_custom_command(OUTPUT classes.stamp headers/colonnade_Native.h
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${javac} -g -d classes -h headers ${classes}
  COMMAND ${CMAKE_COMMAND} -E touch classes.stamp headers/colonnade_Native.h
  DEPENDS ${classes})

file(GLOB sources CONFIGURE_DEPENDS src/main/c/*.c)
add_library(colonnade_jni MODULE ${sources} headers/colonnade_Native.h)
target_include_directories(colonnade_jni SYSTEM PRIVATE
  ${jni_headers} ${jni_headers}/linux ${CMAKE_CURRENT_BINARY_DIR}/headers)
target_link_libraries(colonnade_jni PRIVATE colonnade_static)
# It stays loaded, because OpenMP's idle threads outlive a class loader.
target_link_options(colonnade_jni PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
  LINKER:-z,defs)
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
set_target_properties(colonnade_jni PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY resources/colonnade/${CMAKE_SYSTEM_NAME}-${architecture})

configure_file(pom.xml.in colonnade-${PROJECT_VERSION}.pom @ONLY)
configure_file(pom.xml.in resources/${pom} @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE resources/META-INF/LICENSE COPYONLY)
add_custom_command(OUTPUT ${jar}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C classes . -C resources colonnade
          -C resources ${pom} -C resources META-INF/LICENSE
  DEPENDS classes.stamp colonnade_jni ${CMAKE_CURRENT_BINARY_DIR}/resources/${pom})
add_custom_target(colonnade_java ALL DEPENDS ${jar})
install(FILES ${jar} ${CMAKE_CURRENT_BINARY_DIR}/colonnade-${PROJECT_VERSION}.pom
  DESTINATION ${CMAKE_INSTALL_DATADIR}/java)

if(NOT COLONNADE_PROGRAMS)
  return()
endif()

# Compiles sources against the jar and `ARGN`, into the folder and target `name`.
function(add_java_program name sources)
  string(JOIN : class_path ${jar} ${ARGN})
  add_custom_command(OUTPUT ${name}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}
    COMMAND ${javac} -cp ${class_path} -d ${name} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.stamp
    DEPENDS ${jar} ${sources})
  add_custom_target(colonnade_java_${name} ALL DEPENDS ${name}.stamp)
  add_dependencies(colonnade_java_${name} colonnade_java)
endfunction()

file(GLOB benchmark CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/java/*.java)
add_java_program(bench "${benchmark}")
add_test(NAME java_benchmark
  COMMAND ${Java_JAVA_EXECUTABLE} -Dwarmup=1 -Druns=1 -cp ${jar}:bench colonnade.Benchmark 10000)

find_path(JUNIT_DIRECTORY junit-platform-console.jar PATHS /usr/share/java)
if(NOT JUNIT_DIRECTORY)
  message(STATUS "Colonnade: JUnit 5 was not found, so the Java tests are left out")
  return()
endif()
set(junit apiguardian-api junit-jupiter-api junit-jupiter-engine junit-platform-commons
  junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
  opentest4j opentest4j-reporting-events opentest4j-reporting-schema picocli)
list(TRANSFORM junit REPLACE ".+" "${JUNIT_DIRECTORY}/\\0.jar")
file(GLOB_RECURSE tests CONFIGURE_DEPENDS src/test/java/*.java)
add_java_program(tests "${tests}" ${junit})

string(JOIN : class_path ${jar} tests ${junit})
add_test(NAME java COMMAND ${Java_JAVA_EXECUTABLE} -Xcheck:jni -cp ${class_path}
  -Dcolonnade.jar=${jar} -Dcolonnade.manual=${PROJECT_SOURCE_DIR}/docs/java.md
  org.junit.platform.console.ConsoleLauncher --scan-class-path tests --fail-if-no-tests
  --disable-banner --disable-ansi-colors)
set_tests_properties(java PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING|Warning")
