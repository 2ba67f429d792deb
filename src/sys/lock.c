#include "lock.h"

#include "atomics.h"
#include "os.h"
#include "rcu.h"

#define FORK_RETRY_INTERVAL (MILLISECOND / 50)

/* Changes only while the process has a single thread. */
static uint32_t forks;
static pthread_mutex_t renewal_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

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

void mutex_lock(struct mutex *mutex)
{
	pthread_mutex_lock(renewed(mutex));
}

bool mutex_try_lock(struct mutex *mutex)
{
	return pthread_mutex_trylock(renewed(mutex)) == 0;
}

bool mutex_lock_until(struct mutex *mutex, uint64_t deadline)
{
	struct timespec left;
	struct timespec end;

	if (deadline == NO_DEADLINE)
		return pthread_mutex_lock(renewed(mutex)) == 0;
	left = os_time_until(deadline);
	/* The only clock that every C library's timed lock can use. */
	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_nsec += left.tv_nsec;
	end.tv_sec += left.tv_sec + end.tv_nsec / (long)SECOND;
	end.tv_nsec %= (long)SECOND;
	return pthread_mutex_timedlock(renewed(mutex), &end) == 0;
}

void mutex_unlock(struct mutex *mutex)
{
	pthread_mutex_unlock(&mutex->native);
}

void fork_block(void)
{
	/* Registering takes a liburcu lock, which a fork holds while it waits for this one. */
	rcu_register();
	pthread_rwlock_rdlock(&fork_lock);
}

void fork_unblock(void)
{
	pthread_rwlock_unlock(&fork_lock);
}

/*
 * It only ever tries. A waiting writer may shut new readers out, which would deadlock a thread that
 * blocks forks a second time.
 */
void locks_before_fork(void)
{
	while (pthread_rwlock_trywrlock(&fork_lock) != 0)
		os_sleep(FORK_RETRY_INTERVAL);
}

void locks_after_fork_in_parent(void)
{
	pthread_rwlock_unlock(&fork_lock);
}

void locks_after_fork_in_child(void)
{
	forks++;
	pthread_mutex_init(&renewal_lock, NULL);
	pthread_rwlock_init(&fork_lock, NULL);
}
