/* One thread at a time that stays in a read section until it is told to leave. */
#ifndef TESTS_HOSTS_READER_H
#define TESTS_HOSTS_READER_H

#include <pthread.h>

/* Returns once it is inside. */
pthread_t stall_reader(void);
void let_reader_leave(void);
/* Lets it leave, and joins it. */
void end_stalled_reader(pthread_t reader);

#endif
