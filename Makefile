# make            builds build/heapsql and the libraries, and installs nothing
# make demo       installs missing packages, builds, and answers a few questions about a small trace
# make test       installs missing packages, builds, and runs the tests
# make sanitize   runs the tests under ASan and UBSan, and the tests of threads under ThreadSanitizer
# make lint       runs the formatter's check, the linters and the type checker
# make docs       rewrites docs/reference/tables.md from the table declarations

BUILD ?= build
CFLAGS ?= -O2 -g
# The system's own Python, because that is the one that sees the packages that `make test` installs.
export PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)

SONAME := libheapsql.so.0
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wformat=2
# Look-ups count bits all the time, and every x86-64 processor since 2008 has the instruction.
MACHINE_FLAGS := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-mpopcnt)
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -Isrc -isystem $(BUILD)/generated
COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) -pthread -fPIC -fvisibility=hidden $(MACHINE_FLAGS) $(WARNINGS) \
	$(CFLAGS) -MMD -MP -c -o $@ $<
# libsupc++ has the C++ demangler and is static. Loading all of libstdc++ would add half to the start-up time.
# libiberty, which is static too, has the Rust demangler.
# The program holds its own copy of SQLite, which scans a quarter faster than the shared one.
PROGRAM_SQLITE ?= -l:libsqlite3.a
# It holds its own copy of ICU too: loading the shared one would add two milliseconds to every run.
PROGRAM_ICU ?= -l:libicuuc.a -l:libstdc++.a
# And of libdeflate and yajl, which are small.
PROGRAM_DEFLATE ?= -l:libdeflate.a
PROGRAM_YAJL ?= -l:libyajl_s.a
LIBRARY_LIBS := -lsqlite3 -lprotobuf-c -lz -ldeflate -lzstd -lyajl -lpcre2-8 -licuuc -lsupc++ -liberty -lm \
	-ldl -pthread
PROGRAM_LIBS := -ledit $(patsubst -lsqlite3,$(PROGRAM_SQLITE),$(patsubst -licuuc,$(PROGRAM_ICU),\
	$(patsubst -ldeflate,$(PROGRAM_DEFLATE),$(patsubst -lyajl,$(PROGRAM_YAJL),$(LIBRARY_LIBS)))))
# The library and ICU keep what they make on first use, such as a locale, so each unloading would leak it.
SHARED_FLAGS := -shared -Wl,-z,nodelete

PROTOS := $(wildcard protos/*.proto)
GENERATED := $(PROTOS:%.proto=$(BUILD)/generated/%.pb-c.c)
PROGRAM_FOLDERS := $(addprefix src/,host record/driver server explorer shell)
LIBRARY_FOLDERS := $(wildcard $(addprefix src/,base tables analysis trackers symbols importers sql api reports render export))
LIBRARY_SOURCES := $(sort $(shell find $(LIBRARY_FOLDERS) -name '*.c'))
PROGRAM_SOURCES := $(sort $(shell find $(PROGRAM_FOLDERS) -name '*.c'))
UNIT_SOURCES := $(wildcard test/unit/*_test.c)
SUPPORT_SOURCES := $(filter-out $(UNIT_SOURCES),$(wildcard test/unit/*.c))

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
PROGRAM_MESSAGES := $(filter %/rpc.pb-c.o,$(GENERATED:.c=.o))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(filter-out $(PROGRAM_MESSAGES),$(GENERATED:.c=.o)) \
	$(BUILD)/generated/modules.o $(BUILD)/generated/page_texts.o $(BUILD)/generated/report_sql.o \
	$(BUILD)/generated/sources_checksum.o
PROGRAM_OBJECTS := $(call objects,$(PROGRAM_SOURCES)) $(PROGRAM_MESSAGES)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

.PHONY: all demo test test-programs sanitize sanitize-threads lint docs clean have-packages
.DELETE_ON_ERROR:

all: $(BUILD)/heapsql $(BUILD)/libheapsql.a $(BUILD)/libheapsql.so

# Each of these adds the rules for one part, and may add to the lists above.
include $(wildcard make/*.mk)

have-packages:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' scripts/packages check build

$(GENERATED) &: $(PROTOS) | have-packages
	@mkdir -p $(BUILD)/generated
	protoc-c --c_out=$(BUILD)/generated $(PROTOS)

# The folders are prerequisites too, so that removing a module is noticed.
$(BUILD)/generated/modules.c: scripts/embed-texts $(shell find src/sql/stdlib)
	@mkdir -p $(@D)
	scripts/embed-texts src/sql/stdlib sql/dialect/packages.h 'struct hs_module_text hs_built_in_modules' > $@

# A saved index is read only by a library that was built from the same sources.
CHECKED_SOURCES := $(sort $(shell find $(LIBRARY_FOLDERS) -name '*.[ch]' -o -name '*.inc')) $(PROTOS)
$(BUILD)/generated/sources_checksum.c: $(CHECKED_SOURCES)
	@mkdir -p $(@D)
	@echo "const char hs_sources_checksum[] = \"$$(cat $^ | sha256sum)\";" > $@

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE)

$(BUILD)/%.o: %.c $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/libheapsql.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) src/api/heapsql.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED_FLAGS) -Wl,-soname,$(SONAME),--version-script,src/api/heapsql.map \
		-o $@ $(LIBRARY_OBJECTS) $(LIBRARY_LIBS)

$(BUILD)/libheapsql.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/heapsql: $(PROGRAM_OBJECTS) $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROGRAM_LIBS)

$(UNIT_TESTS): %: %.o $(call objects,$(SUPPORT_SOURCES)) $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBRARY_LIBS)

test-programs: all $(UNIT_TESTS)

demo:
	@scripts/packages install build
	@echo "Building..."
	@$(MAKE) -s -j$(JOBS) $(BUILD)/heapsql
	@scripts/demo $(BUILD)

test:
	@scripts/packages install build test
	@$(MAKE) -s -j$(JOBS) test-programs
	@$(PYTHON) test/run $(BUILD) $(SKIP)

# The install test makes a build of its own, and the Python interpreter is not built for sanitizers.
sanitize: sanitize-threads
	@$(MAKE) -s test BUILD=$(BUILD)/sanitize SKIP='test/install test/python' \
		CFLAGS='-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'

THREAD_TESTS := $(addprefix $(BUILD)/threads/test/unit/,threads_test pager_test parallel_test sessions_test \
	side_by_side_test split_loads_test)

sanitize-threads:
	@scripts/packages install build test
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/threads CFLAGS='-O0 -g1 -fsanitize=thread' $(THREAD_TESTS)
	@for test in $(THREAD_TESTS); do $$test || exit; done

lint:
	@scripts/packages install build test lint
	@$(MAKE) -s $(GENERATED)
	@JOBS=$(JOBS) scripts/lint $(PROJECT_FLAGS) -isystem "$(PYTHON_HEADERS)"

docs: $(BUILD)/heapsql
	@scripts/packages install test
	scripts/table-reference $(BUILD)/heapsql > docs/reference/tables.md

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(PROGRAM_OBJECTS) $(call objects,$(wildcard test/unit/*.c)))
