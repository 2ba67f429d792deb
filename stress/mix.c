/* How often each operation is drawn. */
#include "stress.h"

#include <string.h>

#include "../tests/common/parse.h"

enum {
	MAX_WEIGHT = 1000000
};

static void set_weight(struct mix *mix, size_t row, unsigned weight)
{
	mix->total = mix->total - mix->weights[row] + weight;
	mix->weights[row] = weight;
}

struct mix default_mix(void)
{
	struct mix mix = { 0 };

	for (size_t row = 0; row < operation_count; row++)
		set_weight(&mix, row, operations[row].weight);
	return mix;
}

static bool is_name(const char *text, size_t length, const char *name)
{
	return strlen(name) == length && strncmp(text, name, length) == 0;
}

static bool set_named_weight(struct mix *mix, const char *text, size_t length, unsigned weight)
{
	bool known = false;

	for (size_t row = 0; row < operation_count; row++) {
		if (is_name(text, length, "all") || is_name(text, length, operations[row].name)) {
			set_weight(mix, row, weight);
			known = true;
		}
	}
	return known;
}

/* Applies "name=weight,...". False if that is malformed, or leaves nothing to draw. */
bool adjust_mix(struct mix *mix, const char *text)
{
	for (;;) {
		size_t length = strcspn(text, "=");
		uint64_t weight;

		if (!text[length])
			return false;
		const char *end = parse_leading_number(text + length + 1, 0, MAX_WEIGHT, &weight);

		if (!end || !set_named_weight(mix, text, length, (unsigned)weight))
			return false;
		if (*end != ',')
			return !*end && mix->total > 0;
		text = end + 1;
	}
}

void drop_unsuited(struct mix *mix, const struct round *round)
{
	for (size_t row = 0; row < operation_count; row++)
		if (operations[row].suits && !operations[row].suits(round))
			set_weight(mix, row, 0);
}

size_t draw_operation(const struct mix *mix, uint64_t *random)
{
	uint64_t ticket = random_below(random, mix->total);
	size_t row = 0;

	while (ticket >= mix->weights[row])
		ticket -= mix->weights[row++];
	return row;
}
