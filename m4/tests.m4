dnl What only the tests need. The library builds without any of it.

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
	[have_check=no
	 AC_MSG_WARN([make check needs Check: install the Debian package check])])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CACHE_CHECK([whether C++17 programs run], [hantab_cv_cxx], [
	AC_LANG_PUSH([C++])
	saved_CXXFLAGS=$CXXFLAGS
	CXXFLAGS="-std=c++17 $CXXFLAGS"
	AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <optional>]], [[return *std::optional(0);]])],
		[hantab_cv_cxx=yes], [hantab_cv_cxx=no], [hantab_cv_cxx=no])
	CXXFLAGS=$saved_CXXFLAGS
	AC_LANG_POP([C++])])
AS_IF([test "$hantab_cv_cxx" = yes],
	[AC_DEFINE([HAVE_CXX], [1], [Define if the benchmark includes hantab.hpp.])])
AM_CONDITIONAL([HAVE_CXX], [test "$hantab_cv_cxx" = yes])

AC_ARG_VAR([CLANG], [clang, for the sanitizer builds])
AC_CHECK_PROGS([CLANG], [clang])

AC_CACHE_CHECK([whether programs built with AddressSanitizer run], [hantab_cv_asan],
	[hantab_saved_cflags=$CFLAGS
	 CFLAGS="$CFLAGS -fsanitize=address"
	 AC_RUN_IFELSE([AC_LANG_PROGRAM(
			[[const char *__asan_default_options(void) { return "detect_leaks=0"; }]])],
		[hantab_cv_asan=yes], [hantab_cv_asan=no], [hantab_cv_asan=no])
	 CFLAGS=$hantab_saved_cflags])
AM_CONDITIONAL([HAVE_ASAN], [test "$hantab_cv_asan" = yes])

dnl For the test of fibers. musl has none.
AC_CHECK_FUNC([swapcontext])
AM_CONDITIONAL([HAVE_SWAPCONTEXT], [test "$ac_cv_func_swapcontext" = yes])

dnl For tests/process.
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_CONDITIONAL([HAVE_SHARED_LIBRARY], [test "$enable_shared" = yes])

AC_CACHE_CHECK([whether $CC links with LeakSanitizer], [hantab_cv_lsan], [
	saved_LDFLAGS=$LDFLAGS
	LDFLAGS="$LDFLAGS -fsanitize=leak"
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[void __lsan_do_leak_check(void);]],
		[[__lsan_do_leak_check();]])], [hantab_cv_lsan=yes], [hantab_cv_lsan=no])
	LDFLAGS=$saved_LDFLAGS])
AM_CONDITIONAL([HAVE_LSAN], [test "$hantab_cv_lsan" = yes])
