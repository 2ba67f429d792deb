/* The last release of a shared entry removes it once, whatever else holds or ends it. */
#include "steps.h"

static void hold_twice_and_share(void)
{
	hold_first_twice();
	EXPECT(share(&held) == HANTAB_OK);
}

static void share_and_release(void)
{
	share(&held);
	release_held_beside_writer();
}

static void first_has_ended(void)
{
	EXPECT(status_of(FIRST) == HANTAB_ESTALE);
}

static void release_the_last(void)
{
	EXPECT(status_of(FIRST) == HANTAB_OK);
	release_held();
	first_has_ended();
}

static void release_inside(void)
{
	release_held();
	pause_here();
}

static void modify_and_release(void)
{
	modify(FIRST, 60, release_inside);
}

DEFINE_FAST(acquire_and_release)
DEFINE_FAST(release_held)

const struct scenario share_races[] = { { "share-release-acquire",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { release_held, acquire_and_release },
					  first_has_ended },
					{ "share-release-acquire-fast",
					  { COLLECTED(1) },
					  1,
					  hold_and_share,
					  .racers = { release_and_collect,
						      fast_acquire_and_release },
					  first_has_ended },
					{ "share-release-keeps-entry",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { replace_first, acquire_and_release },
					  release_the_last,
					  .extent = LARGE },
					{ "share-two-releases",
					  { AT_ONCE(1) },
					  1,
					  hold_twice_and_share,
					  .racers = { release_also_held, fast_release_held },
					  first_has_ended },
					{ "share-release-remove",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { remove_and_reuse, release_held },
					  first_has_ended },
					{ "share-release-replace",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { replace_first, release_held },
					  first_has_ended,
					  .extent = LARGE },
					{ "share-release-modify",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { modify_first, release_held_beside_writer },
					  first_has_ended },
					{ "share-release-sleeper",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { modify_and_release, modify_first },
					  first_has_ended,
					  .extent = LARGE },
					{ "share-release-get",
					  { COLLECTED(1) },
					  1,
					  hold_and_share,
					  .racers = { release_and_collect, get_first },
					  first_has_ended },
					{ "share-release-destroy",
					  { AT_ONCE(1) },
					  1,
					  hold_and_share,
					  .racers = { try_to_destroy, release_held },
					  .extent = LARGE },
					{ "share-own",
					  { COLLECTED(1) },
					  1,
					  hold_first,
					  .racers = { share_and_release, own_and_remove },
					  first_has_ended },
					{ "share-other-release",
					  { PLAIN(1) },
					  1,
					  hold_first_twice,
					  .racers = { release_also_held, share_and_release },
					  first_has_ended },
					{ 0 } };
