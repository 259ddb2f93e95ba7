# web/, bundled and compiled in as text: the reports' page into the library, and the explorer into the program.

# The bundles do not depend on the compiler, so all builds below build/, and those that make starts, share them.
WEB_BUILD ?= $(if $(filter build/%,$(BUILD)),build,$(BUILD))/web
export WEB_BUILD := $(WEB_BUILD)
WEB_PACKAGES := web/package.json web/package-lock.json web/.npmrc
# It is written last, so it stands for all the bundles.
WEB_LICENSES := $(WEB_BUILD)/THIRD-PARTY-LICENSES

.PHONY: web-lint web-format

$(WEB_BUILD)/installed: $(WEB_PACKAGES) | have-packages
	@mkdir -p $(@D)
	cp $(WEB_PACKAGES) $(@D)
	cd $(@D) && npm ci --omit=dev --prefer-offline --loglevel=error >/dev/null
	@touch $@

$(WEB_LICENSES): web/bundle.js web/tsconfig.json $(shell find web/src) $(WEB_BUILD)/installed
	node web/bundle.js $(WEB_BUILD)

$(BUILD)/generated/page_texts.c: scripts/embed-named-texts $(WEB_LICENSES)
	@mkdir -p $(@D)
	scripts/embed-named-texts render/report/page.h hs_page_ $(WEB_BUILD)/page/* > $@

$(BUILD)/generated/explorer_assets.c: scripts/embed-named-texts $(WEB_LICENSES)
	@mkdir -p $(@D)
	scripts/embed-named-texts explorer/assets.h asset_ $(WEB_BUILD)/explorer/* > $@

PROGRAM_OBJECTS += $(BUILD)/generated/explorer_assets.o

$(WEB_BUILD)/lint/installed: $(WEB_PACKAGES)
	@mkdir -p $(@D)
	cp $(WEB_PACKAGES) $(@D)
	cd $(@D) && npm ci --prefer-offline --loglevel=error >/dev/null
	@touch $@

# The tools look for packages above the sources, so they check a copy.
web-lint: $(WEB_BUILD)/lint/installed
	@rm -rf $(<D)/src
	@cp -r web/src web/*.js web/tsconfig.json $(<D)
	@cd $(<D) && PATH=node_modules/.bin:$$PATH && tsc && eslint --max-warnings=0 . && \
		prettier --check --log-level=warn src *.js

web-format: $(WEB_BUILD)/lint/installed
	@$(<D)/node_modules/.bin/prettier --write --log-level=warn web/src web/*.js
