# make bench-batch PEER=path   times `heapsql batch` against Perfetto's shell under xargs

.PHONY: bench-batch

bench-batch: bench-setup
	@$(PYTHON) bench/batch $(BUILD) $(if $(PEER),--peer '$(PEER)')
