/*
 * A fiber that moves between two sections of one function opens the second on its new thread. It
 * is built with the flags that let a compiler keep the first thread's TLS address.
 */
#include <ucontext.h>
#include <unistd.h>

#include <hantab.h>

#include "../common/require.h"
#include "../common/threads.h"

enum {
	TIMEOUT_SECONDS = 60
};

static ucontext_t fiber;
static ucontext_t scheduler;
static hantab *table;
static int sections_seen;

static __attribute__((noinline)) void yield(void)
{
	require(swapcontext(&fiber, &scheduler) == 0);
}

/* A collect is refused only if the thread that calls it is in a section. */
static void open_two_sections(void)
{
	hantab_read_lock();
	sections_seen += hantab_collect(table) == HANTAB_EDEADLK;
	hantab_read_unlock();
	yield();
	hantab_read_lock();
	sections_seen += hantab_collect(table) == HANTAB_EDEADLK;
	hantab_read_unlock();
}

static void *resume(void *unused)
{
	/* A thread's first section is never inline. */
	hantab_read_lock();
	hantab_read_unlock();
	require(swapcontext(&scheduler, &fiber) == 0);
	require_ok(hantab_collect(table));
	return unused;
}

int main(void)
{
	static char stack[256 * 1024];

	require_ok(hantab_create(&(hantab_options){ 0 }, &table));
	/* A section on the wrong thread could leave a collect waiting for good. */
	alarm(TIMEOUT_SECONDS);
	require(getcontext(&fiber) == 0);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	fiber.uc_link = &scheduler;
	makecontext(&fiber, open_two_sections, 0);
	resume(NULL);
	join_thread(start_thread(resume, NULL));
	require(sections_seen == 2);
	require_ok(hantab_destroy(table));
	return 0;
}
