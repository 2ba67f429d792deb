/* Running something in a child process. A failure to fork or to wait ends the program. */
#ifndef COMMON_CHILDREN_H
#define COMMON_CHILDREN_H

#include <sys/types.h>

/* Takes what fork gave the parent, and returns the status as waitpid gives it. */
int wait_for_child(pid_t child);
void require_child_succeeds(pid_t child);

/* Returns the child's status. If the function returns, that is 0, and no exit handler runs. */
int status_of_child(void (*run)(void));
/* The same, where any other status ends the program. */
void run_in_child(void (*run)(void));

#endif
