# `make` builds build/yoco and `make test` checks it. Everything is written under $(BUILD).
BUILD ?= build
CFLAGS ?= -O2
# Runs the programs that were built, such as qemu-aarch64 for a cross build.
RUNNER ?=

# Contraction would let each compiler fuse different multiplies and adds, and so change the bits.
REQUIRED = -std=c11 -I. -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -pthread \
           -fPIC -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic
# GCC's strict mode evaluates floats as doubles on s390x, and its straight-line vectoriser (in
# version 12) can skip a rounding from double to float.
ifeq ($(findstring clang,$(shell $(CC) --version)),)
REQUIRED += -fexcess-precision=fast -fno-tree-slp-vectorize
endif
ifdef OPENMP
REQUIRED += -fopenmp
endif
COMPILE = $(CC) $(REQUIRED) $(CFLAGS)
LINK = $(COMPILE) $(LDFLAGS)

# A file named *_simd.c is compiled once for each instruction set: see ops/simd/dispatch.h.
MACHINE := $(shell $(CC) -dumpmachine)
ISAS := portable $(if $(filter x86_64% amd64%,$(MACHINE)),avx2 avx512) \
        $(if $(filter aarch64-% arm64%,$(MACHINE)),neon)
FLAGS_portable =
FLAGS_avx2 = -DYOCO_SIMD_AVX2 -mavx2 -mfma
FLAGS_avx512 = -DYOCO_SIMD_AVX512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512bf16 \
               -mfma -mprfchw
FLAGS_neon = -DYOCO_SIMD_NEON

sources = $(sort $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out %_simd.c,$(1))) \
          $(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/objects/%.$(isa).o,$(filter %_simd.c,$(1))))

LIBRARY_SOURCES := $(call sources,ops cluster data autograd nn models tpu)
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/shipped_bytes.o
COMMAND_SOURCES := $(filter-out apps/examples/% apps/mpi/%,$(call sources,apps))
TEST_SOURCES := $(sort $(wildcard tests/*/test_*.c))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SCRIPTS := $(sort $(wildcard tests/*/test_*.sh))

.PHONY: all test test-programs clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/yoco

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

define simd_rule
$$(BUILD)/objects/%.$(1).o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) -ftree-vectorize $$(FLAGS_$(1)) -MMD -MP -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call simd_rule,$(isa))))

$(BUILD)/libyoco.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/yoco: $(call objects,$(COMMAND_SOURCES)) $(BUILD)/libyoco.a
	@$(LINK) $^ -lm -o $@

$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(BUILD)/objects/tests/check.o $(BUILD)/libyoco.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lm -o $@

# `make test ONLY=png` runs the test files whose path contains "png".
chosen = $(foreach path,$(1),$(if $(findstring $(or $(ONLY),/),$(path)),$(path)))
test-programs: $(call chosen,$(TEST_PROGRAMS))
test: $(BUILD)/yoco test-programs
	@RUNNER='$(RUNNER)' sh tests/run.sh $(BUILD) $(call chosen,$(TEST_PROGRAMS) $(TEST_SCRIPTS))

clean:
	rm -rf $(BUILD)

include $(wildcard models/*/*.mk apps/*.mk apps/*/*.mk tests/*.mk tests/*/*.mk)
-include $(wildcard $(BUILD)/objects/*/*.d $(BUILD)/objects/*/*/*.d $(BUILD)/objects/*/*/*/*.d)
