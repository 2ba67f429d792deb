/* A fork works where a waiting writer shuts new readers out of a rwlock, as POSIX allows. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cases.h"

typedef int lock_function(pthread_rwlock_t *);

static __thread unsigned read_locks_held;
static atomic_uint waiting_writers;
static atomic_bool reader_is_nesting;
static atomic_bool writer_has_asked;

static int call_real(const char *name, pthread_rwlock_t *lock)
{
	return ((lock_function *)dlsym(RTLD_NEXT, name))(lock);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
	writer_has_asked = true;
	return call_real(__func__, lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
	waiting_writers++;
	wait_until(pthread_rwlock_trywrlock(lock) == 0);
	waiting_writers--;
	return 0;
}

/* The first reader to lock twice stops in between, until the fork has arrived. */
int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	if (read_locks_held++ > 0) {
		reader_is_nesting = true;
		wait_until(writer_has_asked);
	}
	wait_until(waiting_writers == 0 && pthread_rwlock_tryrdlock(lock) == 0);
	return 0;
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	if (read_locks_held > 0)
		read_locks_held--;
	return call_real(__func__, lock);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void *shrink(void *table)
{
	require_ok(hantab_shrink(table));
	return NULL;
}

static void fork_during_a_shrink_does_not_deadlock(void)
{
	hantab_handle handle;
	pthread_t shrinker;
	hantab *table;
	pid_t child;

	require_ok(hantab_support_fork());
	require_ok(hantab_create(&(hantab_options){ .initial_capacity = 10000 }, &table));
	require(!reader_is_nesting);
	shrinker = start_thread(shrink, table);
	wait_until(reader_is_nesting);
	child = fork();
	if (child == 0) {
		require_ok(hantab_insert(table, &handle, &handle));
		require_ok(hantab_destroy(table));
		_exit(EXIT_SUCCESS);
	}
	require_child_succeeds(child);
	join_thread(shrinker);
	require_ok(hantab_destroy(table));
}

int main(int argc, char **argv)
{
	static const struct host_case cases[] = { CASE(fork_during_a_shrink_does_not_deadlock),
						  { 0 } };

	(void)argc;
	return run_cases(argv, (const struct host_case *const[]){ cases, NULL });
}
