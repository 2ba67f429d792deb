#include "thread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

#include "atomics.h"

FAST_THREAD_LOCAL struct thread_state hantab_this_thread = { .number = UNNUMBERED };

static _Atomic bool number_taken[UNIQUE_THREAD_NUMBERS];
static pthread_key_t exit_key;
static bool have_exit_key;

bool thread_borrow_number(uint32_t number)
{
	return !load_relaxed(&number_taken[number]) && !swap_acquire(&number_taken[number], true);
}

void thread_return_number(uint32_t number)
{
	/* Release, for thread_borrow_number: the next holder continues this thread's stripes. */
	store_release(&number_taken[number], false);
}

/* Later exit hooks may still call the library. They get a number that may be shared. */
static void on_thread_exit(void *state)
{
	struct thread_state *self = state;
	uint32_t number = self->number;

	self->is_exiting = true;
	if (self->on_exit)
		self->on_exit();
	if (number >= UNIQUE_THREAD_NUMBERS)
		return;
	self->number += UNIQUE_THREAD_NUMBERS;
	thread_return_number(number);
}

static void create_exit_key(void)
{
	have_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/*
 * At load time, because glibc stores the first keys of a process without allocating. In a static
 * program, another constructor may call the library before this one has run.
 */
__attribute__((constructor)) static void ensure_exit_key(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_exit_key);
}

bool thread_watch_for_exit(void)
{
	ensure_exit_key();
	return have_exit_key && pthread_setspecific(exit_key, this_thread()) == 0;
}

static uint32_t take_number(void)
{
	static _Atomic uint32_t overflow_count;
	uint32_t available = thread_watch_for_exit() ? UNIQUE_THREAD_NUMBERS : 0;

	for (uint32_t number = 0; number < available; number++) {
		if (thread_borrow_number(number))
			return number;
	}
	return UNIQUE_THREAD_NUMBERS + add_relaxed(&overflow_count, 1) % UNIQUE_THREAD_NUMBERS;
}

uint32_t thread_assign_number(void)
{
	return this_thread()->number = take_number();
}

void thread_forget_others(void)
{
	for (uint32_t number = 0; number < UNIQUE_THREAD_NUMBERS; number++) {
		if (number != this_thread()->number && load_relaxed(&number_taken[number]))
			store_relaxed(&number_taken[number], false);
	}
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

/*
 * Keeps the library's code in the process for good.
 *
 * A thread that has loaded or called the library runs its exit hooks, and liburcu's, when it ends,
 * which may be long after a dlclose. So the shared object that contains the library, be it
 * libhantab.so or a plugin, tells the loader never to unload it. Its liburcu then stays too.
 */
__attribute__((constructor)) static void stay_resident(void)
{
	void *(*open_object)(const char *, int);
	Dl_info program;
	Dl_info self;
	void *object;

	/* A program is never unloaded, and its name is only argv[0], which could be any file. */
	if (!dladdr((void *)(uintptr_t)stay_resident, &self) ||
	    (dladdr((void *)getauxval(AT_PHDR), &program) && program.dli_fbase == self.dli_fbase))
		return;
	/* By name, because glibc makes the linker warn of any static program that refers to it. */
	open_object = (void *(*)(const char *, int))(uintptr_t)dlsym(RTLD_DEFAULT, "dlopen");
	if (!open_object)
		return;
	object = open_object(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	if (object)
		dlclose(object);
}
