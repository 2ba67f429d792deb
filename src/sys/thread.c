#include "thread.h"

#include <pthread.h>

#include "atomics.h"
#include "os.h"
#include "rcu.h"

#ifndef PREEMPTION_PAUSES
#define PREEMPTION_PAUSES 12
#endif
#define PREEMPTION_PAUSE (MILLISECOND / 50)
/* A writer that is running is seen outside its section well within this many reads. */
#define COUNTER_READS 64

FAST_THREAD_LOCAL struct thread_state hantab_this_thread = { .number = UNNUMBERED };

static _Atomic uint32_t number_taken[UNIQUE_THREAD_NUMBERS];
/* By thread number. Never cleared, since liburcu does not free an exited thread's counter. */
static _Atomic(const unsigned long *) reader_counters[UNIQUE_THREAD_NUMBERS];
static pthread_key_t exit_key;
static bool have_exit_key;

static void give_number_back(void *taken)
{
	/* Later exit hooks may still call the library. They get a number that may be shared. */
	this_thread()->number += UNIQUE_THREAD_NUMBERS;
	/* Release, for claim_number: the number's next holder continues this thread's counters. */
	store_release((_Atomic uint32_t *)taken, 0);
}

/* At load time, because glibc stores the first keys of a process without allocating. */
__attribute__((constructor)) static void create_exit_key(void)
{
	have_exit_key = pthread_key_create(&exit_key, give_number_back) == 0;
}

static uint32_t claim_number(void)
{
	static _Atomic uint32_t overflow_count;

	for (uint32_t number = 0; have_exit_key && number < UNIQUE_THREAD_NUMBERS; number++) {
		_Atomic uint32_t *taken = &number_taken[number];

		if (load_relaxed(taken) || swap_acquire(taken, 1))
			continue;
		if (pthread_setspecific(exit_key, (void *)taken) == 0)
			return number;
		store_release(taken, 0);
		break;
	}
	return UNIQUE_THREAD_NUMBERS + add_relaxed(&overflow_count, 1) % UNIQUE_THREAD_NUMBERS;
}

uint32_t thread_claim_number(void)
{
	uint32_t number = claim_number();

	this_thread()->number = number;
	if (number < UNIQUE_THREAD_NUMBERS) {
		rcu_register();
		store_relaxed(&reader_counters[number], hantab_inline_counter());
	}
	return number;
}

void thread_forget_others(void)
{
	for (uint32_t number = 0; number < UNIQUE_THREAD_NUMBERS; number++)
		store_relaxed(&number_taken[number], number == this_thread()->number);
}

bool thread_in_callback(void)
{
	return this_thread()->destructors || this_thread()->is_modifying;
}

bool thread_in_destructor_of(const hantab *table)
{
	for (const struct destructor_frame *frame = this_thread()->destructors; frame;
	     frame = frame->outer) {
		if (frame->table == table)
			return true;
	}
	return false;
}

bool thread_may_wait(void)
{
	return !thread_in_callback() && !rcu_in_section();
}

static bool seems_preempted(const unsigned long *counter)
{
	for (int reads = 0; reads < COUNTER_READS; reads++) {
		if (!rcu_seems_in_section(counter))
			return false;
		ck_pr_stall();
	}
	return true;
}

static bool any_writer_seems_preempted(void)
{
	for (uint32_t number = 0; number < UNIQUE_THREAD_NUMBERS; number++) {
		const unsigned long *counter = load_relaxed(&reader_counters[number]);

		if (counter && seems_preempted(counter))
			return true;
	}
	return false;
}

void wait_for_preempted_writers(void)
{
	for (int pauses = 0; pauses < PREEMPTION_PAUSES && any_writer_seems_preempted(); pauses++)
		os_sleep(PREEMPTION_PAUSE);
}
