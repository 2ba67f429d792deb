/*
 * The public calls on the scenario's table, entered in the history. Each treats values as a program
 * would, so that a missing ordering is a data race: it writes a value before handing it over, reads
 * whatever it is given, and frees what comes back to it.
 */
#ifndef RACES_CALLS_H
#define RACES_CALLS_H

#include "../model/model.h"
#include "run.h"

#define HANDLE(index, generation) ((hantab_handle)(generation) << 32 | (index))
#define FIRST HANDLE(0, 1)
#define SECOND HANDLE(1, 1)
#define LAST_VALUE 99

#define EXPECT(condition) \
	((condition) ? (void)0 : fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))

/* What a pointer points to, or a copy. */
struct payload {
	model_value value;
	uint16_t changes;
	uint16_t note; /* no call reads it */
};

void destroy_payload(void *value, hantab_handle handle, void *context);

/* The kinds of table. Only THREADED starts the library's thread. */
#define PLAIN(capacity) .max_capacity = (capacity), .flags = HANTAB_NO_THREAD
#define COLLECTED(capacity) PLAIN(capacity), .destructor = destroy_payload
#define COPIES(capacity) COLLECTED(capacity), .value_size = sizeof(struct payload)
#define THREADED(capacity) .max_capacity = (capacity), .destructor = destroy_payload
#define AT_ONCE(capacity) THREADED(capacity), .flags = HANTAB_DESTROY_AT_ONCE

hantab_handle insert(model_value value); /* must succeed */
hantab_status try_insert(model_value value, hantab_handle *handle);
hantab_status insert_two(model_value first);
hantab_status prepare(hantab_ref *ref);
hantab_status publish(hantab_ref *ref, model_value value);
hantab_status reserve(uint64_t capacity);

hantab_status insert_at(hantab_handle handle, model_value value, uint64_t timeout);
hantab_status prepare_at(hantab_handle handle, hantab_ref *ref);
hantab_status set_latest(hantab_handle handle);
hantab_status start_issuing(void);

hantab_status remove_entry(hantab_handle handle);
hantab_status take(hantab_handle handle);
hantab_status detach(hantab_handle handle);
hantab_status replace(hantab_handle handle, model_value value);
hantab_status replace_if(const hantab_ref *expected, model_value value);
uint64_t clear(void);

/* Each in a section of its own. Zero if there is no such entry. */
model_value get(hantab_handle handle);
model_value get_exported(hantab_handle handle);
size_t get_two(hantab_handle first, hantab_handle second);
bool next(hantab_cursor *cursor);
void scan_all(void);
size_t scan_range(uint64_t first, uint64_t end); /* returns how many it found */

hantab_status status_of(hantab_handle handle);
hantab_handle at(uint64_t index);
hantab_handle latest(uint64_t index);
uint64_t count_entries(void);

hantab_status acquire(hantab_handle handle, hantab_ref *ref);
hantab_status ref_copy(const hantab_ref *ref, hantab_ref *copy);
void release(hantab_ref *ref);		     /* reads the value first */
void release_beside_writer(hantab_ref *ref); /* reads no part that a modify or a key writes */
hantab_status share(const hantab_ref *ref);
void cancel(hantab_ref *ref); /* releases a prepared one */

/* Runs inside, unless it is null, with the entry locked. */
hantab_status modify(hantab_handle handle, model_value value, void (*inside)(void));
/* Gives them this value and the next. */
hantab_status modify_two(hantab_handle first, hantab_handle second, model_value value);
hantab_status copy_out(hantab_handle handle);
hantab_status own(hantab_handle handle, hantab_key *key);
hantab_status key_remove(hantab_key *key); /* writes to the value first */
hantab_status key_take(hantab_key *key);

hantab_status collect(void);
hantab_status wait_for_entry(hantab_handle handle, uint64_t timeout);
hantab_status wait_for_all(uint64_t timeout);
size_t poll_one(void);
hantab_status shrink(void);
hantab_status destroy(void);
void close_table(void);

void read_lock(void);
void read_unlock(void);

/* A place where the thread can be preempted, if another thread comes to one too. */
void pause_here(void);

#endif
