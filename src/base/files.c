#include "base/files.h"

#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/i18n.h"
#include "base/invoker.h"
#include "base/memory.h"
#include "base/text.h"

static const char *home_directory(void)
{
	const char *home = getenv("HOME");

	if (home && *home)
		return home;

	const struct passwd *user = getpwuid(geteuid());

	return user ? user->pw_dir : "";
}

void files_user_path(char out[PATH_MAX], enum files_home home, const char *name)
{
	static const struct {
		const char *variable, *usual;
	} homes[] = {
		[FILES_DATA] = { "XDG_DATA_HOME", ".local/share" },
		[FILES_CONFIG] = { "XDG_CONFIG_HOME", ".config" },
		[FILES_CACHE] = { "XDG_CACHE_HOME", ".cache" },
	};
	const char *base = getenv(homes[home].variable);

	if (base && base[0] == '/')
		text_format(out, PATH_MAX, "%s/mousebench/%s", base, name);
	else
		text_format(out, PATH_MAX, "%s/%s/mousebench/%s", home_directory(), homes[home].usual, name);
}

void files_own_path(char out[PATH_MAX], const char *built, const char *installed)
{
	char *slash = realpath("/proc/self/exe", out) ? strrchr(out, '/') : NULL;

	if (slash) {
		slash[1] = '\0';
		text_append(out, PATH_MAX, "%s", built);
	}
	if (!slash || access(out, F_OK) < 0)
		text_copy(out, PATH_MAX, installed);
}

void files_expand_home(char *out, size_t size, const char *path)
{
	const char *home = getenv("HOME");

	if (home && text_starts_with(path, "~/"))
		text_format(out, size, "%s%s", home, path + 1);
	else
		text_copy(out, size, path);
}

int files_make_parents(const char *path)
{
	char partial[PATH_MAX];
	bool as_user = invoker_begin(path);
	int status = 0;

	TEXT_COPY(partial, path);
	for (char *slash = strchr(partial + (*path != '\0'), '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(partial, 0700) < 0 && errno != EEXIST) {
			status = -errno;
			break;
		}
		*slash = '/';
	}
	invoker_end(as_user);
	return status;
}

int files_write_all(int fd, const void *data, size_t size)
{
	const char *next = data;

	while (size > 0) {
		ssize_t written = write(fd, next, size);

		if (written < 0 && errno != EINTR)
			return -errno;
		next += MAX(written, 0);
		size -= (size_t)MAX(written, 0);
	}
	return 0;
}

static int fail_to_write(const char *path, int status, struct error *error)
{
	error_describe(error, _("cannot write %s: %s"), path, error_name(status));
	error_remedy(error,
	             _("Nothing was changed. Check that its directory exists, is writable and has space."));
	return status;
}

/* An existing file keeps its mode and owner. Returns a descriptor or -errno. */
static int open_temporary(struct draft *draft, const struct stat *old, mode_t mode)
{
	TEXT_FORMAT(draft->temporary, "%s.XXXXXX", draft->path);

	int fd = mkostemp(draft->temporary, O_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (old)
		(void)!fchown(fd, old->st_uid, old->st_gid);
	/* Some file systems have no modes. */
	(void)fchmod(fd, old ? old->st_mode & 0777 : mode);
	return fd;
}

static int start_draft(struct draft *draft, const char *path, mode_t mode, struct error *error)
{
	struct stat old;
	int fd;

	bool as_user = invoker_begin(path);

	*draft = (struct draft){ 0 };
	TEXT_COPY(draft->asked, path);
	if (!realpath(path, draft->path))
		TEXT_COPY(draft->path, path);

	bool exists = stat(path, &old) == 0;

	/* A rename would put a plain file in the place of a device such as /dev/null. */
	if (exists && !S_ISREG(old.st_mode)) {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		fd = fd < 0 ? -errno : fd;
	} else {
		fd = open_temporary(draft, exists ? &old : NULL, mode);
	}
	invoker_end(as_user);
	if (fd < 0)
		return fail_to_write(path, fd, error);
	draft->stream = fdopen(fd, "w");
	if (!draft->stream)
		abort();
	return 0;
}

int files_draft(struct draft *draft, const char *path, struct error *error)
{
	return start_draft(draft, path, 0600, error);
}

int files_end_draft(struct draft *draft, bool keep, struct error *error)
{
	bool direct = !draft->temporary[0];
	int cause = errno, status = 0;
	bool as_user = invoker_begin(draft->asked);

	/* An earlier write that failed left its cause there. */
	errno = cause;
	if (keep &&
	    (fflush(draft->stream) != 0 || ferror(draft->stream) ||
	     (!direct && (fsync(fileno(draft->stream)) < 0 || rename(draft->temporary, draft->path) < 0))))
		status = fail_to_write(draft->path, errno ? -errno : -EIO, error);
	fclose(draft->stream);
	if (!direct && (!keep || status < 0))
		unlink(draft->temporary);
	invoker_end(as_user);
	return status;
}

int files_replace(const char *path, const void *data, size_t size, mode_t mode, struct error *error)
{
	struct draft draft;
	struct stat old;

	if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
		return fail_to_write(path, S_ISDIR(old.st_mode) ? -EISDIR : -ENOTSUP, error);

	int status = start_draft(&draft, path, mode, error);

	if (status < 0)
		return status;
	fwrite(data, 1, size, draft.stream);
	return files_end_draft(&draft, true, error);
}

int files_read(const char *path, size_t limit, char **data, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t capacity = 0, used = 0;
	char *buffer = NULL;
	ssize_t got;

	if (fd < 0)
		return -errno;
	do {
		buffer = mem_grow(buffer, &capacity, used + 4096, 1);
		got = read(fd, buffer + used, capacity - used - 1);
		used += (size_t)MAX(got, 0);
	} while (got > 0 && used <= limit);

	int status = got < 0 ? -errno : used > limit ? -EFBIG : 0;

	close(fd);
	if (status < 0) {
		free(buffer);
		return status;
	}
	*data = buffer;
	*size = used;
	return 0;
}

int files_read_line(char *out, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof path, path_format, args);
	va_end(args);
	out[0] = '\0';

	/* O_NONBLOCK, because a copied tree may have a FIFO where an attribute should be. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return -errno;

	ssize_t got = read(fd, out, size - 1);
	int status = got < 0 ? -errno : 0;

	close(fd);
	out[MAX(got, 0)] = '\0';
	out[strcspn(out, "\n")] = '\0';
	return status;
}

int files_write_line(const char *value, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof path, path_format, args);
	va_end(args);

	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int status = fd < 0 ? -errno : files_write_all(fd, value, strlen(value));

	if (fd >= 0)
		close(fd);
	return status;
}
