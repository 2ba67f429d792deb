/*
 * A slot's state word, and every transition on it.
 *
 *   63     32 31   30   29      28       27        26         25     24    0
 *   | stamp  | phase | keyed | locked | waiters | replaced | shared | count |
 *
 *   FREE --insert-----------------------> LIVE --remove, detach, take--> DEAD --reclaim--> FREE
 *   FREE --prepare--> PENDING --publish--> LIVE
 *                     PENDING --remove, release--> DEAD
 *
 * A slot gets its new stamp when it leaves FREE, or when it is claimed. A "hold" keeps a DEAD slot
 * from being reclaimed, and is a reference or the entry's lock. The count is the number of
 * references.
 *
 * A slot's "owner" is the one thread that may write to it with plain stores. A thread becomes the
 * owner of a FREE slot by popping it from a free list or, while handles are chosen, by claiming it
 * (api/chosen.c). It becomes the owner of a DEAD slot by making the atomic step that leaves it DEAD
 * with no hold. Only one step can do that, because a DEAD slot gains no hold once it has none. Any
 * other write to the state is a compare-and-swap that expects the handle's stamp.
 */
#ifndef HANTAB_SLOT_H
#define HANTAB_SLOT_H

#include "../sys/atomics.h"

struct slot {
	_Alignas(8) _Atomic uint64_t state;
	/* The entry's pointer, the address of its copy, or a link (stack.h, dead_links). */
	_Atomic uintptr_t value;
};

_Static_assert(sizeof(struct slot) == sizeof(struct hantab_inline_slot) &&
		       offsetof(struct slot, value) == offsetof(struct hantab_inline_slot, value),
	       "the inline paths read slots");

/* A slot and its index. While a thread owns or holds the slot, this needs no section. */
struct slot_ref {
	struct slot *slot;
	uint32_t index;
};

enum phase {
	PHASE_FREE = 0, /* so that zeroed memory is an array of unused slots */
	PHASE_PENDING = 1,
	PHASE_DEAD = 2,
	PHASE_LIVE = 3
};

#define PHASE_SHIFT 30
#define STATE_KEYED (UINT64_C(1) << 29)
/* A DEAD entry has no key, and uses that bit to say that it was detached or cancelled. */
#define STATE_NO_DESTRUCTOR STATE_KEYED
/* In a FREE slot, the same bit says that a call has claimed it for a chosen handle. */
#define STATE_CLAIMED STATE_KEYED
#define STATE_LOCKED (UINT64_C(1) << 28)
/* Threads sleep until the entry is unlocked or, if it is DEAD, until it has no hold. */
#define STATE_WAITERS (UINT64_C(1) << 27)
/* A holder may have an older value than the slot's. Cleared with the last hold. */
#define STATE_REPLACED (UINT64_C(1) << 26)
/* The release of its last reference removes the entry. */
#define STATE_SHARED (UINT64_C(1) << 25)
/* In a DEAD slot, the same bit says that it was so at a fork: see api/fork.c. */
#define STATE_INHERITED STATE_SHARED
#ifndef STATE_COUNT
#define STATE_COUNT ((UINT64_C(1) << 25) - 1)
#endif
#define STATE_HOLDS (STATE_COUNT | STATE_LOCKED)

/* How a call names an entry. Once an entry has a key, only the key may change it. */
enum access {
	ACCESS_ANY,    /* with or without a key */
	ACCESS_HANDLE, /* only if it has no key */
	ACCESS_KEY     /* only if it has one */
};

enum hold {
	HOLD_REFERENCE,
	HOLD_LOCK
};

/* A shrink marks each FREE slot that it owns with the list that it came from, in two flag bits. */
enum mark {
	MARK_NONE,
	MARK_USABLE,
	MARK_RESTING,
	MARK_RESERVED
};

#define MARK_SHIFT 25

/* A state word before and after one atomic step. */
struct change {
	uint64_t before;
	uint64_t after;
};

/* ---- Reading a state ---- */

HOT_PATH uint64_t state_make(uint32_t stamp, enum phase phase)
{
	return (uint64_t)stamp << 32 | (uint64_t)phase << PHASE_SHIFT;
}

HOT_PATH uint32_t state_stamp(uint64_t state)
{
	return (uint32_t)(state >> 32);
}

HOT_PATH enum phase state_phase(uint64_t state)
{
	return (enum phase)((uint32_t)state >> PHASE_SHIFT);
}

HOT_PATH uint64_t state_with_phase(uint64_t state, enum phase phase)
{
	return (state & ~state_make(0, PHASE_LIVE)) | state_make(0, phase);
}

HOT_PATH bool state_has(uint64_t state, uint64_t flags)
{
	return (state & flags) != 0;
}

HOT_PATH uint32_t state_references(uint64_t state)
{
	return (uint32_t)(state & STATE_COUNT);
}

HOT_PATH bool state_is_held(uint64_t state)
{
	return state_has(state, STATE_HOLDS);
}

HOT_PATH uint32_t state_holds(uint64_t state)
{
	return state_references(state) + state_has(state, STATE_LOCKED);
}

/* Was the entry detached, or cancelled before it was published? */
HOT_PATH bool state_skips_destructor(uint64_t state)
{
	return state_phase(state) == PHASE_DEAD && state_has(state, STATE_NO_DESTRUCTOR);
}

HOT_PATH bool state_is_live(uint64_t state, uint64_t stamp)
{
	/* LIVE is the highest phase, which makes this one comparison. */
	return likely(state_stamp(state) == stamp) &&
	       likely((uint32_t)state >= state_make(0, PHASE_LIVE));
}

/*
 * Is the entry live, with no flag other than keyed? The same comparison checks the references: with
 * fewest = 0, that there is room for another, and with fewest = 1, that there is one to drop.
 */
HOT_PATH bool state_is_plain(uint64_t state, uint32_t stamp, uint32_t fewest)
{
	return (state & ~STATE_KEYED) - state_make(stamp, PHASE_LIVE) - fewest < STATE_COUNT;
}

/* LIVE or PENDING. They share a bit, so several states can be tested at once by OR-ing them. */
HOT_PATH bool state_is_entry(uint64_t state)
{
	return state_has(state, state_make(0, PHASE_PENDING));
}

/* DEAD with no hold. The thread whose step led to this state owns the slot. */
HOT_PATH bool state_is_reclaimable(uint64_t state)
{
	return state_phase(state) == PHASE_DEAD && !state_is_held(state);
}

/* For a state with a reference: did hantab_prepare make it? The entry may be cancelled. */
HOT_PATH bool state_is_unpublished(uint64_t state)
{
	return state_phase(state) == PHASE_PENDING || state_skips_destructor(state);
}

HOT_PATH bool state_is_referenced(uint64_t state, uint64_t stamp)
{
	return state_stamp(state) == stamp && state_references(state) > 0;
}

/* OK if the entry with this stamp is live, and open to this access. */
HOT_PATH hantab_status state_admits(uint64_t state, uint64_t stamp, enum access access)
{
	if (unlikely(!state_is_live(state, stamp))) {
		bool pending = state_stamp(state) == stamp && state_phase(state) == PHASE_PENDING;

		return pending && access != ACCESS_KEY ? HANTAB_EPENDING : HANTAB_ESTALE;
	}
	if (access == ACCESS_HANDLE && unlikely(state_has(state, STATE_KEYED)))
		return HANTAB_EOWNED;
	if (access == ACCESS_KEY && !state_has(state, STATE_KEYED))
		return HANTAB_ESTALE;
	return HANTAB_OK;
}

static inline enum mark state_mark(uint64_t state)
{
	return state_phase(state) == PHASE_FREE ? (enum mark)(state >> MARK_SHIFT & 3) : MARK_NONE;
}

/* FREE, with no claim and no mark. */
HOT_PATH bool state_is_vacant(uint64_t state)
{
	return (uint32_t)state == 0;
}

static inline bool state_is_claimed(uint64_t state)
{
	return state_phase(state) == PHASE_FREE && state_has(state, STATE_CLAIMED);
}

/* For a LIVE state. */
HOT_PATH uint64_t state_removed(uint64_t state)
{
	return state_with_phase(state & ~(STATE_KEYED | STATE_SHARED), PHASE_DEAD);
}

HOT_PATH bool state_is_shared(uint64_t state)
{
	return state_phase(state) == PHASE_LIVE && state_has(state, STATE_SHARED);
}

HOT_PATH uint64_t state_without_destructor(uint64_t state)
{
	return state_with_phase(state, PHASE_DEAD) | STATE_NO_DESTRUCTOR;
}

/* ---- Counting holds. Each returns the next state, or the same one if there is no room. ---- */

HOT_PATH uint64_t state_with_reference(uint64_t state)
{
	return state_references(state) < STATE_COUNT ? state + 1 : state;
}

HOT_PATH uint64_t state_with_hold(uint64_t state, enum hold hold)
{
	return hold == HOLD_LOCK ? state | STATE_LOCKED : state_with_reference(state);
}

HOT_PATH uint64_t state_without_hold(uint64_t state, enum hold hold)
{
	return hold == HOLD_LOCK ? state & ~(STATE_LOCKED | STATE_WAITERS) : state - 1;
}

/* ---- Reading a slot ---- */

HOT_PATH uint64_t slot_state(const struct slot *slot)
{
	/*
	 * Acquire. Seeing LIVE makes the value visible (slot_fill), and seeing no hold orders the
	 * caller after the last holder's use of it (slot_drop_hold).
	 */
	return load_acquire(&slot->state);
}

/* Orders nothing: for the owner, or as the first guess of a compare-and-swap. */
HOT_PATH uint64_t slot_peek(const struct slot *slot)
{
	return load_relaxed(&slot->state);
}

HOT_PATH void *slot_value(const struct slot *slot)
{
	/* Acquire, for slot_set_value and slot_try_swap_value. */
	return (void *)load_acquire(&slot->value);
}

/* Any thread may read a link, but it means something only if the slot is still on its list. */
HOT_PATH uint32_t slot_link(const struct slot *slot)
{
	return (uint32_t)load_relaxed(&slot->value);
}

/* The value, if it belongs to the entry with this stamp. Wait-free. */
HOT_PATH bool slot_resolve(const struct slot *slot, uint64_t stamp, void **value)
{
	if (!state_is_live(slot_state(slot), stamp))
		return false;
	*value = slot_value(slot);
	/* If the slot has been freed and refilled meanwhile, that was another entry's value. */
	return state_is_live(slot_peek(slot), stamp);
}

/* As slot_resolve, and says why the entry is not open to this access. */
HOT_PATH hantab_status slot_look(const struct slot *slot, uint64_t stamp, enum access access,
				 void **value)
{
	hantab_status status = state_admits(slot_state(slot), stamp, access);

	if (status != HANTAB_OK)
		return status;
	*value = slot_value(slot);
	return state_admits(slot_peek(slot), stamp, access);
}

/* ---- Transitions by the owner ---- */

HOT_PATH void slot_set_value(struct slot *slot, uintptr_t value)
{
	/* Release, for slot_resolve: whoever sees this value then sees the earlier entry dead. */
	store_release(&slot->value, value);
}

/* FREE -> LIVE. */
HOT_PATH void slot_fill(struct slot *slot, uint32_t stamp, void *value)
{
	ASSERT(state_phase(slot_peek(slot)) == PHASE_FREE);
	slot_set_value(slot, (uintptr_t)value);
	/* Release, for slot_state and slot_hold: whoever sees LIVE sees the value. */
	store_release(&slot->state, state_make(stamp, PHASE_LIVE));
}

/* FREE -> PENDING, with one reference. */
static inline void slot_prepare(struct slot *slot, uint32_t stamp)
{
	ASSERT(state_phase(slot_peek(slot)) == PHASE_FREE);
	/* Release, as in slot_free. */
	store_release(&slot->state, state_make(stamp, PHASE_PENDING) + 1);
}

/* DEAD -> FREE. */
HOT_PATH void slot_free(struct slot *slot, uint32_t stamp)
{
	ASSERT(state_is_reclaimable(slot_peek(slot)));
	ASSERT(state_stamp(slot_peek(slot)) == stamp);
	/*
	 * Release, for slot_state: hantab_wait takes any state after DEAD to mean that the
	 * destructor has returned. A shrink needs it too, because a retired slot is on no list
	 * whose head could order it.
	 */
	store_release(&slot->state, state_make(stamp, PHASE_FREE));
}

/* Gives a slot the stamp that it had before a shrink, and no mark. */
static inline void slot_restore(struct slot *slot, uint32_t stamp)
{
	ASSERT(state_phase(slot_peek(slot)) == PHASE_FREE);
	/* Release, for slot_try_claim: a page that was left in its run is present again. */
	store_release(&slot->state, state_make(stamp, PHASE_FREE));
}

static inline void slot_mark(struct slot *slot, enum mark mark)
{
	uint64_t unmarked = state_make(state_stamp(slot_peek(slot)), PHASE_FREE);

	ASSERT(state_phase(slot_peek(slot)) == PHASE_FREE);
	/* Release, as in slot_free. */
	store_release(&slot->state, unmarked | (uint64_t)mark << MARK_SHIFT);
}

/* Gives up a claimed slot without filling it. It keeps the stamp that the claim gave it. */
static inline void slot_end_claim(struct slot *slot)
{
	ASSERT(state_is_claimed(slot_peek(slot)));
	slot_mark(slot, MARK_NONE);
}

/* ---- Transitions by anyone ---- */

/* One attempt to own a vacant slot while handles are chosen. It gives the slot this stamp. */
HOT_PATH bool slot_try_claim(struct slot *slot, uint64_t vacant, uint32_t stamp)
{
	ASSERT(state_is_vacant(vacant));
	/* Acquire, for slot_free and slot_mark: the last owner has finished with the slot. */
	return cas_acquire(&slot->state, &vacant, state_make(stamp, PHASE_FREE) | STATE_CLAIMED);
}

/* How a shrink comes to own a slot while handles are chosen. False if the slot is not vacant. */
static inline bool slot_mark_vacant(struct slot *slot)
{
	uint64_t state = slot_peek(slot);

	do {
		if (!state_is_vacant(state))
			return false;
		/* Acquire, as in slot_try_claim. */
	} while (!cas_acquire(&slot->state, &state, state | (uint64_t)MARK_USABLE << MARK_SHIFT));
	return true;
}

/* PENDING -> LIVE, dropping the reference. EAGAIN if a cancel came after it stored the value. */
static inline hantab_status slot_publish(struct slot *slot, uint64_t stamp, void *value)
{
	uint64_t state = slot_peek(slot);

	if (!state_is_referenced(state, stamp))
		return HANTAB_ESTALE;
	if (!state_is_unpublished(state))
		return HANTAB_EINVAL;
	if (state_phase(state) != PHASE_PENDING)
		return HANTAB_ESTALE;
	slot_set_value(slot, (uintptr_t)value);
	do {
		if (state_phase(state) != PHASE_PENDING)
			return HANTAB_EAGAIN;
		/* Release, as in slot_fill. */
	} while (!cas_release(&slot->state, &state, state_make(state_stamp(state), PHASE_LIVE)));
	return HANTAB_OK;
}

/* Turns a cancelled entry into a removed one. Relaxed, as the caller then drops its reference. */
static inline void slot_restore_destructor(struct slot *slot)
{
	uint64_t state = slot_peek(slot);

	ASSERT(state_skips_destructor(state) && state_references(state) > 0);
	while (!cas_relaxed(&slot->state, &state, state & ~STATE_NO_DESTRUCTOR))
		continue;
}

/* LIVE, with one more hold. EBUSY if it is locked already, or can count no more references. */
HOT_PATH hantab_status slot_hold(struct slot *slot, uint64_t stamp, enum access access,
				 enum hold hold, uint64_t *before)
{
	uint64_t state = slot_peek(slot);
	uint64_t next;

	do {
		hantab_status status = state_admits(state, stamp, access);

		if (unlikely(status != HANTAB_OK))
			return status;
		next = state_with_hold(state, hold);
		if (unlikely(next == state))
			return HANTAB_EBUSY;
		/* Acquire, for slot_fill, slot_begin_era and slot_drop_hold. */
	} while (unlikely(!cas_acquire(&slot->state, &state, next)));
	*before = state;
	return HANTAB_OK;
}

/* One more reference, LIVE or DEAD. */
static inline hantab_status slot_hold_again(struct slot *slot, uint64_t stamp, uint64_t *before)
{
	uint64_t state = slot_peek(slot);

	do {
		if (!state_is_referenced(state, stamp))
			return HANTAB_ESTALE;
		if (state_is_unpublished(state))
			return HANTAB_EINVAL;
		if (state_with_reference(state) == state)
			return HANTAB_EBUSY;
		/* Acquire, for slot_begin_era. */
	} while (!cas_acquire(&slot->state, &state, state_with_reference(state)));
	*before = state;
	return HANTAB_OK;
}

/* Where a drop stops if the entry has STATE_REPLACED, for the work in reclaim/old_value.h. */
enum stop {
	STOP_NOWHERE,
	STOP_AT_ONCE,
	STOP_IF_LAST /* after it has cleared that flag */
};

enum drop {
	DROP_DONE,
	DROP_STOPPED,
	DROP_REMOVED, /* the last reference to a shared entry, which the caller still has */
	DROP_REFUSED  /* there was no such reference */
};

/* Drops a hold, which cancels a PENDING entry. */
HOT_PATH enum drop slot_drop_hold(struct slot *slot, uint64_t stamp, enum hold hold, enum stop stop,
				  struct change *change)
{
	uint64_t state = slot_peek(slot);
	uint64_t next;
	bool stops = false;
	bool removes;

	ASSERT(hold != HOLD_LOCK || state_has(state, STATE_LOCKED));
	do {
		if (hold == HOLD_REFERENCE && unlikely(!state_is_referenced(state, stamp)))
			return DROP_REFUSED;
		removes = hold == HOLD_REFERENCE && unlikely(state_is_shared(state)) &&
			  state_references(state) == 1;
		if (removes) {
			next = state_removed(state);
			continue;
		}
		next = state_without_hold(state, hold);
		stops = unlikely(state_has(state, STATE_REPLACED)) && stop != STOP_NOWHERE;
		/* That load is for its acquire: the caller goes on to read the era's records. */
		if (stops && stop == STOP_AT_ONCE && state_has(slot_state(slot), STATE_REPLACED))
			return DROP_STOPPED;
		stops &= !state_is_held(next);
		if (stops)
			next = state & ~STATE_REPLACED;
		else if (!state_is_held(next))
			next &= ~(STATE_REPLACED | STATE_WAITERS);
		if (unlikely(state_phase(next) == PHASE_PENDING))
			next = state_without_destructor(next);
		/* Release and acquire: every holder's use of the value comes before the owner's. */
	} while (unlikely(!cas_acq_rel(&slot->state, &state, next)));
	*change = (struct change){ state, next };
	if (removes)
		return DROP_REMOVED;
	return stops ? DROP_STOPPED : DROP_DONE;
}

/*
 * LIVE or PENDING -> DEAD, keeping its holds. If it has any, the caller gets a reference too, so
 * that it can count the entry as deferred before anybody counts it as reclaimed.
 */
HOT_PATH hantab_status slot_kill(struct slot *slot, uint64_t stamp, enum access access,
				 struct change *change)
{
	uint64_t state = slot_peek(slot);
	uint64_t next;

	do {
		hantab_status status = state_admits(state, stamp, access);

		if (likely(status == HANTAB_OK))
			next = state_removed(state);
		else if (status == HANTAB_EPENDING)
			next = state_without_destructor(state);
		else
			return status;
		if (state_is_held(state))
			next = state_with_reference(next);
		/* As in slot_drop_hold: the remover's use of the value precedes the owner's too. */
	} while (unlikely(!cas_acq_rel(&slot->state, &state, next)));
	*change = (struct change){ state, next };
	return HANTAB_OK;
}

/* One attempt at slot_kill, for an entry with no hold and no key. The caller then owns the slot. */
HOT_PATH bool slot_try_kill_idle(struct slot *slot, uint32_t stamp, struct change *change)
{
	uint64_t idle = state_make(stamp, PHASE_LIVE);

	*change = (struct change){ idle, state_make(stamp, PHASE_DEAD) };
	return likely(slot_peek(slot) == idle) &&
	       likely(cas_acq_rel(&slot->state, &idle, change->after));
}

/* The fast path of slot_hold, for a reference. False leaves the case to slot_hold. */
HOT_PATH bool slot_try_acquire_plain(struct slot *slot, uint32_t stamp)
{
	uint64_t state = slot_peek(slot);

	do {
		if (unlikely(!state_is_plain(state & ~STATE_SHARED, stamp, 0)))
			return false;
		/* Acquire, for slot_fill. */
	} while (unlikely(!cas_acquire(&slot->state, &state, state + 1)));
	return true;
}

/* The fast path of slot_drop_hold. The entry stays live, so the caller has no more to do. */
HOT_PATH bool slot_try_release_plain(struct slot *slot, uint32_t stamp)
{
	uint64_t state = slot_peek(slot);

	do {
		if (unlikely(!state_is_plain(state, stamp, 1)) &&
		    !state_is_plain(state & ~STATE_SHARED, stamp, 2))
			return false;
		/* Release, as in slot_drop_hold. */
	} while (unlikely(!cas_release(&slot->state, &state, state - 1)));
	return true;
}

/*
 * LIVE with no hold -> DEAD with no destructor, which hands the value to the caller. The caller
 * also owns the slot, unless it keeps a reference.
 */
static inline hantab_status slot_detach(struct slot *slot, uint64_t stamp, enum access access,
					bool keep_reference, struct change *change)
{
	uint64_t state = slot_peek(slot);
	uint64_t next;

	do {
		hantab_status status = state_admits(state, stamp, access);

		if (status != HANTAB_OK)
			return status;
		if (state_is_held(state))
			return HANTAB_EBUSY;
		next = state_without_destructor(state) + keep_reference;
		/* Acquire, for slot_fill and slot_drop_hold. */
	} while (!cas_acquire(&slot->state, &state, next));
	*change = (struct change){ state, next };
	return HANTAB_OK;
}

/*
 * Marks a LIVE entry as keyed. A key caches the value and promises that nobody else changes it, so
 * this fails while a replace or a modify may be under way.
 */
static inline hantab_status slot_add_key(struct slot *slot, uint64_t stamp)
{
	uint64_t state = slot_peek(slot);

	do {
		hantab_status status = state_admits(state, stamp, ACCESS_HANDLE);

		if (status != HANTAB_OK)
			return status;
		if (state_has(state, STATE_LOCKED | STATE_REPLACED | STATE_SHARED))
			return HANTAB_EBUSY;
		/* Acquire, for slot_fill and slot_drop_hold. */
	} while (!cas_acquire(&slot->state, &state, state | STATE_KEYED));
	return HANTAB_OK;
}

/* Relaxed, because it changes only what a later step on this word does. */
static inline hantab_status slot_share(struct slot *slot, uint64_t stamp)
{
	uint64_t state = slot_peek(slot);

	do {
		hantab_status status = state_admits(state, stamp, ACCESS_HANDLE);

		if (status != HANTAB_OK)
			return status;
		/* A reference that was copied by assignment, and has been released. */
		if (state_references(state) == 0)
			return HANTAB_EINVAL;
	} while (!cas_relaxed(&slot->state, &state, state | STATE_SHARED));
	return HANTAB_OK;
}

/* The caller has a reference. Without one the slot could be reused, and this hit another entry. */
HOT_PATH bool slot_try_swap_value(struct slot *slot, void **seen, void *value)
{
	uintptr_t old = (uintptr_t)*seen;
	/* Release, for slot_value. */
	bool is_done = cas_release(&slot->value, &old, (uintptr_t)value);

	*seen = (void *)old;
	return is_done;
}

/* Sets STATE_REPLACED, if the entry is still open to a replace. The caller has a reference. */
HOT_PATH hantab_status slot_begin_era(struct slot *slot, uint64_t stamp, uint64_t *before)
{
	*before = slot_peek(slot);
	do {
		hantab_status status = state_admits(*before, stamp, ACCESS_HANDLE);

		if (unlikely(status != HANTAB_OK))
			return status;
		/* Release, for slot_state and slot_hold: whoever sees the flag sees the record. */
	} while (unlikely(!cas_release(&slot->state, before, *before | STATE_REPLACED)));
	return HANTAB_OK;
}

/* One attempt to clear that flag and drop the caller's reference, if there is no other hold. */
HOT_PATH bool slot_try_end_lone_era(struct slot *slot, uint32_t stamp)
{
	uint64_t idle = state_make(stamp, PHASE_LIVE);
	uint64_t alone = idle | STATE_REPLACED | 1;

	/* As in slot_drop_hold: the old value may be destroyed with no grace period. */
	return cas_acq_rel(&slot->state, &alone, idle);
}

/*
 * Asks the lock's holder to wake one sleeper when it unlocks. Returns the new state, or zero if the
 * entry is not locked. The caller has a reference.
 */
static inline uint64_t slot_request_wakeup(struct slot *slot)
{
	uint64_t state = slot_peek(slot);

	ASSERT(state_references(state) > 0);
	do {
		if (!state_has(state, STATE_LOCKED))
			return 0;
	} while (!cas_relaxed(&slot->state, &state, state | STATE_WAITERS));
	return state | STATE_WAITERS;
}

/* Asks the last holder of a DEAD entry for a signal. False if the entry has no hold. */
static inline bool slot_request_release_signal(struct slot *slot, uint64_t stamp)
{
	uint64_t state = slot_peek(slot);

	do {
		if (state_stamp(state) != stamp || state_phase(state) != PHASE_DEAD ||
		    !state_is_held(state))
			return false;
		/* Release, for slot_drop_hold: its signal follows the caller's event_read. */
	} while (!cas_release(&slot->state, &state, state | STATE_WAITERS));
	return true;
}

/* The low half of the state, on which threads sleep while they wait for the lock. */
static inline _Atomic uint32_t *slot_futex(struct slot *slot)
{
	return (_Atomic uint32_t *)(uintptr_t)&slot->state +
	       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

#endif
