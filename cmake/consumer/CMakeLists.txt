# A project that uses an installed libhantab, for scripts/install-test.
cmake_minimum_required(VERSION 3.19)
project(consumer C)

foreach(request 0.9 1.999 2 0.1...<1.0 2...3)
  find_package(hantab ${request} QUIET)
  if(hantab_FOUND)
    message(FATAL_ERROR "hantab ${hantab_VERSION} was accepted for ${request}")
  endif()
endforeach()

find_package(hantab REQUIRED)
set(EXPECTED_VERSION ${hantab_VERSION} CACHE STRING "The release that must be found")
find_package(hantab ${EXPECTED_VERSION} EXACT REQUIRED)
find_package(hantab 0.9...<2 REQUIRED)
find_package(hantab 1.0 REQUIRED)
find_package(hantab 1.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(workers ../../examples/workers.c)
target_link_libraries(workers PRIVATE hantab::hantab Threads::Threads)
