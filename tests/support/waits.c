#include "waits.h"

#include <dlfcn.h>
#include <unistd.h>

#include "../../src/sys/rcu.h"

void begin_call(struct watched_call *call)
{
	call->thread = gettid();
}

void end_call(struct watched_call *call)
{
	call->has_returned = true;
}

/* A thread that sleeps while another is at work may only be waiting for that work. */
static enum run_state settled_state_of(pid_t thread)
{
	return other_threads_are_asleep() ? run_state_of(thread) : THREAD_AWAKE;
}

bool wait_until_blocked(struct watched_call *call)
{
	enum run_state state = THREAD_AWAKE;

	wait_until(call->thread);
	wait_until(call->has_returned || (state = settled_state_of(call->thread)) != THREAD_AWAKE);
	/* In this order: a thread that was asleep, and has still not returned, slept inside. */
	return state == THREAD_ASLEEP && !call->has_returned;
}

static atomic_uint grace_periods_begun, grace_periods_ended;
static void (*real_synchronize)(void);

__attribute__((constructor)) static void find_real_synchronize(void)
{
	real_synchronize = (void (*)(void))dlsym(RTLD_NEXT, "urcu_bp_synchronize_rcu");
}

/* Takes the place of liburcu's, which a wait for old pages ends with. */
void urcu_bp_synchronize_rcu(void)
{
	grace_periods_begun++;
	real_synchronize();
	grace_periods_ended++;
}

/* The library's thread also sleeps between rounds, so being asleep shows no wait for a reader. */
bool grace_period_is_stalled(void)
{
	uint64_t start = all_readers()->started_at;
	unsigned ended = grace_periods_ended;
	bool is_old = start && nanoseconds(CLOCK_MONOTONIC) > start + 20 * NS_PER_MS;

	return (is_old || grace_periods_begun > ended) && other_threads_are_asleep() &&
	       grace_periods_ended == ended && all_readers()->started_at == start;
}

unsigned count_grace_periods_ended(void)
{
	return (unsigned)(all_readers()->sequence / ONE_PERIOD);
}

void assert_reader_holds_off_destructors(void)
{
	wait_until(destructions > 0 || grace_period_is_stalled());
	ck_assert_uint_eq(destructions, 0);
}

/* Two values in turn, because the first may be served just ahead of the work that preceded it. */
static void *have_another_table_served(void *unused)
{
	_Atomic uint64_t served = 0;
	hantab_options options = { .destructor = count_in_context, .context = (void *)&served };
	hantab_handle handle;
	hantab *other;

	assert_ok(hantab_create(&options, &other));
	for (unsigned turn = 1; turn <= 2; turn++) {
		assert_ok(hantab_insert(other, NULL, &handle));
		assert_ok(hantab_remove(other, handle));
		wait_until(served >= turn);
	}
	wait_until(other_threads_are_asleep());
	assert_ok(hantab_destroy(other));
	return unused;
}

void wait_for_library_to_catch_up(void)
{
	/* On another thread, because the caller may be in a callback, where destroy is refused. */
	join_thread(start_thread(have_another_table_served, NULL));
}
