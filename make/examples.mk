# The example that test/parity runs as the C library's user.

$(BUILD)/examples/report: %: %.o $(BUILD)/libheapsql.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

test-programs: $(BUILD)/examples/report

-include $(BUILD)/examples/report.d
