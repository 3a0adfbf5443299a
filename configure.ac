AC_INIT([irlens], [0.1.0])
AC_CONFIG_SRCDIR([include/irlens/base.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign std-options subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([DEPS], [libuv >= 1.44 libcjson libdw >= 0.188 libelf])
AC_SEARCH_LIBS([__cxa_demangle], [stdc++], [], [AC_MSG_ERROR([libstdc++ is needed for its demangler])])
AC_SEARCH_LIBS([ZydisDecoderDecodeFull], [Zydis], [], [AC_MSG_ERROR([Zydis 4 is needed to decode instructions])])
AC_SEARCH_LIBS([log10], [m])
PKG_CHECK_MODULES([CRITERION], [criterion], [], [AC_MSG_WARN([make check needs Criterion])])

AC_ARG_ENABLE([e2e-tests],
  [AS_HELP_STRING([--disable-e2e-tests], [make check runs only the tests that need no scripts/setup])])
AM_CONDITIONAL([E2E_TESTS], [test "$enable_e2e_tests" != no])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [CHECK_CFLAGS=-Werror])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST, such as address,undefined])])
AS_CASE([$enable_sanitizers], [yes], [enable_sanitizers=address,undefined], [no], [enable_sanitizers=])
AS_IF([test -n "$enable_sanitizers"],
  [CHECK_CFLAGS="$CHECK_CFLAGS -fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([CHECK_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
