# hantab-config.cmake finds the library and the headers from this place.
cmakedir = $(libdir)/cmake/hantab
cmake_DATA = cmake/hantab-config.cmake cmake/hantab-config-version.cmake

EXTRA_DIST += cmake/consumer/CMakeLists.txt cmake/vendor/CMakeLists.txt
