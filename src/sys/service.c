#include "service.h"

#include <sys/prctl.h>

#include "lock.h"
#include "os.h"
#include "rcu.h"

/* Keeps a fork away from a new thread's registration, which liburcu does not guard. */
static struct mutex start_lock = MUTEX_INITIALIZER;

bool service_start(struct service *service, void *(*run)(void *), void *arg)
{
	if (!service->is_running)
		service->is_running = os_thread_start(&service->thread, run, arg);
	return service->is_running;
}

void service_begin(const char *name)
{
	prctl(PR_SET_NAME, name);
	mutex_lock(&start_lock);
	rcu_register();
	mutex_unlock(&start_lock);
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

void service_join(struct service stopped)
{
	if (stopped.is_running)
		pthread_join(stopped.thread, NULL);
}

void services_before_fork(void)
{
	mutex_lock(&start_lock);
}

void services_after_fork_in_parent(void)
{
	mutex_unlock(&start_lock);
}
