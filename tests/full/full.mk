# `make test-full` runs the slow checks of docs/reproducibility.md, and `make test-full ONLY=kills`
# one part of them. A check whose tool is missing is listed as skipped, and does not count.
FULL_PARTS = $(patsubst %,tests/full/%.sh,threads builds cross sanitizers allocations kills disks \
                                          memory soak mpi)

.PHONY: test-full
test-full: $(BUILD)/yoco
	@MAKE_PROGRAM='$(MAKE_COMMAND)' sh tests/run.sh $(BUILD) $(call chosen,$(FULL_PARTS))

# Linked ahead of the library, these two take the place of its allocator.
FAILING_MEMORY = $(BUILD)/objects/tests/full/memory.o $(BUILD)/objects/tests/full/failing.o

$(BUILD)/objects/tests/full/memory.o: ops/base/memory.c
	@mkdir -p $(@D)
	$(COMPILE) -include tests/full/failing.h -DREPLACE_ALLOCATOR -MMD -MP -c $< -o $@

$(BUILD)/tests/full/yoco: $(call objects,$(COMMAND_SOURCES)) $(FAILING_MEMORY) $(BUILD)/libyoco.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lm -o $@

$(BUILD)/tests/full/allocations: $(call objects,tests/full/allocations.c tests/check.c) \
                                 $(FAILING_MEMORY) $(BUILD)/libyoco.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lm -o $@
