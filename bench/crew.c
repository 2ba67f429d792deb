#include "crew.h"

#include "../tests/common/threads.h"
#include "system.h"

struct member {
	struct crew *crew;
	pthread_t thread;
	unsigned number;
};

static void *run_member(void *argument)
{
	const struct member *member = argument;
	const struct crew *crew = member->crew;
	const struct contender *contender = crew->trial->contender;

	/* Processors can differ in speed, so a lone thread takes them in turn, a round each. */
	pin_to_cpu(member->number + (unsigned)crew->trial->seed);
	if (contender->thread_begin)
		contender->thread_begin();
	crew->job(crew->context, member->number);
	if (contender->thread_end)
		contender->thread_end();
	return NULL;
}

void crew_start(struct crew *crew, const struct trial *trial, job_function *job, void *context)
{
	*crew = (struct crew){
		.trial = trial,
		.job = job,
		.context = context,
		.members = allocate_lines(trial->threads, sizeof(struct member)),
	};
	pthread_barrier_init(&crew->barrier, NULL, trial->threads);
	for (unsigned i = 0; i < trial->threads; i++) {
		struct member *member = &crew->members[i];

		member->crew = crew;
		member->number = i;
		member->thread = start_thread(run_member, member);
	}
}

void crew_meet(struct crew *crew)
{
	pthread_barrier_wait(&crew->barrier);
}

void crew_join(struct crew *crew)
{
	for (unsigned i = 0; i < crew->trial->threads; i++)
		join_thread(crew->members[i].thread);
	pthread_barrier_destroy(&crew->barrier);
	free(crew->members);
}
