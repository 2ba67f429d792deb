/* The chart brings its own background, so that it reads the same on a white page and a dark one. */
#include "chart.h"

#include <hantab.h>
#include <string.h>

#include "contenders.h"
#include "system.h"

enum {
	MARGIN = 24,
	HEADER_HEIGHT = 72,
	PANEL_WIDTH = 420,
	TITLE_HEIGHT = 28,
	ROW_HEIGHT = 19,
	LABEL_WIDTH = 125,
	BAR_WIDTH = 225,
	/* A bar this many times the panel's median is cut short, or it would flatten the rest. */
	OUTLIER_FACTOR = 4,
	AXIS_WIDTH = 48,
	PLOT_WIDTH = 320,
	PLOT_HEIGHT = 180,
	CURVE_PANEL_HEIGHT = 260,
	GRID_STEPS = 4
};

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const char *const bar_workloads[] = { "locked-get", "acquire", "churn", "reads-90" };
static const char *const curve_workloads[] = { "locked-get", "churn" };

static const struct {
	const char *name, *colour;
} charted[] = {
	{ "hantab", "#0b5cd5" },
	{ "sharded-slab", "#e08a00" },
	{ "sharded-slab-take", "#b8a100" },
	{ "rculfhash", "#1a9a6c" },
	{ "tbb", "#b565c9" },
	{ "qb_hdb", "#8c6248" },
	{ "mutex", "#d9534f" },
	{ "rwlock", "#4fb3d1" },
	{ "unsynchronised", "#9aa3ad" },
};

struct chart {
	FILE *file;
	const struct results *results;
	unsigned threads[MAX_THREAD_COUNTS]; /* rising */
	unsigned thread_counts;
};

/* The median, or 0 if it was not measured. */
static double time_of(const struct chart *chart, const char *workload, size_t row, unsigned threads)
{
	const struct series *series =
		results_find(chart->results, workload, charted[row].name, threads);

	return series ? summarise_series(series, FIGURE_VALUE).median : 0;
}

static const struct workload *workload_named(const char *name)
{
	const struct workload *workload = workloads;

	while (strcmp(workload->name, name) != 0)
		workload++;
	return workload;
}

/* The least thread count above this one, or 0. */
static unsigned next_thread_count(const struct results *results, unsigned above)
{
	unsigned next = 0;

	for (size_t i = 0; i < results->count; i++) {
		const struct trial *trial = &results->series[i].trial;

		if (trial->workload->threading == THREADS_EACH && trial->threads > above &&
		    (!next || trial->threads < next))
			next = trial->threads;
	}
	return next;
}

static void open_panel(const struct chart *chart, unsigned column, unsigned top)
{
	fprintf(chart->file, "<g transform='translate(%u %u)'>\n", MARGIN + column * PANEL_WIDTH,
		top);
}

/* The longest time that is drawn in full. */
static double bar_limit(const struct chart *chart, const char *workload, unsigned threads)
{
	double times[COUNT_OF(charted)];
	unsigned count = 0;

	for (size_t row = 0; row < COUNT_OF(charted); row++) {
		times[count] = time_of(chart, workload, row, threads);
		count += times[count] > 0;
	}
	double outlier = OUTLIER_FACTOR * quantile_of(times, count, 0.5);

	while (count > 1 && times[count - 1] > outlier)
		count--;
	return times[count - 1];
}

static void draw_bar(FILE *file, size_t row, unsigned top, double time, double limit)
{
	double width = time > limit ? BAR_WIDTH + 16 : BAR_WIDTH * time / limit;
	const char *weight = row == 0 ? "bold" : "normal";

	fprintf(file, "<text x='%d' y='%u' text-anchor='end' font-weight='%s'>%s</text>\n",
		LABEL_WIDTH - 8, top + 11, weight, charted[row].name);
	fprintf(file, "<rect x='%d' y='%u' width='%.1f' height='14' fill='%s'/>\n", LABEL_WIDTH,
		top, width, charted[row].colour);
	if (time > limit)
		fprintf(file, "<path d='M%d %u l-6 18' stroke='#fff' stroke-width='4'/>\n",
			LABEL_WIDTH + BAR_WIDTH + 5, top - 2);
	fprintf(file, "<text x='%.1f' y='%u' font-weight='%s'>%.*f</text>\n",
		LABEL_WIDTH + width + 5, top + 11, weight, time < 100, time);
}

/* Returns the panel's height. */
static unsigned draw_bars(const struct chart *chart, const char *workload, unsigned threads)
{
	double limit = bar_limit(chart, workload, threads);
	const struct workload *about = workload_named(workload);
	unsigned top = TITLE_HEIGHT;

	fprintf(chart->file, "<text y='16' font-size='14' font-weight='bold'>");
	if (about->reads_per_write)
		fprintf(chart->file, "%u%% reads",
			100 * about->reads_per_write / (about->reads_per_write + 1));
	else
		fputs(about->title, chart->file);
	fprintf(chart->file, ", %u thread%s</text>\n", threads, threads > 1 ? "s" : "");
	for (size_t row = 0; row < COUNT_OF(charted); row++) {
		double time = time_of(chart, workload, row, threads);

		if (time > 0) {
			draw_bar(chart->file, row, top, time, limit);
			top += ROW_HEIGHT;
		}
	}
	return top + MARGIN / 2;
}

/* Millions of operations a second in all; 0 for the unsynchronised limit, which shares nothing. */
static double throughput(const struct chart *chart, const char *workload, size_t row, unsigned nth)
{
	const struct series *series =
		results_find(chart->results, workload, charted[row].name, chart->threads[nth]);

	if (!series || series->trial.contender->single_writer)
		return 0;
	return 1000 * chart->threads[nth] / summarise_series(series, FIGURE_VALUE).median;
}

/* A round number that puts every point under the top line. */
static double grid_step(const struct chart *chart, const char *workload)
{
	static const double steps[] = { 1, 1.5, 2, 3, 5, 7.5 };
	double highest = 0;
	double decade = 1;

	for (size_t row = 0; row < COUNT_OF(charted); row++)
		for (unsigned nth = 0; nth < chart->thread_counts; nth++)
			if (throughput(chart, workload, row, nth) > highest)
				highest = throughput(chart, workload, row, nth);
	for (;;) {
		for (size_t i = 0; i < COUNT_OF(steps); i++)
			if (GRID_STEPS * steps[i] * decade >= highest)
				return steps[i] * decade;
		decade *= 10;
	}
}

/* In proportion to the threads, so that perfect scaling is a straight line. */
static double curve_x(const struct chart *chart, unsigned nth)
{
	unsigned span = chart->threads[chart->thread_counts - 1] - chart->threads[0];

	return AXIS_WIDTH + (double)PLOT_WIDTH * (chart->threads[nth] - chart->threads[0]) / span;
}

static double curve_y(double steps)
{
	return TITLE_HEIGHT + 8 + PLOT_HEIGHT * (1 - steps / GRID_STEPS);
}

static void draw_axes(const struct chart *chart, double step)
{
	double labelled = 0;

	for (unsigned line = 0; line <= GRID_STEPS; line++)
		fprintf(chart->file,
			"<path d='M%d %.1f h%d' stroke='#d8dde3'/>"
			"<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
			AXIS_WIDTH, curve_y(line), PLOT_WIDTH, AXIS_WIDTH - 8, curve_y(line) + 4,
			line * step);
	for (unsigned nth = 0; nth < chart->thread_counts; nth++) {
		if (curve_x(chart, nth) < labelled + MARGIN)
			continue;
		labelled = curve_x(chart, nth);
		fprintf(chart->file, "<text x='%.1f' y='%.1f' text-anchor='middle'>%u</text>\n",
			labelled, curve_y(0) + 18, chart->threads[nth]);
	}
	fprintf(chart->file, "<text x='%d' y='%.1f' text-anchor='middle'>threads</text>\n",
		AXIS_WIDTH + PLOT_WIDTH / 2, curve_y(0) + 34);
}

static void draw_curve(const struct chart *chart, const char *workload, size_t row, double step)
{
	double last_x = 0;
	double last_y = 0;

	for (unsigned nth = 0; nth < chart->thread_counts; nth++) {
		double rate = throughput(chart, workload, row, nth);
		double x = curve_x(chart, nth);
		double y = curve_y(rate / step);

		if (rate <= 0)
			continue;
		fprintf(chart->file, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", x, y,
			charted[row].colour);
		if (last_x > 0)
			fprintf(chart->file,
				"<path d='M%.1f %.1f L%.1f %.1f' stroke='%s' stroke-width='%d'/>\n",
				last_x, last_y, x, y, charted[row].colour, row == 0 ? 4 : 2);
		last_x = x;
		last_y = y;
	}
}

static void draw_curves(const struct chart *chart, const char *workload)
{
	double step = grid_step(chart, workload);

	fprintf(chart->file, "<text y='16' font-size='14' font-weight='bold'>%s</text>\n",
		workload_named(workload)->title);
	draw_axes(chart, step);
	/* Backwards, so that the library is on top. */
	for (size_t row = COUNT_OF(charted); row-- > 0;)
		draw_curve(chart, workload, row, step);
}

/* These two return the top of what follows. */
static unsigned draw_bar_section(const struct chart *chart, unsigned top)
{
	unsigned columns = chart->thread_counts < 2 ? chart->thread_counts : 2;

	for (size_t i = 0; i < COUNT_OF(bar_workloads); i++) {
		unsigned tallest = 0;

		for (unsigned column = 0; column < columns; column++) {
			unsigned threads = chart->threads[column ? chart->thread_counts - 1 : 0];

			if (time_of(chart, bar_workloads[i], 0, threads) <= 0)
				continue;
			open_panel(chart, column, top);
			unsigned height = draw_bars(chart, bar_workloads[i], threads);

			fputs("</g>\n", chart->file);
			tallest = height > tallest ? height : tallest;
		}
		top += tallest;
	}
	return top;
}

static unsigned draw_curve_section(const struct chart *chart, unsigned top)
{
	unsigned column = 0;

	for (size_t i = 0; i < COUNT_OF(curve_workloads) && chart->thread_counts > 1; i++) {
		if (time_of(chart, curve_workloads[i], 0, chart->threads[0]) <= 0)
			continue;
		open_panel(chart, column++, top + TITLE_HEIGHT);
		draw_curves(chart, curve_workloads[i]);
		fputs("</g>\n", chart->file);
	}
	if (column == 0)
		return top;
	fprintf(chart->file,
		"<text x='%d' y='%u' font-size='13'>Scaling: millions of operations a second on all "
		"threads together; higher is better. Colours as above.</text>\n",
		MARGIN, top + 18);
	return top + TITLE_HEIGHT + CURVE_PANEL_HEIGHT;
}

void chart_write(FILE *file, const struct results *results)
{
	char *body = NULL;
	size_t length = 0;
	/* The body is drawn first, since the opening tag needs its height. */
	struct chart chart = { .file = open_memstream(&body, &length), .results = results };

	if (!chart.file)
		fail("out of memory");
	for (unsigned threads = 0; (threads = next_thread_count(results, threads));)
		chart.threads[chart.thread_counts++] = threads;
	unsigned height = draw_curve_section(&chart, draw_bar_section(&chart, HEADER_HEIGHT)) + 8;
	unsigned width = 2 * (MARGIN + PANEL_WIDTH);

	if (fclose(chart.file) != 0)
		fail("out of memory");
	fprintf(file,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' viewBox='0 0 %u %u'\n"
		" role='img' font-family='sans-serif' font-size='12' fill='#1f2328'>\n"
		"<title>libhantab beside its peers</title>\n"
		"<rect x='.5' y='.5' width='%u' height='%u' rx='8' fill='#fff' stroke='#d8dde3'/>\n",
		width, height, width, height, width - 1, height - 1);
	fprintf(file,
		"<text x='%d' y='34' font-size='18' font-weight='bold'>libhantab %s beside its peers, "
		"on %u CPUs</text>\n"
		"<text x='%d' y='56' font-size='13'>Median nanoseconds per operation on each thread; "
		"shorter is better. The unsynchronised map is not thread-safe.</text>\n%s</svg>\n",
		MARGIN, hantab_version(), cpu_count(), MARGIN, body);
	free(body);
}
