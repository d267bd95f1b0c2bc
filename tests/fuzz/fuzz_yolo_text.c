// Reads any bytes as YOLO labels, as class names and as scenes.csv.
#include "tests/fuzz/datasets.h"

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_folder();
    put_image("other/1.png");
    put("seeds/labels", "0 0.5 0.5 0.2 0.2\r\n1\t1 .9 2e-1 0.4 # note\n");
    put("seeds/scenes", "x;\"file\";sun\n\"a\"\"\";1.png;270.5\n");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    put_bytes("other/1.txt", bytes, size);
    put_bytes("other/scenes.csv", bytes, size);
    scan_and_check("other", (YocoDatasetOptions){.names = "set/classes.txt"});
    scan_and_check("set", (YocoDatasetOptions){.names = "other/1.txt"});
    return 0;
}
