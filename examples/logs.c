/*
 * A C library that lends its log files to a script, logs.py. The script gets handles, never a
 * FILE *, so nothing that it does with one, on any thread, can reach a file that has been closed.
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
	hantab_options options = { .name = "logs", .destructor = close_file };

	return hantab_create(&options, &logs) == HANTAB_OK ? 0 : ENOMEM;
}

/* Closes what the script left open. No other call may be running. */
int logs_stop(void)
{
	return hantab_destroy(logs) == HANTAB_OK ? 0 : EBUSY;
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
	hantab_ref ref; /* not a read section, because writing may block */
	int error = 0;

	if (hantab_acquire(logs, log, &ref) != HANTAB_OK)
		return EBADF;
	if (fprintf(ref.value, "%s\n", line) < 0 || fflush(ref.value))
		error = errno;
	hantab_release(&ref);
	return error;
}

/* A write that has begun still finishes; the file is closed after it. */
int log_close(hantab_handle log)
{
	return hantab_remove(logs, log) == HANTAB_OK ? 0 : EBADF;
}
