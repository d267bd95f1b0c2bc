// Reads any bytes as a Pascal VOC annotation.
#include "tests/fuzz/datasets.h"

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_image("set/1.png");
    put("seeds/one",
        "<annotation><filename>1.png</filename><size><width>10</width><height>5</height></"
        "size><object><name>a</name><difficult>1</difficult><bndbox><xmin>0</xmin><ymin>1.5</"
        "ymin><xmax>12</xmax><ymax>4</ymax></bndbox></object></annotation>");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    put_bytes("set/2.xml", bytes, size);
    scan_and_check("set", (YocoDatasetOptions){0});
    return 0;
}
