dnl What the library itself needs.

PKG_CHECK_MODULES([URCU], [liburcu-bp >= 0.13], [],
	[AC_MSG_ERROR([liburcu 0.13 or later is missing: install the Debian package liburcu-dev])])

dnl Only Concurrency Kit's headers are used. Its pkg-config flags name the architecture that it
dnl was built on, which would break a cross build, so they are left out.
AC_CHECK_HEADER([ck_backoff.h], [],
	[AC_MSG_ERROR([Concurrency Kit is missing: install the Debian package libck-dev])])
