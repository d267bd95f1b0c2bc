// Each allocation of an import fails in turn. The result must be an error, with nothing leaked.
#include "models/import/pretrained.h"
#include "tests/api/allocator.h"
#include "tests/check.h"
#include "tests/import/networks.h"

static bool import_and_start(void) {
    const char *const paths[] = {"x.weights", "x.safetensors"};
    YocoModel *model = yoco_darknet_load("x.cfg", paths[0], "x.names", &error);
    bool ok =
        model && (yoco_path_exists(paths[1]) || yoco_model_save(model, paths[1], true, &error));
    for (size_t i = 0; ok && i < YOCO_COUNT(paths); i++) {
        YocoPretrained file;
        YocoBuffer not_loaded = {0};
        YocoModel *started = yoco_pretrained_open(paths[i], &file, &error)
                                 ? yoco_pretrained_model(&file, model, 0, NULL, &not_loaded, &error)
                                 : NULL;
        ok = started != NULL;
        yoco_model_free(started);
        yoco_buffer_free(&not_loaded);
        yoco_pretrained_close(&file);
    }
    yoco_model_free(model);
    return ok;
}

static void importing_survives_any_failed_allocation(void) {
    write_text("x.cfg", SMALL_CFG);
    write_text("x.names", "crater\nsand\n");
    YocoBuffer weights = weights_file(2, SMALL_VALUES(2));
    REQUIRE(yoco_file_write("x.weights", &weights, &error));
    yoco_buffer_free(&weights);
    size_t start = allocations;
    REQUIRE(import_and_start() && allocations > start);
#ifndef SANITIZED // which has its own allocator
    size_t count = allocations - start, live = live_blocks;
    for (size_t i = 0; i < count; i++) {
        failing_allocation = allocations + i;
        error.message[0] = '\0';
        CHECK(import_and_start() || strstr(error.message, "memory"));
        CHECK(live_blocks == live);
    }
    failing_allocation = SIZE_MAX;
#endif
}

int main(void) {
    RUN(importing_survives_any_failed_allocation);
}
