# make install    installs under PREFIX (/usr/local), staged in DESTDIR if that is set
# make uninstall  removes the same files
# make dist       packs the last commit as build/heapsql-VERSION.tar.gz
# make deb        builds build/heapsql_VERSION_ARCHITECTURE.deb

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/^.define HEAPSQL_VERSION "\(.*\)"/\1/p' include/heapsql.h)

# Keeps the checkout's path out of the debug information.
PROJECT_FLAGS += "-ffile-prefix-map=$$PWD=."

# The program finds these in ../lib/heapsql, so they do not follow LIBDIR.
PLUGINS = $(BUILD)/heapsql.so $(RECORDER)
HEADERS := $(wildcard include/*.h)
# The manual with what it links to, in the folders of the checkout so that the links hold.
MANUAL := LICENSE README.md CHANGELOG.md CONTRIBUTING.md $(HEADERS) protos/config.proto protos/metrics.proto \
	protos/rpc.proto $(wildcard docs/*/* examples/*.c examples/leaks/*.c examples/leaks/*.java)
VERSIONED_LIBRARY := libheapsql.so.$(VERSION)

to = "$(DESTDIR)$(PREFIX)"/$(1)
to_libdir = "$(DESTDIR)$(LIBDIR)"/$(1)

.PHONY: install uninstall dist deb

all: $(BUILD)/heapsql.1

$(BUILD)/heapsql.1: $(BUILD)/heapsql packaging/manual-page
	packaging/manual-page $< > $@

install: all
	install -D -t $(call to,bin) $(BUILD)/heapsql
	install -D -m 644 -t $(call to,include) $(HEADERS)
	install -D -m 644 -t $(call to,lib/heapsql) $(PLUGINS)
	install -D -m 644 -t $(call to_libdir) $(BUILD)/libheapsql.a
	install -m 644 $(BUILD)/$(SONAME) $(call to_libdir,$(VERSIONED_LIBRARY))
	ln -sf $(VERSIONED_LIBRARY) $(call to_libdir,$(SONAME))
	ln -sf $(SONAME) $(call to_libdir,libheapsql.so)
	packaging/pkg-config-file "$(PREFIX)" "$(LIBDIR)" $(VERSION) "$(LIBRARY_LIBS)" | \
		install -D -m 644 /dev/stdin $(call to_libdir,pkgconfig/heapsql.pc)
	install -D -m 644 -t $(call to,share/man/man1) $(BUILD)/heapsql.1
	install -D -m 644 packaging/completion.bash $(call to,share/bash-completion/completions/heapsql)
	install -D -m 644 -t $(call to,share/doc/heapsql) $(WEB_LICENSES)
	for file in $(MANUAL); do install -D -m 644 $$file $(call to,share/doc/heapsql/$$file) || exit; done

uninstall:
	rm -f $(call to,bin/heapsql) $(foreach header,$(HEADERS),$(call to,$(header))) \
		$(foreach file,libheapsql.a libheapsql.so $(SONAME) $(VERSIONED_LIBRARY) pkgconfig/heapsql.pc, \
			$(call to_libdir,$(file))) \
		$(call to,share/man/man1/heapsql.1) $(call to,share/bash-completion/completions/heapsql)
	rm -rf $(call to,lib/heapsql) $(call to,share/doc/heapsql)

dist:
	@test -e .git || { echo "make dist packs a commit, so it needs a git clone." >&2; exit 1; }
	@mkdir -p $(BUILD)
	git archive --prefix=heapsql-$(VERSION)/ -o $(BUILD)/heapsql-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/heapsql PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	CC='$(CC)' packaging/build-deb $(BUILD)/deb $(VERSION) $(BUILD)
