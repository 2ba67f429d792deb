/* The steps of a replayed execution, with their places in the source. */
#ifndef RACES_TRACE_H
#define RACES_TRACE_H

#include "explore.h"

extern bool is_tracing;

/* The site is a return address, or null for a call. Set-up and tear-down show only their calls. */
#define trace(site, ...) \
	(is_tracing && (is_racing || !(site)) ? trace_add(site, __VA_ARGS__) : (void)0)

void trace_start(void);
__attribute__((format(printf, 2, 3))) void trace_add(const void *site, const char *format, ...);
/* Ends the trace. */
void trace_print(void);

#endif
