# build/heapsql.so, the SQLite extension. The folders that call SQLite are compiled a second time, so that they
# call the host's copy of it.

HOSTED_FOLDERS := src/sql src/api src/export src/extension
HOSTED_OBJECTS := $(patsubst %.c,$(BUILD)/hosted/%.o,$(sort $(shell find $(HOSTED_FOLDERS) -name '*.c')))
EXTENSION_OBJECTS := $(HOSTED_OBJECTS) \
	$(filter-out $(foreach folder,$(HOSTED_FOLDERS),$(BUILD)/$(folder)/%),$(LIBRARY_OBJECTS))

all: $(BUILD)/heapsql.so

$(HOSTED_OBJECTS): $(BUILD)/hosted/%.o: %.c $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -include src/extension/host_sqlite.h

$(BUILD)/heapsql.so: $(EXTENSION_OBJECTS) src/extension/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED_FLAGS) -Wl,--version-script,src/extension/exports.map -o $@ \
		$(EXTENSION_OBJECTS) $(filter-out -lsqlite3,$(LIBRARY_LIBS))

-include $(HOSTED_OBJECTS:.o=.d)
