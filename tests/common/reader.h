/* Another thread, which stays inside a read section from start to stop. */
#ifndef COMMON_READER_H
#define COMMON_READER_H

#include <pthread.h>
#include <stdatomic.h>

struct reader {
	pthread_t thread;
	void (*enter)(void);
	void (*leave)(void);
	atomic_bool is_inside;
	atomic_bool may_leave;
};

/* Returns once it is inside. It calls the library's exported functions. */
void start_reader(struct reader *reader);
/* The same, with the header's inline forms of them. */
void start_inline_reader(struct reader *reader);
/* The same, with the caller's way into and out of the section. */
void start_reader_with(struct reader *reader, void (*enter)(void), void (*leave)(void));
/* Lets it leave, and joins it. */
void stop_reader(struct reader *reader);

#endif
