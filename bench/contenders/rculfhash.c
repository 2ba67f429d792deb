/*
 * liburcu's lock-free hash table, given every advantage: the memb flavour with inline sections;
 * the object inside its node; the keys of keys.h; and, unless the workload is about resizing, a
 * table of the final size with no resizing or accounting.
 *
 * A removed node may still have readers, so even with no destructor it goes through call_rcu.
 */
#define _LGPL_SOURCE
#include <urcu/urcu-memb.h>

#include <urcu/rculfhash.h>

#include "keys.h"
#include "loops.h"

/*
 * A head start. The resize runs in the background, and from a few buckets it can fall so far
 * behind a fast writer that filling takes quadratic time.
 */
enum {
	FIRST_BUCKETS = 16384
};

struct entry {
	struct cds_lfht_node node;
	uint64_t key;
	struct object object;
	struct rcu_head rcu;
};

static int has_key(struct cds_lfht_node *node, const void *key)
{
	return caa_container_of(node, struct entry, node)->key == *(const uint64_t *)key;
}

OPERATION struct entry *find(void *table, uint64_t key)
{
	struct cds_lfht_iter iter;

	cds_lfht_lookup(table, key_hash(key), has_key, &key, &iter);
	struct cds_lfht_node *node = cds_lfht_iter_get_node(&iter);

	return node ? caa_container_of(node, struct entry, node) : NULL;
}

OPERATION void section_begin(void *table)
{
	(void)table;
	urcu_memb_read_lock();
}

OPERATION void section_end(void *table)
{
	(void)table;
	urcu_memb_read_unlock();
}

OPERATION uint32_t read_in_section(void *table, uint64_t handle)
{
	const struct entry *entry = find(table, handle);

	return entry ? entry->object.id : 0;
}

OPERATION uint64_t walk(void *table)
{
	struct cds_lfht_iter iter;
	struct cds_lfht_node *node = NULL;
	uint64_t sum = 0;

	urcu_memb_read_lock();
	for (cds_lfht_first(table, &iter); (node = cds_lfht_iter_get_node(&iter));
	     cds_lfht_next(table, &iter))
		sum += caa_container_of(node, struct entry, node)->object.id;
	urcu_memb_read_unlock();
	return sum;
}

/* A plain increment, as suits a table whose own reference outlasts the grace period. */
OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	urcu_memb_read_lock();
	struct entry *entry = find(table, handle);

	if (entry)
		uatomic_inc(&entry->object.references);
	urcu_memb_read_unlock();
	if (!entry)
		return 0;
	uint32_t id = entry->object.id;

	(void)uatomic_sub_return(&entry->object.references, 1);
	return id;
}

/* The node is the heap object, so LIFETIME_HEAP costs no second allocation. */
OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct entry *entry = malloc(sizeof *entry);

	(void)lifetime;
	if (!entry)
		return false;
	cds_lfht_node_init(&entry->node);
	entry->object = *object;
	entry->key = key_issue(object);
	*handle = entry->key;
	urcu_memb_read_lock();
	cds_lfht_add(table, key_hash(entry->key), &entry->node);
	urcu_memb_read_unlock();
	return true;
}

static void free_entry(struct rcu_head *head)
{
	free(caa_container_of(head, struct entry, rcu));
}

static void count_and_free_entry(struct rcu_head *head)
{
	object_count_destroyed(&caa_container_of(head, struct entry, rcu)->object);
	free_entry(head);
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	urcu_memb_read_lock();
	struct entry *entry = find(table, handle);
	bool removed = entry && cds_lfht_del(table, &entry->node) == 0;

	urcu_memb_read_unlock();
	if (removed)
		urcu_memb_call_rcu(&entry->rcu, lifetime == LIFETIME_BORROWED
							? free_entry
							: count_and_free_entry);
	return removed;
}

static void *create(const struct table_spec *spec)
{
	unsigned long buckets = 1;

	while (buckets < spec->entries)
		buckets *= 2;
	/*
	 * Several writers get a call_rcu thread per CPU, as the manual advises. A lone writer is
	 * better off with the default one, which can use an idle CPU if it is started from here.
	 */
	urcu_memb_get_default_call_rcu_data();
	if (spec->threads > 1 && urcu_memb_create_all_cpu_call_rcu_data(0) != 0)
		return NULL;
	if (spec->entries == 0)
		return cds_lfht_new_flavor(FIRST_BUCKETS, FIRST_BUCKETS, 0,
					   CDS_LFHT_AUTO_RESIZE | CDS_LFHT_ACCOUNTING,
					   &urcu_memb_flavor, NULL);
	return cds_lfht_new_flavor(buckets, buckets, buckets, 0, &urcu_memb_flavor, NULL);
}

static void destroy(void *table, enum lifetime lifetime)
{
	(void)lifetime;
	if (cds_lfht_destroy(table, NULL) != 0)
		abort();
	urcu_memb_free_all_cpu_call_rcu_data();
}

static void drain(void *table)
{
	(void)table;
	urcu_memb_barrier();
}

const struct contender contender_rculfhash = {
	.name = "rculfhash",
	.embedded_bytes = sizeof(struct object),
	.create = create,
	.destroy = destroy,
	.drain = drain,
	.thread_begin = urcu_memb_register_thread,
	.thread_end = urcu_memb_unregister_thread,
	.loops = loops,
};
