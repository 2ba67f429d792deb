#include "trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "threads.h"

/* Of a longer trace, the end is kept. */
#define MOST_EVENTS 1024

struct event {
	const void *site;
	unsigned thread;
	char text[96];
};

bool is_tracing;

static struct event events[MOST_EVENTS];
static size_t event_count;

void trace_start(void)
{
	is_tracing = true;
	event_count = 0;
}

void trace_add(const void *site, const char *format, ...)
{
	struct event *event = &events[event_count % MOST_EVENTS];
	va_list arguments;

	event->site = site;
	event->thread = thread_self;
	va_start(arguments, format);
	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it is, on the line above */
	vsnprintf(event->text, sizeof event->text, format, arguments);
	va_end(arguments);
	event_count++;
}

/* Yields a line for each event. */
static FILE *look_up_sites(size_t first)
{
	static char command[64 + MOST_EVENTS * 20];
	char *end = command + sprintf(command, "addr2line -fps -e /proc/%d/exe", getpid());

	for (size_t i = first; i < event_count; i++)
		end += sprintf(end, " %zx", (size_t)events[i % MOST_EVENTS].site - 1);
	return popen(command, "r"); /* NOLINT(cert-env33-c): it holds only numbers of our own */
}

void trace_print(void)
{
	size_t first = event_count > MOST_EVENTS ? event_count - MOST_EVENTS : 0;
	FILE *places = event_count ? look_up_sites(first) : NULL;

	is_tracing = false;
	for (size_t i = first; i < event_count; i++) {
		const struct event *event = &events[i % MOST_EVENTS];
		char place[256];

		if (!places || !fgets(place, sizeof place, places) || !event->site) {
			printf("  thread %u  %s\n", event->thread, event->text);
			continue;
		}
		place[strcspn(place, "(\n")] = '\0';
		printf("  thread %u    %-56s %s\n", event->thread, event->text, place);
	}
	if (places)
		pclose(places);
}
