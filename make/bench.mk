# make bench [PEER=path]   times the workloads against Perfetto's shell, or against its recorded figures
# make bench-scaling       checks that time and memory grow in step with the heap
# make bench-record        times what `heapsql record` and heaptrack add to real programs
#
# ONLY=NAME,... chooses among the cases.

.PHONY: bench bench-scaling bench-record bench-programs bench-setup

GENERATOR_OBJECTS := $(call objects,$(wildcard bench/generator/*.c))
BENCH_ARGUMENTS = $(BUILD) $(if $(ONLY),--only '$(ONLY)')

$(BUILD)/bench/generate: $(GENERATOR_OBJECTS) $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread

bench-programs: $(BUILD)/heapsql $(BUILD)/bench/generate

test-programs: bench-programs

bench-setup:
	@scripts/packages install build bench
	@$(MAKE) -s -j$(JOBS) bench-programs

bench: bench-setup
	@$(PYTHON) bench/workloads $(BENCH_ARGUMENTS) $(if $(PEER),--peer '$(PEER)')

bench-scaling: bench-setup
	@$(PYTHON) bench/scaling $(BENCH_ARGUMENTS)

bench-record: bench-setup
	@$(PYTHON) bench/record $(BENCH_ARGUMENTS)

-include $(GENERATOR_OBJECTS:.o=.d)
