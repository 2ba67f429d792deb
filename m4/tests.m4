dnl What only the tests need. The library builds without any of it.

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
	[have_check=no
	 AC_MSG_WARN([make check needs Check: install the Debian package check])])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_VAR([CLANG], [clang, for the sanitizer builds])
AC_CHECK_PROGS([CLANG], [clang])
