#include "apps/inspect/dataset.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "apps/terminal/progress.h"
#include "data/draw/draw.h"
#include "data/image/raster.h"

enum {
    BATCH = 256,      // images decoded between two updates of the progress
    WINDOW = 4096,    // the most of an image, across and down, that is shown or checked
    SHEET_ACROSS = 4, // and as many down
    CELL = 384,
    GAP = 4
};

typedef struct {
    const YocoSample *samples;
    YocoError causes[BATCH]; // empty for an image that is sound
} Batch;

// A mosaic larger than the window is not read through.
static void decode_image(void *context, size_t item, int worker) {
    (void)worker;
    Batch *batch = context;
    const YocoSample *sample = &batch->samples[item];
    YocoImage image = {0};
    if ((int64_t)sample->width * sample->height > WINDOW * WINDOW ||
        !yoco_path_exists(sample->path) ||
        yoco_image_read(sample->path, &image, &batch->causes[item]))
        batch->causes[item].message[0] = '\0';
    yoco_image_free(&image);
}

// Reading a data set looks only at headers. This leaves out the images whose pixels are damaged.
static void check_pixels(YocoDataset *dataset, YocoPool *pool) {
    YocoError error;
    Batch *batch = yoco_allocate(1, sizeof *batch, &error);
    require(batch, &error);
    size_t total = dataset->count;
    Progress progress = progress_begin("images", 0, total);
    dataset->count = 0;
    for (size_t i = 0; i < total; i++) {
        if (i % BATCH == 0) {
            progress_update(&progress, i, "");
            batch->samples = dataset->samples + i;
            yoco_parallel_for(pool, YOCO_MIN(BATCH, total - i), decode_image, batch);
        }
        const char *cause = batch->causes[i % BATCH].message;
        if (*cause) {
            require(yoco_strings_add(&dataset->unreadable.messages, cause, &error), &error);
            dataset->unreadable.count++;
            dataset->left_out++;
            continue;
        }
        YocoSample sound = dataset->samples[i];
        dataset->samples[i] = dataset->samples[dataset->count];
        dataset->samples[dataset->count++] = sound;
    }
    progress_clear(&progress);
    free(batch);
}

typedef struct {
    size_t images, last_image, boxes, by_size[3], crowds;
    double least_side, greatest_side;
} Tally;

static void tally_label(Tally *tally, size_t image, const YocoLabel *label) {
    tally->images += !tally->boxes || tally->last_image != image;
    tally->last_image = image;
    double side = sqrt(label->box.width * label->box.height);
    tally->least_side = tally->boxes++ ? YOCO_MIN(tally->least_side, side) : side;
    tally->greatest_side = YOCO_MAX(tally->greatest_side, side);
    if (label->is_crowd)
        tally->crowds++;
    else
        tally->by_size[(label->area >= 32 * 32) + (label->area >= 96 * 96)]++;
}

static void print_counts(YocoBuffer *out, const YocoDataset *dataset) {
    YocoError error;
    size_t all = dataset->classes.count;
    Tally *tallies = yoco_allocate(all + 1, sizeof *tallies, &error);
    require(tallies, &error);
    for (size_t i = 0; i < dataset->count; i++)
        for (size_t j = 0; j < dataset->samples[i].label_count; j++) {
            const YocoLabel *label = &dataset->samples[i].labels[j];
            tally_label(&tallies[label->class_index], i, label);
            tally_label(&tallies[all], i, label);
        }
    int width = (int)strlen("class");
    for (size_t i = 0; i < all; i++)
        width = YOCO_MAX(width, text_width(dataset->classes.items[i]));
    yoco_buffer_print(
        out, "\n\n%-*s   images    boxes    small   medium    large   crowds  side in px\n", width,
        "class");
    for (size_t i = 0; i <= all; i++) {
        const char *name = i < all ? dataset->classes.items[i] : "all";
        Tally tally = tallies[i];
        yoco_buffer_print(out, "%s%*s %8zu %8zu %8zu %8zu %8zu %8zu", name,
                          width - text_width(name), "", tally.images, tally.boxes, tally.by_size[0],
                          tally.by_size[1], tally.by_size[2], tally.crowds);
        if (tally.boxes)
            yoco_buffer_print(out, "  %.0f to %.0f", tally.least_side, tally.greatest_side);
        yoco_buffer_print(out, "\n");
    }
    yoco_buffer_print(out,
                      "\nSmall is an area under 32 x 32 px, and large one of 96 x 96 or more.\n");
    free(tallies);
}

// The image, or a mosaic's top left corner, with its boxes, fitted into a cell.
static YocoImage draw_cell(const YocoDataset *dataset, const YocoSample *sample) {
    YocoError error;
    YocoRaster raster;
    YocoPicture whole, small;
    YocoImage cell;
    YocoWindow window = {0, 0, YOCO_MIN(sample->width, WINDOW), YOCO_MIN(sample->height, WINDOW)};
    double scale = (double)CELL / YOCO_MAX(window.width, window.height);
    require(yoco_raster_open(&raster, sample->path,
                             (YocoReading){3, .ignores_exif = ignores_exif()}, &error) &&
                yoco_raster_read(&raster, window, &whole, &error) &&
                yoco_picture_resize(&whole, YOCO_MAX((int)(window.width * scale), 1),
                                    YOCO_MAX((int)(window.height * scale), 1), &small, &error) &&
                yoco_canvas_from_picture(&small, &cell, &error),
            &error);
    yoco_raster_close(&raster);
    yoco_picture_free(&whole);
    yoco_picture_free(&small);
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoBox box = sample->labels[i].box;
        int class_index = sample->labels[i].class_index;
        const char *name = dataset->classes.items[class_index];
        YocoColour colour = yoco_class_colour(class_index);
        yoco_draw_box(&cell, box.x * scale, box.y * scale, (box.x + box.width) * scale,
                      (box.y + box.height) * scale, 1, colour);
        if (box.width * scale >= 6 * text_width(name) && box.x < window.width &&
            box.y < window.height) // else it would hide others
            yoco_draw_caption(&cell, box.x * scale, box.y * scale, name, 1, colour);
    }
    yoco_draw_caption(&cell, 0, cell.height, yoco_path_name(sample->path), 1,
                      (YocoColour){255, 255, 255});
    return cell;
}

// Shows images from all through the data set, evenly spaced.
static void write_sheet(const YocoDataset *dataset, const char *path) {
    for (size_t i = 0; i < dataset->count + dataset->left_out; i++)
        if (yoco_path_same(path, dataset->samples[i].path))
            fail("%s: is one of the data set's images; give --out another name", path);
    if (dataset->count == 0)
        fail("%s: no image to draw", dataset->source);
    int count = (int)YOCO_MIN(dataset->count, SHEET_ACROSS * SHEET_ACROSS),
        across = YOCO_MIN(count, SHEET_ACROSS);
    YocoError error;
    YocoImage sheet;
    require(yoco_image_create(&sheet, across * (CELL + GAP) - GAP,
                              YOCO_DIVIDE_UP(count, across) * (CELL + GAP) - GAP, 3, YOCO_SAMPLE_U8,
                              &error),
            &error);
    for (int i = 0; i < count; i++) {
        YocoImage cell = draw_cell(dataset, &dataset->samples[i * dataset->count / count]);
        int left = i % across * (CELL + GAP), top = i / across * (CELL + GAP);
        for (int y = 0; y < cell.height; y++)
            memcpy((uint8_t *)sheet.pixels + 3 * ((top + y) * sheet.width + left),
                   (uint8_t *)cell.pixels + 3 * y * cell.width, 3 * (size_t)cell.width);
        yoco_image_free(&cell);
    }
    require(yoco_png_write(path, &sheet, &error), &error);
    yoco_image_free(&sheet);
}

int inspect_dataset(const char *path, YocoDatasetOptions options, const char *sheet_path,
                    YocoPool *pool) {
    if (sheet_path && !yoco_path_has_extension(sheet_path, ".png"))
        fail_usage("--out takes the name of a .png file, not '%s'", sheet_path);
    YocoDataset dataset = scan_dataset(path, FOR_INSPECTING, options);
    check_pixels(&dataset, pool);
    YocoBuffer out = {0};
    dataset_summary(&out, &dataset);
    print_counts(&out, &dataset);
    write_result("-", &out);
    fflush(stdout);
    say_problems(&dataset, YOCO_MAX_MESSAGES);
    if (sheet_path)
        write_sheet(&dataset, sheet_path);
    int status = dataset.count ? dataset_status(&dataset) : EXIT_FAILURE;
    yoco_dataset_free(&dataset);
    return status;
}
