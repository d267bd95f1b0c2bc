// VICAR labels. The seeds choose the format.
#include "tests/fuzz/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return fuzz_image(bytes, size);
}
