# A project that uses an installed libhantab, for scripts/install-test.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

foreach(request 2.999 3 1...<2 3...4)
  find_package(hantab ${request} QUIET)
  if(hantab_FOUND)
    message(FATAL_ERROR "hantab ${hantab_VERSION} was accepted for ${request}")
  endif()
endforeach()

# Before the target exists, and after.
foreach(attempt 1 2)
  find_package(hantab QUIET COMPONENTS bogus)
  if(hantab_FOUND)
    message(FATAL_ERROR "hantab claims to have the component bogus")
  endif()
  find_package(hantab REQUIRED OPTIONAL_COMPONENTS bogus)
endforeach()

set(EXPECTED_VERSION ${hantab_VERSION} CACHE STRING "The release that must be found")
find_package(hantab ${EXPECTED_VERSION} EXACT REQUIRED)
find_package(hantab 1...<3 REQUIRED)
find_package(hantab 1.1 REQUIRED)
find_package(hantab 2.0 REQUIRED)
find_package(Threads REQUIRED)

add_executable(workers ../../examples/workers.c)
target_link_libraries(workers PRIVATE hantab::hantab Threads::Threads)

if(NOT hantab_USE_STATIC_LIBS)
  install(TARGETS workers DESTINATION bin)
  install(IMPORTED_RUNTIME_ARTIFACTS hantab::hantab DESTINATION lib)
endif()
