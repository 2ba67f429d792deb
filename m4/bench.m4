dnl What only the benchmark needs. The library builds without any of it.

dnl BENCH_PEER(SYMBOL, name, commands that set found=yes): adds --without-name and HAVE_SYMBOL.
AC_DEFUN([BENCH_PEER], [
	AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave $2 out of the benchmark])])
	found=no
	AS_IF([test "$AS_TR_SH([with_$2])" != no], [$3])
	AS_IF([test "$found" = yes],
		[AC_DEFINE([HAVE_$1], [1], [Define if the benchmark includes $2.])],
		[test "$AS_TR_SH([with_$2])" = yes],
		[AC_MSG_ERROR([--with-$2 was given, but $2 was not found])])
	AM_CONDITIONAL([HAVE_$1], [test "$found" = yes])])

BENCH_PEER([RCULFHASH], [rculfhash],
	[PKG_CHECK_MODULES([RCULFHASH], [liburcu-memb liburcu-cds], [found=yes], [found=no])])

BENCH_PEER([ATOMIC_SHARED_PTR], [atomic-shared-ptr], [AS_IF([test "$hantab_cv_cxx" = yes], [
	AC_MSG_CHECKING([for C++20's std::atomic<std::shared_ptr>])
	AC_LANG_PUSH([C++])
	saved_CXXFLAGS=$CXXFLAGS
	CXXFLAGS="-std=c++20 $CXXFLAGS"
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <memory>]],
			[[static_assert(__cpp_lib_atomic_shared_ptr);
			  return !std::atomic<std::shared_ptr<int>>().load();]])],
		[found=yes ATOMIC_SHARED_PTR_CXXFLAGS=-std=c++20])
	CXXFLAGS=$saved_CXXFLAGS
	AC_LANG_POP([C++])
	AC_MSG_RESULT([$found])])])
AC_SUBST([ATOMIC_SHARED_PTR_CXXFLAGS])

AC_ARG_VAR([CARGO], [Rust's build tool, for the benchmark])
AC_ARG_VAR([RUSTC], [the Rust compiler, for the benchmark; default: the one beside CARGO])
BENCH_PEER([SHARDED_SLAB], [sharded-slab], [
	AC_PATH_PROG([CARGO], [cargo], [false])
	AC_PATH_PROG([RUSTC], [rustc], [false], [`AS_DIRNAME(["$CARGO"])`$PATH_SEPARATOR$PATH])
	AC_MSG_CHECKING([for Debian's librust-sharded-slab-dev and a working cargo])
	dnl Cargo builds for this machine, whatever the C compiler builds for.
	AS_IF([test "$cross_compiling" = no && "$CARGO" --version >/dev/null 2>&1 &&
	       ls -d /usr/share/cargo/registry/sharded-slab-0.1.* >/dev/null 2>&1], [found=yes])
	AC_MSG_RESULT([$found])])

dnl The first python3 on the path may be a private one, which does not see the system's packages.
AC_ARG_VAR([CHART_PYTHON], [a Python 3 with matplotlib, for the benchmark's chart])
AC_MSG_CHECKING([for a python3 with matplotlib])
AC_PATH_PROGS_FEATURE_CHECK([CHART_PYTHON], [python3],
	[AS_IF(["$ac_path_CHART_PYTHON" -c 'import matplotlib' 2>/dev/null],
		[ac_cv_path_CHART_PYTHON=$ac_path_CHART_PYTHON ac_path_CHART_PYTHON_found=:])],
	[:], [$PATH$PATH_SEPARATOR/usr/bin])
CHART_PYTHON=$ac_cv_path_CHART_PYTHON
AC_MSG_RESULT([${CHART_PYTHON:-no}])
