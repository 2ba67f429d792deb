/* Starting threads, and seeing what the kernel says of them. A failure here ends the program. */
#ifndef COMMON_THREADS_H
#define COMMON_THREADS_H

#include <pthread.h>

pthread_t start_thread(void *(*run)(void *), void *arg);
/* With a stack of 256 KiB, so that thousands fit in 32 bits. */
pthread_t start_small_thread(void *(*run)(void *), void *arg);
void *join_thread(pthread_t thread);

unsigned count_threads(void);

#endif
