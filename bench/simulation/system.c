/*
 * Threads, time and the calls in modelled.txt. Threads are fibers, since a real switch after every
 * operation would take minutes. Each has its own copy of the program's thread-locals.
 */
#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "backoff.h"
#include "machine.h"

#define SECOND UINT64_C(1000000000)
/* In nanoseconds: an operation, and the program's own work until the next. */
#define ROUND_TIME 250U
#define SPINS_PER_NANOSECOND 2U
#define STACK_SIZE ((size_t)1 << 20)
/* Time stands still in a turn, so a thread that keeps reading the clock must give way. */
#define CLOCK_READS_PER_TURN 64U

struct thread {
	jmp_buf resume;
	void *(*run)(void *arg);
	void *arg;
	bool has_started;
	void *locals;
	uint64_t wakes_at;
	const void *futex;
};

static struct thread *threads;
static unsigned thread_count;
static unsigned processor_count;
static unsigned current;
static unsigned clock_reads;
static uint64_t now = SECOND;
static jmp_buf scheduler;
static void *locals;
static void *initial_locals;
static size_t locals_size;

static void *allocate(size_t size)
{
	void *block = calloc(1, size);

	if (!block)
		fail("out of memory");
	return block;
}

/* The first object is the program itself. */
static int find_locals(struct dl_phdr_info *program, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	for (int i = 0; i < program->dlpi_phnum; i++) {
		if (program->dlpi_phdr[i].p_type == PT_TLS)
			locals_size = program->dlpi_phdr[i].p_memsz;
	}
	locals = program->dlpi_tls_data;
	return 1;
}

static void add_thread(void *(*run)(void *), void *arg)
{
	if (thread_count == MOST_PROCESSORS)
		fail("too many threads");
	threads[thread_count++] = (struct thread){
		.run = run,
		.arg = arg,
		.locals = memcpy(allocate(locals_size), initial_locals, locals_size),
	};
}

void system_start(unsigned processors, void *(*run)(void *number))
{
	dl_iterate_phdr(find_locals, NULL);
	initial_locals = memcpy(allocate(locals_size), locals, locals_size);
	threads = allocate(MOST_PROCESSORS * sizeof *threads);
	processor_count = processors;
	for (uintptr_t number = 0; number < processors; number++)
		add_thread(run, (void *)number);
}

static void thread_main(void)
{
	threads[current].has_started = true;
	threads[current].run(threads[current].arg);
	fail("a thread has ended");
}

static void give_turn(void)
{
	ucontext_t context;

	if (_setjmp(scheduler))
		return;
	if (threads[current].has_started)
		_longjmp(threads[current].resume, 1);
	getcontext(&context);
	context.uc_stack = (stack_t){ .ss_sp = allocate(STACK_SIZE), .ss_size = STACK_SIZE };
	makecontext(&context, thread_main, 0);
	setcontext(&context);
}

void system_run(unsigned rounds)
{
	for (; rounds > 0; rounds--, now += ROUND_TIME) {
		for (current = 0; current < thread_count; current++) {
			if (threads[current].wakes_at > now)
				continue;
			clock_reads = 0;
			caches_begin_turn(current, (uint32_t)(now / ROUND_TIME));
			memcpy(locals, threads[current].locals, locals_size);
			give_turn();
			memcpy(threads[current].locals, locals, locals_size);
		}
	}
}

void system_end_turn(void)
{
	if (!_setjmp(threads[current].resume))
		_longjmp(scheduler, 1);
}

/* For ever, or until it is woken, if there is no span. */
static void sleep_for(const struct timespec *span, const void *futex)
{
	threads[current].wakes_at =
		span ? now + (uint64_t)span->tv_sec * SECOND + (uint64_t)span->tv_nsec : UINT64_MAX;
	threads[current].futex = futex;
	system_end_turn();
	threads[current].futex = NULL;
}

void system_back_off(ck_backoff_t *delay)
{
	sleep_for(&(struct timespec){ .tv_nsec = *delay / SPINS_PER_NANOSECOND }, NULL);
	if (*delay < CK_BACKOFF_CEILING)
		*delay *= 2;
}

/* ---- The C library ---- */

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int modelled_clock_gettime(clockid_t clock, struct timespec *time)
{
	if (++clock_reads > CLOCK_READS_PER_TURN)
		system_end_turn();
	*time = (struct timespec){ (time_t)(now / SECOND), (long)(now % SECOND) };
	return 0;
}

int modelled_clock_nanosleep(clockid_t clock, int flags, const struct timespec *span, void *left)
{
	sleep_for(span, NULL);
	return 0;
}

/* Every call but futex succeeds and does nothing. */
long modelled_syscall(long number, ...)
{
	const struct timespec *timeout;
	const uint32_t *word;
	va_list arguments;
	uint32_t seen;
	int operation;

	if (number != SYS_futex)
		return 0;
	va_start(arguments, number);
	word = va_arg(arguments, const uint32_t *);
	operation = va_arg(arguments, int);
	seen = va_arg(arguments, uint32_t);
	timeout = va_arg(arguments, const struct timespec *);
	va_end(arguments);
	if (operation == FUTEX_WAIT_PRIVATE && *word == seen)
		sleep_for(timeout, word);
	for (unsigned i = 0; operation == FUTEX_WAKE_PRIVATE && i < thread_count; i++) {
		if (threads[i].futex == word)
			threads[i].wakes_at = now;
	}
	return 0;
}

long modelled_sysconf(int name)
{
	return name == _SC_NPROCESSORS_ONLN ? (long)processor_count : sysconf(name);
}

int modelled_pthread_create(pthread_t *thread, const void *attributes, void *(*run)(void *),
			    void *arg)
{
	*thread = (pthread_t)thread_count;
	add_thread(run, arg);
	return 0;
}

pthread_t modelled_pthread_self(void)
{
	return (pthread_t)current;
}

int modelled_pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	caches_access(mutex, sizeof(int), true, SITE);
	return pthread_mutex_trylock(mutex);
}

int modelled_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	while (pthread_mutex_trylock(mutex) != 0)
		system_end_turn();
	caches_access(mutex, sizeof(int), true, SITE);
	return 0;
}

int modelled_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	caches_access(mutex, sizeof(int), true, SITE);
	return pthread_mutex_unlock(mutex);
}

int modelled_posix_memalign(void **block, size_t align, size_t size)
{
	*block = caches_allocate(size, align);
	return 0;
}

void *modelled_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
	return caches_allocate(size, 4096);
}

void *modelled_memmove(void *to, const void *from, size_t size)
{
	caches_access(from, size, false, SITE);
	caches_access(to, size, true, SITE);
	return memmove(to, from, size);
}

void *modelled_memset(void *to, int byte, size_t size)
{
	caches_access(to, size, true, SITE);
	return memset(to, byte, size);
}

/* objcopy refuses to give two symbols one name. */
#define ALIAS(name, model) extern __typeof__(model) modelled_##name __attribute__((alias(#model)))

static int do_nothing(void)
{
	return 0;
}

ALIAS(memcpy, modelled_memmove);
ALIAS(free, do_nothing);
ALIAS(munmap, do_nothing);
ALIAS(pthread_atfork, do_nothing);
ALIAS(pthread_setaffinity_np, do_nothing);
ALIAS(pthread_setschedparam, do_nothing);
ALIAS(sched_getaffinity, do_nothing);
/* NOLINTEND(misc-unused-parameters) */

/* ---- liburcu, whose counters the library polls for itself ---- */

_Alignas(LINE) unsigned long urcu_bp_gp[LINE / sizeof(long)] = { 1 };
int urcu_bp_has_sys_membarrier = 1;
_Thread_local void *urcu_bp_reader;

void urcu_bp_register_thread(void)
{
	urcu_bp_reader = caches_allocate(2 * LINE, LINE);
}

/* The library uses it before it frees a directory, and freed memory stays intact here. */
void urcu_bp_synchronize_rcu(void)
{
}
