#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "atomics.h"

#define DAY (86400 * SECOND)

static void futex(_Atomic uint32_t *word, int operation, uint32_t argument, const long *timeout)
{
	int saved_errno = errno;

	syscall(SYS_futex, word, operation, argument, timeout, NULL, 0);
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
	/* The system call takes two longs, whatever the C library's time_t is. */
	futex(word, FUTEX_WAIT_PRIVATE, seen, (long[]){ (long)left.tv_sec, left.tv_nsec });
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

struct timespec os_time_until(uint64_t deadline)
{
	return timespec_of(min_u64(deadline - min_u64(os_now(), deadline), DAY));
}

unsigned os_processor_count(void)
{
	/* Remembered, because the C library reads a file for it. */
	static _Atomic unsigned known;
	unsigned count = load_relaxed(&known);

	if (!count) {
		long online = sysconf(_SC_NPROCESSORS_ONLN);

		count = online > 0 ? (unsigned)online : 1;
		store_relaxed(&known, count);
	}
	return count;
}

bool os_thread_start(pthread_t *thread, void *(*run)(void *), void *arg)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked;
	sigset_t previous;
	int error;

	/* Faults stay open, so that a crash in a destructor reaches the host's crash handler. */
	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	error = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error == 0;
}

pid_t os_thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

struct thread_name os_thread_name(pid_t id)
{
	struct thread_name name = { "" };
	int cancel = os_defer_cancel();
	char path[64];
	int file;

	(void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", id);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		ssize_t length = read(file, name.text, sizeof name.text);

		/* The last byte is a newline. */
		name.text[length > 0 ? length - 1 : 0] = '\0';
		close(file);
	}
	os_restore_cancel(cancel);
	return name;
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
