#include "thread.h"

#include <pthread.h>

#include "atomics.h"
#include "rcu.h"

FAST_THREAD_LOCAL struct thread_state hantab_this_thread = { .number = UNNUMBERED };

static _Atomic uint32_t number_taken[UNIQUE_THREAD_NUMBERS];
static pthread_key_t exit_key;
static bool have_exit_key;

static void give_number_back(void *taken)
{
	/* Later exit hooks may still call the library, with a number that promises nothing. */
	this_thread()->number += UNIQUE_THREAD_NUMBERS;
	/* Release, for claim_number: the next holder goes on from this thread's counts. */
	store_release((_Atomic uint32_t *)taken, 0);
}

/* At load time, because glibc allocates nothing for the first keys of a process. */
__attribute__((constructor)) static void create_exit_key(void)
{
	have_exit_key = pthread_key_create(&exit_key, give_number_back) == 0;
}

static uint32_t claim_number(void)
{
	static _Atomic uint32_t latecomers;

	for (uint32_t number = 0; have_exit_key && number < UNIQUE_THREAD_NUMBERS; number++) {
		_Atomic uint32_t *taken = &number_taken[number];

		if (load_relaxed(taken) || swap_acquire(taken, 1))
			continue;
		if (pthread_setspecific(exit_key, (void *)taken) == 0)
			return number;
		store_release(taken, 0);
		break;
	}
	return UNIQUE_THREAD_NUMBERS + add_relaxed(&latecomers, 1) % UNIQUE_THREAD_NUMBERS;
}

uint32_t thread_claim_number(void)
{
	this_thread()->number = claim_number();
	return this_thread()->number;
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
