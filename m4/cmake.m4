dnl The files for CMake's find_package. CMake itself is not needed.

AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_SIZE], [$ac_cv_sizeof_void_p])
AC_SUBST([URCU_STATIC_LIBS], [`$PKG_CONFIG --static --libs liburcu-bp 2>/dev/null || echo "$URCU_LIBS"`])
AC_SUBST([enable_shared])
AC_CONFIG_FILES([cmake/hantab-config.cmake cmake/hantab-config-version.cmake])
