# `make digests` records what this build computes, for every other build to be checked against.
.PHONY: digests
digests: $(BUILD)/yoco
	@rm -rf $(BUILD)/scratch/digests && mkdir -p $(BUILD)/scratch/digests
	@cd $(BUILD)/scratch/digests && SOURCE='$(CURDIR)' BUILD='$(abspath $(BUILD))' \
	    RUNNER='$(RUNNER)' sh '$(CURDIR)/tests/trust/print_digests.sh' >digests.txt
	cp $(BUILD)/scratch/digests/digests.txt tests/trust/digests.txt
