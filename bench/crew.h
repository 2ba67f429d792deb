/* A trial's threads: pinned, and known to the contender. */
#ifndef BENCH_CREW_H
#define BENCH_CREW_H

#include <pthread.h>

#include "workloads.h"

typedef void job_function(void *context, unsigned number);

struct crew {
	const struct trial *trial;
	job_function *job;
	void *context;
	struct member *members;
	pthread_barrier_t barrier;
};

/* Runs the job on trial->threads threads, numbered from 0. */
void crew_start(struct crew *crew, const struct trial *trial, job_function *job, void *context);
/* Waits until every one of them has come here too. */
void crew_meet(struct crew *crew);
void crew_join(struct crew *crew);

#endif
