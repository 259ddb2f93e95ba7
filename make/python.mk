# make python   builds the Python package in build/python, for use with PYTHONPATH
# make wheel    builds build/heapsql-VERSION-cp310-abi3-PLATFORM.whl

PYTHON_PACKAGE := $(BUILD)/python/heapsql
PYTHON_MODULE := $(PYTHON_PACKAGE)/_native.abi3.so
PYTHON_OBJECTS := $(call objects,$(wildcard python/native/*.c))
PYTHON_FILES := $(addprefix $(BUILD)/,$(wildcard $(addprefix python/heapsql/,*.py *.pyi py.typed)))
PYTHON_HEADERS = $(shell "$(PYTHON)" -c 'import sysconfig; print(sysconfig.get_path("include"))')

.PHONY: python wheel have-python-headers

python test-programs: $(PYTHON_MODULE) $(PYTHON_FILES)

have-python-headers:
	@test -f "$(PYTHON_HEADERS)/Python.h" || \
		{ echo "Python.h is missing. On Debian or Ubuntu: sudo apt-get install python3-dev" >&2; exit 1; }

$(PYTHON_OBJECTS): $(BUILD)/%.o: %.c | have-python-headers
	@mkdir -p $(@D)
	$(COMPILE) -isystem "$(PYTHON_HEADERS)"

# It holds the library, so that a wheel needs no installed heapsql.
$(PYTHON_MODULE): $(PYTHON_OBJECTS) $(BUILD)/libheapsql.a python/native/exports.map
	install -D -m 644 -t $(@D) $(WEB_LICENSES)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--version-script,python/native/exports.map -o $@ \
		$(filter-out %.map,$^) $(LIBRARY_LIBS)

$(PYTHON_FILES): $(BUILD)/%: %
	install -D -m 644 $< $@

wheel: python
	BUILD=$(BUILD) "$(PYTHON)" -m pip wheel --quiet --no-index --no-build-isolation --no-deps -w $(BUILD) .

-include $(PYTHON_OBJECTS:.o=.d)
