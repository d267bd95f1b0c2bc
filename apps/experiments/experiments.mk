# Whole jobs, as a user would run them.
#     make demo [TARGET=folder]     simulate, train, score and draw, in about three minutes
#     make model                    train the shipped model again
#     make reproduce [...]          the paper's experiments: docs/experiments.md lists the arguments
.PHONY: demo model reproduce
demo:
	@$(MAKE) -s -j "$$(getconf _NPROCESSORS_ONLN)" $(BUILD)/yoco
	@sh apps/experiments/demo.sh $(BUILD)/yoco $(BUILD)/demo "$(TARGET)"

model: $(BUILD)/yoco
	@sh apps/experiments/model.sh $(BUILD)/yoco $(BUILD)/model

reproduce: $(BUILD)/yoco
	@sh apps/experiments/reproduce.sh $(BUILD)/yoco $(BUILD)/reproduce
