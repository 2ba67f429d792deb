/*
 * One thread, with first_generation set and no library thread, gets the handles that release 1.0.0
 * gave it. handles.txt has a line for each history: its name, then its digest at each checkpoint.
 */
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "histories.h"

static int print_usage(void)
{
	fputs("Usage: same_handles                compare with $srcdir/abi/1.0/handles.txt\n"
	      "       same_handles --record       print what that file should hold\n"
	      "       same_handles --trace TABLE  print every result in one table's history\n",
	      stderr);
	return 2;
}

static int print_record(void)
{
	for (unsigned number = 0; number < history_count; number++) {
		char name[HISTORY_NAME_SIZE];
		uint32_t digests[CHECKPOINTS];

		history_name(number, name);
		history_run(number, digests, NULL);
		fputs(name, stdout);
		for (unsigned i = 0; i < CHECKPOINTS; i++)
			printf(" %08" PRIx32, digests[i]);
		putchar('\n');
	}
	return EXIT_SUCCESS;
}

static int print_trace(const char *wanted)
{
	for (unsigned number = 0; number < history_count; number++) {
		char name[HISTORY_NAME_SIZE];
		uint32_t digests[CHECKPOINTS];

		history_name(number, name);
		if (strcmp(name, wanted) == 0) {
			history_run(number, digests, stdout);
			return EXIT_SUCCESS;
		}
	}
	fprintf(stderr, "No table is called %s; handles.txt has the names.\n", wanted);
	return 2;
}

static bool matches_next_line(FILE *record, unsigned number)
{
	char name[HISTORY_NAME_SIZE];
	uint32_t digests[CHECKPOINTS];
	char line[256];
	char *rest;

	history_name(number, name);
	if (!fgets(line, sizeof line, record) || strncmp(line, name, strlen(name)) != 0) {
		printf("%s: not in the record\n", name);
		return false;
	}
	history_run(number, digests, NULL);
	rest = line + strlen(name);
	for (unsigned i = 0; i < CHECKPOINTS; i++) {
		if (strtoul(rest, &rest, 16) != digests[i]) {
			printf("%s: first differs from 1.0.0 in steps %u to %u\n", name,
			       i * STEPS_PER_CHECKPOINT + 1, (i + 1) * STEPS_PER_CHECKPOINT);
			return false;
		}
	}
	return true;
}

static int compare_with_record(void)
{
	const char *source_directory = getenv("srcdir");
	char path[PATH_MAX];
	unsigned matches = 0;
	FILE *record;

	snprintf(path, sizeof path, "%s/abi/1.0/handles.txt",
		 source_directory ? source_directory : ".");
	record = fopen(path, "re");
	if (!record) {
		perror(path);
		return print_usage();
	}
	for (unsigned number = 0; number < history_count; number++)
		matches += matches_next_line(record, number);
	fclose(record);
	printf("%u of %u tables give the handles of 1.0.0\n", matches, history_count);
	return matches == history_count ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	/* Debug mode makes slots larger, and so some pages shorter, which changes the handles. */
	unsetenv("HANTAB_DEBUG");
	if (argc == 1) {
		/* So that a crash does not lose the mismatches before it. */
		setvbuf(stdout, NULL, _IOLBF, 0);
		return compare_with_record();
	}
	if (argc == 2 && strcmp(argv[1], "--record") == 0)
		return print_record();
	if (argc == 3 && strcmp(argv[1], "--trace") == 0)
		return print_trace(argv[2]);
	return print_usage();
}
