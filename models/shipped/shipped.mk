# The shipped model is compiled into the library, so that it is there wherever `yoco` is. It becomes
# rows of string literals, which compile a hundred times faster than a list of numbers; C promises
# only 4,095 characters in one.
SHIPPED_MODEL = models/shipped/terrain.safetensors

$(BUILD)/shipped_bytes.c: $(SHIPPED_MODEL)
	@mkdir -p $(@D)
	{ echo '#include <stddef.h>'; \
	  echo "const size_t yoco_shipped_size = $$(wc -c <$<);"; \
	  echo 'const char yoco_shipped_bytes[][4000] = {'; \
	  od -An -v -to1 $< | tr -s ' ' '\\' | sed 's/\\$$//' | tr -d '\n' | fold -b -w 16000 | sed 's/.*/"&",/'; \
	  echo '};'; } >$@

# The rows are full, and so have no closing zero.
$(BUILD)/shipped_bytes.o: $(BUILD)/shipped_bytes.c
	$(COMPILE) -w -c $< -o $@
