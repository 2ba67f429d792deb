/* One call of the library's, on a thread of its own. */
#ifndef TESTS_BACKGROUND_H
#define TESTS_BACKGROUND_H

#include "waits.h"

struct background_call {
	struct watched_call watched;
	pthread_t thread;
	hantab_status (*run)(void);
	hantab_status status;
	bool was_cancelled; /* at a cancellation point just after the call */
};

void start_call(struct background_call *call, hantab_status (*run)(void));
/* Waits until it is asleep inside the call. The test fails if the call returns instead. */
void assert_blocked(struct background_call *call);
void start_blocked_call(struct background_call *call, hantab_status (*run)(void));
/* Joins the thread. The test fails unless the call has returned. */
hantab_status finish_call(struct background_call *call);

/* A call to run: hantab_collect on the fixture's table. */
hantab_status collect_table(void);

#endif
