#include "os/posix/access.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int open_or_create(const char *path, int flags)
{
    flags |= O_CLOEXEC;
    const int old = open(path, flags);
    if (old >= 0 || errno != ENOENT)
        return old;
    const int file = open(path, flags | O_CREAT | O_EXCL, 0666);
    if (file >= 0)
        access_follow_folder(file, path, 0666);
    /* Another was quicker, or it is a link to a file that is yet to be made. */
    return file < 0 && errno == EEXIST ? open(path, flags | O_CREAT, 0666) : file;
}

OsFile *os_file_open(const char *path, OsFileUse use, GError **error)
{
    const int file = use == OS_TO_CHANGE_OR_CREATE
                         ? open_or_create(path, O_RDWR)
                         : open(path, (use == OS_TO_READ ? O_RDONLY : O_RDWR) | O_CLOEXEC);
    if (file >= 0)
        return g_memdup2(&(OsFile){file, -1}, sizeof(OsFile));
    posix_fail(error);
    return NULL;
}

void os_file_close(OsFile *file)
{
    if (file)
        close(file->descriptor);
    if (file && file->stand_in >= 0)
        close(file->stand_in);
    g_free(file);
}

bool os_file_size(OsFile *file, size_t *size, GError **error)
{
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return posix_fail(error);
    *size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    return true;
}

bool os_file_read(OsFile *file, void *data, size_t room, size_t *count, GError **error)
{
    const ssize_t result = TEMP_FAILURE_RETRY(read(descriptor_of(file), data, room));
    *count = (size_t)MAX(result, 0);
    return result >= 0 || posix_fail(error);
}

bool os_file_starts_with(OsFile *file, GBytes *bytes)
{
    const size_t size = g_bytes_get_size(bytes);
    g_autofree char *start = g_malloc(size);
    return pread(descriptor_of(file), start, size, 0) == (ssize_t)size &&
           memcmp(start, g_bytes_get_data(bytes, NULL), size) == 0;
}

void os_file_post(OsFile *file, const void *data, size_t size)
{
    if (pwrite(descriptor_of(file), data, size, 0) < 0)
        g_debug("cannot post: %s", g_strerror(errno));
}

static bool write_all(int file, GBytes *bytes, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, data + done, size - done);
        if (written < 0 && errno != EINTR)
            return posix_fail(error);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static bool sync_file(int file, GError **error)
{
    return fsync(file) == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP ||
           posix_fail(error);
}

/* A network file system may report a failed write only when the file is closed. */
static bool close_written(int file, bool is_written, GError **error)
{
    const bool is_closed = close(file) == 0;
    return is_written && (is_closed || posix_fail(error));
}

bool os_file_overwrite(OsFile *file, GBytes *contents, GError **error)
{
    const int descriptor = descriptor_of(file);
    return (lseek(descriptor, 0, SEEK_SET) == 0 || posix_fail(error)) &&
           write_all(descriptor, contents, error) && sync_file(descriptor, error);
}

bool os_file_shorten(OsFile *file, size_t old_size, size_t size, GError **error)
{
    const int descriptor = descriptor_of(file);
    if (lseek(descriptor, 0, SEEK_END) != (off_t)old_size)
        return true;
    return ftruncate(descriptor, (off_t)size) == 0 ? sync_file(descriptor, error)
                                                   : posix_fail(error);
}

bool os_file_append(const char *path, GBytes *contents, bool sync, GError **error)
{
    const int file = open_or_create(path, O_WRONLY | O_APPEND);
    if (file < 0)
        return posix_fail(error);
    const off_t before = lseek(file, 0, SEEK_END);
    const bool is_whole = write_all(file, contents, error);
    if (!is_whole && before >= 0 && lseek(file, 0, SEEK_CUR) > before && ftruncate(file, before))
        g_debug("cannot take back a part: %s", g_strerror(errno));
    return close_written(file, is_whole && (!sync || sync_file(file, error)), error);
}

char *os_file_write_replacement(const char *path, GBytes *contents, GError **error)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    const int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0) {
        posix_fail(error);
        return NULL;
    }
    struct stat old;
    if (stat(path, &old) == 0)
        access_follow_file(file, &old);
    else
        access_follow_folder(file, path, 0666);
    if (close_written(file, write_all(file, contents, error) && sync_file(file, error), error))
        return g_steal_pointer(&temporary);
    unlink(temporary);
    return NULL;
}

bool os_file_create_marker(const char *path, const char *text, GError **error)
{
    if (symlink(text, path) == 0)
        return true;
    /* File systems without links refuse them in many ways. */
    const int file =
        errno == EEXIST ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return posix_fail(error);
    g_autoptr(GBytes) contents = g_bytes_new(text, strlen(text));
    write_all(file, contents, NULL);
    close(file);
    return true;
}

void os_file_uncache(const char *path)
{
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_READ, NULL);
    if (file)
        (void)posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

bool os_folder_sync(const char *dir, GError **error)
{
    const int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return posix_fail(error);
    const bool is_synced = sync_file(folder, error);
    close(folder);
    return is_synced;
}
