#include "system.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/types.h>

atomic_bool refuse_threads;
atomic_uint threads_started;
atomic_uint threads_joined;

static _Thread_local struct budget {
	bool limited;
	bool exceeded;
	unsigned left;
} budget;

void limit_allocations(unsigned allowed)
{
	budget = (struct budget){ .limited = true, .left = allowed };
}

bool unlimit_allocations(void)
{
	budget.limited = false;
	return budget.exceeded;
}

static bool may_allocate(void)
{
	if (!budget.limited)
		return true;
	if (budget.left) {
		budget.left--;
		return true;
	}
	budget.exceeded = true;
	errno = ENOMEM;
	return false;
}

/* Each name needs its --wrap in local.mk. */
#define WRAP(type, name, parameters)   \
	type __real_##name parameters; \
	type __wrap_##name parameters; \
	type __wrap_##name parameters

#define WRAP_ALLOCATOR(type, name, parameters, arguments, failure)           \
	WRAP(type, name, parameters)                                         \
	{                                                                    \
		return may_allocate() ? __real_##name arguments : (failure); \
	}

WRAP_ALLOCATOR(void *, malloc, (size_t size), (size), NULL)
WRAP_ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP_ALLOCATOR(void *, realloc, (void *block, size_t size), (block, size), NULL)
WRAP_ALLOCATOR(void *, aligned_alloc, (size_t align, size_t size), (align, size), NULL)
WRAP_ALLOCATOR(int, posix_memalign, (void **block, size_t align, size_t size), (block, align, size),
	       ENOMEM)
WRAP_ALLOCATOR(char *, strdup, (const char *text), (text), NULL)
WRAP_ALLOCATOR(void *, mmap, (void *at, size_t size, int access, int flags, int file, long offset),
	       (at, size, access, flags, file, offset), MAP_FAILED)
/* musl has it as another name for mmap. */
#undef mmap64
WRAP_ALLOCATOR(void *, mmap64,
	       (void *at, size_t size, int access, int flags, int file, off64_t offset),
	       (at, size, access, flags, file, offset), MAP_FAILED)

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *arg))
{
	int error = refuse_threads ? EAGAIN : __real_pthread_create(thread, attributes, start, arg);

	threads_started += !error;
	return error;
}

WRAP(int, pthread_join, (pthread_t thread, void **result))
{
	int error = __real_pthread_join(thread, result);

	threads_joined += !error;
	return error;
}

unsigned running_threads(void)
{
	return threads_started - threads_joined;
}

atomic_bool ignore_timeouts;

/* The library calls these by number: gettid, with no arguments, membarrier and futex. */
WRAP(long, syscall, (long number, ...))
{
	va_list arguments;

	if (number == SYS_membarrier) {
		va_start(arguments, number);
		int command = va_arg(arguments, int);

		va_end(arguments);
		return __real_syscall(number, command, 0, 0);
	}
	if (number != SYS_futex)
		return __real_syscall(number);
	va_start(arguments, number);
	void *word = va_arg(arguments, void *);
	int operation = va_arg(arguments, int);
	unsigned value = va_arg(arguments, unsigned);
	void *timeout = va_arg(arguments, void *);

	va_end(arguments);
	return __real_syscall(number, word, operation, value, ignore_timeouts ? NULL : timeout,
			      NULL, 0);
}

static _Thread_local void (*interruption)(void);

void in_next_wait(void (*run)(void))
{
	interruption = run;
}

/* A wait begins by reading the clock. */
WRAP(int, clock_gettime, (clockid_t clock, struct timespec *now))
{
	void (*run)(void) = interruption;

	interruption = NULL;
	if (run)
		run();
	return __real_clock_gettime(clock, now);
}
