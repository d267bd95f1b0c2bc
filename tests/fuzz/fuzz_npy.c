// NumPy arrays.
#include "data/codecs/npy.h"
#include "tests/fuzz/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoError error;
    YocoArray array;
    YocoBuffer file = {0};
    save_input("input", bytes, size);
    if (yoco_npy_read("input", &array, &error))
        yoco_npy_encode(&array, &file);
    yoco_array_free(&array);
    yoco_buffer_free(&file);
    return 0;
}
