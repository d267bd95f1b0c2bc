#include "data/layouts/reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "data/image/source.h"

void yoco_problems_add(YocoDatasetReader *reader, YocoProblems *problems, YocoPlace place,
                       const char *format, ...) {
    if (!reader->ok || problems->count++ >= YOCO_MAX_MESSAGES)
        return;
    YocoError problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.message, sizeof problem.message, format, arguments);
    va_end(arguments);
    if (place.line)
        yoco_error_prefix(&problem, "%s:%d", place.file, place.line);
    else if (place.file)
        yoco_error_prefix(&problem, "%s", place.file);
    reader->ok = yoco_strings_add(&problems->messages, problem.message, reader->error);
}

int yoco_reader_class(YocoDatasetReader *reader, const char *name, YocoPlace place) {
    YocoStrings *classes = &reader->dataset->classes;
    YocoPath tidy = yoco_path_format("%s", name);
    char folded[YOCO_MAX_CLASS_NAME];
    YocoKey key = {folded, strlen(yoco_text_tidy(tidy.text))};
    bool is_sound = key.size >= 1 && key.size <= sizeof folded;
    for (size_t i = 0; is_sound && i < key.size; i++) {
        unsigned char letter = (unsigned char)tidy.text[i];
        folded[i] = (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
        is_sound = letter >= ' ';
    }
    if (!is_sound)
        YOCO_STOP(reader, "%s:%d: a class's name must be 1 to %d bytes, with no control character",
                  place.file, place.line, YOCO_MAX_CLASS_NAME);
    if (!reader->ok)
        return -1;
    size_t index = yoco_index_get(&reader->classes, key);
    if (index != YOCO_ABSENT)
        return (int)index;
    if (classes->count == YOCO_MAX_CLASSES)
        YOCO_STOP(reader, "%s:%d: more classes than the limit of %d", place.file, place.line,
                  YOCO_MAX_CLASSES);
    reader->ok = reader->ok &&
                 yoco_index_set(&reader->classes, key, classes->count, reader->error) &&
                 yoco_strings_add(classes, tidy.text, reader->error);
    return reader->ok ? (int)classes->count - 1 : -1;
}

void yoco_reader_next_class(YocoDatasetReader *reader, const char *name, YocoPlace place) {
    int expected = (int)reader->dataset->classes.count;
    if (yoco_reader_class(reader, name, place) != expected)
        YOCO_STOP(reader, "%s:%d: the class '%s' is named twice", place.file, place.line, name);
}

bool yoco_reader_has_class(YocoDatasetReader *reader, double number, YocoPlace place) {
    double last = (double)reader->dataset->classes.count - 1;
    if (yoco_number_is_whole(number, 0, last))
        return true;
    YOCO_FAULT(reader, place, "class %g has no name; the names run from 0 to %g", number, last);
    return false;
}

// The header is trusted over the labels. But sizes that are swapped mean that the labelling tool
// and we may disagree on which way is up, and then every box would be wrong.
static void check_size(YocoDatasetReader *reader, YocoDraft *draft, const double *stated,
                       YocoPlace place) {
    const YocoSample *sample = &draft->sample;
    if (stated[0] == sample->width && stated[1] == sample->height)
        return;
    draft->left_out = stated[0] == sample->height && stated[1] == sample->width;
    YOCO_NOTE(reader, place, "labelled as %gx%g, but %s is %dx%d; %s", stated[0], stated[1],
              sample->path, sample->width, sample->height,
              draft->left_out ? "the size is transposed, probably by EXIF rotation (see --exif), "
                                "so the image is left out"
                              : "the image's own size is used");
}

static bool read_size(const YocoDatasetReader *reader, YocoSample *sample, YocoError *error) {
    YocoSource source;
    if (!yoco_source_open(&source, sample->path, error))
        return false;
    if (reader->options.ignores_exif)
        yoco_source_ignore_orientation(&source);
    sample->width = source.width;
    sample->height = source.height;
    yoco_source_close(&source);
    return true;
}

static void measure_image(YocoDatasetReader *reader, YocoDraft *draft, const double *stated,
                          YocoPlace place) {
    YocoSample *sample = &draft->sample;
    bool has_size = stated && yoco_number_is_whole(stated[0], 1, YOCO_MAX_COORDINATE) &&
                    yoco_number_is_whole(stated[1], 1, YOCO_MAX_COORDINATE);
    YocoError cause;
    if (stated && reader->options.without_images) {
        sample->width = has_size ? (int)stated[0] : 0;
        sample->height = has_size ? (int)stated[1] : 0;
    } else if (read_size(reader, sample, &cause)) {
        draft->size_is_checked = true;
        if (has_size)
            check_size(reader, draft, stated, place);
    } else {
        draft->left_out = true;
        yoco_problems_add(reader, &reader->dataset->unreadable, place, "%s", cause.message);
    }
}

YocoDraft *yoco_reader_image(YocoDatasetReader *reader, const char *path, const double *stated,
                             YocoPlace place) {
    if (!reader->has_ids && yoco_index_get(&reader->files, yoco_text_key(path)) != YOCO_ABSENT) {
        YOCO_NOTE(reader, place, "%s is listed again, and used once", path);
        return NULL;
    }
    reader->ok = reader->ok &&
                 yoco_index_set(&reader->files, yoco_text_key(path), 0, reader->error) &&
                 yoco_reserve(&reader->drafts, &reader->capacity, reader->count + 1,
                              sizeof(YocoDraft), reader->error);
    char *copy = reader->ok ? yoco_format(reader->error, "%s", path) : NULL;
    reader->ok = copy;
    if (!copy)
        return NULL;
    YocoDraft *draft = &reader->drafts[reader->count++];
    draft->sample = (YocoSample){.path = copy, .sun = NAN};
    measure_image(reader, draft, stated, place);
    return draft->left_out ? NULL : draft;
}

void yoco_reader_unlabelled(YocoDatasetReader *reader, YocoDraft *draft,
                            const char *expected_file) {
    draft->left_out = true;
    YOCO_NOTE(reader, (YocoPlace){draft->sample.path, 0},
              "left out, as there is no %s (an empty file marks a background image)",
              expected_file);
}

// Clips the box if that is wanted. False if it is to be dropped.
static bool fit_box(YocoDatasetReader *reader, const YocoDraft *draft, YocoBox *box,
                    YocoPlace place) {
    const YocoSample *sample = &draft->sample;
    YocoBox inside =
        draft->size_is_checked ? yoco_box_clip(*box, sample->width, sample->height) : *box;
    if (inside.width <= 0 || inside.height <= 0) {
        bool kept = reader->has_ids && reader->options.unclipped; // as pycocotools keeps it
        YOCO_NOTE(reader, place, "%s a box of %s that is %s", kept ? "kept" : "dropped",
                  yoco_path_name(sample->path),
                  box->width * box->height > 0 ? "outside the image" : "empty");
        return kept;
    }
    double overshoot = YOCO_MAX(box->width - inside.width, box->height - inside.height);
    if (reader->options.unclipped || overshoot < 1e-6)
        return true;
    if (overshoot > 1) // less is rounding
        YOCO_NOTE(reader, place, "clipped a box of %s that is %.0f px over the edge",
                  yoco_path_name(sample->path), overshoot);
    *box = inside;
    return true;
}

void yoco_reader_label(YocoDatasetReader *reader, YocoDraft *draft, YocoLabel label,
                       YocoPlace place) {
    YocoBox *box = &label.box;
    if (box->width < 0 || box->height < 0 ||
        !(fabs(box->x) + fabs(box->y) + box->width + box->height <= YOCO_MAX_COORDINATE)) {
        YOCO_FAULT(reader, place, "a box cannot be %g by %g px at %g, %g", box->width, box->height,
                   box->x, box->y);
        return;
    }
    if (!fit_box(reader, draft, box, place))
        return;
    if (isnan(label.area))
        label.area = box->width * box->height;
    YocoSample *sample = &draft->sample;
    reader->ok = reader->ok && yoco_reserve(&sample->labels, &draft->label_capacity,
                                            sample->label_count + 1, sizeof label, reader->error);
    if (reader->ok)
        sample->labels[sample->label_count++] = label;
}
