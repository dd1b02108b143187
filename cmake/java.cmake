# Builds java/colonnade-VERSION.jar, which carries its native library, where a JDK is found.
if(COLONNADE_JAVA)
  find_package(Java 17 QUIET COMPONENTS Development)
endif()
if(COLONNADE_JAVA AND Java_FOUND)
  # The headers of the JDK that compiles, which FindJNI does not promise.
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(SET jni_headers NORMALIZE ${javac}/../../include)
endif()
if(NOT EXISTS "${jni_headers}/jni.h")
  message(STATUS "Colonnade: leaving out the Java binding (JDK 17 is missing or turned off)")
  return()
endif()
add_subdirectory(java)
