// Loads any bytes as Darknet weights. If they are accepted, the first layer at least was filled.
#include "models/darknet/weights.h"
#include "tests/fuzz/models.h"

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count;
    (void)words;
    write_and_free("seeds/whole", weights_file(2, SMALL_VALUES(2)));
    write_and_free("seeds/classes", weights_file(1, SMALL_VALUES(3)));
    write_and_free("seeds/backbone", weights_file(2, BACKBONE_VALUES));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoDarknetWeights weights;
    if (!yoco_weights_parse("x.weights", bytes, size, &weights, &error))
        return 0;
    YocoModel *model = small_model(2);
    bool loaded[4] = {0};
    if (yoco_weights_load(&weights, model, loaded, &error) && !loaded[0])
        abort();
    yoco_model_free(model);
    return 0;
}
