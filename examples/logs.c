/*
 * A C library that lends its log files to a script, logs.py. The script gets handles, never a
 * FILE *, so nothing that it does with one, on any thread, can reach a file that has been closed.
 *
 * Files are reached only through references, so the table destroys at once: whichever call is last
 * to use a file closes it. It needs no thread, and a forked child can go on using it.
 *
 * Between logs_start and logs_stop, each call returns 0 or an errno value: EBADF for a closed log.
 */
#include <errno.h>
#include <stdio.h>

#include <hantab.h>

static hantab *logs;

static void close_file(void *file, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	fclose(file);
}

int logs_start(void)
{
	hantab_options options = { .name = "logs",
				   .destructor = close_file,
				   .flags = HANTAB_DESTROY_AT_ONCE };

	return hantab_create(&options, &logs) == HANTAB_OK ? 0 : ENOMEM;
}

/* Closes what the script left open. A write that has begun may finish, but no call may begin. */
int logs_stop(void)
{
	return hantab_close(logs) == HANTAB_OK ? 0 : EDEADLK;
}

int log_open(const char *path, hantab_handle *log)
{
	FILE *file = fopen(path, "a");

	if (!file)
		return errno;
	if (hantab_insert(logs, file, log) == HANTAB_OK)
		return 0;
	fclose(file);
	return ENOMEM;
}

int log_write(hantab_handle log, const char *line)
{
	hantab_ref ref;
	int error = 0;

	if (hantab_acquire(logs, log, &ref) != HANTAB_OK)
		return EBADF;
	if (fprintf(ref.value, "%s\n", line) < 0 || fflush(ref.value))
		error = errno;
	hantab_release(&ref);
	return error;
}

/* The file is closed on return, unless a write has begun. Then that write closes it. */
int log_close(hantab_handle log)
{
	return hantab_remove(logs, log) == HANTAB_OK ? 0 : EBADF;
}
