#include "service.h"

#include <sys/prctl.h>

#include "event.h"
#include "list.h"
#include "lock.h"
#include "os.h"
#include "rcu.h"
#include "spawn.h"

static struct {
	struct mutex lock; /* never held during a wait */
	struct list threads;
	bool loader_may_be_gone;
} services = { .lock = MUTEX_INITIALIZER, .threads = { &services.threads, &services.threads } };

static pthread_key_t loader_key;
static bool have_loader_key;

static void on_loader_exit(void *unused)
{
	(void)unused;
	mutex_lock(&services.lock);
	services.loader_may_be_gone = true;
	for (struct list *node = services.threads.next; node != &services.threads;
	     node = node->next)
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
	if (scheduling == SCHEDULED_AS_PROCESS)
		spawn_restore_nice();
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

	for (struct list *node = services.threads.next; node != &services.threads;
	     node = node->next)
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
