// Reads any bytes as Cityscapes polygons.
#include "tests/fuzz/datasets.h"

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_image("set/leftImg8bit/a_leftImg8bit.png");
    put("seeds/one", "{\"objects\": [{\"label\": \"car\", \"deleted\": 0, \"polygon\": [[1, 1], "
                     "[20, 4], [-3, 2]]}]}");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    put_bytes("set/gtFine/a_gtFine_polygons.json", bytes, size);
    scan_and_check("set", (YocoDatasetOptions){.polygons = true});
    return 0;
}
