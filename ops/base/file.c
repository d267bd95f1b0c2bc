#include "ops/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ops/base/memory.h"

// Takes ownership of `text`, which is NULL if making it has already failed.
static bool adopt(YocoStrings *strings, char *text, YocoError *error) {
    if (!text || !yoco_reserve(&strings->items, &strings->capacity, strings->count + 1,
                               sizeof(char *), error)) {
        free(text);
        return false;
    }
    strings->items[strings->count++] = text;
    return true;
}

bool yoco_strings_add(YocoStrings *strings, const char *text, YocoError *error) {
    return adopt(strings, yoco_format(error, "%s", text), error);
}

int yoco_strings_find(const YocoStrings *strings, const char *text) {
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return (int)i;
    return -1;
}

void yoco_strings_free(YocoStrings *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (YocoStrings){0};
}

static bool system_failure(const char *path, YocoError *error) {
    return YOCO_FAIL(error, "%s: %s", path, strerror(errno));
}

// A pipe has no size, so read until the end whatever fstat says.
static bool read_all(int file, const char *path, size_t limit, YocoBuffer *contents,
                     YocoError *error) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return system_failure(path, error);
    uint64_t expected = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    while (expected <= limit && contents->size <= limit) {
        size_t wanted =
            contents->size <= expected && expected ? expected - contents->size + 1 : 4096;
        uint8_t *room = yoco_buffer_extend(contents, wanted);
        if (!room)
            return YOCO_FAIL(error, "%s: out of memory", path);
        ssize_t got = read(file, room, YOCO_MIN(wanted, (size_t)1 << 30));
        contents->size -= wanted - (size_t)YOCO_MAX(got, 0);
        contents->bytes[contents->size] = 0;
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return system_failure(path, error);
    }
    return YOCO_FAIL(error, "%s: larger than the limit of %zu bytes", path, limit);
}

bool yoco_file_read(const char *path, size_t limit, YocoBuffer *contents, YocoError *error) {
    *contents = (YocoBuffer){0};
    int file = open(path, O_RDONLY);
    if (file < 0)
        return system_failure(path, error);
    bool ok = read_all(file, path, limit, contents, error);
    close(file);
    if (!ok)
        yoco_buffer_free(contents);
    return ok;
}

static bool write_in_place(const char *path, const char *mode, const YocoBuffer *contents,
                           bool durable) {
    FILE *file = fopen(path, mode);
    if (!file)
        return false;
    bool ok = (!contents->size || fwrite(contents->bytes, contents->size, 1, file) == 1) &&
              fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
    int cause = errno;
    if (fclose(file) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

// These must not be replaced by a file. /dev/stdout looks like one when it is redirected.
static bool is_device_or_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || yoco_path_same(path, "/dev/stdout") ||
            yoco_path_same(path, "/dev/stderr"));
}

// A new name is on the disk only once its folder is. Some file systems cannot do this.
static void flush_folder(const char *path) {
    int folder = open(path, O_RDONLY);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static bool write_whole(const char *path, const YocoBuffer *contents, bool durable,
                        YocoError *error) {
    if (!yoco_buffer_check(contents, error))
        return YOCO_FAIL_IN(error, "%s", path);
    if (is_device_or_pipe(path))
        return write_in_place(path, "ab", contents, false) || system_failure(path, error);

    int folder_length = (int)(yoco_path_name(path) - path);
    char *partial =
        yoco_format(error, "%.*s.%s.partial", folder_length, path, path + folder_length);
    if (!partial)
        return YOCO_FAIL_IN(error, "%s", path);
    unlink(partial); // what a killed writer left
    bool ok = (write_in_place(partial, "wbx", contents, durable) && rename(partial, path) == 0) ||
              system_failure(path, error);
    if (!ok)
        unlink(partial);
    partial[folder_length + 1] = '\0'; // "folder/."
    if (ok && durable)
        flush_folder(partial);
    free(partial);
    return ok;
}

bool yoco_file_write(const char *path, const YocoBuffer *contents, YocoError *error) {
    return write_whole(path, contents, false, error);
}

bool yoco_file_write_durably(const char *path, const YocoBuffer *contents, YocoError *error) {
    return write_whole(path, contents, true, error);
}

bool yoco_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool yoco_path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool yoco_path_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *yoco_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *yoco_path_extension(const char *path) {
    const char *name = yoco_path_name(path), *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

bool yoco_path_has_extension(const char *path, const char *extension) {
    return strcasecmp(yoco_path_extension(path), extension) == 0;
}

bool yoco_folder_create(const char *path, YocoError *error) {
    char *parents = yoco_format(error, "%s", path);
    if (!parents)
        return false;
    for (char *slash = strchr(parents, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parents, 0777); // a parent that matters and fails shows up below
        *slash = '/';
    }
    free(parents);
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && yoco_path_is_folder(path)))
        return true;
    return system_failure(path, error);
}

static int compare_strings(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

bool yoco_folder_list(const char *path, YocoStrings *entries, YocoError *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return system_failure(path, error);
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    size_t first = entries->count;
    bool ok = true;
    for (struct dirent *entry; ok && (errno = 0, entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            ok =
                adopt(entries, yoco_format(error, "%s%s%s", path, separator, entry->d_name), error);
    if (ok && errno) // a listing that broke off must not pass for a smaller folder
        ok = system_failure(path, error);
    closedir(folder);
    if (entries->count > first)
        qsort(entries->items + first, entries->count - first, sizeof(char *), compare_strings);
    return ok;
}
