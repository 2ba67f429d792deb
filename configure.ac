AC_PREREQ([2.69])
AC_INIT([libhantab], [2.0.0])
AC_CONFIG_SRCDIR([include/hantab.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
m4_ifndef([PKG_PROG_PKG_CONFIG],
	[m4_fatal([pkg-config's macros are missing: install the Debian package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
	[AC_MSG_ERROR([pkg-config is missing: install the Debian package pkg-config])])

m4_include([m4/library.m4])

dnl Only tests and the benchmark need C++, so a missing compiler is no error.
AC_PROG_CXX
AM_PROG_AR
dnl Position-independent, so that the archive can be linked into a plugin.
LT_INIT([pic-only])

m4_include([m4/cmake.m4])
m4_include([m4/tests.m4])
m4_include([m4/races.m4])
m4_include([m4/bench.m4])

AC_CONFIG_FILES([Makefile hantab.pc])
AC_OUTPUT
