#include "spawn.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "atomics.h"
#include "lock.h"
#include "os.h"

/* Destructors are promised 1 MiB, and the C library keeps thread-locals on the stack too. */
#define SMALLEST_STACK ((size_t)2 << 20)

struct settings {
	cpu_set_t processors; /* empty, and so refused, if they could not be read */
	struct sched_param priority;
	int policy;
	int nice;
};

/* System calls, because musl's functions of these names only fail. */
static void read_settings(struct settings *settings)
{
	pid_t main_thread = getpid();

	sched_getaffinity(main_thread, sizeof settings->processors, &settings->processors);
	settings->policy = (int)syscall(SYS_sched_getscheduler, main_thread);
	syscall(SYS_sched_getparam, main_thread, &settings->priority);
	settings->nice = getpriority(PRIO_PROCESS, (id_t)main_thread);
}

static struct settings at_load;

static void read_settings_at_load(void)
{
	read_settings(&at_load);
}

/* In a static program, another constructor may call the library before this one has run. */
__attribute__((constructor)) static void note_settings(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_settings_at_load);
}

/* A forked child often changes its settings first of all, and the fork itself may reset them. */
static struct settings process_settings(void)
{
	struct settings settings;

	note_settings();
	settings = at_load;
	if (fork_count() > 0)
		read_settings(&settings);
	return settings;
}

unsigned processor_count(void)
{
	/* Remembered, because glibc reads a file for it. */
	static _Atomic unsigned known;
	unsigned count = load_relaxed(&known);

	if (!count) {
		/* musl counts only the processors of the calling thread, which may be pinned. */
		long online = sysconf(_SC_NPROCESSORS_ONLN);
		struct settings settings = process_settings();

		count = (unsigned)max_u64(online > 0 ? (uint64_t)online : 1,
					  (uint64_t)CPU_COUNT(&settings.processors));
		store_relaxed(&known, count);
	}
	return count;
}

static bool create_with_signals_blocked(pthread_t *thread, const pthread_attr_t *attributes,
					void *(*run)(void *), void *arg)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked;
	sigset_t previous;
	int error;

	/* Faults stay open, so that a crash in a destructor reaches the host's crash handler. */
	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	error = pthread_create(thread, attributes, run, arg);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error == 0;
}

bool spawn_thread(pthread_t *thread, enum scheduling scheduling, void *(*run)(void *), void *arg)
{
	struct settings settings = process_settings();
	pthread_attr_t attributes;
	size_t stack_size = 0;
	bool has_started;

	pthread_attr_init(&attributes);
	pthread_attr_getstacksize(&attributes, &stack_size);
	pthread_attr_setstacksize(&attributes, (size_t)max_u64(stack_size, SMALLEST_STACK));
	has_started = create_with_signals_blocked(thread, &attributes, run, arg);
	pthread_attr_destroy(&attributes);
	/*
	 * Not through the attributes, where a setting that is no longer allowed would stop the
	 * thread from starting. Nor by the thread itself, which a real-time creator could keep from
	 * running.
	 */
	if (has_started && scheduling == SCHEDULED_AS_PROCESS) {
		pthread_setaffinity_np(*thread, sizeof settings.processors, &settings.processors);
		pthread_setschedparam(*thread, settings.policy, &settings.priority);
	}
	return has_started;
}

void spawn_restore_nice(void)
{
	setpriority(PRIO_PROCESS, (id_t)os_thread_id(), process_settings().nice);
}
