/* The shared thread is scheduled as the process was at load, and a table's own as its maker. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"
#include "observe.h"

struct scheduling {
	cpu_set_t processors;
	struct sched_param parameters;
	int policy;
	int nice;
};

/* Zero is the calling thread. System calls, because musl's functions of these names only fail. */
static struct scheduling scheduling_of(pid_t thread)
{
	struct scheduling found = { .policy = (int)syscall(SYS_sched_getscheduler, thread),
				    .nice = getpriority(PRIO_PROCESS, (id_t)thread) };

	require(sched_getaffinity(thread, sizeof found.processors, &found.processors) == 0);
	require(syscall(SYS_sched_getparam, thread, &found.parameters) == 0);
	return found;
}

static void require_scheduled_as(pid_t thread, const struct scheduling *expected)
{
	struct scheduling found = scheduling_of(thread);

	require(CPU_EQUAL(&found.processors, &expected->processors));
	require(found.policy == expected->policy);
	require(found.parameters.sched_priority == expected->parameters.sched_priority);
	require(found.nice == expected->nice);
}

static void check_threads_made_after(void (*change)(void))
{
	struct scheduling process = scheduling_of(0);
	struct scheduling maker;

	change();
	maker = scheduling_of(0);
	require_scheduled_as(destructor_thread_of(create_observed_table(0)), &process);
	require_scheduled_as(destructor_thread_of(create_observed_table(HANTAB_OWN_THREAD)),
			     &maker);
	require_scheduled_as(0, &maker);
}

static void pin(void)
{
	cpu_set_t processors = scheduling_of(0).processors;

	if (CPU_COUNT(&processors) < 2)
		skip_case("there is only one processor");
	CPU_ZERO(&processors);
	CPU_SET(sched_getcpu(), &processors);
	require(sched_setaffinity(0, sizeof processors, &processors) == 0);
}

static void become_real_time(void)
{
	if (pthread_setschedparam(pthread_self(), SCHED_FIFO,
				  &(struct sched_param){ .sched_priority = 1 }) != 0)
		skip_case("real-time scheduling is not allowed");
}

static void become_batch(void)
{
	require(pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 }) ==
		0);
}

static void become_nicer(void)
{
	int nice = scheduling_of(0).nice;

	require(setpriority(PRIO_PROCESS, 0, nice + 1) == 0);
	if (setpriority(PRIO_PROCESS, 0, nice) != 0)
		skip_case("no thread may lower its nice value again");
	require(setpriority(PRIO_PROCESS, 0, nice + 1) == 0);
}

static void only_an_own_thread_inherits_affinity(void)
{
	check_threads_made_after(pin);
}

static void only_an_own_thread_inherits_a_real_time_policy(void)
{
	check_threads_made_after(become_real_time);
}

static void only_an_own_thread_inherits_a_batch_policy(void)
{
	check_threads_made_after(become_batch);
}

static void only_an_own_thread_inherits_nice(void)
{
	check_threads_made_after(become_nicer);
}

static hantab *inherited[2];

static void require_threads_like_this_one(void)
{
	struct scheduling child = scheduling_of(0);

	for (size_t i = 0; i < 2; i++)
		require_scheduled_as(destructor_thread_of(inherited[i]), &child);
}

static void change_and_compare(void)
{
	become_batch();
	require(setpriority(PRIO_PROCESS, 0, scheduling_of(0).nice + 1) == 0);
	require_threads_like_this_one();
}

static void childs_threads_are_scheduled_as_the_child(void)
{
	inherited[0] = create_observed_table(0);
	inherited[1] = create_observed_table(HANTAB_OWN_THREAD);
	run_in_child(change_and_compare);
}

/* The policy must be there at load time, so the case executes itself again. */
static void reset_on_fork_holds_for_the_childs_threads(void)
{
	if (scheduling_of(0).policy != (SCHED_FIFO | SCHED_RESET_ON_FORK)) {
		if (syscall(SYS_sched_setscheduler, 0, SCHED_FIFO | SCHED_RESET_ON_FORK,
			    &(struct sched_param){ .sched_priority = 1 }) != 0)
			skip_case("real-time scheduling is not allowed");
		execl("/proc/self/exe", "hosts", __func__, (char *)NULL);
		fail("cannot execute itself");
	}
	inherited[0] = create_observed_table(0);
	inherited[1] = create_observed_table(HANTAB_OWN_THREAD);
	run_in_child(require_threads_like_this_one);
}

const struct host_case scheduling_cases[] = {
	CASE(childs_threads_are_scheduled_as_the_child),
	CASE(reset_on_fork_holds_for_the_childs_threads),
	CASE(only_an_own_thread_inherits_affinity),
	CASE(only_an_own_thread_inherits_a_real_time_policy),
	CASE(only_an_own_thread_inherits_a_batch_policy),
	CASE(only_an_own_thread_inherits_nice),
	{ 0 },
};
