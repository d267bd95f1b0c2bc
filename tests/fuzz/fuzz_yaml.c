// Reads any bytes as data.yaml: for its class names, and for its splits.
#include "tests/fuzz/datasets.h"

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_folder();
    put("seeds/blocks", "path: .\ntrain: list.txt # note\nval:\n- .\nnames:\n  1: b\n  0: a\n");
    put("seeds/brackets", "nc: 2\ntest: [list.txt]\nnames: {0: 'a''b',\n1: \"\\u00e9\\x41\"}\n");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    put_bytes("set/input.yaml", bytes, size);
    if (may_leave_folder(bytes, size))
        scan_and_check("set", (YocoDatasetOptions){.names = "set/input.yaml"});
    else
        scan_and_check("set/input.yaml", (YocoDatasetOptions){0});
    return 0;
}
