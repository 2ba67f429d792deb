#include "rcu.h"

#include <limits.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

#include "lock.h"
#include "thread.h"

/* For the types of liburcu's variables, which are in its ABI. Its inline code is not used. */
#include <urcu/static/urcu-bp.h>

/* glibc's: nonzero if the process has never had a second thread. */
/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
extern char __libc_single_threaded __attribute__((weak));

#define IS_COUNTER(word) __builtin_types_compatible_p(__typeof__(word), unsigned long)
_Static_assert(IS_COUNTER(urcu_bp_reader->ctr) && IS_COUNTER(urcu_bp_gp.ctr) &&
		       offsetof(struct urcu_bp_reader, ctr) == 0 && URCU_BP_GP_COUNT == 1 &&
		       URCU_BP_GP_CTR_NEST_MASK == HANTAB_NESTING_MASK_ &&
		       2 * URCU_BP_GP_CTR_PHASE == HANTAB_ONE_SECTION_,
	       "this liburcu counts read sections in a way that libhantab does not know");

/*
 * An exiting thread leaves both lists of readers, but later hooks and signal handlers may still
 * open sections. Registering again could deadlock, since a signal can arrive while liburcu's hook
 * holds its lock. So these late sections are counted apart, and a grace period waits for them too.
 *
 * There are two counts, and new sections use the current one. A grace period must see each at zero,
 * and sends new sections to the other meanwhile, so that a stream of them cannot hold it up.
 */
static FAST_THREAD_LOCAL uint32_t own_late_count;
static FAST_THREAD_LOCAL uint32_t own_late_sections;
static FAST_THREAD_LOCAL struct known_reader *own_place;
/* Null until the thread has registered. */
static FAST_THREAD_LOCAL unsigned long *listed_counter;
static FAST_THREAD_LOCAL bool forks_alone;

/*
 * The thread-local that points to the thread's counter, until the thread exits. liburcu's struct
 * starts with its counter, and is not used by its type, because 0.13 does not align it as that
 * says.
 */
static unsigned long **counter_pointer(void)
{
	return all_readers()->avoids_liburcu ? &hantab_inline_self.own_counter
					     : (void *)&urcu_bp_reader;
}

static unsigned long *own_counter(void)
{
	return all_readers()->avoids_liburcu ? hantab_inline_self.own_counter
					     : (void *)urcu_bp_reader;
}

bool has_heavy_fence(void)
{
	return urcu_bp_has_sys_membarrier;
}

static bool membarrier(int command)
{
	return syscall(SYS_membarrier, command, 0, 0) >= 0;
}

bool heavy_fence(void)
{
	/* Under gVisor a forked child does not inherit the registration. */
	if (has_heavy_fence())
		return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
		       (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
			membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
	ck_pr_fence_memory();
	return true;
}

/* What a section needs besides its light fences. */
static void fence_unless_heavy(void)
{
	if (!has_heavy_fence())
		ck_pr_fence_memory();
}

/* ---- The list of readers ---- */

/* The race explorer chooses, so as to explore liburcu's wait as well as the poll. */
#ifndef MAY_LIST_READERS
#define MAY_LIST_READERS true
#endif

struct hantab_readers hantab_own_readers;

/* These close the inline path of sections. */
static unsigned long no_counter;
static unsigned long *const no_reader;
/* "used", because link-time optimisation cannot see the header's assembly refer to it. */
__attribute__((used)) FAST_THREAD_LOCAL struct hantab_inline_thread hantab_inline_self = {
	.counter = &no_counter, .reader = &no_reader, .readers = &hantab_own_readers
};

/* A new chunk is zeroed by the kernel, so there is nothing for its link to order. */
static struct reader_chunk *next_or_new_chunk(struct reader_chunk *chunk)
{
	struct reader_chunk *next = load_relaxed(&chunk->next);
	struct reader_chunk *added;

	if (next)
		return next;
	added = mmap(NULL, sizeof *added, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (added == MAP_FAILED)
		return NULL;
	while (!next) {
		if (cas_relaxed(&chunk->next, &next, added))
			return added;
	}
	munmap(added, sizeof *added);
	return next;
}

static bool take_place(struct known_reader *reader)
{
	const unsigned long *seen = load_relaxed(&reader->counter);

	while (!seen || seen == &all_readers()->idle_counter) {
		/* Acquire, for readers_remove. */
		if (cas_acquire(&reader->counter, &seen, &reader->own_counter))
			return true;
	}
	return false;
}

/* Lists the calling thread, with the place's own counter. Null if there is no memory. */
static struct known_reader *readers_add(void)
{
	for (struct reader_chunk *chunk = &all_readers()->first_chunk; chunk && MAY_LIST_READERS;
	     chunk = next_or_new_chunk(chunk)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			if (take_place(&chunk->readers[i])) {
				store_relaxed(&chunk->readers[i].id, os_thread_id());
				return &chunk->readers[i];
			}
		}
	}
	return NULL;
}

static void readers_set_counter(struct known_reader *reader, const unsigned long *counter)
{
	/* Release, for readers_visit: liburcu has initialised the counter. */
	store_release(&reader->counter, counter);
}

static void readers_remove(struct known_reader *reader)
{
	/* Release, for take_place, and as at the end of a section, which this may be. */
	store_release(&reader->counter, &all_readers()->idle_counter);
}

bool readers_visit(reader_visitor *visit, void *arg)
{
	bool all = true;

	for (struct reader_chunk *chunk = &all_readers()->first_chunk; chunk;
	     chunk = load_relaxed(&chunk->next)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			struct known_reader *reader = &chunk->readers[i];
			const unsigned long *counter = load_acquire(&reader->counter);

			if (!counter)
				return all;
			all &= visit(reader, __atomic_load_n(counter, __ATOMIC_RELAXED), arg);
		}
	}
	return all;
}

/* In a forked child: keeps only the places that have the calling thread's counter. */
static bool forget_unless_own(struct known_reader *reader, unsigned long count, void *own)
{
	(void)count;
	if (load_relaxed(&reader->counter) == own) {
		store_relaxed(&reader->id, os_thread_id());
	} else {
		reader->own_counter = 0;
		readers_remove(reader);
	}
	return true;
}

/* ---- Registering ---- */

/* liburcu does not name the key that runs its exit hook. It is the one that has our counter. */
static bool cancel_exit_hook(void)
{
	for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
		if (pthread_getspecific(key) == urcu_bp_reader)
			return pthread_setspecific(key, NULL) == 0;
	}
	return false;
}

/*
 * liburcu takes a lock when a thread joins or leaves, and again when the process exits. A child
 * that was forked in between could never exit. So a thread joins inside the gate, and never leaves:
 * its place keeps the registration for the next thread.
 */
static void join_liburcu(struct known_reader *place)
{
	pthread_t self = pthread_self();

	if (place && place->registration) {
		memcpy((char *)place->registration + offsetof(struct urcu_bp_reader, tid), &self,
		       sizeof self);
		urcu_bp_reader = (void *)place->registration;
		return;
	}
	fork_block();
	urcu_bp_register_thread();
	fork_unblock();
	if (place && cancel_exit_hook())
		place->registration = own_counter();
}

static void open_inline_path(void)
{
	if (!has_heavy_fence() || tsan_present() || msan_present() || this_thread()->is_exiting)
		return;
	hantab_inline_self.reader = counter_pointer();
	hantab_inline_self.counter = listed_counter;
}

static void use_late_sections(void)
{
	this_thread()->is_exiting = true;
	hantab_inline_self.counter = &no_counter;
}

static void unlist_thread(void)
{
	struct known_reader *place = own_place;

	use_late_sections();
	if (!place)
		return;
	own_place = NULL;
	hantab_inline_self.own_counter = NULL;
	if (listed_counter == place->registration || listed_counter == &place->own_counter) {
		if (urcu_bp_reader == (void *)listed_counter)
			urcu_bp_reader = NULL;
		/* That ends a section which the thread has left open. */
		light_fence();
		fence_unless_heavy();
		__atomic_store_n(listed_counter, 0, __ATOMIC_RELAXED);
	}
	readers_remove(place);
}

/* The host, or another copy of this library, may have given the thread a counter already. */
static void list_thread(void)
{
	struct hantab_readers *readers = all_readers();

	this_thread()->on_exit = unlist_thread;
	own_place = thread_watch_for_exit() ? readers_add() : NULL;
	if (!own_counter() && !readers->avoids_liburcu)
		join_liburcu(own_place);
	else if (!own_counter() && own_place)
		hantab_inline_self.own_counter = &own_place->own_counter;

	if (own_place)
		readers_set_counter(own_place, own_counter());
	else if (readers->avoids_liburcu)
		use_late_sections(); /* which need no place */
	else if (!load_relaxed(&readers->is_incomplete))
		store_relaxed(&readers->is_incomplete, true);
	/* As at the start of a section, since the thread may be inside one of liburcu's own. */
	light_fence();
	fence_unless_heavy();
	listed_counter = own_counter() ? own_counter() : &readers->idle_counter;
	hantab_inline_self.period = &urcu_bp_gp.ctr;
	open_inline_path();
}

static SLOW_PATH void register_with_signals_blocked(void)
{
	sigset_t all;
	sigset_t previous;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &previous);
	if (!listed_counter)
		list_thread();
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void rcu_register(void)
{
	if (unlikely(!listed_counter))
		register_with_signals_blocked();
}

bool rcu_is_usable(void)
{
	rcu_register();
	return !has_heavy_fence() || membarrier(MEMBARRIER_CMD_QUERY);
}

bool rcu_is_registered(void)
{
	return listed_counter;
}

/* ---- Sections that need a call ---- */

SLOW_PATH void rcu_enter_slowly(void)
{
	struct hantab_readers *readers = all_readers();

	rcu_register();
	if (own_counter() != listed_counter)
		use_late_sections();
	if (likely(!this_thread()->is_exiting)) {
		hantab_inline_enter(own_counter());
		fence_unless_heavy();
		return;
	}
	if (own_late_sections == 0)
		own_late_count = load_relaxed(&readers->current_late_count);
	own_late_sections++;
	/* From here on a signal handler's section leaves own_late_count alone. */
	light_fence();
	add_relaxed(&readers->late_sections[own_late_count], 1);
	/* Pairs with a grace period's first fence: it sees our count, or we see its removals. */
	ck_pr_fence_memory();
}

SLOW_PATH void rcu_leave_slowly(void)
{
	/* An unlock too many would wrap the counter, and stall every grace period for good. */
	if (!rcu_in_section())
		return;
	tsan_release(&all_readers()->tsan_token);
	if (likely(own_late_sections == 0)) {
		fence_unless_heavy();
		hantab_inline_leave(own_counter(),
				    __atomic_load_n(own_counter(), __ATOMIC_RELAXED));
		return;
	}
	/* Release, for late_sections_have_ended. */
	add_release(&all_readers()->late_sections[own_late_count], UINT32_MAX);
	light_fence();
	own_late_sections--;
}

bool rcu_in_section(void)
{
	unsigned long *counter;

	if (hantab_inline_counter(&counter))
		return __atomic_load_n(counter, __ATOMIC_RELAXED) & HANTAB_NESTING_MASK_;
	rcu_register();
	return own_late_sections > 0 ||
	       (own_counter() &&
		__atomic_load_n(own_counter(), __ATOMIC_RELAXED) & HANTAB_NESTING_MASK_);
}

void rcu_synchronize(void)
{
	if (!all_readers()->avoids_liburcu)
		urcu_bp_synchronize_rcu();
}

void rcu_before_fork(void)
{
	forks_alone = &__libc_single_threaded ? __libc_single_threaded : os_thread_count() == 1;
}

/*
 * liburcu's locks may be held by a thread that is gone. Its own fork handlers are no help, since a
 * second set of them deadlocks, and the host may have installed one. So the child leaves liburcu
 * alone: new threads count in their own places, and every grace period is polled.
 */
void rcu_after_fork_in_child(void)
{
	struct hantab_readers *readers = all_readers();

	if (!forks_alone) {
		hantab_inline_self.own_counter = own_counter();
		readers->avoids_liburcu = true;
		store_relaxed(&readers->is_incomplete,
			      listed_counter && !own_place && !this_thread()->is_exiting);
	}
	readers_visit(forget_unless_own, own_counter());
	for (uint32_t count = 0; count < 2; count++)
		store_relaxed(&readers->late_sections[count],
			      count == own_late_count ? own_late_sections : 0);
}
