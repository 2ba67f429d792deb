dnl What the library itself needs.

dnl A slot's state and a free list's head are each one 64-bit word. libatomic would do them with
dnl locks, and no call would then be lock-free or safe in a signal handler.
AC_CACHE_CHECK([for lock-free 64-bit atomics], [hantab_cv_atomics],
	[AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <stdatomic.h>
#include <stdint.h>
_Static_assert(__atomic_always_lock_free(sizeof(uint64_t), 0), "");
_Atomic uint64_t word;
]], [[
uint64_t seen = atomic_fetch_add(&word, 1);
return atomic_compare_exchange_weak(&word, &seen, 0);
]])], [hantab_cv_atomics=yes], [hantab_cv_atomics=no])])
AS_IF([test "$hantab_cv_atomics" = no],
	[AC_MSG_ERROR([libhantab needs lock-free 64-bit atomics, and "$CC $CFLAGS" has none.
If the processor has them, name it in CFLAGS, as in -march=i686 or -march=armv7-a.])])

PKG_CHECK_MODULES([URCU], [liburcu-bp >= 0.13], [],
	[AC_MSG_ERROR([liburcu 0.13 or later is missing: install the Debian package liburcu-dev])])

dnl Only Concurrency Kit's headers are used. Its pkg-config flags name the architecture that it
dnl was built on, which would break a cross build, so they are left out.
AC_CHECK_HEADER([ck_backoff.h], [],
	[AC_MSG_ERROR([Concurrency Kit is missing: install the Debian package libck-dev])])

dnl The library keeps itself loaded, and debug mode names the places of inserts and removes.
AC_SEARCH_LIBS([dladdr], [dl])

dnl Only glibc keeps static TLS in reserve for libraries that are loaded by dlopen.
AC_ARG_ENABLE([static-tls],
	[AS_HELP_STRING([--disable-static-tls],
		[let dlopen work in any host, at some cost to every call; default without glibc])],
	[], [AC_CHECK_DECL([__GLIBC__], [enable_static_tls=yes], [enable_static_tls=no],
		[[#include <stdint.h>]])])
AS_IF([test "$enable_static_tls" = no], [STATIC_TLS=0], [STATIC_TLS=1])
AC_SUBST([STATIC_TLS])
