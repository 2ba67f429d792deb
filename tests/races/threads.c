#include "threads.h"

#include <link.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "explore.h"
#include "states.h"

#define LARGEST_LOCALS 256

/* When nothing can run, the least patient waiter gives up. */
enum patience {
	FOR_A_WHILE,
	UNTIL_QUIET,
	FOR_EVER
};

struct thread {
	void *(*run)(void *);
	void *arg;
	void (*exit_hook)(void *);
	void *exit_arg;
	condition *awaited; /* null unless parked */
	const void *awaited_arg;
	enum patience patience;
	bool gave_up;
	bool is_new; /* it has taken no contended step, so a preemption would only undo a choice */
	bool must_quit;
	bool has_ended;
	struct clock end;
};

unsigned thread_self;

static struct thread threads[MOST_THREADS];
static jmp_buf ends[MOST_THREADS];
static unsigned thread_count;
static size_t *own_clock;

/* Fibers share the program's one block of thread-locals, so it is swapped at each switch. */
static struct {
	void *block;
	size_t size;
	unsigned char initial[LARGEST_LOCALS];
	unsigned char saved[MOST_THREADS][LARGEST_LOCALS];
} locals;

static int find_locals(struct dl_phdr_info *program, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	locals.block = program->dlpi_tls_data;
	for (unsigned i = 0; i < program->dlpi_phnum; i++) {
		if (program->dlpi_phdr[i].p_type == PT_TLS)
			locals.size = program->dlpi_phdr[i].p_memsz;
	}
	return 1;
}

void threads_init(void)
{
	dl_iterate_phdr(find_locals, NULL);
	if (!locals.block || locals.size > LARGEST_LOCALS)
		abort();
	memcpy(locals.initial, locals.block, locals.size);
}

void threads_reset(void)
{
	memset(threads, 0, sizeof threads);
	memset(trails, 0, sizeof trails);
	memcpy(locals.block, locals.initial, locals.size);
	thread_count = 1;
	thread_self = 0;
	own_clock = checker_clock();
}

uint64_t threads_mix_state(uint64_t hash)
{
	return mix_bytes(mix(hash, thread_self), threads, thread_count * sizeof *threads);
}

/* After anything that may have switched fibers. */
static void resume(void)
{
	unsigned thread = checker_thread();

	if (thread == thread_self)
		return;
	memcpy(locals.saved[thread_self], locals.block, locals.size);
	memcpy(locals.block, locals.saved[thread], locals.size);
	/* Outside the race, accesses add nothing to trails. So add the order in which threads ran.
	 */
	if (!is_racing)
		trails[thread] = mix(trails[thread], trails[thread_self]);
	thread_self = thread;
	own_clock = checker_clock();
	if (threads[thread].must_quit)
		_longjmp(ends[thread], 1);
}

static void wake(struct thread *thread)
{
	thread->awaited = NULL;
	if (thread != &threads[thread_self])
		checker_unpark((unsigned)(thread - threads));
}

/* Before anything that may switch fibers. */
static void wake_those_due(void)
{
	struct thread *least_patient = NULL;
	bool any_can_run = false;

	for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
		if (thread->awaited && thread != &threads[thread_self] &&
		    thread->awaited(thread->awaited_arg))
			wake(thread);
		if (!thread->awaited)
			any_can_run |= !thread->has_ended;
		else if (!least_patient || thread->patience < least_patient->patience)
			least_patient = thread;
	}
	if (!any_can_run && least_patient && least_patient->patience != FOR_EVER) {
		least_patient->gave_up = true;
		wake(least_patient);
	}
}

static void park(condition *holds, const void *arg, enum patience patience)
{
	struct thread *self = &threads[thread_self];

	self->awaited = holds;
	self->awaited_arg = arg;
	self->patience = patience;
	wake_those_due();
	if (self->awaited) {
		checker_park();
		resume();
	}
	/* These are hashed, and a finished wait must leave no difference. */
	self->awaited_arg = NULL;
	self->patience = FOR_A_WHILE;
}

static void wait_for(condition *holds, const void *arg, enum patience patience)
{
	struct thread *self = &threads[thread_self];

	trail_add(BEGAN_WAIT);
	while (!self->gave_up && !holds(arg))
		park(holds, arg, patience);
	self->gave_up = false;
}

static bool is_given(const void *arg)
{
	return arg != NULL;
}

void wait_until(condition *holds, const void *arg)
{
	wait_for(holds, arg, FOR_EVER);
}

void wait_a_while_for(condition *holds, const void *arg)
{
	wait_for(holds, arg, FOR_A_WHILE);
}

void wait_until_quiet(void)
{
	wait_for(is_given, NULL, UNTIL_QUIET);
}

bool threads_prepare_preemption(void)
{
	struct thread *self = &threads[thread_self];

	if (self->is_new) {
		self->is_new = false;
		return false;
	}
	wake_those_due();
	return true;
}

void threads_allow_preemption(void)
{
	checker_allow_preemption();
	resume();
}

void threads_start_together(void)
{
	if (checker_choose(2))
		park(is_given, threads, FOR_EVER);
	threads[thread_self].is_new = true;
}

static void *run_thread(void *arg)
{
	struct thread *self = arg;

	if (!_setjmp(ends[self - threads])) {
		resume();
		if (self->run)
			self->run(self->arg);
		if (self->exit_hook)
			self->exit_hook(self->exit_arg);
	}
	clock_release(&self->end);
	self->has_ended = true;
	wake_those_due();
	return NULL;
}

unsigned thread_start(void *(*run)(void *), void *arg)
{
	if (thread_count == MOST_THREADS)
		fail("more than %d threads", MOST_THREADS);
	threads[thread_count] = (struct thread){ .run = run, .arg = arg, .is_new = true };
	memcpy(locals.saved[thread_count], locals.initial, locals.size);
	trails[thread_count] = ~trail_add(thread_count);
	checker_spawn(run_thread, &threads[thread_count]);
	return thread_count++;
}

static bool has_ended(const void *thread)
{
	return ((const struct thread *)thread)->has_ended;
}

void thread_join(unsigned thread)
{
	wait_until(has_ended, &threads[thread]);
	clock_acquire(&threads[thread].end);
}

void thread_at_exit(void (*hook)(void *), void *arg)
{
	threads[thread_self].exit_hook = hook;
	threads[thread_self].exit_arg = arg;
}

void threads_quit(void)
{
	for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
		thread->must_quit = true;
		if (thread->awaited)
			wake(thread);
	}
	_longjmp(ends[thread_self], 1);
}

void threads_run(void (*program)(void))
{
	if (!_setjmp(ends[0]))
		program();
	threads[0].must_quit = false;
	for (unsigned thread = 1; thread < thread_count; thread++)
		thread_join(thread);
	/* One by one, or the search would try the unused ones in every order. */
	while (thread_count < MOST_THREADS)
		thread_join(thread_start(NULL, NULL));
}

uint32_t clock_tick(void)
{
	return (uint32_t)++own_clock[checker_position(thread_self)];
}

void clock_release(struct clock *clock)
{
	clock_tick();
	for (unsigned i = 0; i < MOST_THREADS; i++) {
		if (clock->times[i] < own_clock[i])
			clock->times[i] = (uint32_t)own_clock[i];
	}
}

void clock_acquire(const struct clock *clock)
{
	for (unsigned i = 0; i < MOST_THREADS; i++) {
		if (own_clock[i] < clock->times[i])
			own_clock[i] = clock->times[i];
		trail_add(own_clock[i]);
	}
}

bool clock_has_seen(unsigned thread, uint32_t time)
{
	return own_clock[checker_position(thread)] >= time;
}
