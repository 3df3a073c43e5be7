AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/tests $(DEPS_CFLAGS) \
	-DSYSCONFDIR='"$(sysconfdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
ARFLAGS = cr

bin_PROGRAMS = mousebench
mousebench_SOURCES = src/cli/main.c
mousebench_LDADD = libmousebench.a $(DEPS_LIBS)

# Everything but main(), so that tests link what ships.
noinst_LIBRARIES = libmousebench.a
libmousebench_a_SOURCES = \
	src/base/clock.c src/base/clock.h src/base/error.c src/base/error.h src/base/files.c \
	src/base/files.h src/base/i18n.h src/base/json.c src/base/json.h src/base/macros.h \
	src/base/memory.c src/base/memory.h src/base/random.c src/base/random.h src/base/text.c \
	src/base/text.h src/base/units.h \
	src/formats/recording.h \
	src/measure/analysis.c src/measure/analysis.h src/measure/device.h src/measure/frame.c \
	src/measure/frame.h src/measure/metrics.c src/measure/metrics.h src/measure/rate.c \
	src/measure/rate.h src/measure/rate_result.c src/measure/remarks.c src/measure/remarks.h \
	src/measure/report.h src/measure/result.c src/measure/result.h src/measure/stats.c \
	src/measure/stats.h src/measure/tally.c src/measure/tally.h src/measure/thresholds.c \
	src/measure/thresholds.h src/measure/windows.c src/measure/windows.h \
	src/store/archive.h src/store/chunk.h src/store/config.h src/store/profile.h src/store/recorder.h

dist_man_MANS = doc/mousebench.1 doc/mousebench.ini.5
dist_doc_DATA = README conf/mousebench.ini $(topics)
topics =

EXTRA_DIST =

# For every test program that does not say otherwise.
LDADD = tests/libsupport.a libmousebench.a $(DEPS_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS = tests/guest/scripted-mouse tests/guest/terminal
tests_guest_scripted_mouse_SOURCES = tests/guest/scripted_mouse.c
tests_guest_scripted_mouse_LDADD = $(mousebench_LDADD)
tests_guest_terminal_SOURCES = tests/guest/terminal.c
tests_guest_terminal_LDADD = $(mousebench_LDADD)

if HAVE_CMOCKA
check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/unit.c tests/support/unit.h
unit_tests =
check_PROGRAMS += $(unit_tests)
endif

check-local: $(bin_PROGRAMS) $(check_PROGRAMS)
	@BUILDDIR='$(abs_builddir)' TOP_SRCDIR='$(abs_srcdir)' UNIT_TESTS='$(unit_tests)' \
		$(srcdir)/tests/run $(TESTFLAGS)
