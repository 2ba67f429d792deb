/* Starting threads, and seeing what the kernel says of them. A failure here ends the program. */
#ifndef COMMON_THREADS_H
#define COMMON_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

pthread_t start_thread(void *(*run)(void *), void *arg);
/* With a stack of 256 KiB, so that thousands fit in 32 bits. */
pthread_t start_small_thread(void *(*run)(void *), void *arg);
void *join_thread(pthread_t thread);

enum run_state {
	THREAD_AWAKE, /* running, or waiting only for a processor or for the kernel */
	THREAD_ASLEEP,
	THREAD_ENDED
};

/* Of this process's thread with that gettid. */
enum run_state run_state_of(pid_t id);
/* Looks at them one by one, so they need not all have slept at the same instant. */
bool other_threads_are_asleep(void);
unsigned count_threads(void);
/* The number after a label such as "VmSize:" in that thread's status file. */
uint64_t status_number(pid_t id, const char *label);
/* How often that thread has gone to sleep: its voluntary context switches. */
unsigned long count_sleeps_of(pid_t id);

#endif
