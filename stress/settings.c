/* The command line. */
#include "stress.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../tests/common/parse.h"

enum {
	MAX_THREADS = 4096,
	MAX_SECONDS = 1000000,
	EXIT_USAGE = 2
};

static _Noreturn void usage(int status)
{
	FILE *out = status ? stderr : stdout;

	fputs("Usage: stress [OPTION]...\n"
	      "  --threads N            worker threads, 1 to 4096 (4)\n"
	      "  --duration SECONDS     how long to run (8)\n"
	      "  --seed N               repeats the random choices, not the schedule (the time)\n"
	      "  --mix NAME=WEIGHT,...  changes weights; the name \"all\" sets every one\n"
	      "  --table NAME           only this kind of table (each in turn)\n"
	      "Operations:\n",
	      out);
	for (size_t row = 0; row < operation_count; row++)
		fprintf(out, "  %s=%u\n", operations[row].name, operations[row].weight);
	fputs("Tables:\n", out);
	for (size_t row = 0; row < configuration_count; row++)
		fprintf(out, "  %s\n", configurations[row].name);
	fflush(out);
	_Exit(status);
}

static const struct configuration *find_configuration(const char *name)
{
	for (size_t row = 0; row < configuration_count; row++)
		if (strcmp(name, configurations[row].name) == 0)
			return &configurations[row];
	return NULL;
}

static bool apply_option(struct settings *settings, int option, const char *text)
{
	uint64_t number;
	char *end;

	switch (option) {
	case 't':
		if (!parse_number(text, 1, MAX_THREADS, &number))
			return false;
		settings->threads = (unsigned)number;
		return true;
	case 'd':
		settings->seconds = strtod(text, &end);
		return !*end && settings->seconds > 0 && settings->seconds <= MAX_SECONDS;
	case 's':
		return parse_number(text, 0, UINT64_MAX, &settings->seed);
	case 'm':
		return adjust_mix(&settings->mix, text);
	case 'c':
		settings->only = find_configuration(text);
		return settings->only;
	default:
		usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
	}
}

struct settings parse_settings(int argc, char **argv)
{
	static const struct option options[] = {
		{ "threads", required_argument, NULL, 't' },
		{ "duration", required_argument, NULL, 'd' },
		{ "seed", required_argument, NULL, 's' },
		{ "mix", required_argument, NULL, 'm' },
		{ "table", required_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct settings settings = {
		.threads = 4,
		.seconds = 8,
		.seed = (uint64_t)time(NULL),
		.mix = default_mix(),
	};
	int option;
	int row = 0;

	while ((option = getopt_long(argc, argv, "", options, &row)) != -1) {
		if (!apply_option(&settings, option, optarg)) {
			fprintf(stderr, "stress: bad value for --%s: %s\n", options[row].name,
				optarg);
			usage(EXIT_USAGE);
		}
	}
	if (optind < argc)
		usage(EXIT_USAGE);
	return settings;
}
