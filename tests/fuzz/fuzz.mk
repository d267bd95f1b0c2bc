# `make fuzz` runs every tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan. It needs clang.
#
#     make fuzz ONLY=png FUZZ_SECONDS=60
#
# A target defines LLVMFuzzerTestOneInput, and runs in an empty folder where it may write files.
# Its seeds are the files in tests/fuzz/seeds/NAME/, and any that it writes into ./seeds from
# LLVMFuzzerInitialize. tests/fuzz/NAME.dict, if there is one, is its dictionary.
# Findings land in $(BUILD)/fuzz/findings. Turn each into a regular test.
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
              -fno-sanitize-recover=all
FUZZ_TARGETS = $(call chosen,$(basename $(sort $(wildcard tests/fuzz/fuzz_*.c))))

.PHONY: fuzz
fuzz:
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' \
	    LDFLAGS=-fsanitize=fuzzer $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%)
	@sh tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS:tests/fuzz/fuzz_%=%)
