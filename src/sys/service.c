#include "service.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lock.h"
#include "rcu.h"

/* ---- Starting a thread that takes nothing unwanted from its creator ---- */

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

/* The thread blocks the host's signals, and has a stack fit for destructors. */
static bool spawn_thread(pthread_t *thread, enum scheduling scheduling, void *(*run)(void *),
			 void *arg)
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

/* ---- Services ---- */

static struct {
	struct mutex lock; /* never held during a wait */
	struct list threads;
	bool loader_may_be_gone;
} services = { .lock = MUTEX_INITIALIZER, .threads = LIST_INITIALIZER(services.threads) };

static pthread_key_t loader_key;
static bool have_loader_key;

static void on_loader_exit(void *unused)
{
	(void)unused;
	mutex_lock(&services.lock);
	services.loader_may_be_gone = true;
	list_for_each(node, &services.threads)
		event_signal(CONTAINER_OF(node, struct service_thread, node)->wakeup);
	mutex_unlock(&services.lock);
}

static void watch_loader(void)
{
	if (!have_loader_key || pthread_setspecific(loader_key, &services) != 0)
		on_loader_exit(NULL);
}

__attribute__((constructor)) static void create_loader_key(void)
{
	have_loader_key = pthread_key_create(&loader_key, on_loader_exit) == 0;
	watch_loader();
}

bool service_start(struct service *service, enum scheduling scheduling, void *(*run)(void *),
		   void *arg)
{
	if (!service->is_running)
		service->is_running = spawn_thread(&service->thread, scheduling, run, arg);
	return service->is_running;
}

bool service_continues(const struct service *service)
{
	return service->is_running && pthread_equal(service->thread, pthread_self());
}

struct service service_stop(struct service *service)
{
	struct service stopped = *service;

	ASSERT(!service_continues(service));
	service->is_running = false;
	return stopped;
}

void service_quit(struct service *service)
{
	ASSERT(service_continues(service));
	service->is_running = false;
	pthread_detach(service->thread);
}

void service_replace(struct service *service, struct service *successor)
{
	ASSERT(service->is_running);
	pthread_detach(service->thread);
	*service = *successor;
	successor->is_running = false;
}

void service_join(struct service stopped)
{
	if (stopped.is_running)
		pthread_join(stopped.thread, NULL);
}

void service_begin(struct service_thread *self, const char *name, struct event *wakeup,
		   enum scheduling scheduling)
{
	prctl(PR_SET_NAME, name);
	/* Only the thread itself knows the ID by which its nice value is set. */
	if (scheduling == SCHEDULED_AS_PROCESS)
		setpriority(PRIO_PROCESS, (id_t)os_thread_id(), process_settings().nice);
	rcu_register();

	*self = (struct service_thread){ .wakeup = wakeup, .fork_count = fork_count() };
	list_init(&self->node);
	mutex_lock(&services.lock);
	list_move_to_end(&services.threads, &self->node);
	mutex_unlock(&services.lock);
}

/* With the lock held, which keeps idle threads from ending or working while they are counted. */
static bool only_idle_services_are_left(void)
{
	unsigned idle = 0;

	list_for_each(node, &services.threads)
		idle += CONTAINER_OF(node, struct service_thread, node)->is_idle;
	return os_thread_count() == idle;
}

bool service_sleep(struct service_thread *self, uint32_t seen, uint64_t deadline)
{
	bool is_alone;

	mutex_lock(&services.lock);
	self->is_idle = true;
	if (services.loader_may_be_gone)
		deadline = min_u64(deadline, os_now() + SECOND);
	mutex_unlock(&services.lock);

	event_wait(self->wakeup, seen, deadline);

	mutex_lock(&services.lock);
	is_alone = services.loader_may_be_gone && !event_has_changed(self->wakeup, seen) &&
		   only_idle_services_are_left();
	/* One that quits stays idle, so that the others can follow at once. */
	self->is_idle = is_alone;
	mutex_unlock(&services.lock);
	return !is_alone;
}

void service_end(struct service_thread *self)
{
	mutex_lock(&services.lock);
	/* A callback may have forked, and a child starts with an empty list. */
	if (self->fork_count == fork_count())
		list_remove(&self->node);
	mutex_unlock(&services.lock);
}

/* The thread that forked is the child's main thread. */
void services_after_fork_in_child(void)
{
	list_init(&services.threads);
	services.loader_may_be_gone = false;
	watch_loader();
}
