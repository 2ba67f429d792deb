dnl What only the benchmark needs. The library builds without any of it.

PKG_CHECK_MODULES([RCULFHASH], [liburcu-memb liburcu-cds], [have_rculfhash=yes],
	[have_rculfhash=no])
AS_IF([test "$have_rculfhash" = yes],
	[AC_DEFINE([HAVE_RCULFHASH], [1], [Define if the benchmark can include liburcu's rculfhash.])])
AM_CONDITIONAL([HAVE_RCULFHASH], [test "$have_rculfhash" = yes])
