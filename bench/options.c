#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "../tests/common/parse.h"
#include "contenders.h"
#include "system.h"
#include "workloads.h"

enum {
	DEFAULT_MILLISECONDS = 20,
	MAX_MILLISECONDS = 60000,
	MAX_THREADS = 4096,
	MAX_ENTRIES = 1 << 30
};

static void print_help(void)
{
	printf("Usage: hantab-bench [OPTION]...   or   make bench BENCH_FLAGS='[OPTION]...'\n"
	       "  -w, --workloads=A,B    default: all\n"
	       "  -c, --contenders=A,B   default: all; hantab always runs\n"
	       "  -t, --threads=N,M      default: 1, 2, 4 and so on, up to one per CPU\n"
	       "  -r, --rounds=N         default: %d, or fewer for some workloads\n"
	       "  -m, --milliseconds=N   timed per contender and round; default: %d\n"
	       "  -n, --entries=N        in place of each workload's own, which the targets assume\n"
	       "  -o, --csv=FILE         write every sample\n"
	       "  -v, --verify-only      print no figures\n"
	       "A wrong result fails the run; a missed target does not.\n"
	       "\nExample: -w get -c unsynchronised -t 1\n\nWorkloads:\n",
	       DEFAULT_ROUNDS, DEFAULT_MILLISECONDS);
	for (size_t i = 0; i < workload_count; i++)
		printf("  %-24s %s\n", workloads[i].name, workloads[i].title);
	puts("\nContenders:");
	for (size_t i = 0; i < contender_count; i++)
		printf("  %s\n", contenders[i]->name);
}

/* The list after its first item, or NULL. */
static const char *rest_of(const char *list)
{
	const char *comma = strchr(list, ',');

	return comma ? comma + 1 : NULL;
}

static bool starts_with_item(const char *list, const char *name)
{
	return strcspn(list, ",") == strlen(name) && strncmp(list, name, strlen(name)) == 0;
}

bool is_selected(const char *list, const char *name)
{
	for (const char *item = list; item; item = rest_of(item))
		if (starts_with_item(item, name))
			return true;
	return !list;
}

static const char *workload_name(size_t index)
{
	return workloads[index].name;
}

static const char *contender_name(size_t index)
{
	return contenders[index]->name;
}

static const char *parse_names(const char *list, const char *(*name)(size_t), size_t count)
{
	for (const char *item = list; item; item = rest_of(item)) {
		size_t i = 0;

		while (i < count && !starts_with_item(item, name(i)))
			i++;
		if (i == count)
			fail("unknown name \"%.*s\"; --help lists them", (int)strcspn(item, ","),
			     item);
	}
	return list;
}

static unsigned parse_count(const char *text, char separator, unsigned most)
{
	uint64_t number;
	const char *rest = parse_leading_number(text, 1, most, &number);

	if (!rest || (*rest && *rest != separator))
		fail("\"%s\" is not a number from 1 to %u", text, most);
	return (unsigned)number;
}

static void add_thread_count(struct options *options, unsigned threads)
{
	for (size_t i = 0; i < options->thread_counts; i++)
		if (options->threads[i] == threads)
			return;
	if (options->thread_counts == MAX_THREAD_COUNTS)
		fail("at most %d thread counts", MAX_THREAD_COUNTS);
	options->threads[options->thread_counts++] = threads;
}

static void apply(struct options *options, int letter, const char *text)
{
	switch (letter) {
	case 'w':
		options->workloads = parse_names(text, workload_name, workload_count);
		break;
	case 'c':
		options->contenders = parse_names(text, contender_name, contender_count);
		break;
	case 't':
		for (const char *item = text; item; item = rest_of(item))
			add_thread_count(options, parse_count(item, ',', MAX_THREADS));
		break;
	case 'r':
		options->rounds = parse_count(text, 0, MAX_ROUNDS);
		break;
	case 'm':
		options->milliseconds = parse_count(text, 0, MAX_MILLISECONDS);
		break;
	case 'n':
		options->entries = parse_count(text, 0, MAX_ENTRIES);
		break;
	case 'o':
		options->csv = text;
		break;
	case 'v':
		options->verify_only = true;
		break;
	case 'h':
		print_help();
		exit(EXIT_SUCCESS);
	default:
		fail("--help lists the options");
	}
}

struct options options_parse(int argc, char **argv)
{
	static const struct option known[] = {
		{ "workloads", required_argument, NULL, 'w' },
		{ "contenders", required_argument, NULL, 'c' },
		{ "threads", required_argument, NULL, 't' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "milliseconds", required_argument, NULL, 'm' },
		{ "entries", required_argument, NULL, 'n' },
		{ "csv", required_argument, NULL, 'o' },
		{ "verify-only", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { .milliseconds = DEFAULT_MILLISECONDS };
	int letter = 0;

	while ((letter = getopt_long(argc, argv, "w:c:t:r:m:n:o:vh", known, NULL)) != -1)
		apply(&options, letter, optarg);
	if (optind < argc)
		fail("unexpected argument \"%s\"; --help lists the options", argv[optind]);
	if (options.thread_counts == 0) {
		for (unsigned threads = 1; threads < cpu_count(); threads *= 2)
			add_thread_count(&options, threads);
		add_thread_count(&options, cpu_count());
	}
	return options;
}
