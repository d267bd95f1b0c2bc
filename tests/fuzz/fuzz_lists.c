// Reads any bytes as a Darknet or keras-yolo3 list, and as a Darknet .data file.
#include "tests/fuzz/datasets.h"

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_folder();
    put("seeds/keras", "1.png 1,1,4,4,0 2,2,30,3,1\n");
    put("seeds/darknet", "\"1.png\"\n# note\n2 b.png\n");
    put("seeds/data",
        "classes = 2\ntrain = list.txt\nvalid=list.txt # note\nnames = classes.txt\n");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    if (may_leave_folder(bytes, size))
        return 0;
    put_bytes("set/input.txt", bytes, size);
    put_bytes("set/input.data", bytes, size);
    scan_and_check("set/input.txt", (YocoDatasetOptions){0});
    scan_and_check("set/input.data", (YocoDatasetOptions){.split = "val"});
    return 0;
}
