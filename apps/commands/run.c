// yoco run: a network's raw outputs for a given input, to compare with other runtimes.
#include <stdio.h>
#include <string.h>

#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "data/codecs/npy.h"

static void write_output(const char *folder, int index, YocoSampleType type, YocoShape shape,
                         void *values, const char *input_path) {
    YocoError error;
    YocoArray array = {type, 4, {shape.batch, shape.height, shape.width, shape.channels}, values};
    char name[16];
    snprintf(name, sizeof name, "%d", index);
    char *path = output_path(folder, name, ".npy");
    refuse_to_overwrite(input_path, path);
    require(yoco_folder_create(folder, &error) && yoco_npy_write(path, &array, &error), &error);
    puts(path);
    free(path);
}

static void run_model(const char *model_path, const char *input_path, const YocoArray *input,
                      const char *out, const YocoCpu *cpu) {
    YocoError error;
    YocoModel *model = open_model(model_path);
    int channels = model->description.channels;
    if (input->type != YOCO_SAMPLE_F32 || input->rank != 4 || input->shape[3] != (size_t)channels ||
        yoco_array_count(input) > YOCO_MAX_ELEMENTS || !yoco_array_count(input))
        fail("%s: the model takes float32 of shape [N,H,W,%d], channels last", input_path,
             channels);
    YocoPlanRequest request = {(int)input->shape[0], (int)input->shape[1], (int)input->shape[2],
                               .outputs = model->outputs,
                               .output_count = model->description.head_count};
    YocoPlan *plan = yoco_plan_create(&model->graph, cpu, &request, &error);
    if (!plan)
        fail("%s: %s; height and width should be multiples of %d", input_path, error.message,
             YOCO_SIZE_STEP);
    memcpy(yoco_plan_node(plan, model->image)->value, input->values,
           yoco_array_count(input) * sizeof(float));
    yoco_forward(plan);
    for (int i = 0; i < request.output_count; i++) {
        const YocoNode *output = yoco_plan_node(plan, model->outputs[i]);
        write_output(out, i, YOCO_SAMPLE_F32, output->shape, output->value, input_path);
    }
    yoco_plan_free(plan);
    yoco_model_free(model);
}

// Bytes in, bytes out. Floats are quantised, and get floats back.
static void run_tflite(const char *model_path, const char *input_path, const YocoArray *input,
                       const char *out, const YocoCpu *cpu) {
    YocoRunner *runner = open_runner(model_path, cpu);
    YocoShape shape = runner->input.shape;
    const size_t wanted[] = {1, shape.height, shape.width, shape.channels};
    bool is_float = input->type == YOCO_SAMPLE_F32;
    if ((!is_float && input->type != YOCO_SAMPLE_I8) || input->rank != 4 ||
        memcmp(input->shape, wanted, sizeof wanted) != 0)
        fail("%s: the model takes int8 or float32 of shape [1,%d,%d,%d]", input_path, shape.height,
             shape.width, shape.channels);
    if (is_float)
        yoco_runner_set_input(runner, input->values);
    else
        memcpy(runner->input.values, input->values, yoco_element_count(shape));
    yoco_runner_run(runner);
    for (int i = 0; i < runner->output_count; i++) {
        const YocoInt8Tensor *output = &runner->outputs[i];
        float *reals = NULL;
        if (is_float) {
            YocoError error;
            reals = yoco_allocate_floats(yoco_element_count(output->shape), &error);
            require(reals, &error);
            yoco_runner_get_output(runner, i, reals);
        }
        write_output(out, i, input->type, output->shape, reals ? (void *)reals : output->values,
                     input_path);
        free(reals);
    }
    yoco_runner_free(runner);
}

static int run(int count, char **words) {
    const char *out = NULL;
    const Option options[] = {
        {"--out", "DIR", "receives 0.npy, 1.npy, ...", .text = &out, .required = true}, {0}};
    Invocation invocation = command_begin(&run_command, options, count, words);
    const char *model_path = invocation.arguments.items[0],
               *input_path = invocation.arguments.items[1];
    YocoError error;
    YocoArray input;
    require(yoco_npy_read(input_path, &input, &error), &error);
    (is_tflite(model_path) ? run_tflite : run_model)(model_path, input_path, &input, out,
                                                     &invocation.cpu);
    yoco_array_free(&input);
    command_end(&invocation);
    return EXIT_SUCCESS;
}

const Command run_command = {"run",
                             "Run a network on an array, and write its raw outputs.",
                             "MODEL INPUT.npy --out DIR",
                             "yoco run run/best.safetensors input.npy --out raw",
                             2,
                             2,
                             run};
