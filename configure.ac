AC_INIT([kstat], [0.1.0])
AC_CONFIG_SRCDIR([proto/wire.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
PKG_PROG_PKG_CONFIG

AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash's header is needed (libxxhash-dev)])])
PKG_CHECK_MODULES([UV], [libuv >= 1.40])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.37])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([MHD], [libmicrohttpd >= 0.9.71])
PKG_CHECK_MODULES([ZLIB], [zlib])

dnl kstatd loads it at run time, so only its headers are used here.
PKG_CHECK_MODULES([CURL], [libcurl >= 7.66])
PKG_CHECK_MODULES([NCURSES], [ncursesw >= 6.0])
PKG_CHECK_MODULES([OPENSSL], [openssl >= 1.1.1])

AC_ARG_WITH([libsystemd],
            [AS_HELP_STRING([--without-libsystemd], [no readiness or watchdog under systemd])],
            [], [with_libsystemd=check])
AS_IF([test "$with_libsystemd" != no],
      [PKG_CHECK_MODULES([SYSTEMD], [libsystemd],
                         [AC_DEFINE([HAVE_LIBSYSTEMD], [1], [Whether kstatd can notify systemd.])],
                         [AS_IF([test "$with_libsystemd" = yes],
                                [AC_MSG_ERROR([libsystemd is missing (libsystemd-dev)])],
                                [AC_MSG_WARN([without libsystemd-dev, Type=notify will not work])])])])

dnl libsupc++ is a static part of libstdc++, which would take a millisecond of every start to load.
AC_CHECK_LIB([supc++], [__cxa_demangle], [DEMANGLE_LIBS=-lsupc++], [DEMANGLE_LIBS=-lstdc++])
AC_SUBST([DEMANGLE_LIBS])

dnl Debian ships no pkg-config file for nng.
AC_CHECK_HEADER([nng/protocol/reqrep0/rep.h], [],
                [AC_MSG_ERROR([nng 1.x, from 1.5.2 on, is needed (libnng-dev)])],
                [#include <nng/nng.h>])
AC_CHECK_LIB([nng], [nng_rep0_open_raw], [AC_SUBST([NNG_LIBS], [-lnng])],
             [AC_MSG_ERROR([cannot link against nng (libnng-dev)])])

dnl Only the tests and the manual pages need these. cmocka may be installed after configure has run.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                  [CMOCKA_LIBS=-lcmocka
                   AC_MSG_NOTICE([make check will need cmocka (libcmocka-dev)])])
AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AM_CONDITIONAL([HAVE_SCDOC], [test -n "$SCDOC"])
AM_CONDITIONAL([HAVE_MANUALS], [test -n "$SCDOC" || test -f "$srcdir/man/kstatd.8"])
AM_COND_IF([HAVE_MANUALS], [], [AC_MSG_WARN([without scdoc, no manual pages are installed])])

dnl Only a peer of the benchmarks, which say so when it is missing.
PKG_CHECK_MODULES([LTTNG_UST], [lttng-ust >= 2.13],
                  [AC_DEFINE([HAVE_LTTNG_UST], [1], [Whether the benchmarks have LTTng-UST.])], [:])
AM_CONDITIONAL([HAVE_LTTNG_UST], [test -n "$LTTNG_UST_LIBS"])

dnl The tests compare with NVIDIA's headers where there are any; the product never needs them.
AC_ARG_WITH([cuda],
            [AS_HELP_STRING([--with-cuda=DIR], [CUDA toolkit that the tests compare with])],
            [], [with_cuda=${CUDA_HOME:-/usr/local/cuda}])
AC_SUBST([CUDA_HOME], [$with_cuda])
AS_IF([test -f "$with_cuda/include/cuda_occupancy.h"],
      [AC_SUBST([CUDA_CPPFLAGS], ["-isystem $with_cuda/include"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
