// Makes a runner: drops the steps that nothing needs, folds activations and additions into the
// step before them, and gives each map and each convolution's weights a place in memory.
#include "autograd/arena.h"
#include "tpu/runner/program.h"

// ---- Fusion ----

// From the outputs backwards. The middle of an activation goes here: its last op reads the source.
static void remove_unread(YocoProgram *program, int output_count) {
    for (int i = 0; i < output_count; i++)
        program->outputs[i]->owner->readers++;
    for (size_t i = program->step_count; i-- > 0;) {
        YocoInt8Step *step = &program->steps[i];
        if (!step->output->readers) {
            step->kind = YOCO_STEP_REMOVED;
            continue;
        }
        step->output->writer = i;
        step->input->owner->readers++;
        if (step->shortcut)
            step->shortcut->owner->readers++;
    }
}

// The step that can take over the work of `map`'s only reader, or NULL.
static YocoInt8Step *host_for(const YocoProgram *program, const YocoMap *map) {
    if (map->owner != map || map->readers != 1 || map == program->input)
        return NULL;
    YocoInt8Step *host = &program->steps[map->writer];
    return host->channels == map->shape.channels && !host->shortcut ? host : NULL;
}

// The merged step runs in the later one's turn, when its shortcut is sure to be ready.
static void fuse(YocoProgram *program, YocoInt8Step *step) {
    if (step->shortcut && !host_for(program, step->input)) {
        YocoMap *other = step->input;
        step->input = step->shortcut;
        step->shortcut = other;
    }
    if (step->shortcut)
        step->addition = (YocoInt8Addition){{step->input->scale, step->shortcut->scale},
                                            step->output->scale,
                                            {step->input->zero, step->shortcut->zero},
                                            .range = step->addition.range};
    YocoInt8Step *host = host_for(program, step->input);
    if (!host || (host->table && step->table))
        return;
    YocoInt8Step merged = *host;
    merged.output = step->output;
    merged.first_channel = step->first_channel;
    merged.table = step->table ? step->table : host->table;
    merged.shortcut = step->shortcut;
    merged.addition = step->addition;
    step->input->readers = 0;
    host->kind = YOCO_STEP_REMOVED;
    *step = merged;
}

// ---- Memory ----

// Notes that `map` is in use at step `time`, with `more` padding.
static void touch(const YocoProgram *program, YocoBlock *blocks, const YocoMap *map, size_t time,
                  YocoMargins more) {
    YocoBlock *block = &blocks[map->owner - program->maps];
    block->first = YOCO_MIN(block->first, time);
    block->last = YOCO_MAX(block->last, time);
    YocoMargins *border = &map->owner->border, own = map->padding;
    *border = (YocoMargins){YOCO_MAX(border->top, own.top + more.top),
                            YOCO_MAX(border->bottom, own.bottom + more.bottom),
                            YOCO_MAX(border->left, own.left + more.left),
                            YOCO_MAX(border->right, own.right + more.right)};
}

// Kernels read up to a vector past a map's end, and multiply that by 0 or drop it.
static void measure_maps(const YocoProgram *program, int output_count, YocoBlock *blocks) {
    const YocoMargins none = {0};
    for (size_t i = 0; i < program->map_count; i++)
        blocks[i].first = SIZE_MAX;
    touch(program, blocks, program->input, 0, none);
    for (size_t i = 0; i < program->step_count; i++) {
        const YocoInt8Step *step = &program->steps[i];
        if (step->kind == YOCO_STEP_REMOVED)
            continue;
        touch(program, blocks, step->input, i, yoco_step_convolves(step) ? step->padding : none);
        touch(program, blocks, step->output, i, none);
        if (step->shortcut)
            touch(program, blocks, step->shortcut, i, none);
    }
    for (int i = 0; i < output_count; i++)
        touch(program, blocks, program->outputs[i], program->step_count, none);
    for (size_t i = 0; i < program->map_count; i++) {
        YocoMap *map = &program->maps[i];
        YocoMargins border = map->border;
        uint64_t row =
            (uint64_t)(border.left + map->shape.width + border.right) * map->shape.channels;
        map->row_stride = (size_t)row;
        if (blocks[i].first != SIZE_MAX)
            blocks[i].size = (border.top + map->shape.height + border.bottom) * row + YOCO_PANEL;
    }
}

static uint8_t *allocate_bytes(uint64_t size, YocoError *error) {
    if (size <= YOCO_TFLITE_MAX_BYTES)
        return yoco_allocate_aligned((size_t)size, 1, error);
    yoco_error_set(error, "its weights or its maps are past the limit of 2 GiB");
    return NULL;
}

static void bind_maps(const YocoProgram *program, const YocoBlock *blocks) {
    for (YocoMap *map = program->maps; map < program->maps + program->map_count; map++) {
        const YocoMap *owner = map->owner;
        const YocoBlock *block = owner ? &blocks[owner - program->maps] : NULL;
        if (!block || !block->size)
            continue;
        int rows = owner->border.top - map->padding.top;
        int columns = owner->border.left - map->padding.left;
        map->row_stride = owner->row_stride;
        if (rows >= 0 && columns >= 0) // else it is a padded view that no step uses
            map->pixels = program->memory + block->offset + rows * map->row_stride +
                          (size_t)columns * map->shape.channels;
    }
}

static bool place_maps(YocoProgram *program, int output_count, YocoError *error) {
    YocoBlock *blocks = yoco_allocate(program->map_count, sizeof(YocoBlock), error);
    if (!blocks)
        return false;
    measure_maps(program, output_count, blocks);
    uint64_t total = 0;
    if (yoco_arena_place(blocks, program->map_count, &total, error))
        program->memory = allocate_bytes(total, error);
    if (program->memory) {
        memset(program->memory, 0, (size_t)total);
        bind_maps(program, blocks);
    }
    free(blocks);
    return program->memory != NULL;
}

// All in one block, in the order of their use, so that what comes next is easy to prefetch.
static bool pack_all(YocoRunner *runner, YocoError *error) {
    YocoProgram *program = runner->program;
    uint64_t total = 0;
    for (size_t i = 0; i < program->step_count; i++)
        if (yoco_step_convolves(&program->steps[i]))
            total += yoco_packed_size(&program->steps[i], program->steps[i].channels);
    uint8_t *next = program->packed = allocate_bytes(total, error);
    for (size_t i = 0; next && i < program->step_count; i++) {
        YocoInt8Step *step = &program->steps[i];
        if (!yoco_step_convolves(step))
            continue;
        double count = yoco_tflite_count(step->weights);
        runner->weight_bytes += count;
        runner->multiply_adds += count * (double)yoco_pixel_count(step->output->shape);
        step->panels = next;
        yoco_pack_weights(program, step);
        next += yoco_packed_size(step, step->channels);
    }
    return next != NULL;
}

// ---- The runner ----

static bool expose(const YocoMap *map, YocoInt8Tensor *tensor, YocoError *error) {
    *tensor = (YocoInt8Tensor){map->shape, map->scale, map->zero - YOCO_BYTE_OFFSET,
                               yoco_allocate(yoco_element_count(map->shape), 1, error)};
    return tensor->values != NULL;
}

// AVX-512 may come without VNNI, and NEON without the dot product.
static void choose_kernels(YocoProgram *program, YocoIsa isa) {
    if (!YOCO_SIMD_PICK(isa, yoco_int8_kernels)->is_supported())
        isa = isa == YOCO_ISA_AVX512 ? YOCO_ISA_AVX2 : YOCO_ISA_PORTABLE;
    program->kernels = YOCO_SIMD_PICK(isa, yoco_int8_kernels);
    program->winograd = YOCO_SIMD_PICK(isa, yoco_winograd_kernels);
}

static bool build(YocoRunner *runner, const YocoTflite *model, const YocoCpu *cpu,
                  YocoError *error) {
    YocoProgram *program = runner->program = yoco_allocate(1, sizeof *program, error);
    if (!program || !yoco_program_lower(program, model, error))
        return false;
    program->pool = cpu->pool;
    choose_kernels(program, cpu->isa);
    runner->instructions = program->kernels->name;
    runner->output_count = model->outputs.count;
    remove_unread(program, runner->output_count);
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].kind == YOCO_STEP_COPY)
            fuse(program, &program->steps[i]);
    for (size_t i = 0; i < program->step_count; i++) {
        YocoInt8Step *step = &program->steps[i];
        if (step->kind != YOCO_STEP_REMOVED && step->shortcut &&
            !yoco_addition_prepare(&step->addition, error))
            return false;
    }
    bool ok = yoco_winograd_plan(program, error) &&
              place_maps(program, runner->output_count, error) && pack_all(runner, error) &&
              expose(program->input, &runner->input, error);
    for (int i = 0; ok && i < runner->output_count; i++)
        ok = expose(program->outputs[i], &runner->outputs[i], error);
    return ok;
}

YocoRunner *yoco_runner_create(const YocoTflite *model, const YocoCpu *cpu, YocoError *error) {
    YocoRunner *runner = yoco_allocate(1, sizeof *runner, error);
    if (runner && build(runner, model, cpu, error))
        return runner;
    yoco_runner_free(runner);
    return NULL;
}

void yoco_runner_free(YocoRunner *runner) {
    if (!runner)
        return;
    if (runner->program) {
        for (size_t i = 0; i < runner->program->step_count; i++)
            free(runner->program->steps[i].addition.cases);
        free(runner->program->maps);
        free(runner->program->steps);
        free(runner->program->memory);
        free(runner->program->packed);
        free(runner->program->scratch);
        free(runner->program);
    }
    free(runner->input.values);
    for (int i = 0; i < runner->output_count; i++)
        free(runner->outputs[i].values);
    free(runner);
}
