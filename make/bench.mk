# make bench [PEER=path]   times the workloads against Perfetto's shell, or against its recorded figures
#                          and then, unless ONLY is given, does what bench-index does
# make bench-index [MAT=command]   times the first and later opens of a JVM's dump, beside Eclipse MAT
# make bench-explorer      times the first screen and the clicks of `heapsql ui` on that dump, in Chromium
# make bench-scaling       checks that time and memory grow in step with the heap
# make bench-record        times what `heapsql record` and heaptrack add to real programs
# make bench-heaptrack     times the reading of heaptrack's recordings, beside heaptrack_print
# make bench-snapshot [DEVTOOLS=command]   times the report of a Node snapshot, beside DevTools' own code
#
# ONLY=NAME,... chooses among the cases. INDEX_FLAGS passes more to bench/index, such as --scale 1.

.PHONY: bench-explorer
.PHONY: bench bench-heaptrack bench-index bench-scaling bench-snapshot bench-record bench-programs bench-setup

GENERATOR_OBJECTS := $(call objects,$(wildcard bench/generator/*.c))
BENCH_ARGUMENTS = $(BUILD) $(if $(ONLY),--only '$(ONLY)')
BENCH_INDEX = $(PYTHON) bench/index $(BENCH_ARGUMENTS) $(if $(MAT),--mat '$(MAT)') $(INDEX_FLAGS)

$(BUILD)/bench/generate: $(GENERATOR_OBJECTS) $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread

bench-programs: $(BUILD)/heapsql $(BUILD)/bench/generate

test-programs: bench-programs

bench-setup:
	@scripts/packages install build bench
	@$(MAKE) -s -j$(JOBS) bench-programs

bench: bench-setup
	@$(PYTHON) bench/workloads $(BENCH_ARGUMENTS) $(if $(PEER),--peer '$(PEER)'); status=$$?; \
		$(if $(ONLY),,$(BENCH_INDEX) || status=1;) exit $$status

bench-index: bench-setup
	@$(BENCH_INDEX)

bench-explorer: bench-setup
	@$(PYTHON) bench/explorer $(BENCH_ARGUMENTS)

bench-scaling: bench-setup
	@$(PYTHON) bench/scaling $(BENCH_ARGUMENTS)

bench-record: bench-setup
	@$(PYTHON) bench/record $(BENCH_ARGUMENTS)

bench-heaptrack: bench-setup
	@$(PYTHON) bench/heaptrack $(BENCH_ARGUMENTS)

bench-snapshot: bench-setup
	@$(PYTHON) bench/snapshot $(BENCH_ARGUMENTS) $(if $(DEVTOOLS),--devtools '$(DEVTOOLS)')

-include $(GENERATOR_OBJECTS:.o=.d)
