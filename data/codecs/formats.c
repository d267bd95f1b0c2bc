// Telling formats apart: by the first bytes to read a file, and by the name to list a folder.
#include "data/codecs/formats.h"

#include <ctype.h>

#include "ops/base/memory.h"

typedef bool Opener(YocoSource *source, YocoError *error);

static bool starts_with(const YocoInput *input, const char *signature, size_t size) {
    return input->size >= size && memcmp(input->head, signature, size) == 0;
}

// Whether the file starts as text with this word in it, in any case.
static bool mentions(const YocoInput *input, const char *word) {
    for (const uint8_t *start = input->head; *start >= '\t'; start++) {
        size_t same = 0;
        while (word[same] && toupper(start[same]) == word[same])
            same++;
        if (!word[same])
            return true;
    }
    return false;
}

static Opener *find_label_opener(const YocoInput *input) {
    const char *text = (const char *)input->head;
    if (text[strspn(text, "\xef\xbb\xbf \t\r\n")] == '<')
        return yoco_pds4_open;
    if (mentions(input, "_VERSION_ID") || mentions(input, "SFDU") || mentions(input, "^IMAGE"))
        return yoco_pds3_open;
    return NULL;
}

static Opener *find_opener(const YocoInput *input) {
    const uint8_t *head = input->head;
    if (starts_with(input, "\x89PNG", 4))
        return yoco_png_open;
    if (starts_with(input, "\xff\xd8\xff", 3))
        return yoco_jpeg_open;
    if (starts_with(input, "II*\0", 4) || starts_with(input, "MM\0*", 4) ||
        starts_with(input, "II+\0", 4) || starts_with(input, "MM\0+", 4))
        return yoco_tiff_open;
    if (head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && (isspace(head[2]) || head[2] == '#'))
        return yoco_pnm_open;
    if (starts_with(input, "LBLSIZE", 7))
        return yoco_vicar_open;
    return find_label_opener(input);
}

static bool refuse(const YocoInput *input, YocoError *error) {
    static const struct {
        size_t offset;
        const char *signature, *name;
    } known[] = {{0, "GIF8", "GIF"},
                 {0, "BM", "BMP"},
                 {8, "WEBP", "WebP"},
                 {4, "jP  ", "JPEG 2000"},
                 {4, "ftyp", "HEIF or video"},
                 {0, "SIMPLE  =", "FITS"},
                 {0, "Object = IsisCube", "an ISIS cube"},
                 {0, "\x1f\x8b", "gzip"},
                 {0, "\xff\xfe", "UTF-16 text"},
                 {0, "\xfe\xff", "UTF-16 text"},
                 {0, "version https://git-lfs", "a Git LFS pointer"}};
    const char *name = input->size ? "not a known image format" : "empty";
    for (size_t i = 0; i < YOCO_COUNT(known); i++)
        if (memcmp(input->head + known[i].offset, known[i].signature, strlen(known[i].signature)) ==
            0)
            name = known[i].name;
    return YOCO_FAIL(error, "is %s; yoco reads PNG, JPEG, TIFF, PNM, PDS3, PDS4 and VICAR", name);
}

static bool is_label_name(const char *path) {
    return yoco_path_has_extension(path, ".lbl") || yoco_path_has_extension(path, ".xml") ||
           yoco_path_has_extension(path, ".lblx");
}

// Opens the label `source->partner` in place of the bare pixels in `source->path`.
static bool open_through_label(YocoSource *source, YocoError *error) {
    char *pixels = source->path;
    source->path = source->partner;
    source->partner = NULL;
    yoco_input_close(&source->input);
    bool ok = yoco_input_open(&source->input, source->path, error);
    Opener *open = ok ? find_label_opener(&source->input) : NULL;
    ok = ok && (open ? open(source, error) : refuse(&source->input, error));
    if (ok && !(source->partner && yoco_path_same(source->partner, pixels)))
        ok = YOCO_FAIL(error, "describes another file");
    free(source->partner);
    source->partner = source->path;
    source->path = pixels;
    return ok || YOCO_FAIL_IN(error, "%s", source->partner);
}

static bool has_one_of(const char *path, const char *const *extensions) {
    for (; *extensions; extensions++)
        if (yoco_path_has_extension(path, *extensions))
            return true;
    return false;
}

// Files with these endings are never bare pixels.
static const char *const self_describing[] = {".png",  ".jpg", ".jpeg", ".jpe", ".jfif",
                                              ".pgm",  ".ppm", ".pbm",  ".pnm", ".tif",
                                              ".tiff", ".vic", NULL};

bool yoco_format_open(YocoSource *source, YocoError *error) {
    static const char *const labels[] = {".LBL", ".lbl", ".xml", ".XML", ".lblx"};
    const char *path = source->path;
    Opener *open = find_opener(&source->input);
    bool may_be_bare = !is_label_name(path) && !has_one_of(path, self_describing) &&
                       (!open || open == yoco_pds4_open); // a first pixel can look like '<'
    for (size_t i = 0; may_be_bare && i < YOCO_COUNT(labels); i++) {
        int stem = (int)(yoco_path_extension(path) - path);
        if (!(source->partner = yoco_format(error, "%.*s%s", stem, path, labels[i])))
            return false;
        if (yoco_path_exists(source->partner))
            return open_through_label(source, error);
        free(source->partner);
        source->partner = NULL;
    }
    return open ? open(source, error) : refuse(&source->input, error);
}

bool yoco_image_has_known_extension(const char *path) {
    return has_one_of(path, self_describing) || yoco_path_has_extension(path, ".img") ||
           yoco_path_has_extension(path, ".lbl");
}

typedef struct {
    char *path, *partner; // a label's partner holds its pixels
} Entry;

static int compare_pixel_files(const Entry *a, const Entry *b) {
    return strcmp(a->partner ? a->partner : a->path, b->partner ? b->partner : b->path);
}

// Entries for the same pixels come together, and labels first, since they may say more.
static int compare_entries(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    int order = compare_pixel_files(a, b);
    order = order ? order : !a->partner - !b->partner;
    return order ? order : strcmp(a->path, b->path);
}

// A PDS label that cannot be opened counts as an image, so that reading it reports the cause.
static bool examine(Entry *entry, bool *is_image, YocoError *error) {
    *is_image = yoco_image_has_known_extension(entry->path);
    if (!is_label_name(entry->path))
        return true;
    YocoSource source = {.path = yoco_format(error, "%s", entry->path)};
    YocoError ignored;
    if (!source.path)
        return false;
    if (yoco_input_open(&source.input, source.path, &ignored) &&
        (*is_image || mentions(&source.input, "<PRODUCT_") || mentions(&source.input, "PDS4"))) {
        if (yoco_format_open(&source, &ignored)) {
            entry->partner = source.partner;
            source.partner = NULL;
        }
        *is_image = !source.holds_no_image;
    }
    yoco_source_close(&source);
    return true;
}

bool yoco_images_select(const YocoStrings *paths, YocoStrings *images, YocoError *error) {
    Entry *entries = yoco_allocate(paths->count, sizeof *entries, error);
    bool ok = entries != NULL, is_image;
    size_t count = 0;
    for (size_t i = 0; ok && i < paths->count; i++) {
        entries[count] = (Entry){paths->items[i], NULL};
        ok = examine(&entries[count], &is_image, error);
        count += is_image;
    }
    if (ok)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; ok && i < count; i++)
        if (i == 0 || compare_pixel_files(&entries[i - 1], &entries[i]) != 0)
            ok = yoco_strings_add(images, entries[i].path, error);
    for (size_t i = 0; i < count; i++)
        free(entries[i].partner);
    free(entries);
    return ok;
}
