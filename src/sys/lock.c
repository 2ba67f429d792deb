#include "lock.h"

#include "os.h"

/* Longer than a fork's wait for the gate to empty, and than copying most address spaces. */
#define LONGEST_FORK SECOND
/* The gate is | forks under way:10 | threads inside:22 |. */
#define ONE_FORK (UINT32_C(1) << 22)

/* The race explorer has no fork, and so need not explore the gate. */
#ifndef MAY_FORK
#define MAY_FORK true
#endif

/* Changes only while the process has a single thread. */
static uint32_t forks;
static pthread_mutex_t renewal_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	_Alignas(CACHE_LINE) _Atomic uint32_t word;
	_Alignas(8) _Atomic uint64_t closed_at;
} gate;

static FAST_THREAD_LOCAL struct mutex *held_mutexes;
static FAST_THREAD_LOCAL uint32_t gate_depth;
static FAST_THREAD_LOCAL bool is_forking;

uint32_t fork_count(void)
{
	return forks;
}

void mutex_init(struct mutex *mutex)
{
	pthread_mutex_init(&mutex->native, NULL);
	/* Release, for renewed. */
	store_release(&mutex->initialised_in, forks);
}

static SLOW_PATH void renew(struct mutex *mutex)
{
	pthread_mutex_lock(&renewal_lock);
	if (load_relaxed(&mutex->initialised_in) != forks)
		mutex_init(mutex);
	pthread_mutex_unlock(&renewal_lock);
}

/* A mutex from before a fork may be held by a thread that does not exist in this process. */
HOT_PATH pthread_mutex_t *renewed(struct mutex *mutex)
{
	if (unlikely(load_acquire(&mutex->initialised_in) != forks))
		renew(mutex);
	return &mutex->native;
}

void mutex_finish(struct mutex *mutex)
{
	pthread_mutex_destroy(renewed(mutex));
}

HOT_PATH bool note_if_held(struct mutex *mutex, int error)
{
	if (error)
		return false;
	mutex->next_held = held_mutexes;
	held_mutexes = mutex;
	return true;
}

void mutex_lock(struct mutex *mutex)
{
	note_if_held(mutex, pthread_mutex_lock(renewed(mutex)));
}

bool mutex_try_lock(struct mutex *mutex)
{
	return note_if_held(mutex, pthread_mutex_trylock(renewed(mutex)));
}

bool mutex_lock_until(struct mutex *mutex, uint64_t deadline)
{
	struct timespec left;
	struct timespec end;

	if (deadline == NO_DEADLINE)
		return note_if_held(mutex, pthread_mutex_lock(renewed(mutex)));
	left = os_time_until(deadline);
	/* The only clock that every C library's timed lock can use. */
	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_nsec += left.tv_nsec;
	end.tv_sec += left.tv_sec + end.tv_nsec / (long)SECOND;
	end.tv_nsec %= (long)SECOND;
	return note_if_held(mutex, pthread_mutex_timedlock(renewed(mutex), &end));
}

void mutex_unlock(struct mutex *mutex)
{
	struct mutex **link = &held_mutexes;

	while (*link != mutex)
		link = &(*link)->next_held;
	*link = mutex->next_held;
	pthread_mutex_unlock(&mutex->native);
}

/* ---- The gate ---- */

static bool must_wait_at_gate(uint32_t word)
{
	return word >= ONE_FORK && !is_forking &&
	       os_now() < load_relaxed(&gate.closed_at) + LONGEST_FORK;
}

void fork_block(void)
{
	if (!MAY_FORK || gate_depth > 0) {
		gate_depth++;
		return;
	}
	/* Acquire, for locks_before_fork: the time of closing is there. */
	while (unlikely(must_wait_at_gate(add_acquire(&gate.word, 1)))) {
		add_relaxed(&gate.word, UINT32_MAX);
		while (must_wait_at_gate(load_relaxed(&gate.word)))
			os_sleep(POLL_INTERVAL);
	}
	gate_depth = 1;
}

void fork_unblock(void)
{
	/* The fork itself makes the changes visible. A release would hide races from TSan. */
	atomic_signal_fence(memory_order_seq_cst);
	if (--gate_depth == 0 && MAY_FORK)
		add_relaxed(&gate.word, UINT32_MAX);
}

uint32_t fork_unblock_all(void)
{
	uint32_t depth = gate_depth;

	while (gate_depth > 0)
		fork_unblock();
	return depth;
}

void fork_block_again(uint32_t depth)
{
	while (gate_depth < depth)
		fork_block();
}

void locks_before_fork(void)
{
	uint64_t now = os_now();

	is_forking = true;
	store_relaxed(&gate.closed_at, now);
	add_release(&gate.word, ONE_FORK);
	while (load_relaxed(&gate.word) % ONE_FORK > (gate_depth > 0) &&
	       os_now() < now + LONGEST_FORK / 2)
		os_sleep(POLL_INTERVAL);
}

void locks_after_fork_in_parent(void)
{
	is_forking = false;
	add_relaxed(&gate.word, -ONE_FORK);
}

void locks_after_fork_in_child(void)
{
	forks++;
	pthread_mutex_init(&renewal_lock, NULL);
	for (struct mutex *mutex = held_mutexes; mutex; mutex = mutex->next_held)
		store_relaxed(&mutex->initialised_in, forks);
	is_forking = false;
	store_relaxed(&gate.word, gate_depth > 0);
}
