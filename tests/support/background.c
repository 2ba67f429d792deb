#include "background.h"

static void *call_main(void *arg)
{
	struct background_call *call = arg;

	begin_call(&call->watched);
	call->status = call->run();
	end_call(&call->watched);
	pthread_testcancel();
	return NULL;
}

void start_call(struct background_call *call, hantab_status (*run)(void))
{
	*call = (struct background_call){ .run = run };
	call->thread = start_small_thread(call_main, call);
}

void assert_blocked(struct background_call *call)
{
	bool is_blocked = wait_until_blocked(&call->watched);

	ck_assert_msg(is_blocked, "the call gave \"%s\" instead of waiting",
		      hantab_strerror(call->status));
}

void start_blocked_call(struct background_call *call, hantab_status (*run)(void))
{
	start_call(call, run);
	assert_blocked(call);
}

hantab_status finish_call(struct background_call *call)
{
	call->was_cancelled = join_thread(call->thread) == PTHREAD_CANCELED;
	ck_assert_msg(call->watched.has_returned, "the thread ended inside the call");
	return call->status;
}

hantab_status collect_table(void)
{
	return hantab_collect(table);
}
