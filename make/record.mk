# The library that `heapsql record` preloads. It runs inside other programs, so it never has sanitizers.
RECORDER := $(BUILD)/libheapsql_record.so
RECORDER_OBJECTS := $(call objects,$(wildcard src/record/*.c src/record/preload/*.c))
without_sanitizers = $(filter-out -fsanitize% -fno-sanitize%,$(1))

all: $(RECORDER)
PROGRAM_OBJECTS += $(call objects,$(wildcard src/record/*.c))
$(BUILD)/heapsql: | $(RECORDER)

# Without builtins, the compiler cannot turn one of the library's allocation functions into a call to another.
$(RECORDER_OBJECTS): override CFLAGS := $(call without_sanitizers,$(CFLAGS)) -fasynchronous-unwind-tables \
	-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free

# Symbols are bound at once, so that no call goes through the dynamic loader from inside malloc. The
# library's own calls to malloc must not reach one that the program defines.
$(RECORDER): $(RECORDER_OBJECTS)
	$(CC) $(call without_sanitizers,$(CFLAGS) $(LDFLAGS)) -shared -Wl,-z,now,-z,defs,-Bsymbolic-functions \
		-o $@ $^ -lm -ldl -pthread

-include $(RECORDER_OBJECTS:.o=.d)
