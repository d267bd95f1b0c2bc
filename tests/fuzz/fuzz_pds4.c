// PDS4 labels, beside the data file that the seeds name.
#include "tests/fuzz/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const uint8_t pixels[4096] = {1, 2, 3, 0xff, 0x7f, 0x80};
    if (!yoco_path_exists("pixels.dat"))
        save_input("pixels.dat", pixels, sizeof pixels);
    return fuzz_image(bytes, size);
}
