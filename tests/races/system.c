#include "system.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>

#include "explore.h"
#include "memory.h"
#include "states.h"
#include "threads.h"
#include "trace.h"

#define SECOND 1000000000

/* In the place of a pthread_mutex_t, which starts out zeroed too. */
struct mutex {
	bool is_locked;
	char unlocking; /* an unlock contends only with a try, on this */
	struct clock unlocks;
};

_Static_assert(sizeof(struct mutex) <= sizeof(pthread_mutex_t), "it must fit");

static struct {
	int64_t now; /* only sleeping moves it */
	const uint32_t *sleeps_on[MOST_THREADS];
	const struct mutex *was_refused[MOST_THREADS];
	bool has_napped[MOST_THREADS];
	bool defers_cancel[MOST_THREADS];
	struct clock light_fences, heavy_fences;
} world;

static bool is_cancelled[MOST_THREADS] SHARED_STATIC;
static void (*exit_hooks[2])(void *);
static pthread_key_t key_count;
static bool has_loaded;

void system_reset(void)
{
	memset(&world, 0, sizeof world);
	world.now = SECOND;
	has_loaded = true;
}

uint64_t system_mix_state(uint64_t hash)
{
	return mix_bytes(hash, &world, sizeof world);
}

/* ---- Mutexes ---- */

int modelled_pthread_mutex_init(struct mutex *mutex)
{
	memory_access(mutex, sizeof *mutex, PLAIN_WRITE, SITE);
	*mutex = (struct mutex){ 0 };
	return 0;
}

int modelled_pthread_mutex_destroy(struct mutex *mutex)
{
	memory_access(mutex, sizeof *mutex, PLAIN_WRITE, SITE);
	if (mutex->is_locked)
		fail("a locked mutex is destroyed");
	return 0;
}

static bool is_unlocked(const void *mutex)
{
	return !((const struct mutex *)mutex)->is_locked;
}

static int take(struct mutex *mutex, const void *site)
{
	memory_access(mutex, 1, ATOMIC_WRITE, site);
	mutex->is_locked = true;
	clock_acquire(&mutex->unlocks);
	trace(site, "lock %p", (void *)mutex);
	return 0;
}

int modelled_pthread_mutex_lock(struct mutex *mutex)
{
	memory_step(mutex, 1, ATOMIC_WRITE, SITE);
	wait_until(is_unlocked, mutex);
	return take(mutex, SITE);
}

int modelled_pthread_mutex_trylock(struct mutex *mutex)
{
	memory_step(mutex, 1, ATOMIC_WRITE, SITE);
	memory_access(&mutex->unlocking, 1, ATOMIC_WRITE, SITE);
	trail_add(mutex->is_locked);
	if (!mutex->is_locked)
		return take(mutex, SITE);
	world.was_refused[thread_self] = mutex;
	trace(SITE, "fail to lock %p", (void *)mutex);
	return EBUSY;
}

int modelled_pthread_mutex_unlock(struct mutex *mutex)
{
	memory_step(&mutex->unlocking, 1, ATOMIC_READ, SITE);
	if (!mutex->is_locked)
		fail("an unlocked mutex is unlocked");
	clock_release(&mutex->unlocks);
	mutex->is_locked = false;
	trace(SITE, "unlock %p", (void *)mutex);
	return 0;
}

/* ---- membarrier(2), which orders against compiler barriers only, as a full fence would ---- */

void system_light_fence(void)
{
	clock_release(&world.light_fences);
	clock_acquire(&world.heavy_fences);
}

static void heavy_fence(const void *site)
{
	trace(site, "membarrier");
	clock_release(&world.heavy_fences);
	clock_acquire(&world.light_fences);
}

/* ---- Futexes, which order nothing, and never wake for no reason ---- */

/* A sleep of this many nanoseconds times out only once no other thread can run. */
#define LONG_TIMEOUT 5000000

static bool is_woken(const void *sleeps_on)
{
	return *(const uint32_t *const *)sleeps_on == NULL;
}

static void wake(const uint32_t *word, uint32_t most)
{
	for (unsigned thread = 0; thread < MOST_THREADS && most > 0; thread++) {
		if (world.sleeps_on[thread] == word) {
			world.sleeps_on[thread] = NULL;
			most--;
		}
	}
}

/* The time may be up before any other thread has run, unless this one is polling a mutex. */
static void pass_time(int64_t duration)
{
	const struct mutex *polled = world.was_refused[thread_self];

	world.now += duration;
	world.was_refused[thread_self] = NULL;
	if (polled)
		wait_a_while_for(is_unlocked, polled);
}

/* The real one takes variable arguments, which on Linux are passed as these are. */
long modelled_syscall(long number, const uint32_t *word, int operation, uint32_t argument,
		      const long *timeout)
{
	if (!has_loaded)
		return 0;
	if (number == SYS_membarrier) {
		if ((int)(uintptr_t)word != MEMBARRIER_CMD_QUERY)
			heavy_fence(SITE);
		return 0;
	}
	if (number == SYS_gettid)
		return thread_self + 1;
	if (number == SYS_futex && operation == FUTEX_WAKE_PRIVATE) {
		memory_step(word, sizeof *word, ATOMIC_WRITE, SITE);
		trace(SITE, "wake %p", (const void *)word);
		wake(word, argument);
		return 0;
	}
	if (number != SYS_futex || operation != FUTEX_WAIT_PRIVATE)
		fail("system call %ld is not modelled", number);
	memory_step(word, sizeof *word, ATOMIC_READ, SITE);
	if (*word == argument && (!timeout || timeout[1] >= LONG_TIMEOUT)) {
		trace(SITE, "sleep on %p", (const void *)word);
		world.sleeps_on[thread_self] = word;
		(timeout ? wait_a_while_for : wait_until)(is_woken, &world.sleeps_on[thread_self]);
		world.sleeps_on[thread_self] = NULL;
	}
	if (timeout)
		pass_time((int64_t)timeout[0] * SECOND + timeout[1]);
	return 0;
}

/* ---- Time ---- */

int modelled_clock_gettime(clockid_t clock, struct timespec *now)
{
	(void)clock;
	trail_add((uint64_t)world.now);
	*now = (struct timespec){ (time_t)(world.now / SECOND), (long)(world.now % SECOND) };
	return 0;
}

static bool never(const void *unused)
{
	(void)unused;
	return false;
}

/* A thread that naps again is polling, and would do so for ever unless the others get to run. */
int modelled_clock_nanosleep(clockid_t clock, int flags, const struct timespec *span)
{
	(void)clock;
	(void)flags;
	if (world.has_napped[thread_self] && !world.was_refused[thread_self])
		wait_a_while_for(never, NULL);
	world.has_napped[thread_self] = true;
	pass_time((int64_t)span->tv_sec * SECOND + span->tv_nsec);
	return 0;
}

/* ---- Threads ---- */

int modelled_pthread_create(pthread_t *thread, const void *attributes, void *(*run)(void *),
			    void *arg)
{
	(void)attributes;
	memory_access(thread, sizeof *thread, PLAIN_WRITE, SITE);
	*thread = thread_start(run, arg);
	return 0;
}

pthread_t modelled_pthread_self(void)
{
	return thread_self;
}

int modelled_pthread_join(pthread_t thread)
{
	thread_join((unsigned)thread);
	return 0;
}

int modelled_pthread_detach(pthread_t thread)
{
	(void)thread;
	return 0;
}

int modelled_pthread_setcancelstate(int state, int *previous)
{
	*previous =
		world.defers_cancel[thread_self] ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
	world.defers_cancel[thread_self] = state == PTHREAD_CANCEL_DISABLE;
	return 0;
}

void system_cancel(unsigned thread)
{
	memory_step(&is_cancelled[thread], 1, ATOMIC_WRITE, SITE);
	is_cancelled[thread] = true;
}

bool system_defers_cancel(void)
{
	return world.defers_cancel[thread_self];
}

void system_cancellation_point(void)
{
	memory_step(&is_cancelled[thread_self], 1, ATOMIC_READ, SITE);
	if (is_cancelled[thread_self] && !system_defers_cancel())
		fail("a thread is cancelled inside a call");
}

int modelled_pthread_key_create(pthread_key_t *key, void (*hook)(void *))
{
	*key = key_count;
	exit_hooks[key_count++] = hook;
	return 0;
}

/* A thread has one hook here. The thread that loads the library never exits. */
int modelled_pthread_setspecific(pthread_key_t key, void *value)
{
	if (has_loaded)
		thread_at_exit(exit_hooks[key], value);
	return 0;
}

/* The library's constructors are the first to come to each. */
int modelled_pthread_once(pthread_once_t *once, void (*run)(void))
{
	(void)once;
	if (!has_loaded)
		run();
	return 0;
}

/* ---- Memory ---- */

int modelled_posix_memalign(void **block, size_t align, size_t size)
{
	*block = memory_allocate(size, align);
	return 0;
}

void modelled_free(void *block)
{
	if (block)
		memory_free(block, SITE);
}

/* ---- Calls that do nothing here ---- */

static long ignore(void)
{
	return 0;
}

#define IGNORED(name) long modelled_##name(void) __attribute__((alias("ignore")))

IGNORED(atexit);
IGNORED(prctl);
IGNORED(pthread_atfork);
IGNORED(pthread_getspecific);
IGNORED(pthread_setaffinity_np);
IGNORED(pthread_setschedparam);
IGNORED(pthread_sigmask);
IGNORED(secure_getenv);
IGNORED(setpriority);
IGNORED(thread_atexit);
