ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/client/include \
	-DKSTAT_VERSION='"$(PACKAGE_VERSION)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	-DSBINDIR='"$(sbindir)"' $(UV_CFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS) $(JANSSON_CFLAGS) \
	$(INIH_CFLAGS) $(ZLIB_CFLAGS) $(NCURSES_CFLAGS) $(SYSTEMD_CFLAGS) $(CMOCKA_CFLAGS) \
	$(MHD_CFLAGS) $(OPENSSL_CFLAGS) $(LTTNG_UST_CFLAGS) $(CURL_CFLAGS) -DPKGLIBDIR='"$(pkglibdir)"'
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2

# ---- What is built

bin_PROGRAMS = kstatctl
sbin_PROGRAMS = kstatd
dist_bin_SCRIPTS = scripts/kstat-certs
lib_LTLIBRARIES = libkstat.la
lib_LIBRARIES = libkstat.a
injectdir = $(pkglibdir)
inject_LTLIBRARIES = libkstat-inject.la
pkginclude_HEADERS = client/include/kstat/kstat.h client/include/kstat/cuda.h \
	client/include/kstat/occupancy.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = kstat.pc
manuals = man/kstat_occupancy.3 man/libkstat.3 man/kstatd.8 man/kstat-certs.1 man/kstatctl.1

noinst_PROGRAMS = examples/block_size examples/record examples/simulate examples/saxpy
noinst_LIBRARIES = libcommon.a libtls.a libgpu.a libdaemon.a libctl.a
noinst_LTLIBRARIES = libclient.la libdriver.la libwrappers.la

CLEANFILES = client/libkstat.o compile_flags.txt ctl/report/assets.c kstat.pc sql/migrations.c

# ---- Shared parts

cupti_sources = driver/cupti.c driver/cupti.h driver/cupti_search.c driver/cupti_search.h
libcommon_a_SOURCES = \
	base/address.c base/address.h \
	base/arenas.h \
	base/arith.h \
	base/array.c base/array.h \
	base/await.h \
	base/buf.c base/buf.h \
	base/bytes.h \
	base/clock.h \
	base/config_file.c base/config_file.h \
	base/dict.c base/dict.h \
	base/error.c base/error.h \
	base/hash.h \
	base/histogram.c base/histogram.h \
	base/idmap.c base/idmap.h \
	base/parse.c base/parse.h \
	base/parse_time.c base/parse_time.h \
	base/random.h \
	base/suggestion.c base/suggestion.h \
	base/text.c base/text.h \
	base/units.c base/units.h \
	demangler/child.c \
	demangler/demangler.c demangler/demangler.h \
	demangler/pipe.c demangler/pipe.h \
	proto/environment.h \
	proto/framing.h \
	proto/history.h \
	proto/packed.c proto/packed.h \
	proto/part.h \
	proto/query.c proto/query.h \
	proto/record.c proto/record.h \
	proto/sql.h \
	proto/stats.c proto/stats.h \
	proto/wire.c proto/wire.h \
	$(cupti_sources)

libtls_a_SOURCES = \
	tls/channel.c tls/channel.h \
	tls/context.c tls/context.h \
	tls/failure.c tls/failure.h

libgpu_a_SOURCES = \
	gpu/advice/advice.c gpu/advice/advice.h \
	gpu/advice/code.c gpu/advice/code.h \
	gpu/advice/gap.h \
	gpu/advice/grid_rules.c \
	gpu/advice/job_rules.c \
	gpu/advice/resource_rules.c \
	gpu/advice/rule.h \
	gpu/advice/traits.c gpu/advice/traits.h \
	gpu/advice/words.c gpu/advice/words.h \
	gpu/advice/workload.h \
	gpu/arch.c gpu/arch.h \
	gpu/collective.c gpu/collective.h \
	gpu/model.c gpu/model.h \
	gpu/occupancy.c gpu/occupancy.h \
	gpu/occupancy_refusal.c gpu/occupancy_refusal.h \
	gpu/occupancy_step.c gpu/occupancy_step.h \
	gpu/ptx/analysis.c gpu/ptx/analysis.h \
	gpu/ptx/arithmetic.c gpu/ptx/arithmetic.h \
	gpu/ptx/barrier/execute.c gpu/ptx/barrier/execute.h \
	gpu/ptx/barrier/launch.c gpu/ptx/barrier/launch.h \
	gpu/ptx/barrier/lookalike.c gpu/ptx/barrier/lookalike.h \
	gpu/ptx/barrier/memory.c gpu/ptx/barrier/memory.h \
	gpu/ptx/barrier/operation.c gpu/ptx/barrier/operation.h \
	gpu/ptx/barrier/program.c gpu/ptx/barrier/program.h \
	gpu/ptx/barrier/sample.c gpu/ptx/barrier/sample.h \
	gpu/ptx/barrier/suspects.c gpu/ptx/barrier/suspects.h \
	gpu/ptx/barrier/thread.c gpu/ptx/barrier/thread.h \
	gpu/ptx/barrier/trial.c gpu/ptx/barrier/trial.h \
	gpu/ptx/barrier/verdict.c gpu/ptx/barrier/verdict.h \
	gpu/ptx/bounds/access.c gpu/ptx/bounds/access.h \
	gpu/ptx/bounds/fate.c gpu/ptx/bounds/fate.h \
	gpu/ptx/bounds/launch.c gpu/ptx/bounds/launch.h \
	gpu/ptx/bounds/origins.c gpu/ptx/bounds/origins.h \
	gpu/ptx/bounds/overrun.c gpu/ptx/bounds/overrun.h \
	gpu/ptx/bounds/relevance.c gpu/ptx/bounds/relevance.h \
	gpu/ptx/bounds/slice.c gpu/ptx/bounds/slice.h \
	gpu/ptx/bounds/walk.c gpu/ptx/bounds/walk.h \
	gpu/ptx/checks.h \
	gpu/ptx/density.c \
	gpu/ptx/divergent_barrier.c \
	gpu/ptx/dominators.c gpu/ptx/dominators.h \
	gpu/ptx/findings.c gpu/ptx/findings.h \
	gpu/ptx/flow.c gpu/ptx/flow.h \
	gpu/ptx/formula.c gpu/ptx/formula.h \
	gpu/ptx/lexer.c gpu/ptx/lexer.h \
	gpu/ptx/liveness.c gpu/ptx/liveness.h \
	gpu/ptx/mix.c gpu/ptx/mix.h \
	gpu/ptx/mnemonic.c gpu/ptx/mnemonic.h \
	gpu/ptx/module.c gpu/ptx/module.h \
	gpu/ptx/parse.c gpu/ptx/parse.h \
	gpu/ptx/parse/body.c \
	gpu/ptx/parse/declaration.c \
	gpu/ptx/parse/expression.c \
	gpu/ptx/parse/instruction.c \
	gpu/ptx/parse/parser.c gpu/ptx/parse/parser.h \
	gpu/ptx/parse/scope.c \
	gpu/ptx/phis.c gpu/ptx/phis.h \
	gpu/ptx/registers.c gpu/ptx/registers.h \
	gpu/ptx/resources.c \
	gpu/ptx/shared.c gpu/ptx/shared.h \
	gpu/ptx/shared/layout.c gpu/ptx/shared/layout.h \
	gpu/ptx/shared/layout_debug.c \
	gpu/ptx/shared/users.c gpu/ptx/shared/users.h \
	gpu/ptx/shared_bounds.c \
	gpu/ptx/ssa.c gpu/ptx/ssa.h \
	gpu/ptx/subject.h \
	gpu/ptx/thresholds.h \
	gpu/ptx/unguarded_store.c

libdriver_la_SOURCES = driver/cuda.c driver/cuda.h driver/device.c driver/device.h

# ---- libkstat

# Its code, for the programs of this tree, for both installed libraries and for the injection.
libclient_la_CFLAGS = $(AM_CFLAGS) -fno-plt -fno-semantic-interposition
libclient_la_LIBADD = libdriver.la
libclient_la_SOURCES = \
	base/parse.c \
	client/bell.c client/bell.h \
	client/catalog.c client/catalog.h \
	client/channel.c client/channel.h \
	client/claim.c client/claim.h \
	client/client.c client/client.h \
	client/control.c \
	client/delivery.c client/delivery.h \
	client/handles.c client/handles.h \
	client/hot.h \
	client/label.h \
	client/lanes.c client/lanes.h \
	client/ledger.c client/ledger.h \
	client/lock.c client/lock.h \
	client/outbox.c client/outbox.h \
	client/pace.c client/pace.h \
	client/pool.c client/pool.h \
	client/recording.c \
	client/roster.c client/roster.h \
	client/sender.c client/sender.h \
	client/setup.c client/setup.h \
	client/source.c client/source.h \
	client/thread.c client/thread.h \
	proto/record.c \
	proto/wire.c

# The launch wrappers and the occupancy calls, which only the two installed libraries hold.
libwrappers_la_CFLAGS = $(libclient_la_CFLAGS)
libwrappers_la_SOURCES = \
	client/cuda/anchor.c client/cuda/anchor.h \
	client/cuda/function.c client/cuda/function.h \
	client/cuda/poller.c client/cuda/poller.h \
	client/cuda/session.c client/cuda/session.h \
	client/cuda/tracker.c client/cuda/tracker.h \
	client/cuda/watch.c client/cuda/watch.h \
	client/cuda/wrappers.c \
	client/occupancy.c \
	gpu/arch.c \
	gpu/model.c \
	gpu/occupancy.c

# It never unloads: its threads and its hooks for fork and thread exit would be left without code.
libkstat_la_SOURCES =
libkstat_la_LIBADD = libclient.la libwrappers.la
libkstat_la_LDFLAGS = -shared -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/client/libkstat.map
EXTRA_libkstat_la_DEPENDENCIES = client/libkstat.map

# The static library is one object in which only kstat_* is global, so that no inner name can clash
# with the program's. Link-time optimisation has its own symbol table, which has to go.
libkstat_a_SOURCES =
libkstat_a_LIBADD = client/libkstat.o

client/libkstat.o: libclient.la libwrappers.la
	$(AM_V_GEN)$(CC) -r -nostdlib -fno-lto -o $@.tmp -Wl,--whole-archive .libs/libclient.a \
		.libs/libwrappers.a && \
	$(OBJCOPY) --wildcard --keep-global-symbol='kstat_*' --remove-section='.gnu.*lto_*' \
		$@.tmp $@ && rm $@.tmp

kstat.pc: client/kstat.pc.in Makefile
	$(AM_V_GEN)$(SED) -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@version[@]|$(PACKAGE_VERSION)|' \
		$(srcdir)/client/kstat.pc.in >$@

# ---- The injection

libkstat_inject_la_SOURCES = \
	base/error.c \
	base/parse_time.c \
	client/inject/buffers.c client/inject/buffers.h \
	client/inject/claim.c \
	client/inject/imports.c client/inject/imports.h \
	client/inject/main.c \
	client/inject/records.c client/inject/records.h \
	client/inject/session.c client/inject/session.h \
	client/inject/settings.c client/inject/settings.h \
	client/inject/tenure.c client/inject/tenure.h \
	client/inject/tracer.c client/inject/tracer.h \
	driver/cupti_records.h \
	$(cupti_sources)
libkstat_inject_la_CFLAGS = $(libclient_la_CFLAGS)
libkstat_inject_la_LIBADD = libclient.la
libkstat_inject_la_LDFLAGS = -module -shared -avoid-version -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/client/inject/inject.map
EXTRA_libkstat_inject_la_DEPENDENCIES = client/inject/inject.map

# ---- kstatd

clickhousedir = $(pkgdatadir)/clickhouse
dist_clickhouse_DATA = \
	sql/clickhouse/README.md \
	sql/clickhouse/kernel_by_day.sql \
	sql/clickhouse/low_occupancy.sql \
	sql/clickhouse/schema.sql \
	sql/clickhouse/slow_gpus.sql \
	sql/clickhouse/top_kernels.sql

migrations = sql/001-schema.sql

sql/migrations.c: sql/embed.awk $(migrations)
	$(AM_V_GEN)$(MKDIR_P) sql && (cd $(srcdir) && $(AWK) -f sql/embed.awk $(migrations)) >$@.tmp && \
		mv $@.tmp $@

nodist_libdaemon_a_SOURCES = sql/migrations.c
libdaemon_a_SOURCES = \
	daemon/budget.h \
	daemon/chore.h \
	daemon/clock_watch.c daemon/clock_watch.h \
	daemon/connection.c daemon/connection.h \
	daemon/endpoint.c daemon/endpoint.h \
	daemon/environment.c daemon/environment.h \
	daemon/faults.c daemon/faults.h \
	daemon/listener.c daemon/listener.h \
	daemon/log.c daemon/log.h \
	daemon/mailbox.c daemon/mailbox.h \
	daemon/memory.c daemon/memory.h \
	daemon/notify.c daemon/notify.h \
	daemon/origin.c daemon/origin.h \
	daemon/parts.c daemon/parts.h \
	daemon/procfs.c daemon/procfs.h \
	daemon/recovery.c daemon/recovery.h \
	daemon/refusals.c daemon/refusals.h \
	daemon/remote/credentials.c daemon/remote/credentials.h \
	daemon/remote/gateway.c daemon/remote/gateway.h \
	daemon/remote/holder.c daemon/remote/holder.h \
	daemon/remote/session.c daemon/remote/session.h \
	daemon/service.c daemon/service.h \
	daemon/setting.c daemon/setting.h \
	daemon/settings.c daemon/settings.h \
	daemon/signals.c daemon/signals.h \
	daemon/task.c daemon/task.h \
	daemon/transfer.c daemon/transfer.h \
	daemon/export/chrome.c \
	daemon/export/chrome_tracks.c daemon/export/chrome_tracks.h \
	daemon/export/columns.c daemon/export/columns.h \
	daemon/export/csv.c \
	daemon/export/export.c daemon/export/export.h \
	daemon/export/format.h \
	daemon/export/json.c \
	daemon/export/layout.c daemon/export/layout.h \
	daemon/export/timeline.c daemon/export/timeline.h \
	daemon/export/value.c daemon/export/value.h \
	daemon/history/decoded.c \
	daemon/history/members.c daemon/history/members.h \
	daemon/history/rolled.c \
	daemon/history/strip.c daemon/history/strip.h \
	daemon/ingest/attribution.c daemon/ingest/attribution.h \
	daemon/ingest/ingest.c daemon/ingest/ingest.h \
	daemon/ingest/naming.c daemon/ingest/naming.h \
	daemon/probe/probe.c daemon/probe/probe.h \
	daemon/publish/clickhouse.c daemon/publish/clickhouse.h \
	daemon/publish/clickhouse_batch.c daemon/publish/clickhouse_batch.h \
	daemon/publish/clickhouse_counts.c daemon/publish/clickhouse_counts.h \
	daemon/publish/clickhouse_courier.c daemon/publish/clickhouse_courier.h \
	daemon/publish/clickhouse_http.c daemon/publish/clickhouse_http.h \
	daemon/publish/clickhouse_rows.c daemon/publish/clickhouse_rows.h \
	daemon/publish/clickhouse_target.c daemon/publish/clickhouse_target.h \
	daemon/publish/gzip.c daemon/publish/gzip.h \
	daemon/publish/libcurl.c daemon/publish/libcurl.h \
	daemon/publish/library.c daemon/publish/library.h \
	daemon/publish/metrics/activity.c daemon/publish/metrics/activity.h \
	daemon/publish/metrics/activity_show.c \
	daemon/publish/metrics/busy_union.c daemon/publish/metrics/busy_union.h \
	daemon/publish/metrics/census.c daemon/publish/metrics/census.h \
	daemon/publish/metrics/exposition.c daemon/publish/metrics/exposition.h \
	daemon/publish/metrics/facts.c daemon/publish/metrics/facts.h \
	daemon/publish/metrics/health.c daemon/publish/metrics/health.h \
	daemon/publish/metrics/holder.c daemon/publish/metrics/holder.h \
	daemon/publish/metrics/hottest.c daemon/publish/metrics/hottest.h \
	daemon/publish/metrics/http.c daemon/publish/metrics/http.h \
	daemon/publish/metrics/ingest_queue.c daemon/publish/metrics/ingest_queue.h \
	daemon/publish/metrics/libmhd.c daemon/publish/metrics/libmhd.h \
	daemon/publish/metrics/meter.c daemon/publish/metrics/meter.h \
	daemon/publish/metrics/metrics.c daemon/publish/metrics/metrics.h \
	daemon/publish/metrics/podium.c daemon/publish/metrics/podium.h \
	daemon/publish/metrics/sums.h \
	daemon/query/admins.c daemon/query/admins.h \
	daemon/query/answer.c daemon/query/answer.h \
	daemon/query/backup.c \
	daemon/query/collectives.c \
	daemon/query/coverage.c daemon/query/coverage.h \
	daemon/query/cursors.c daemon/query/cursors.h \
	daemon/query/extents.c \
	daemon/query/gaps.c \
	daemon/query/gaps_pass.c daemon/query/gaps_pass.h \
	daemon/query/gpus.c \
	daemon/query/history.c \
	daemon/query/identity.c daemon/query/identity.h \
	daemon/query/jobs.c \
	daemon/query/kernels.c \
	daemon/query/last.c \
	daemon/query/launches.c \
	daemon/query/life.c daemon/query/life.h \
	daemon/query/measure.c daemon/query/measure.h \
	daemon/query/mention.c daemon/query/mention.h \
	daemon/query/pager.c daemon/query/pager.h \
	daemon/query/pause.c \
	daemon/query/processes.c \
	daemon/query/purge.c \
	daemon/query/ranks.c \
	daemon/query/reply.c daemon/query/reply.h \
	daemon/query/roles.c daemon/query/roles.h \
	daemon/query/server.c daemon/query/server.h \
	daemon/query/shape.c daemon/query/shape.h \
	daemon/query/sql.c \
	daemon/query/status.c \
	daemon/query/swarms.c \
	daemon/query/turns.c daemon/query/turns.h \
	daemon/query/values.c daemon/query/values.h \
	daemon/query/work.c daemon/query/work.h \
	daemon/sql/column.c daemon/sql/column.h \
	daemon/sql/functions.c daemon/sql/functions.h \
	daemon/sql/heap.c daemon/sql/heap.h \
	daemon/sql/holes.c \
	daemon/sql/launches.c \
	daemon/sql/minutes.c \
	daemon/sql/narrowing.c daemon/sql/narrowing.h \
	daemon/sql/sandbox.c daemon/sql/sandbox.h \
	daemon/sql/session.h \
	daemon/sql/spill.c daemon/sql/spill.h \
	daemon/sql/statement.c daemon/sql/statement.h \
	daemon/sql/sums.c \
	daemon/sql/table.c daemon/sql/table.h \
	daemon/sql/view.h \
	daemon/store/age.c daemon/store/age.h \
	daemon/store/aggregate.c daemon/store/aggregate.h \
	daemon/store/allowance.c daemon/store/allowance.h \
	daemon/store/append.c daemon/store/append.h \
	daemon/store/aside.c daemon/store/aside.h \
	daemon/store/backup.c daemon/store/backup.h \
	daemon/store/blinds.c daemon/store/blinds.h \
	daemon/store/bounds.c daemon/store/bounds.h \
	daemon/store/busy.c daemon/store/busy.h \
	daemon/store/busy_keep.c \
	daemon/store/busy_walk.c daemon/store/busy_walk.h \
	daemon/store/catalog.c daemon/store/catalog.h \
	daemon/store/cell_walk.c daemon/store/cell_walk.h \
	daemon/store/cells.c daemon/store/cells.h \
	daemon/store/chunk.c daemon/store/chunk.h \
	daemon/store/chunk_column.c daemon/store/chunk_column.h \
	daemon/store/chunk_decode.c daemon/store/chunk_encode.c daemon/store/chunk_model.h \
	daemon/store/damage.c daemon/store/damage.h \
	daemon/store/db.c daemon/store/db.h \
	daemon/store/definitions.c daemon/store/definitions.h \
	daemon/store/durability.c daemon/store/durability.h \
	daemon/store/editor.c daemon/store/editor.h \
	daemon/store/entity.h \
	daemon/store/entries.c daemon/store/entries.h \
	daemon/store/expiry.c daemon/store/expiry.h \
	daemon/store/handles.c daemon/store/handles.h \
	daemon/store/hole_numbers.h \
	daemon/store/hourly.c daemon/store/hourly.h \
	daemon/store/identity.c daemon/store/identity.h \
	daemon/store/idle.c daemon/store/idle.h \
	daemon/store/merge.c daemon/store/merge.h \
	daemon/store/misdated.c daemon/store/misdated.h \
	daemon/store/names.c daemon/store/names.h \
	daemon/store/orders.c daemon/store/orders.h \
	daemon/store/pack.c daemon/store/pack.h \
	daemon/store/page_sink.c daemon/store/page_sink.h \
	daemon/store/playback.c daemon/store/playback.h \
	daemon/store/process_row.c daemon/store/process_row.h \
	daemon/store/producers.c daemon/store/producers.h \
	daemon/store/purge.c daemon/store/purge.h \
	daemon/store/purge_hour.c daemon/store/purge_hour.h \
	daemon/store/reach.c daemon/store/reach.h \
	daemon/store/reader.c daemon/store/reader.h \
	daemon/store/receipt.c daemon/store/receipt.h \
	daemon/store/removal.c daemon/store/removal.h \
	daemon/store/retention_age.c daemon/store/retention.h \
	daemon/store/retention_room.c \
	daemon/store/rollup.c daemon/store/rollup.h \
	daemon/store/room.c daemon/store/room.h \
	daemon/store/sample.c daemon/store/sample.h \
	daemon/store/scan.c daemon/store/scan.h \
	daemon/store/schema.c daemon/store/schema.h \
	daemon/store/segment.c daemon/store/segment.h \
	daemon/store/selection.c daemon/store/selection.h \
	daemon/store/shed.c daemon/store/shed.h \
	daemon/store/space.c daemon/store/space.h \
	daemon/store/store.c daemon/store/store.h \
	daemon/store/store_state.h \
	daemon/store/store_unattended.c \
	daemon/store/stretch.c daemon/store/stretch.h \
	daemon/store/tail.c daemon/store/tail.h \
	daemon/store/tally.c daemon/store/tally.h \
	daemon/store/theoretical.c daemon/store/theoretical.h \
	daemon/store/transaction.c daemon/store/transaction.h \
	daemon/store/unsent.c daemon/store/unsent.h \
	daemon/store/upkeep.c daemon/store/upkeep.h \
	daemon/store/wal.c daemon/store/wal.h \
	daemon/store/window.h \
	daemon/store/writer.c daemon/store/writer.h \
	daemon/store/writer_call.c \
	driver/survey.c driver/survey.h

daemon_libs = libdaemon.a libdriver.la libgpu.a libtls.a libcommon.a $(UV_LIBS) $(NNG_LIBS) \
	$(OPENSSL_LIBS) $(SQLITE_LIBS) $(ZSTD_LIBS) $(JANSSON_LIBS) $(INIH_LIBS) $(SYSTEMD_LIBS) \
	$(ZLIB_LIBS) $(DEMANGLE_LIBS) -ldl -lm
kstatd_SOURCES = daemon/main.c
kstatd_LDADD = $(daemon_libs)

# ---- kstatctl

page_assets = ctl/report/page.css ctl/report/page.js

ctl/report/assets.c: ctl/report/embed.awk $(page_assets)
	$(AM_V_GEN)$(MKDIR_P) ctl/report && \
		(cd $(srcdir) && $(AWK) -f ctl/report/embed.awk $(page_assets)) >$@.tmp && mv $@.tmp $@

nodist_libctl_a_SOURCES = ctl/report/assets.c
libctl_a_SOURCES = \
	ctl/arguments.c ctl/arguments.h \
	ctl/capture.c ctl/capture.h \
	ctl/child.c ctl/child.h \
	ctl/command.c ctl/command.h \
	ctl/extent.c ctl/extent.h \
	ctl/filter_words.c ctl/filter_words.h \
	ctl/help.c ctl/help.h \
	ctl/inventory.c ctl/inventory.h \
	ctl/invocation.c ctl/invocation.h \
	ctl/kernel_order.c ctl/kernel_order.h \
	ctl/kernel_totals.c ctl/kernel_totals.h \
	ctl/listing.c ctl/listing.h \
	ctl/locate.c ctl/locate.h \
	ctl/nearby.c ctl/nearby.h \
	ctl/option_value.c ctl/option_value.h \
	ctl/options.c ctl/options.h \
	ctl/question.c ctl/question.h \
	ctl/scratch.c ctl/scratch.h \
	ctl/summary.c ctl/summary.h \
	ctl/user_names.c ctl/user_names.h \
	ctl/advice/findings.c ctl/advice/findings.h \
	ctl/advice/gather.c ctl/advice/gather.h \
	ctl/advice/matching.c ctl/advice/matching.h \
	ctl/advice/prose.c ctl/advice/prose.h \
	ctl/advice/remarks.c ctl/advice/remarks.h \
	ctl/commands/advise.c \
	ctl/commands/backup.c \
	ctl/commands/diff.c \
	ctl/commands/doctor.c \
	ctl/commands/export.c \
	ctl/commands/gaps.c \
	ctl/commands/gpus.c \
	ctl/commands/history.c \
	ctl/commands/import.c \
	ctl/commands/jobs.c \
	ctl/commands/kernels.c ctl/commands/kernels.h \
	ctl/commands/last.c \
	ctl/commands/launches.c \
	ctl/commands/occupancy.c \
	ctl/commands/pause.c \
	ctl/commands/processes.c \
	ctl/commands/ptx.c \
	ctl/commands/purge.c \
	ctl/commands/report.c \
	ctl/commands/run.c \
	ctl/commands/sql.c \
	ctl/commands/status.c \
	ctl/commands/stragglers.c \
	ctl/commands/summary.c \
	ctl/commands/top.c \
	ctl/diff/change.c ctl/diff/change.h \
	ctl/diff/comparison.c ctl/diff/comparison.h \
	ctl/diff/gate.c ctl/diff/gate.h \
	ctl/diff/gather.c ctl/diff/gather.h \
	ctl/diff/noise.c ctl/diff/noise.h \
	ctl/diff/pairs.c ctl/diff/pairs.h \
	ctl/diff/prose.c ctl/diff/prose.h \
	ctl/diff/request.c ctl/diff/request.h \
	ctl/diff/rows.c ctl/diff/rows.h \
	ctl/diff/scale.c ctl/diff/scale.h \
	ctl/diff/side.c ctl/diff/side.h \
	ctl/diff/spelling.c ctl/diff/spelling.h \
	ctl/diff/strata.c ctl/diff/strata.h \
	ctl/diff/words.c ctl/diff/words.h \
	ctl/doctor/checks.h \
	ctl/doctor/gpu.c \
	ctl/doctor/service.c \
	ctl/doctor/trials.c ctl/doctor/trials.h \
	ctl/gaps/idleness.c ctl/gaps/idleness.h \
	ctl/history/axis.c ctl/history/axis.h \
	ctl/history/chart.c ctl/history/chart.h \
	ctl/history/figure.c ctl/history/figure.h \
	ctl/history/merge.c ctl/history/merge.h \
	ctl/history/series.c ctl/history/series.h \
	ctl/history/shift.c ctl/history/shift.h \
	ctl/history/step.c ctl/history/step.h \
	ctl/history/text.c ctl/history/text.h \
	ctl/import/chrome_event.c ctl/import/chrome_event.h \
	ctl/import/clip.c ctl/import/clip.h \
	ctl/import/csv.c ctl/import/csv.h \
	ctl/import/csv_header.c ctl/import/csv_header.h \
	ctl/import/database.c ctl/import/database.h \
	ctl/import/database_vfs.c ctl/import/database_vfs.h \
	ctl/import/decimal.c ctl/import/decimal.h \
	ctl/import/draft.c ctl/import/draft.h \
	ctl/import/draft_launch.c \
	ctl/import/draft_track.c \
	ctl/import/field.c ctl/import/field.h \
	ctl/import/foreign.c ctl/import/foreign.h \
	ctl/import/format_chrome.c \
	ctl/import/format_csv.c \
	ctl/import/format_json.c \
	ctl/import/format_ncu.c \
	ctl/import/format_nsys.c \
	ctl/import/format_rocprof.c \
	ctl/import/kineto.c ctl/import/kineto.h \
	ctl/import/nsys_target.c ctl/import/nsys_target.h \
	ctl/import/numeral.c ctl/import/numeral.h \
	ctl/import/paths.c ctl/import/paths.h \
	ctl/import/ranks.c ctl/import/ranks.h \
	ctl/import/reading.c ctl/import/reading.h \
	ctl/import/recording.c ctl/import/recording.h \
	ctl/import/replay.c ctl/import/replay.h \
	ctl/import/rocprof_agents.c ctl/import/rocprof_agents.h \
	ctl/import/rows.c ctl/import/rows.h \
	ctl/import/sheet.c ctl/import/sheet.h \
	ctl/import/spool.c ctl/import/spool.h \
	ctl/import/tokenizer.c ctl/import/tokenizer.h \
	ctl/import/tokenizer_string.c \
	ctl/input/folder.c ctl/input/folder.h \
	ctl/input/input.c ctl/input/input.h \
	ctl/input/unicode.h \
	ctl/last/counts.c \
	ctl/last/oddities.c \
	ctl/last/standing.c ctl/last/standing.h \
	ctl/last/verdict.c ctl/last/verdict.h \
	ctl/nodes/clocks.c ctl/nodes/clocks.h \
	ctl/nodes/crew.c ctl/nodes/crew.h \
	ctl/nodes/dial.c ctl/nodes/dial.h \
	ctl/nodes/fleet.c ctl/nodes/fleet.h \
	ctl/nodes/hold.c ctl/nodes/hold.h \
	ctl/nodes/hostlist.c ctl/nodes/hostlist.h \
	ctl/nodes/interleave.c ctl/nodes/interleave.h \
	ctl/nodes/member.c ctl/nodes/member.h \
	ctl/nodes/options.c ctl/nodes/options.h \
	ctl/occupancy/arch_file.c ctl/occupancy/arch_file.h \
	ctl/occupancy/plan.c ctl/occupancy/plan.h \
	ctl/occupancy/recorded.c ctl/occupancy/recorded.h \
	ctl/occupancy/report.c ctl/occupancy/report.h \
	ctl/occupancy/request.c ctl/occupancy/request.h \
	ctl/occupancy/rows.c ctl/occupancy/rows.h \
	ctl/occupancy/sweep.c ctl/occupancy/sweep.h \
	ctl/occupancy/target.c ctl/occupancy/target.h \
	ctl/output/absence.c ctl/output/absence.h \
	ctl/output/column.h \
	ctl/output/coverage.c ctl/output/coverage.h \
	ctl/output/curve.c ctl/output/curve.h \
	ctl/output/cxx_name.c ctl/output/cxx_name.h \
	ctl/output/destination.c ctl/output/destination.h \
	ctl/output/exact.c ctl/output/exact.h \
	ctl/output/grid.c ctl/output/grid.h \
	ctl/output/kernel_name.c ctl/output/kernel_name.h \
	ctl/output/order.c ctl/output/order.h \
	ctl/output/outfile.c ctl/output/outfile.h \
	ctl/output/progress.c ctl/output/progress.h \
	ctl/output/rank_list.c ctl/output/rank_list.h \
	ctl/output/row.c ctl/output/row.h \
	ctl/output/sentences.c ctl/output/sentences.h \
	ctl/output/stream.c ctl/output/stream.h \
	ctl/output/table.c ctl/output/table.h \
	ctl/output/temporary.c ctl/output/temporary.h \
	ctl/output/terminal.c ctl/output/terminal.h \
	ctl/output/units.c ctl/output/units.h \
	ctl/ptx/card.c ctl/ptx/card.h \
	ctl/ptx/convert.c ctl/ptx/convert.h \
	ctl/ptx/ptxas.c ctl/ptx/ptxas.h \
	ctl/ptx/reader.c ctl/ptx/reader.h \
	ctl/ptx/reading.c ctl/ptx/reading.h \
	ctl/ptx/request.c ctl/ptx/request.h \
	ctl/ptx/results.c ctl/ptx/results.h \
	ctl/ptx/rows.c ctl/ptx/rows.h \
	ctl/ptx/sections.c ctl/ptx/sections.h \
	ctl/ptx/text.c ctl/ptx/text.h \
	ctl/ptx/tool.c ctl/ptx/tool.h \
	ctl/report/advice.c \
	ctl/report/busy.c \
	ctl/report/chart.c ctl/report/chart.h \
	ctl/report/data.c ctl/report/data.h \
	ctl/report/html.c ctl/report/html.h \
	ctl/report/kernel_rows.c ctl/report/kernel_rows.h \
	ctl/report/kernels.c \
	ctl/report/overview.c \
	ctl/report/page.c ctl/report/page.h \
	ctl/report/ranks.c \
	ctl/report/report.c ctl/report/report.h \
	ctl/report/sections.h \
	ctl/report/selection.c \
	ctl/report/timeline.c ctl/report/timeline.h \
	ctl/run/members.c \
	ctl/run/program.c ctl/run/program.h \
	ctl/run/report.c \
	ctl/run/run.h \
	ctl/run/witness.c ctl/run/witness.h \
	ctl/service/link.c ctl/service/link.h \
	ctl/service/page.c ctl/service/page.h \
	ctl/service/private.c ctl/service/private.h \
	ctl/service/service.c ctl/service/service.h \
	ctl/sql/columns.c ctl/sql/columns.h \
	ctl/sql/text.c ctl/sql/text.h \
	ctl/stragglers/align.c ctl/stragglers/align.h \
	ctl/stragglers/finding.c ctl/stragglers/finding.h \
	ctl/stragglers/fit.c ctl/stragglers/fit.h \
	ctl/stragglers/gather.c ctl/stragglers/gather.h \
	ctl/stragglers/groups.c ctl/stragglers/groups.h \
	ctl/stragglers/guess.c ctl/stragglers/guess.h \
	ctl/stragglers/lateness.c ctl/stragglers/lateness.h \
	ctl/stragglers/member.h \
	ctl/stragglers/speed.c ctl/stragglers/speed.h \
	ctl/stragglers/stragglers.c ctl/stragglers/stragglers.h \
	ctl/stragglers/verdict.c ctl/stragglers/verdict.h \
	ctl/top/canvas.c ctl/top/canvas.h \
	ctl/top/derived.c ctl/top/derived.h \
	ctl/top/detail.c \
	ctl/top/durations.c ctl/top/durations.h \
	ctl/top/feed.c ctl/top/feed.h \
	ctl/top/fields.c ctl/top/fields.h \
	ctl/top/frame.c ctl/top/frame.h \
	ctl/top/glyphs.c ctl/top/glyphs.h \
	ctl/top/keys.c ctl/top/keys.h \
	ctl/top/listing.c ctl/top/listing.h \
	ctl/top/once.c ctl/top/once.h \
	ctl/top/overview.c \
	ctl/top/pane.c ctl/top/pane.h \
	ctl/top/rejoin.c ctl/top/rejoin.h \
	ctl/top/sample.c ctl/top/sample.h \
	ctl/top/sampler.c ctl/top/sampler.h \
	ctl/top/screen.c ctl/top/screen.h \
	ctl/top/subject.c ctl/top/subject.h \
	ctl/top/trend.c ctl/top/trend.h \
	ctl/top/view.c ctl/top/view.h \
	ctl/top/words.c ctl/top/words.h \
	driver/survey.c driver/survey.h

kstatctl_SOURCES = ctl/main.c
kstatctl_LDADD = libctl.a libgpu.a libtls.a libclient.la libcommon.a $(NNG_LIBS) $(JANSSON_LIBS) \
	$(OPENSSL_LIBS) $(ZSTD_LIBS) $(INIH_LIBS) $(SQLITE_LIBS) $(ZLIB_LIBS) $(NCURSES_LIBS) \
	$(DEMANGLE_LIBS) -ldl -lm

# ---- Examples and manual pages

examples_block_size_LDADD = libkstat.la
examples_record_LDADD = libkstat.la
examples_simulate_LDADD = libkstat.la
examples_saxpy_LDADD = libkstat.la

# A release holds the pages ready-made, so only a clone needs scdoc.
if HAVE_MANUALS
man_MANS = $(manuals)
endif

if HAVE_SCDOC
CLEANFILES += $(manuals)

$(manuals): $(manuals:=.scd)
	$(AM_V_GEN)$(MKDIR_P) man && $(SCDOC) <$(srcdir)/$@.scd >$@.tmp && mv $@.tmp $@
else
$(manuals):
	@echo 'scdoc is needed to make $@: install it, and run configure again' >&2; exit 1
endif

# ---- The service's files, the documentation and bash completion

# Below the prefix, and not where pkg-config would say, so that any user can install.
systemdunitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
bashcompletiondir = $(datadir)/bash-completion/completions

installed_config = $(DESTDIR)$(sysconfdir)/kstat/kstatd.conf
pristine_config = $(DESTDIR)$(pkgdatadir)/kstatd.conf
config_is_unedited = { test ! -h '$(installed_config)' && \
	cmp -s '$(installed_config)' '$(pristine_config)'; }

.PHONY: install-completion install-config install-docs install-unit
install-data-local: install-completion install-config install-docs install-unit

# Without libsystemd kstatd never says that it is ready, and systemd would kill it for that.
install-unit:
	$(MKDIR_P) '$(DESTDIR)$(systemdunitdir)' '$(DESTDIR)$(sysusersdir)'
	rm -f '$(DESTDIR)$(systemdunitdir)/kstatd.service'
	mute='s/^Type=notify/Type=exec/; /^WatchdogSec=/d'; \
	! grep -q 'define HAVE_LIBSYSTEMD' config.h || mute=; \
	$(SED) -e 's|=/usr/sbin/|=$(sbindir)/|' -e 's|:/usr/share/doc/kstat/|:$(docdir)/|' -e "$$mute" \
		$(srcdir)/systemd/kstatd.service >'$(DESTDIR)$(systemdunitdir)/kstatd.service'
	chmod 644 '$(DESTDIR)$(systemdunitdir)/kstatd.service'
	$(INSTALL_DATA) $(srcdir)/systemd/kstat.sysusers '$(DESTDIR)$(sysusersdir)/kstat.conf'

# The pristine copy tells a later install or uninstall whether the configuration was edited.
install-config:
	$(MKDIR_P) '$(DESTDIR)$(sysconfdir)/kstat' '$(DESTDIR)$(pkgdatadir)'
	@if { test -e '$(installed_config)' || test -h '$(installed_config)'; } && \
		! $(config_is_unedited); then \
		echo 'keeping the edited $(installed_config); the defaults are in $(pristine_config)'; \
	else \
		$(INSTALL_DATA) $(srcdir)/systemd/kstatd.conf '$(installed_config)'; \
	fi
	$(INSTALL_DATA) $(srcdir)/systemd/kstatd.conf '$(pristine_config)'

monitoringdir = $(docdir)/monitoring
dist_monitoring_DATA = monitoring/dashboard.json monitoring/prometheus.yml monitoring/rules.yml \
	monitoring/rules_test.yml

install-docs:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/images'
	$(INSTALL_DATA) $(srcdir)/docs/*.md '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/docs/images/*.png '$(DESTDIR)$(docdir)/images'

install-completion:
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)'
	$(INSTALL_DATA) $(srcdir)/completion/kstat.bash '$(DESTDIR)$(bashcompletiondir)/kstatctl'
	ln -sf kstatctl '$(DESTDIR)$(bashcompletiondir)/kstatd'

installcheck-local:
	'$(DESTDIR)$(sbindir)/kstatd' --check-config --config '$(installed_config)'
	'$(DESTDIR)$(bindir)/kstatctl' --version
	test -s '$(DESTDIR)$(injectdir)/libkstat-inject.so'
	test -s '$(DESTDIR)$(systemdunitdir)/kstatd.service'
	test -s '$(DESTDIR)$(bashcompletiondir)/kstatd'
	test -s '$(DESTDIR)$(mandir)/man8/kstatd.8'

uninstall-local:
	@if $(config_is_unedited); then \
		rm '$(installed_config)'; \
	elif test -e '$(installed_config)'; then \
		echo 'keeping the edited $(installed_config)'; \
	fi
	rm -f '$(pristine_config)' '$(DESTDIR)$(systemdunitdir)/kstatd.service' \
		'$(DESTDIR)$(sysusersdir)/kstat.conf' '$(DESTDIR)$(bashcompletiondir)/kstatctl' \
		'$(DESTDIR)$(bashcompletiondir)/kstatd'
	for file in $(srcdir)/docs/*.md $(srcdir)/docs/images/*.png; do \
		rm -f '$(DESTDIR)$(docdir)'/"$${file##*/docs/}"; \
	done

# Once libtool and automake have taken their files away, kstat's own folders go if they are empty.
uninstall-hook:
	@rmdir '$(DESTDIR)$(clickhousedir)' 2>/dev/null || true
	@rmdir '$(DESTDIR)$(sysconfdir)/kstat' '$(DESTDIR)$(pkgdatadir)' '$(DESTDIR)$(docdir)/images' \
		'$(DESTDIR)$(monitoringdir)' '$(DESTDIR)$(docdir)' '$(DESTDIR)$(injectdir)' \
		'$(DESTDIR)$(pkgincludedir)' 2>/dev/null || true

# ---- Tests

TESTS = $(unit_tests) $(cli_tests)
TEST_EXTENSIONS = .bats
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP KSTAT_BUILD='$(abs_builddir)';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/unit/tap.sh $(srcdir)/tests/watch.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = $(srcdir)/tests/watch.sh bats --tap

cli_tests = \
	tests/cli/access.bats \
	tests/cli/advise.bats \
	tests/cli/advise_corpus.bats \
	tests/cli/advise_ptx.bats \
	tests/cli/attribution.bats \
	tests/cli/backup.bats \
	tests/cli/bench.bats \
	tests/cli/clickhouse_link.bats \
	tests/cli/clickhouse_once.bats \
	tests/cli/clickhouse_queries.bats \
	tests/cli/client.bats \
	tests/cli/client_cuda.bats \
	tests/cli/client_cuda_life.bats \
	tests/cli/client_inject.bats \
	tests/cli/client_inject_control.bats \
	tests/cli/client_install.bats \
	tests/cli/client_outage.bats \
	tests/cli/client_process.bats \
	tests/cli/clock.bats \
	tests/cli/compatibility.bats \
	tests/cli/completion.bats \
	tests/cli/corpus.bats \
	tests/cli/crash.bats \
	tests/cli/ctl_connection.bats \
	tests/cli/ctl_export.bats \
	tests/cli/ctl_queries.bats \
	tests/cli/ctl_tables.bats \
	tests/cli/ctl_usage.bats \
	tests/cli/cuda_users.bats \
	tests/cli/daemon_config.bats \
	tests/cli/daemon_ingest.bats \
	tests/cli/daemon_life.bats \
	tests/cli/daemon_limits.bats \
	tests/cli/daemon_probe.bats \
	tests/cli/daemon_query.bats \
	tests/cli/daemon_sync.bats \
	tests/cli/daemon_systemd.bats \
	tests/cli/damage.bats \
	tests/cli/demo.bats \
	tests/cli/diff.bats \
	tests/cli/disk_faults.bats \
	tests/cli/doctor.bats \
	tests/cli/formats.bats \
	tests/cli/gaps.bats \
	tests/cli/gpu_bundle.bats \
	tests/cli/history.bats \
	tests/cli/import.bats \
	tests/cli/import_exports.bats \
	tests/cli/import_foreign.bats \
	tests/cli/import_kineto.bats \
	tests/cli/import_ncu.bats \
	tests/cli/import_nsys.bats \
	tests/cli/import_rocprof.bats \
	tests/cli/inject_setup.bats \
	tests/cli/install.bats \
	tests/cli/last.bats \
	tests/cli/metrics.bats \
	tests/cli/metrics_http.bats \
	tests/cli/monitoring.bats \
	tests/cli/layout.bats \
	tests/cli/nearby.bats \
	tests/cli/nodes.bats \
	tests/cli/nodes_faults.bats \
	tests/cli/nodes_tls.bats \
	tests/cli/occupancy.bats \
	tests/cli/occupancy_sources.bats \
	tests/cli/pause.bats \
	tests/cli/ptx_barriers.bats \
	tests/cli/ptx_bounds.bats \
	tests/cli/ptx_corpus.bats \
	tests/cli/ptx_inputs.bats \
	tests/cli/ptx_output.bats \
	tests/cli/ptx_tools.bats \
	tests/cli/purge.bats \
	tests/cli/report.bats \
	tests/cli/report_browser.bats \
	tests/cli/report_limits.bats \
	tests/cli/report_nodes.bats \
	tests/cli/retention.bats \
	tests/cli/run_process.bats \
	tests/cli/run_report.bats \
	tests/cli/setup.bats \
	tests/cli/soak.bats \
	tests/cli/sql_limits.bats \
	tests/cli/sql_narrowing.bats \
	tests/cli/sql_views.bats \
	tests/cli/standin_cuda.bats \
	tests/cli/stragglers.bats \
	tests/cli/top_life.bats \
	tests/cli/top_nodes.bats \
	tests/cli/top_once.bats \
	tests/cli/top_screen.bats \
	tests/cli/watch.bats

unit_tests = \
	tests/unit/abi_test \
	tests/unit/advice_traits_test \
	tests/unit/buf_test \
	tests/unit/bytes_test \
	tests/unit/clickhouse_batch_test \
	tests/unit/client_bounds_test \
	tests/unit/client_calls_test \
	tests/unit/client_delivery_test \
	tests/unit/client_memory_test \
	tests/unit/collective_test \
	tests/unit/csv_test \
	tests/unit/cuda_oracle_test \
	tests/unit/cupti_oracle_test \
	tests/unit/cursors_test \
	tests/unit/decimal_test \
	tests/unit/demangler_test \
	tests/unit/dict_test \
	tests/unit/diff_rates_test \
	tests/unit/diff_test \
	tests/unit/export_chrome_test \
	tests/unit/export_test \
	tests/unit/histogram_test \
	tests/unit/history_series_test \
	tests/unit/history_strip_test \
	tests/unit/hold_test \
	tests/unit/hostlist_test \
	tests/unit/idle_test \
	tests/unit/idmap_test \
	tests/unit/inject_test \
	tests/unit/kernel_name_test \
	tests/unit/metrics_test \
	tests/unit/numeral_test \
	tests/unit/occupancy_calls_test \
	tests/unit/occupancy_oracle_test \
	tests/unit/occupancy_step_test \
	tests/unit/occupancy_test \
	tests/unit/origin_test \
	tests/unit/packed_test \
	tests/unit/parse_test \
	tests/unit/parse_time_test \
	tests/unit/ptx_arithmetic_test \
	tests/unit/ptx_barrier_test \
	tests/unit/ptx_bounds_test \
	tests/unit/ptx_measures_test \
	tests/unit/ptx_parse_test \
	tests/unit/ptx_shared_test \
	tests/unit/ptx_ssa_test \
	tests/unit/ptx_thresholds_test \
	tests/unit/query_filter_test \
	tests/unit/record_test \
	tests/unit/spool_test \
	tests/unit/stats_test \
	tests/unit/store_backup_test \
	tests/unit/store_deletion_test \
	tests/unit/store_formats_test \
	tests/unit/store_limits_test \
	tests/unit/store_producers_test \
	tests/unit/store_retention_test \
	tests/unit/store_schema_test \
	tests/unit/store_slices_test \
	tests/unit/store_windows_test \
	tests/unit/stragglers_test \
	tests/unit/table_test \
	tests/unit/text_test \
	tests/unit/timeout_test \
	tests/unit/tokenizer_test \
	tests/unit/turns_test \
	tests/unit/units_test \
	tests/unit/wire_test

# A unit test is tests/unit/NAME_test.c, and links with these unless it names its own.
LDADD = libcommon.a $(JANSSON_LIBS) $(CMOCKA_LIBS)
ctl_test_libs = libctl.a libgpu.a libtls.a $(LDADD) $(OPENSSL_LIBS) $(ZSTD_LIBS) $(SQLITE_LIBS) \
	$(ZLIB_LIBS) -lm
daemon_test_libs = $(daemon_libs) $(CMOCKA_LIBS)

client_peer_sources = tests/unit/client_peer.c tests/unit/client_peer.h
export_test_sources = tests/unit/export_fixture.c tests/unit/export_fixture.h
store_fixture_sources = tests/unit/store_fixture.c tests/unit/store_fixture.h
store_oracle_sources = tests/unit/store_oracle.c tests/unit/store_oracle.h $(store_fixture_sources)

tests_unit_client_bounds_test_LDADD = libclient.la $(LDADD)
tests_unit_client_calls_test_LDADD = libclient.la $(LDADD)
tests_unit_client_calls_test_SOURCES = tests/unit/client_calls_test.c $(client_peer_sources)
tests_unit_client_delivery_test_LDADD = libclient.la $(LDADD)
tests_unit_client_delivery_test_SOURCES = tests/unit/client_delivery_test.c $(client_peer_sources)
tests_unit_client_memory_test_LDADD = libclient.la $(LDADD)
tests_unit_client_memory_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc
tests_unit_client_memory_test_SOURCES = tests/unit/client_memory_test.c $(client_peer_sources)
tests_unit_collective_test_LDADD = libgpu.a $(LDADD)
tests_unit_csv_test_LDADD = $(ctl_test_libs)
tests_unit_cuda_oracle_test_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_unit_cupti_oracle_test_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) \
	-DCUDA_DIR='"$(CUDA_HOME)"'
tests_unit_cupti_oracle_test_LDADD = libclient.la $(LDADD)
tests_unit_cupti_oracle_test_SOURCES = tests/unit/cupti_oracle_test.c client/inject/records.c
tests_unit_cursors_test_LDADD = $(daemon_test_libs)
tests_unit_decimal_test_LDADD = $(ctl_test_libs)
tests_unit_demangler_test_LDADD = $(daemon_test_libs)
tests_unit_diff_rates_test_LDADD = $(ctl_test_libs)
tests_unit_diff_test_LDADD = $(ctl_test_libs)
tests_unit_export_chrome_test_LDADD = $(daemon_test_libs)
tests_unit_export_chrome_test_SOURCES = tests/unit/export_chrome_test.c $(export_test_sources)
tests_unit_advice_traits_test_LDADD = libgpu.a $(LDADD)
tests_unit_export_test_LDADD = $(daemon_test_libs)
tests_unit_export_test_SOURCES = tests/unit/export_test.c $(export_test_sources)
tests_unit_history_series_test_LDADD = $(kstatctl_LDADD) $(CMOCKA_LIBS)
tests_unit_history_strip_test_LDADD = $(daemon_test_libs)
tests_unit_history_strip_test_SOURCES = tests/unit/history_strip_test.c $(store_oracle_sources)
tests_unit_idle_test_LDADD = $(daemon_test_libs)
tests_unit_inject_test_SOURCES = \
	client/inject/buffers.c \
	client/inject/settings.c \
	tests/unit/inject_test.c
tests_unit_hold_test_LDADD = $(ctl_test_libs)
tests_unit_hostlist_test_LDADD = $(ctl_test_libs)
tests_unit_kernel_name_test_LDADD = $(ctl_test_libs)
tests_unit_metrics_test_LDADD = $(daemon_test_libs)
tests_unit_numeral_test_LDADD = $(ctl_test_libs)
tests_unit_occupancy_calls_test_LDADD = libkstat.la $(LDADD)
tests_unit_occupancy_oracle_test_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_unit_ptx_barrier_test_LDADD = libgpu.a $(LDADD)
tests_unit_occupancy_oracle_test_LDADD = libkstat.la libgpu.a $(LDADD)
tests_unit_ptx_measures_test_LDADD = libgpu.a $(LDADD)
tests_unit_ptx_shared_test_LDADD = libgpu.a $(LDADD)
tests_unit_ptx_ssa_test_LDADD = libgpu.a $(LDADD)
tests_unit_occupancy_step_test_LDADD = libgpu.a $(LDADD)
tests_unit_occupancy_test_LDADD = $(daemon_test_libs)
tests_unit_origin_test_LDADD = $(daemon_test_libs)
tests_unit_ptx_arithmetic_test_LDADD = libgpu.a $(LDADD)
tests_unit_ptx_bounds_test_LDADD = libgpu.a $(LDADD)
tests_unit_ptx_parse_test_LDADD = libgpu.a $(LDADD)
tests_unit_ptx_thresholds_test_LDADD = libgpu.a $(LDADD)
tests_unit_spool_test_LDADD = $(ctl_test_libs)
tests_unit_timeout_test_LDADD = $(kstatctl_LDADD) $(CMOCKA_LIBS)
tests_unit_clickhouse_batch_test_LDADD = $(daemon_test_libs)
tests_unit_clickhouse_batch_test_SOURCES = tests/unit/clickhouse_batch_test.c \
	$(store_fixture_sources)
tests_unit_store_backup_test_LDADD = $(daemon_test_libs)
tests_unit_store_formats_test_LDADD = $(daemon_test_libs)
tests_unit_store_limits_test_LDADD = $(daemon_test_libs)
tests_unit_store_limits_test_SOURCES = tests/unit/store_limits_test.c \
	tests/unit/store_fixture.c tests/unit/store_fixture.h
tests_unit_store_producers_test_LDADD = $(daemon_test_libs)
tests_unit_store_producers_test_SOURCES = tests/unit/store_producers_test.c \
	$(store_fixture_sources)
tests_unit_store_deletion_test_LDADD = $(daemon_test_libs)
tests_unit_store_deletion_test_SOURCES = tests/unit/store_deletion_test.c $(store_oracle_sources)
tests_unit_store_retention_test_LDADD = $(daemon_test_libs)
tests_unit_store_retention_test_SOURCES = tests/unit/store_retention_test.c $(store_oracle_sources)
tests_unit_store_schema_test_LDADD = $(daemon_test_libs)
tests_unit_store_slices_test_LDADD = $(daemon_test_libs)
tests_unit_store_slices_test_SOURCES = tests/unit/store_slices_test.c $(store_oracle_sources)
tests_unit_store_windows_test_LDADD = $(daemon_test_libs)
tests_unit_store_windows_test_SOURCES = tests/unit/store_windows_test.c $(store_oracle_sources)
tests_unit_stragglers_test_LDADD = $(ctl_test_libs)
tests_unit_table_test_LDADD = $(ctl_test_libs)
tests_unit_tokenizer_test_LDADD = $(ctl_test_libs)
tests_unit_turns_test_LDADD = $(daemon_test_libs)
tests_unit_units_test_LDADD = $(ctl_test_libs)

# ---- Programs that the tests run

check_PROGRAMS = \
	bench/kstat-bench \
	bench/replay \
	bench/soak-producer \
	tests/tools/busy_producer \
	tests/tools/client_puppet \
	tests/tools/cuda_profiled \
	tests/tools/cuda_program \
	tests/tools/cuda_wrapped \
	tests/tools/idle_peer \
	tests/tools/nng_ask \
	tests/tools/rude_peer \
	tests/tools/scripted_producer \
	tests/tools/signal_log \
	$(unit_tests)

cuda_program_sources = \
	tests/tools/cuda/gpu.c \
	tests/tools/cuda/main.c \
	tests/tools/cuda/program.h \
	tests/tools/fork.c tests/tools/fork.h

# cuda_profiled has a read-only import table, the harder case for client/inject/imports.c.
tests_tools_busy_producer_LDADD = libkstat.la
tests_tools_client_puppet_LDADD = libclient.la
tests_tools_client_puppet_SOURCES = \
	tests/tools/fork.c tests/tools/fork.h \
	tests/tools/puppet/main.c \
	tests/tools/puppet/process.c \
	tests/tools/puppet/puppet.h \
	tests/tools/puppet/workload.c
tests_tools_cuda_profiled_LDADD = tests/standin/libcupti.la tests/standin/libcuda.la
tests_tools_cuda_profiled_LDFLAGS = -no-install -Wl,-z,relro,-z,now
tests_tools_cuda_profiled_SOURCES = $(cuda_program_sources) tests/tools/cuda/profiled.c
tests_tools_cuda_program_LDADD = tests/standin/libcuda.la
tests_tools_cuda_program_LDFLAGS = -no-install
tests_tools_cuda_program_SOURCES = $(cuda_program_sources) tests/tools/cuda/plain.c
tests_tools_cuda_wrapped_LDADD = libkstat.la tests/standin/libcuda.la
tests_tools_cuda_wrapped_LDFLAGS = -no-install
tests_tools_cuda_wrapped_SOURCES = \
	tests/tools/cuda/wrapped.c \
	tests/tools/cuda/wrapped_per_thread.c \
	$(cuda_program_sources)
tests_tools_nng_ask_LDADD = libcommon.a $(NNG_LIBS)
tests_tools_scripted_producer_LDADD = libclient.la
tests_tools_signal_log_LDADD =

# ---- Stand-ins for libcuda, for libcupti under three sonames, for the clock and for a failing disk

check_LTLIBRARIES = \
	tests/standin/libclock.la \
	tests/standin/libcuda.la \
	tests/standin/libcupti.la \
	tests/standin/libdisk.la \
	tests/standin/cupti/11/libcupti.la \
	tests/standin/cupti/12/libcupti.la

# With -rpath, libtool makes a shared library of one that is never installed.
standin_ldflags = -shared -rpath /nowhere
cupti_standin_sources = \
	tests/standin/libcupti.h \
	tests/standin/cupti/calls.c \
	tests/standin/cupti/queue.c \
	tests/standin/cupti/records.c \
	tests/standin/cupti/releases.h \
	tests/standin/cupti/state.h
tests_standin_cupti_11_libcupti_la_LDFLAGS = $(standin_ldflags) -version-info 11
tests_standin_cupti_11_libcupti_la_LIBADD = tests/standin/libcuda.la
tests_standin_cupti_11_libcupti_la_SOURCES = $(cupti_standin_sources)
tests_standin_cupti_12_libcupti_la_LDFLAGS = $(standin_ldflags) -version-info 12
tests_standin_cupti_12_libcupti_la_LIBADD = tests/standin/libcuda.la
tests_standin_cupti_12_libcupti_la_SOURCES = $(cupti_standin_sources)
tests_standin_libclock_la_LDFLAGS = $(standin_ldflags) -avoid-version
tests_standin_libclock_la_SOURCES = tests/standin/clock.c
tests_standin_libcuda_la_LDFLAGS = $(standin_ldflags) -version-info 1
tests_standin_libcuda_la_SOURCES = \
	tests/standin/libcuda.h \
	tests/standin/observer.h \
	tests/standin/cuda/context.c \
	tests/standin/cuda/device.c \
	tests/standin/cuda/driver.c \
	tests/standin/cuda/launch.c \
	tests/standin/cuda/module.c \
	tests/standin/cuda/state.h \
	tests/standin/cuda/stream.c \
	tests/standin/cuda/twin.c
tests_standin_libcupti_la_LDFLAGS = $(standin_ldflags) -version-info 13
tests_standin_libcupti_la_LIBADD = tests/standin/libcuda.la
tests_standin_libcupti_la_SOURCES = $(cupti_standin_sources)
tests_standin_libdisk_la_LDFLAGS = $(standin_ldflags) -avoid-version
tests_standin_libdisk_la_LIBADD = -ldl
tests_standin_libdisk_la_SOURCES = tests/standin/disk.c

# ---- Fuzz targets, which scripts/fuzz builds with clang

EXTRA_PROGRAMS = tests/fuzz/chunk tests/fuzz/import tests/fuzz/ingest tests/fuzz/ptx \
	tests/fuzz/query tests/fuzz/sql

fuzz_sources = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
fuzz_store_sources = tests/fuzz/node.c tests/fuzz/node.h $(store_fixture_sources)
fuzz_ldflags = -XCClinker -fsanitize=fuzzer

tests_fuzz_chunk_LDADD = $(daemon_test_libs)
tests_fuzz_chunk_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_chunk_SOURCES = tests/fuzz/chunk.c $(fuzz_sources)
tests_fuzz_import_LDADD = $(ctl_test_libs)
tests_fuzz_import_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_import_SOURCES = tests/fuzz/import.c $(fuzz_sources)
tests_fuzz_ingest_LDADD = $(daemon_test_libs)
tests_fuzz_ingest_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_ingest_SOURCES = tests/fuzz/ingest.c $(fuzz_sources) $(fuzz_store_sources)
tests_fuzz_ptx_LDADD = libgpu.a $(LDADD)
tests_fuzz_ptx_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_ptx_SOURCES = tests/fuzz/ptx.c $(fuzz_sources)
tests_fuzz_query_LDADD = $(daemon_test_libs)
tests_fuzz_query_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_query_SOURCES = tests/fuzz/query.c $(fuzz_sources) $(fuzz_store_sources)
tests_fuzz_sql_LDADD = $(daemon_test_libs)
tests_fuzz_sql_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_sql_SOURCES = tests/fuzz/sql.c $(fuzz_sources) $(fuzz_store_sources)

# ---- Benchmarks, the bundle for a machine with a GPU, and the linters

.PHONY: bench clickhouse-size gpu-bundle soak

bench_kstat_bench_SOURCES = \
	bench/bench.c bench/bench.h \
	bench/calls.c bench/calls.h \
	bench/contention.c \
	bench/corpus.c bench/corpus.h \
	bench/cost.c bench/cost.h \
	bench/cpu.c \
	bench/daemon.c bench/daemon.h \
	bench/files.c \
	bench/full_database.c bench/full_database.h \
	bench/growth.c \
	bench/handshakes.c bench/handshakes.h \
	bench/ingest.c \
	bench/kineto_trace.c bench/kineto_trace.h \
	bench/lttng.c bench/lttng.h \
	bench/main.c \
	bench/memory.c \
	bench/memory_load.c bench/memory_load.h \
	bench/nodes.c \
	bench/producers.c bench/producers.h \
	bench/record.c \
	bench/rows.c bench/rows.h \
	bench/startup.c \
	bench/top_kernels.c \
	bench/traces.c \
	bench/workload.c bench/workload.h
bench_kstat_bench_LDADD = libkstat.la libctl.a $(daemon_libs)

if HAVE_LTTNG_UST
bench_modules = lttng-probes.la
endif
check_LTLIBRARIES += $(bench_modules)
lttng_probes_la_SOURCES = bench/lttng_events.h bench/lttng_probes.c
lttng_probes_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
lttng_probes_la_LIBADD = $(LTTNG_UST_LIBS)

# make bench BENCH_FLAGS='--launches 8000000 ingest'
bench: all bench/kstat-bench$(EXEEXT) $(bench_modules)
	@PATH='$(abs_builddir):$(abs_srcdir)/scripts':"$$PATH" bench/kstat-bench $(BENCH_FLAGS)

bench_replay_SOURCES = bench/clickhouse/replay.c
bench_replay_LDADD = libkstat.a $(JANSSON_LIBS)

# make clickhouse-size TRACES='a.json b.json.gz'
clickhouse-size: all bench/replay$(EXEEXT)
	@$(srcdir)/bench/clickhouse/size . $(TRACES)

# Linked statically, so that the soak can copy it to where other users can run it.
bench_soak_producer_SOURCES = bench/bench.c bench/soak/producer.c bench/workload.c
bench_soak_producer_LDADD = libkstat.a

# make soak SOAK_FLAGS='--launches 50000000 --kills 10'
soak: all bench/soak-producer$(EXEEXT)
	@$(srcdir)/bench/soak/run --build . $(SOAK_FLAGS)

GPU_BUNDLE = gpu-bundle

gpu-bundle: all
	@CC='$(CC)' CFLAGS='$(CFLAGS)' $(srcdir)/tests/gpu/bundle.sh '$(CUDA_HOME)' '$(GPU_BUNDLE)'

# How clang-tidy and clangd compile any one file.
compile_flags.txt: Makefile
	$(AM_V_GEN)printf '%s\n' -xc $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) \
		$(AM_CFLAGS) -Wconversion >$@

# ---- The rest of a release

# By name, since a package build leaves much else in that folder.
debian_files = \
	debian/changelog \
	debian/clean \
	debian/control \
	debian/copyright \
	debian/kstat-inject.install \
	debian/kstat.install \
	debian/kstat.lintian-overrides \
	debian/kstat.postrm \
	debian/libkstat-dev.examples \
	debian/libkstat-dev.install \
	debian/libkstat0.install \
	debian/libkstat0.symbols \
	debian/not-installed \
	debian/rules \
	debian/source/format

EXTRA_DIST = \
	.clang-format \
	.clang-tidy \
	LICENSE \
	README.md \
	docs \
	$(debian_files) \
	bench/clickhouse/size \
	bench/scrape-size \
	bench/soak/load.py \
	bench/soak/node.py \
	bench/soak/run \
	client/kstat.pc.in \
	client/libkstat.map \
	client/inject/inject.map \
	completion/kstat.bash \
	ctl/report/embed.awk \
	$(page_assets) \
	scripts/check-packages \
	scripts/demo \
	scripts/fuzz \
	scripts/lint \
	scripts/pictures \
	scripts/setup.bash \
	scripts/test \
	sql/embed.awk \
	systemd/kstat.sysusers \
	systemd/kstatd.conf \
	systemd/kstatd.service \
	tests/cli/advise.bash \
	tests/cli/clickhouse.bash \
	tests/cli/client.bash \
	tests/cli/common.bash \
	tests/cli/ctl.bash \
	tests/cli/cuda.bash \
	tests/cli/cuda_wrapped.bash \
	tests/cli/faults.bash \
	tests/cli/import.bash \
	tests/cli/inject.bash \
	tests/cli/metrics.bash \
	tests/cli/nodes.bash \
	tests/cli/protocol.bash \
	tests/cli/ptx_command.bash \
	tests/cli/report.bash \
	tests/cli/run.bash \
	tests/cli/sql.bash \
	tests/cli/top.bash \
	tests/cli/trace.bash \
	tests/cli/users.bash \
	tests/compat \
	tests/fuzz/seeds \
	tests/gpu/bundle.sh \
	tests/gpu/run \
	tests/gpu/suite/__init__.py \
	tests/gpu/suite/check_graphs.py \
	tests/gpu/suite/check_launches.py \
	tests/gpu/suite/check_timing.py \
	tests/gpu/suite/check_torch.py \
	tests/gpu/suite/kernels.py \
	tests/gpu/suite/main.py \
	tests/gpu/suite/measure.py \
	tests/gpu/suite/processes.py \
	tests/gpu/suite/rig.py \
	tests/gpu/suite/slowdown.py \
	tests/gpu/workload/api.c tests/gpu/workload/api.h \
	tests/gpu/workload/kernels.cu \
	tests/gpu/workload/main.c \
	tests/gpu/workload/train.py \
	tests/package/trial.sh \
	tests/ptx/barriers.cu \
	tests/ptx/barriers/calls.cuh \
	tests/ptx/barriers/conditions.cuh \
	tests/ptx/barriers/loops.cuh \
	tests/ptx/check-corpus \
	tests/ptx/cub.cu \
	tests/ptx/make-corpus \
	tests/ptx/make-layouts \
	tests/ptx/plain.cu \
	tests/ptx/shared_bounds.cu \
	tests/ptx/stores.cu \
	tests/ptx/thrust.cu \
	tests/tools/ask_at_once.py \
	tests/tools/ask_prometheus.py \
	tests/tools/browser.py \
	tests/tools/clickhouse_relay.py \
	tests/tools/clickhouse_server \
	tests/tools/client_user.c \
	tests/tools/cuda_user.c \
	tests/tools/make_job.py \
	tests/tools/many_producers.py \
	tests/tools/odd_node.py \
	tests/tools/page_text.py \
	tests/tools/rude_http.py \
	tests/tools/screen_page.py \
	tests/unit/diff_fixture.h \
	tests/unit/input_fixture.h \
	tests/unit/ptx_analysed.h \
	tests/unit/tap.sh \
	tests/unit/unit.h \
	tests/watch.sh \
	$(cli_tests) \
	$(manuals) \
	$(manuals:=.scd) \
	$(migrations)
