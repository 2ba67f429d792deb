#include "os.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "atomics.h"

#define SECOND (1000 * MILLISECOND)

static void futex(_Atomic uint32_t *word, int operation, uint32_t argument)
{
	int saved_errno = errno;

	syscall(SYS_futex, word, operation, argument, NULL, NULL, 0);
	errno = saved_errno;
}

void os_wait(_Atomic uint32_t *word, uint32_t seen)
{
	futex(word, FUTEX_WAIT_PRIVATE, seen);
}

void os_wake(_Atomic uint32_t *word)
{
	futex(word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

uint64_t os_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void os_sleep(uint64_t duration)
{
	struct timespec span = { (time_t)(duration / SECOND), (long)(duration % SECOND) };
	int cancel = os_defer_cancel();

	clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL);
	os_restore_cancel(cancel);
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

void os_thread_name(const char *name)
{
	prctl(PR_SET_NAME, name);
}

void os_thread_join(pthread_t thread)
{
	pthread_join(thread, NULL);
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
