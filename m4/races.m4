dnl What only make races needs.

AC_LANG_PUSH([C++])
AC_CHECK_HEADER([relacy/relacy.hpp], [have_relacy=yes], [have_relacy=no], [/* nothing first */])
AC_LANG_POP([C++])
AC_SUBST([have_relacy])
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
