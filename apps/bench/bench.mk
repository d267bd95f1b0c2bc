# `make bench ARGS='3x3 --threads 1'` passes ARGS to `yoco bench`.
.PHONY: bench
bench: $(BUILD)/yoco
	$(BUILD)/yoco bench $(ARGS)
