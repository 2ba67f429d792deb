# For projects that vendor libhantab: add_subdirectory or FetchContent gives the target
# hantab::hantab. This builds the library alone. To test or install it, use the Autotools.
cmake_minimum_required(VERSION 3.18)
project(hantab C)

find_package(Threads REQUIRED)
find_path(HANTAB_URCU_INCLUDE_DIR urcu/urcu-bp.h)
find_library(HANTAB_URCU_LIBRARY urcu-bp)
if(NOT HANTAB_URCU_INCLUDE_DIR OR NOT HANTAB_URCU_LIBRARY)
  message(FATAL_ERROR "liburcu 0.13 or later is missing: install the Debian package liburcu-dev")
endif()
find_path(HANTAB_CK_INCLUDE_DIR ck_backoff.h)
if(NOT HANTAB_CK_INCLUDE_DIR)
  message(FATAL_ERROR "Concurrency Kit is missing: install the Debian package libck-dev")
endif()

add_library(hantab src/hantab.c)
add_library(hantab::hantab ALIAS hantab)
target_include_directories(hantab PUBLIC include)
target_include_directories(hantab SYSTEM PRIVATE ${HANTAB_URCU_INCLUDE_DIR} ${HANTAB_CK_INCLUDE_DIR})
target_link_libraries(hantab PRIVATE ${HANTAB_URCU_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

file(STRINGS include/hantab.h major REGEX "^#define HANTAB_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")
set_target_properties(hantab PROPERTIES
  C_STANDARD 11
  C_EXTENSIONS ON
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  SOVERSION ${major})

# Or a fiber that changes threads could keep the address of the library's thread-locals.
target_compile_options(hantab PRIVATE -fno-lto)

if(BUILD_SHARED_LIBS)
  target_link_options(hantab PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/hantab.map")
endif()
