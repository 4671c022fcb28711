ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/client/include \
	-DKSTAT_VERSION='"$(PACKAGE_VERSION)"' -DSYSCONFDIR='"$(sysconfdir)"' -DSBINDIR='"$(sbindir)"' \
	$(UV_CFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS) $(JANSSON_CFLAGS) $(INIH_CFLAGS) $(ZLIB_CFLAGS) \
	$(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2

bin_PROGRAMS =
sbin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES = libcommon.a
check_PROGRAMS = $(unit_tests)
unit_tests =
cli_tests =
manuals =
CLEANFILES =
EXTRA_DIST = LICENSE README.md docs tests/cli/common.bash $(cli_tests) $(manuals:=.scd)

# ---- base and proto

libcommon_a_SOURCES = \
	base/arith.h \
	base/array.c base/array.h \
	base/buf.c base/buf.h \
	base/bytes.h \
	base/clock.h \
	base/dict.c base/dict.h \
	base/error.c base/error.h \
	base/hash.h \
	base/histogram.c base/histogram.h \
	base/idmap.c base/idmap.h \
	base/text.c base/text.h \
	proto/query.c proto/query.h \
	proto/record.c proto/record.h \
	proto/stats.c proto/stats.h \
	proto/wire.c proto/wire.h

include mk/client.am
include mk/gpu.am
include mk/daemon.am
include mk/ctl.am
include mk/import.am
include mk/project.am
include mk/driver.am
include mk/inject.am
include mk/run.am
include mk/hardware.am

# ---- Manual pages

if HAVE_SCDOC
man_MANS = $(manuals)
CLEANFILES += $(manuals)

$(manuals): $(manuals:=.scd)
	$(AM_V_GEN)$(MKDIR_P) man && $(SCDOC) <$(srcdir)/$@.scd >$@.tmp && mv $@.tmp $@
endif

# ---- Running the tests

# A unit test is tests/unit/NAME_test.c, and links with these unless it names its own.
LDADD = libcommon.a $(JANSSON_LIBS) $(CMOCKA_LIBS)

TESTS = $(unit_tests) $(cli_tests)
TEST_EXTENSIONS = .bats
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP KSTAT_BUILD='$(abs_builddir)';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap
