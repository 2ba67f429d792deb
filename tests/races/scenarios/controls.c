/* Faulty programs, which show that each check can fail and that its schedule replays. */
#include <stdatomic.h>

#include "../threads.h"
#include "steps.h"

static _Atomic uint32_t flag, data;
static uint32_t plain;

#define LOAD(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define STORE(word, value) atomic_store_explicit(&(word), value, memory_order_relaxed)

/* Sections order nothing among themselves. */
static void write_in_section(void)
{
	read_lock();
	plain++;
	read_unlock();
}

static void store_thrice_and_flag(void)
{
	for (uint32_t value = 1; value <= 3; value++)
		STORE(data, value);
	STORE(flag, 1);
}

static void expect_some_store(void)
{
	EXPECT(!LOAD(flag) || LOAD(data) > 0);
}

/* To reach 4, these two must take turns at every step, which is three preemptions. */
static void count_odd(void)
{
	STORE(data, 1);
	if (atomic_fetch_add_explicit(&data, 1, memory_order_relaxed) == 2)
		EXPECT(atomic_fetch_add_explicit(&data, 1, memory_order_relaxed) != 4);
}

static void count_even(void)
{
	uint32_t seen = 1;

	if (atomic_compare_exchange_strong_explicit(&data, &seen, 2, memory_order_relaxed,
						    memory_order_relaxed)) {
		seen = 3;
		atomic_compare_exchange_strong_explicit(&data, &seen, 4, memory_order_relaxed,
							memory_order_relaxed);
	}
}

static void use_after_collect(void)
{
	const volatile struct payload *payload;

	hold_first();
	payload = held.value;
	release_held();
	remove_and_collect();
	(void)payload->value;
}

static void wait_for_no_one(void)
{
	wait_until(is_signalled, NULL);
}

static void remove_off_the_record(void)
{
	hantab_remove(run.table, FIRST);
}

/* The explorer sees none of this, as with a model that leaves a variable out of the state. */
__attribute__((noinline, no_sanitize("thread"))) static void sign_unseen(uint32_t digit)
{
	plain = plain * 10 + digit;
}

/* The loads of two threads commute, but their signatures do not. */
static void sign_between_loads(void)
{
	for (int i = 0; i < 4; i++) {
		(void)LOAD(flag);
		sign_unseen(thread_self + 1);
	}
	STORE(flag, 1);
}

const struct scenario controls[] = {
	{ "control-data-race",
	  { PLAIN(1) },
	  .racers = { write_in_section, write_in_section },
	  .fault = "data race" },
	{ "control-stale-read",
	  { PLAIN(1) },
	  .racers = { store_thrice_and_flag, expect_some_store },
	  .fault = "LOAD(data) > 0" },
	{ "control-taking-turns",
	  { PLAIN(1) },
	  .racers = { count_odd, count_even },
	  .fault = "!= 4" },
	{ "control-use-after-free",
	  { COLLECTED(1) },
	  1,
	  .racers = { use_after_collect },
	  .fault = "use after free" },
	{ "control-deadlock", { PLAIN(1) }, .racers = { wait_for_no_one }, .fault = "deadlock" },
	{ "control-history",
	  { PLAIN(1) },
	  1,
	  .racers = { remove_off_the_record, get_first },
	  .fault = "not linearizable" },
	{ "control-unseen-state",
	  { PLAIN(1) },
	  .racers = { sign_between_loads, sign_between_loads },
	  .fault = "pruning leaves",
	  .needs_audit = true },
	{ 0 }
};
