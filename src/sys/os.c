#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DAY (86400 * SECOND)
#define SHORTEST_NAP (MILLISECOND / 100)
#define LONGEST_NAP (10 * MILLISECOND)
#define NAPS_PER_WAIT 8U

/* A timeout is two of these, whatever the C library's time_t is. */
#ifdef SYS_futex
#define FUTEX_CALL SYS_futex
typedef __kernel_long_t futex_time;
#else
#define FUTEX_CALL SYS_futex_time64
typedef int64_t futex_time;
#endif

static void futex(_Atomic uint32_t *word, int operation, uint32_t argument,
		  const futex_time *timeout)
{
	int saved_errno = errno;

	syscall(FUTEX_CALL, word, operation, argument, timeout, NULL, 0);
	errno = saved_errno;
}

void os_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline)
{
	struct timespec left;

	if (deadline == NO_DEADLINE) {
		futex(word, FUTEX_WAIT_PRIVATE, seen, NULL);
		return;
	}
	left = os_time_until(deadline);
	futex(word, FUTEX_WAIT_PRIVATE, seen,
	      (futex_time[]){ (futex_time)left.tv_sec, left.tv_nsec });
}

void os_wake(_Atomic uint32_t *word, int threads)
{
	futex(word, FUTEX_WAKE_PRIVATE, (uint32_t)threads, NULL);
}

uint64_t os_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static struct timespec timespec_of(uint64_t duration)
{
	return (struct timespec){ .tv_sec = (time_t)(duration / SECOND),
				  .tv_nsec = (long)(duration % SECOND) };
}

void os_sleep(uint64_t duration)
{
	struct timespec span = timespec_of(duration);
	int cancel = os_defer_cancel();

	clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL);
	os_restore_cancel(cancel);
}

uint64_t os_nap_after(uint64_t waited)
{
	return min_u64(max_u64(waited / NAPS_PER_WAIT, SHORTEST_NAP), LONGEST_NAP);
}

struct timespec os_time_until(uint64_t deadline)
{
	return timespec_of(min_u64(deadline - min_u64(os_now(), deadline), DAY));
}

pid_t os_thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

/* Reads a line of /proc without its newline. It is empty if there is no such file. */
static void read_line(const char *path, char *line, size_t size)
{
	int cancel = os_defer_cancel();
	int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0;

	if (file >= 0) {
		length = read(file, line, size);
		close(file);
	}
	line[length > 0 ? length - 1 : 0] = '\0';
	os_restore_cancel(cancel);
}

struct thread_name os_thread_name(pid_t id)
{
	struct thread_name name;
	char path[64];

	(void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", id);
	read_line(path, name.text, sizeof name.text);
	return name;
}

/* The line is "pid (name) state ...". Its 20th field counts even a main thread that has ended. */
unsigned os_thread_count(void)
{
	char line[1024];
	const char *state;
	const char *field;

	read_line("/proc/self/stat", line, sizeof line);
	field = state = strrchr(line, ')');
	for (int number = 2; field && number < 20; number++)
		field = strchr(field + 1, ' ');
	return field ? (unsigned)strtoul(field, NULL, 10) - (state[2] == 'Z') : 0;
}

int os_defer_cancel(void)
{
	int previous;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous);
	return previous;
}

void os_restore_cancel(int previous)
{
	pthread_setcancelstate(previous, &previous);
}
