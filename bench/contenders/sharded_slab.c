/*
 * The Rust crate sharded-slab, in its default configuration; the loops are in ../sharded-slab.
 * It has no read sections: every get takes a counted reference.
 */
#include "../contender.h"

loop_function sharded_slab_get, sharded_slab_insert, sharded_slab_remove, sharded_slab_churn,
	sharded_slab_churn_by_take, sharded_slab_burst, sharded_slab_burst_by_take,
	sharded_slab_mixed, sharded_slab_walk;
void *sharded_slab_create(enum lifetime lifetime, bool copies);
void sharded_slab_destroy(void *table, enum lifetime lifetime);

static void *create(const struct table_spec *spec)
{
	return sharded_slab_create(spec->lifetime, false);
}

static void *create_for_copies(const struct table_spec *spec)
{
	return sharded_slab_create(spec->lifetime, true);
}

#define LOOPS(churn, burst)                                                             \
	(loop_function *const[LOOP_COUNT])                                              \
	{                                                                               \
		[LOOP_GET] = sharded_slab_get, [LOOP_LOCKED_GET] = sharded_slab_get,    \
		[LOOP_ACQUIRE] = sharded_slab_get, [LOOP_INSERT] = sharded_slab_insert, \
		[LOOP_REMOVE] = sharded_slab_remove, [LOOP_CHURN] = (churn),            \
		[LOOP_MIXED] = sharded_slab_mixed, [LOOP_WALK] = sharded_slab_walk,     \
		[LOOP_BURST] = (burst),                                                 \
	}

const struct contender contender_sharded_slab = {
	.name = "sharded-slab",
	.create = create,
	.destroy = sharded_slab_destroy,
	.loops = LOOPS(sharded_slab_churn, sharded_slab_burst),
};

/* Slab::take does less than Slab::remove, but waits for the entry's readers. */
const struct contender contender_sharded_slab_take = {
	.name = "sharded-slab-take",
	.only_churns = true,
	.create = create,
	.destroy = sharded_slab_destroy,
	.loops = LOOPS(sharded_slab_churn_by_take, sharded_slab_burst_by_take),
};

/* Holds the same copies as hantab-values, and churns with Slab::take. */
const struct contender contender_sharded_slab_values = {
	.name = "sharded-slab-values",
	.minor = true,
	.embedded_bytes = sizeof(struct object_copy),
	.create = create_for_copies,
	.destroy = sharded_slab_destroy,
	.loops = LOOPS(sharded_slab_churn_by_take, sharded_slab_burst_by_take),
};
