# make fuzz [ONLY=NAME,...] [FUZZ_SECONDS=600]   runs the targets in test/fuzz under libFuzzer, one at a time
#
# `make test` links the same targets with replay.c in place of libFuzzer.

.PHONY: fuzz fuzz-programs

FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
# GCC defines the macro by itself, and clang does not.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-D__SANITIZE_ADDRESS__

FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/fuzz/*_fuzzer.c))
FUZZ_NAMES = $(or $(shell echo '$(ONLY)' | tr , ' '),$(FUZZERS:$(BUILD)/test/fuzz/%_fuzzer=%))
fuzzers = $(patsubst %,$(BUILD)/test/fuzz/%_fuzzer,$(1))

ifdef WITH_LIBFUZZER
$(FUZZERS): private LDFLAGS += -fsanitize=fuzzer
$(call fuzzers,trace pprof rpc): $(call objects,test/fuzz/wire_mutator.c)
else
$(FUZZERS): $(call objects,test/fuzz/replay.c)
endif
$(call fuzzers,v8_profile v8_snapshot jemalloc heaptrack massif dhat): $(call objects,test/fuzz/loading.c)
$(call fuzzers,trace hprof jfr pprof text): $(call objects,test/fuzz/loading.c)
# Later files add to the list.
.SECONDEXPANSION:
$(call fuzzers,rpc): $$(filter-out %/main.o,$$(PROGRAM_OBJECTS))

$(FUZZERS): %: %.o $(call objects,test/fuzz/harness.c) $(BUILD)/libheapsql.a | $(BUILD)/test/fuzz/sample.pftrace
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libheapsql.a -ledit $(LIBRARY_LIBS)

$(BUILD)/test/fuzz/sample.pftrace: test/data/gallery_app.textproto $(PROTOS)
	@mkdir -p $(@D)
	protoc-c --encode=hs.Trace protos/trace.proto < $< > $@

fuzz-programs: $(FUZZERS)

test-programs: fuzz-programs

fuzz:
	@scripts/packages install build test fuzz
	@$(MAKE) -s -j$(JOBS) $(BUILD)/heapsql
	@$(MAKE) -s -j$(JOBS) fuzz-programs BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' WITH_LIBFUZZER=1
	@HEAPSQL=$(BUILD)/heapsql $(PYTHON) test/fuzz/seeds.py $(FUZZ_BUILD)/corpus
	@for name in $(FUZZ_NAMES); do \
		$(FUZZ_BUILD)/test/fuzz/$${name}_fuzzer $(FUZZ_BUILD)/corpus/$$name -max_total_time=$(FUZZ_SECONDS) \
			-max_len=8192 -timeout=30 -entropic=0 -print_final_stats=1 \
			-artifact_prefix=$(FUZZ_BUILD)/$$name- || exit; \
	done

-include $(wildcard $(BUILD)/test/fuzz/*.d)
