# `make` builds build/heapsql and the libraries, and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g

LIBRARY_PACKAGES := sqlite3 libprotobuf-c zlib libzstd
PROGRAM_PACKAGES := libedit

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
PROJECT_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -Isrc -isystem $(BUILD)/generated
PROJECT_CFLAGS := -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS)
LIBRARY_LIBS = $(shell pkg-config --libs $(LIBRARY_PACKAGES)) -lm -pthread
PROGRAM_LIBS = $(shell pkg-config --libs $(PROGRAM_PACKAGES))

PROTOS := $(wildcard protos/*.proto)
PROTO_SOURCES := $(PROTOS:protos/%.proto=$(BUILD)/generated/protos/%.pb-c.c)
LIBRARY_SOURCES := $(sort $(filter-out src/shell/%,$(shell find src -name '*.c')))
PROGRAM_SOURCES := $(sort $(shell find src/shell -name '*.c'))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(PROTO_SOURCES:.c=.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)

all: $(BUILD)/heapsql

$(PROTO_SOURCES) &: $(PROTOS)
	@mkdir -p $(BUILD)/generated
	protoc-c --c_out=$(BUILD)/generated $(PROTOS)

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/%.o: %.c $(PROTO_SOURCES)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libheapsql.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/heapsql: $(PROGRAM_OBJECTS) $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROGRAM_LIBS) $(LIBRARY_LIBS)

-include $(LIBRARY_OBJECTS:.o=.d) $(PROGRAM_OBJECTS:.o=.d)
