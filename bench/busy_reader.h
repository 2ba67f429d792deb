/* A thread that leaves each read section only to begin the next. */
#ifndef BENCH_BUSY_READER_H
#define BENCH_BUSY_READER_H

#include <pthread.h>
#include <stdatomic.h>

#include "workloads.h"

enum {
	SECTION_MICROSECONDS = 100
};

struct busy_reader {
	pthread_t thread;
	unsigned cpu;
	atomic_bool is_reading, must_stop;
};

/* Returns once it is in its first section. */
void busy_reader_start(struct busy_reader *reader, const struct trial *trial);
void busy_reader_stop(struct busy_reader *reader);

#endif
