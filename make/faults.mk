# The programs that the tests in test/faults run.

FAULT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/faults/*.c))

$(BUILD)/test/faults/fail_%: WRAPPED := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=mmap64

$(FAULT_PROGRAMS): %: %.o $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPPED) -o $@ $^ $(LIBRARY_LIBS)

test-programs: $(FAULT_PROGRAMS)

-include $(FAULT_PROGRAMS:=.d)
