// yoco inspect: the path tells what kind of thing is described.
#include "apps/files/networks.h"
#include "apps/inspect/dataset.h"
#include "apps/inspect/image.h"
#include "apps/inspect/model.h"
#include "apps/inspect/tflite.h"

static int run(int count, char **words) {
    const char *sheet = NULL;
    YocoDatasetOptions dataset = {0};
    const Option options[] = {
        {"--out", "FILE.png", "a contact sheet of a data set's images and boxes", .text = &sheet},
        SPLIT_FLAG(dataset),
        DATASET_FLAGS(dataset),
        {0}};
    Invocation invocation = command_begin(&inspect_command, options, count, words);
    const char *path = invocation.arguments.items[0];
    int status = EXIT_SUCCESS;
    if (!is_tflite(path) && !path_is_model(path) && yoco_path_is_dataset(path))
        status = inspect_dataset(path, dataset, sheet, invocation.cpu.pool);
    else if (sheet)
        fail_usage("--out draws a data set, and %s is not one", path);
    else if (is_tflite(path))
        inspect_tflite(path);
    else if (path_is_model(path))
        inspect_model(path);
    else
        inspect_image(path);
    command_end(&invocation);
    return status;
}

const Command inspect_command = {"inspect",
                                 "Describe and check an image, a data set or a network.",
                                 "PATH [FLAGS]",
                                 "yoco inspect simulated --out sheet.png",
                                 1,
                                 1,
                                 run};
