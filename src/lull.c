#include "lull.h"

#include "atomics.h"
#include "os.h"
#include "rcu.h"
#include "thread.h"

#ifndef LULL_ATTEMPTS
#define LULL_ATTEMPTS 12
#endif
#define LULL_PAUSE (MILLISECOND / 50)
/* A writer that is running is seen outside its section well within this many looks. */
#define LOOKS 64

/* Never cleared: liburcu keeps an ended thread's counter, at worst for another thread. */
static _Atomic(const unsigned long *) counters[UNIQUE_THREAD_NUMBERS];

void lull_watch_writer(uint32_t number)
{
	rcu_register();
	store_relaxed(&counters[number], hantab_inline_counter());
}

static bool seems_stuck(const unsigned long *counter)
{
	for (int look = 0; look < LOOKS; look++) {
		if (!rcu_seems_in_section(counter))
			return false;
		ck_pr_stall();
	}
	return true;
}

static bool any_seems_stuck(void)
{
	for (uint32_t number = 0; number < UNIQUE_THREAD_NUMBERS; number++) {
		const unsigned long *counter = load_relaxed(&counters[number]);

		if (counter && seems_stuck(counter))
			return true;
	}
	return false;
}

void lull_await(void)
{
	for (int attempt = 0; attempt < LULL_ATTEMPTS && any_seems_stuck(); attempt++)
		os_sleep(LULL_PAUSE);
}
