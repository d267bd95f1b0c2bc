// yoco convert: the format to write tells what kind of thing is converted.
#include <string.h>

#include "apps/convert/dataset.h"
#include "apps/convert/image.h"
#include "apps/convert/model.h"

typedef enum { IMAGE, DATASET, MODEL } Kind;

typedef struct {
    const char *name, *extension; // of an --out that asks for it
    Kind kind;
} Format;

#define FORMAT_NAMES "png|npy|yolo|yaml|darknet|coco|voc|keras|safetensors"

static const Format formats[] = {
    {"png", ".png", IMAGE},
    {"npy", ".npy", IMAGE},
    {"yolo", "", DATASET},
    {"yaml", ".yaml", DATASET},
    {"darknet", ".data", DATASET},
    {"coco", ".json", DATASET},
    {"voc", "", DATASET},
    {"keras", ".txt", DATASET},
    {"safetensors", ".safetensors", MODEL},
};

static const Format *choose_format(const char *name, const char *output) {
    for (const Format *format = formats; format < formats + YOCO_COUNT(formats); format++)
        if (name ? strcmp(name, format->name) == 0
                 : yoco_path_has_extension(output, format->extension) && strcmp(output, "-") != 0)
            return format;
    fail_usage("cannot tell the format from --out %s; add --to " FORMAT_NAMES, output);
}

static int run(int count, char **words) {
    const char *output = NULL, *format_name = NULL;
    YocoDatasetOptions dataset = {0};
    ModelOptions model = {0};
    const Option options[] = {
        {"--out", "OUT", "the file or folder to write", .text = &output, .required = true},
        {"--to", FORMAT_NAMES, "the format (default: by OUT's ending; yolo for a folder)",
         .text = &format_name},
        SPLIT_FLAG(dataset),
        DATASET_FLAGS(dataset),
        {"--fit", "stretch|letterbox|native", "how a model will fit images to its input",
         .text = &model.fit},
        {"--half", NULL, "store a model's weights as fp16", .flag = &model.half},
        {0}};
    Invocation invocation = command_begin(&convert_command, options, count, words);
    const Format *format = choose_format(format_name, output);
    const char *input = invocation.arguments.items[0];
    if (format->kind != MODEL && invocation.arguments.count > 1)
        fail_usage("%s takes one input; only a model, X.safetensors, is made from several", output);
    if (format->kind != MODEL && (model.fit || model.half))
        fail_usage("--fit and --half are for a model, X.safetensors");
    model.names = dataset.names;
    int status = EXIT_SUCCESS;
    switch (format->kind) {
    case IMAGE: convert_image(input, output, format->name); break;
    case DATASET: status = convert_dataset(input, output, format->name, dataset); break;
    case MODEL: convert_model(&invocation.arguments, output, model); break;
    }
    command_end(&invocation);
    return status;
}

const Command convert_command = {"convert",
                                 "Convert an image, a data set or a network to another format.",
                                 "IN... --out OUT [FLAGS]",
                                 "yoco convert VOC2012 --classes car --out cars.json",
                                 1,
                                 3,
                                 run};
