/* Exactly one thread comes to own a dead slot, and only after every use of its value. */
#include "steps.h"

#define MOST_REFERENCES 7 /* STATE_COUNT, as local.mk sets it */
#define MORE_THAN_FIT (MOST_REFERENCES + 1)

static hantab_ref second;
static hantab_ref hoard[MORE_THAN_FIT];
static hantab_status outcomes[2];

static void hold_twice_and_remove(void)
{
	hold_first();
	EXPECT(ref_copy(&held, &second) == HANTAB_OK);
	remove_first();
}

static void release_second_and_collect(void)
{
	release(&second);
	collect_once();
}

static void copy_and_release_both(void)
{
	EXPECT(ref_copy(&held, &second) == HANTAB_OK);
	release_held();
	release(&second);
}

/* The remover's last use of the value is a write, which nothing but the remove orders. */
static void write_and_remove(void)
{
	((struct payload *)second.value)->note = 1;
	remove_first();
}

static void hold_and_note_value(void)
{
	hold_first();
	second.value = held.value;
}

/* The model knows no limit on references, so these calls stay out of the history. */
static void leave_room_for_one(void)
{
	size_t count = 0;

	while (hantab_acquire(run.table, FIRST, &hoard[count]) == HANTAB_OK)
		EXPECT(++count < MORE_THAN_FIT);
	hantab_release(&hoard[count - 1]);
}

static void acquire_the_last(void)
{
	outcomes[0] = hantab_acquire(run.table, FIRST, &held);
	EXPECT(get(FIRST) == 1);
}

static void copy_the_last(void)
{
	outcomes[1] = hantab_ref_copy(&hoard[0], &second);
}

static void only_one_had_room(void)
{
	EXPECT((outcomes[0] == HANTAB_OK && outcomes[1] == HANTAB_EBUSY) ||
	       (outcomes[0] == HANTAB_EBUSY && outcomes[1] == HANTAB_OK));
	hantab_release(&held);
	hantab_release(&second);
	for (size_t i = 0; i < MORE_THAN_FIT; i++)
		hantab_release(&hoard[i]);
}

DEFINE_FAST(acquire_and_release)
DEFINE_FAST(release_held)
DEFINE_FAST_WRITER(remove_first)
DEFINE_GENERAL(acquire_and_release)
DEFINE_GENERAL(remove_and_collect)
DEFINE_GENERAL(remove_collect_and_reuse)

const struct scenario reference_races[] = {
	{ "remove-remove", { COLLECTED(1) }, 1, .racers = { remove_and_collect, remove_first } },
	{ "remove-remove-reuse", { PLAIN(1) }, 1, .racers = { remove_and_reuse, remove_first } },
	{ "remove-last-release",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { remove_and_collect, release_held } },
	{ "remove-last-release-fast",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { remove_and_collect, fast_release_held } },
	{ "remove-last-release-reuse",
	  { PLAIN(1) },
	  1,
	  hold_first,
	  .racers = { remove_and_reuse, release_held } },
	{ "write-remove-release",
	  { COLLECTED(1) },
	  1,
	  hold_and_note_value,
	  .racers = { write_and_remove, release_and_collect } },
	{ "release-release",
	  { COPIES(1) },
	  1,
	  hold_twice_and_remove,
	  .racers = { release_held, release_second_and_collect } },
	{ "ref-copy-remove",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { remove_and_collect, copy_and_release_both } },
	{ "acquire-remove",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_collect_and_reuse, acquire_and_release } },
	{ "acquire-take", { COLLECTED(1) }, 1, .racers = { take_first, acquire_and_release } },
	{ "acquire-detach", { COLLECTED(1) }, 1, .racers = { detach_first, acquire_and_release } },
	{ "ref-saturation",
	  { COLLECTED(1) },
	  1,
	  leave_room_for_one,
	  .racers = { acquire_the_last, copy_the_last },
	  only_one_had_room },
	{ "remove-remove-fast",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_and_collect, fast_remove_first } },
	{ "remove-remove-general",
	  { COLLECTED(1) },
	  1,
	  .racers = { general_remove_and_collect, remove_first } },
	{ "acquire-remove-fast",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_collect_and_reuse, fast_acquire_and_release } },
	{ "acquire-remove-general",
	  { COLLECTED(1) },
	  1,
	  .racers = { general_remove_collect_and_reuse, general_acquire_and_release } },
	{ "acquire-detach-general",
	  { COLLECTED(1) },
	  1,
	  .racers = { detach_first, general_acquire_and_release } },
	{ 0 }
};
