#include "data/compress/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ops/base/memory.h"

static bool read_file(int file, uint64_t offset, size_t size, uint8_t *bytes, YocoError *error) {
    for (size_t done = 0; done < size;) {
        size_t wanted = YOCO_MIN(size - done, (size_t)1 << 30);
        ssize_t got = pread(file, bytes + done, wanted, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return YOCO_FAIL(error, "%s", got ? strerror(errno) : "truncated while being read");
        done += (size_t)YOCO_MAX(got, 0);
    }
    return true;
}

bool yoco_input_open(YocoInput *input, const char *path, YocoError *error) {
    int file = open(path, O_RDONLY | O_NONBLOCK); // or a pipe with no writer would hang us
    *input = (YocoInput){.file = file, .is_open = file >= 0};
    struct stat status;
    bool ok = (file >= 0 && fstat(file, &status) == 0) || YOCO_FAIL(error, "%s", strerror(errno));
    if (ok && !S_ISREG(status.st_mode))
        ok = YOCO_FAIL(error, "is a %s, not a file",
                       S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    if (ok) {
        input->size = (uint64_t)status.st_size;
        ok = read_file(file, 0, (size_t)YOCO_MIN(input->size, YOCO_INPUT_HEAD), input->head, error);
    }
    if (!ok)
        yoco_input_close(input);
    return ok;
}

void yoco_input_close(YocoInput *input) {
    if (input->is_open)
        close(input->file);
    input->is_open = false;
}

bool yoco_input_holds(const YocoInput *input, uint64_t offset, uint64_t size, YocoError *error) {
    if (offset <= input->size && size <= input->size - offset)
        return true;
    return YOCO_FAIL(error,
                     "truncated: %" PRIu64 " bytes should start at byte %" PRIu64
                     ", but the file has %" PRIu64,
                     size, offset, input->size);
}

bool yoco_input_read(const YocoInput *input, uint64_t offset, size_t size, void *bytes,
                     YocoError *error) {
    if (!yoco_input_holds(input, offset, size, error))
        return false;
    if (!input->memory && offset + size > YOCO_INPUT_HEAD)
        return read_file(input->file, offset, size, bytes, error);
    memcpy(bytes, (input->memory ? input->memory : input->head) + offset, size);
    return true;
}

uint8_t *yoco_input_load(const YocoInput *input, uint64_t offset, uint64_t size, YocoError *error) {
    if (!yoco_input_holds(input, offset, size, error))
        return NULL;
    uint8_t *bytes = yoco_allocate_aligned((size_t)YOCO_MIN(size + 1, SIZE_MAX), 1, error);
    if (!bytes || !yoco_input_read(input, offset, (size_t)size, bytes, error)) {
        free(bytes);
        return NULL;
    }
    bytes[size] = 0;
    return bytes;
}
