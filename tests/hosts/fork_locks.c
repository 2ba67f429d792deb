/* The fork handlers get along with the host's locks and handlers, in either order. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

#include "cases.h"
#include "observe.h"

enum {
	SLOTS = 3 * 4096
};

static hantab *table;
static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint arrivals;

/* ---- An allocator whose lock is held by the thread that forks ---- */

static _Thread_local bool needs_the_lock;

static void wait_for_the_lock(void)
{
	if (!needs_the_lock)
		return;
	arrivals++;
	pthread_mutex_lock(&host_lock);
	pthread_mutex_unlock(&host_lock);
}

static void *allocate_locked(size_t size, size_t align, void *context)
{
	wait_for_the_lock();
	return heap_allocate(size, align, context);
}

static void deallocate_locked(void *block, size_t size, void *context)
{
	wait_for_the_lock();
	heap_deallocate(block, size, context);
}

static void open_with_locked_allocator(uint32_t flags)
{
	hantab_options options = { .max_capacity = SLOTS,
				   .first_generation = 1,
				   .flags = flags,
				   .allocate = allocate_locked,
				   .deallocate = deallocate_locked };

	require_ok(hantab_create(&options, &table));
}

static void fill_every_slot(void)
{
	hantab_handle handle;

	while (hantab_insert(table, NULL, &handle) == HANTAB_OK)
		continue;
	require(hantab_count(table) == SLOTS);
}

static void fill_and_destroy(void)
{
	fill_every_slot();
	require_ok(hantab_destroy(table));
}

static void fork_beside(void *(*allocating)(void *), void (*child)(void))
{
	pthread_t thread;

	arrivals = 0;
	pthread_mutex_lock(&host_lock);
	thread = start_thread(allocating, NULL);
	wait_until(arrivals > 0);
	run_in_child(child);
	pthread_mutex_unlock(&host_lock);
	join_thread(thread);
}

static void *reserve_all(void *unused)
{
	needs_the_lock = true;
	require_ok(hantab_reserve(table, SLOTS));
	return unused;
}

static void *shrink(void *unused)
{
	needs_the_lock = true;
	require_ok(hantab_shrink(table));
	return unused;
}

static void child_has_every_slot_though_a_growth_or_shrink_was_allocating(void)
{
	open_with_locked_allocator(0);
	fork_beside(reserve_all, fill_and_destroy);
	fill_every_slot();
	hantab_clear(table);
	/* Generations that are far apart take memory to save. */
	for (int i = 0; i < SLOTS; i++) {
		hantab_handle handle;

		require_ok(hantab_insert(table, NULL, &handle));
		require_ok(hantab_remove(table, handle));
	}
	fork_beside(shrink, fill_and_destroy);
}

static void claim_a_slot(void)
{
	require_ok(hantab_insert_at(table, UINT64_C(1) << 32 | 1, &(void *){ NULL }, sizeof(void *),
				    0));
	require_ok(hantab_start_issuing(table));
	fill_and_destroy();
}

static void child_can_claim_a_slot_that_a_shrink_had_marked(void)
{
	open_with_locked_allocator(HANTAB_CHOSEN_HANDLES);
	require_ok(hantab_set_latest(table, UINT64_C(9) << 32, 0));
	fork_beside(shrink, claim_a_slot);
}

/* ---- Handlers that were installed before the library's, and so prepare after them ---- */

static atomic_bool has_early_handlers, wants_the_lock, is_preparing, wants_liburcu;

static void prepare(void)
{
	is_preparing = true;
	if (wants_the_lock)
		pthread_mutex_lock(&host_lock);
	if (wants_liburcu)
		urcu_bp_before_fork();
}

static void resume_parent(void)
{
	if (wants_liburcu)
		urcu_bp_after_fork_parent();
	if (wants_the_lock)
		pthread_mutex_unlock(&host_lock);
}

static void resume_child(void)
{
	if (wants_liburcu)
		urcu_bp_after_fork_child();
}

static void install_early(void)
{
	has_early_handlers = pthread_atfork(prepare, resume_parent, resume_child) == 0;
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = install_early;

static void require_early_handlers(void)
{
	skip_without_glibc("nothing runs before the library's constructors");
	require(has_early_handlers);
}

static void *grow_under_the_lock(void *unused)
{
	pthread_mutex_lock(&host_lock);
	arrivals++;
	wait_until(is_preparing);
	require_ok(hantab_reserve(table, SLOTS));
	pthread_mutex_unlock(&host_lock);
	return unused;
}

static void hosts_handler_may_wait_for_a_thread_that_calls_the_library(void)
{
	pthread_t thread;

	require_early_handlers();
	wants_the_lock = true;
	open_with_locked_allocator(0);
	thread = start_thread(grow_under_the_lock, NULL);
	wait_until(arrivals > 0);
	run_in_child(fill_and_destroy);
	join_thread(thread);
}

/* ---- A host that uses liburcu, with its handlers ---- */

static void *use_both(void *unused)
{
	require(destructor_thread_of(table) != gettid());
	urcu_bp_read_lock();
	urcu_bp_read_unlock();
	urcu_bp_synchronize_rcu();
	return unused;
}

static void use_both_on_two_threads(void)
{
	use_both(NULL);
	join_thread(start_thread(use_both, NULL));
}

static void *fork_on_this_thread(void *unused)
{
	use_both(NULL);
	run_in_child(use_both_on_two_threads);
	return unused;
}

/* The second thread has the first one's registration. */
static void fork_on_a_second_thread(void)
{
	table = create_observed_table(0);
	join_thread(start_thread(use_both, NULL));
	join_thread(start_thread(fork_on_this_thread, NULL));
	use_both_on_two_threads();
}

static void host_may_install_liburcus_handlers_first(void)
{
	require_early_handlers();
	wants_liburcu = true;
	fork_on_a_second_thread();
}

static void host_may_install_liburcus_handlers_last(void)
{
	require(pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent,
			       urcu_bp_after_fork_child) == 0);
	fork_on_a_second_thread();
}

static void do_nothing(void)
{
}

static void long_section_may_fork_with_liburcus_handlers(void)
{
	static _Atomic pid_t destroyed_by;
	hantab_handle handle;

	require(pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent,
			       urcu_bp_after_fork_child) == 0);
	table = create_observed_table(0);
	hantab_read_lock();
	require_ok(hantab_insert(table, (void *)&destroyed_by, &handle));
	require_ok(hantab_remove(table, handle));
	sleep_nanoseconds(100 * NS_PER_MS);
	run_in_child(do_nothing);
	hantab_read_unlock();
	wait_until(destroyed_by);
}

static void *read_and_leave(void *unused)
{
	hantab_read_lock();
	hantab_read_unlock();
	return unused;
}

/* A child that was forked while one of them had such a lock could never exit. */
static void threads_come_and_go_without_liburcus_locks(void)
{
	join_thread(start_thread(read_and_leave, NULL));
	urcu_bp_before_fork();
	for (int i = 0; i < 10; i++)
		join_thread(start_thread(read_and_leave, NULL));
	urcu_bp_after_fork_parent();
}

const struct host_case fork_locks_cases[] = {
	CASE(threads_come_and_go_without_liburcus_locks),
	CASE(long_section_may_fork_with_liburcus_handlers),
	CASE(child_has_every_slot_though_a_growth_or_shrink_was_allocating),
	CASE(child_can_claim_a_slot_that_a_shrink_had_marked),
	CASE(hosts_handler_may_wait_for_a_thread_that_calls_the_library),
	CASE(host_may_install_liburcus_handlers_first),
	CASE(host_may_install_liburcus_handlers_last),
	{ 0 },
};
