# `make landing-score ARGS='--descents 5'` scores the lander on simulated descents.
.PHONY: landing-score
landing-score: $(BUILD)/landing-score
	$(RUNNER) $< $(ARGS)

$(BUILD)/landing-score: $(call objects,tests/landing/score.c apps/command.c apps/files/networks.c \
                                       apps/terminal/progress.c) $(BUILD)/libyoco.a
	@$(LINK) $^ -lm -o $@
