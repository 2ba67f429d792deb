/*
 * A slot's state word, and every transition on it.
 *
 *   63      32 31   30 29     25 24         0
 *   |  stamp  | phase |  flags  | references |
 *
 *   FREE --insert--> LIVE --remove--> DEAD --reclaim--> FREE
 *
 * The stamp advances on allocation. Only the owner of a FREE slot, or of a DEAD one that nothing
 * holds, may write to it; every other write is a compare-and-swap that expects the stamp.
 *
 * The one atomic step that leaves a slot DEAD with no hold makes its thread the slot's owner.
 */
#ifndef HANTAB_SLOT_H
#define HANTAB_SLOT_H

#include "atomics.h"
#include "internal.h"

struct slot {
	_Alignas(8) _Atomic uint64_t state;
	/* The entry's pointer; in a free slot, the index of the next. */
	_Atomic uintptr_t value;
};

_Static_assert(sizeof(struct slot) == sizeof(struct hantab_inline_slot) &&
		       offsetof(struct slot, value) == offsetof(struct hantab_inline_slot, value),
	       "the inline paths read slots");

enum phase {
	PHASE_FREE = 0, /* so that zeroed memory is a row of unused slots */
	PHASE_PENDING = 1,
	PHASE_DEAD = 2,
	PHASE_LIVE = 3
};

#define PHASE_SHIFT 30
#define STATE_REFERENCES ((UINT64_C(1) << 25) - 1)
#define STATE_HOLDS STATE_REFERENCES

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

HOT_PATH uint32_t state_references(uint64_t state)
{
	return (uint32_t)(state & STATE_REFERENCES);
}

HOT_PATH bool state_is_held(uint64_t state)
{
	return (state & STATE_HOLDS) != 0;
}

HOT_PATH bool state_is_live(uint64_t state, uint64_t stamp)
{
	return state_stamp(state) == stamp && state_phase(state) == PHASE_LIVE;
}

/* Did the step that led to this state make its thread the owner? */
HOT_PATH bool state_is_abandoned(uint64_t state)
{
	return state_phase(state) == PHASE_DEAD && !state_is_held(state);
}

HOT_PATH uint64_t state_with_phase(uint64_t state, enum phase phase)
{
	return (state & ~state_make(0, PHASE_LIVE)) | state_make(0, phase);
}

/* For a thread that owns or holds the slot, and so has already seen the value. */
HOT_PATH void *slot_value(const struct slot *slot)
{
	return (void *)load_relaxed(&slot->value);
}

HOT_PATH uint32_t slot_stamp(const struct slot *slot)
{
	return state_stamp(load_relaxed(&slot->state));
}

HOT_PATH void slot_set_value(struct slot *slot, uintptr_t value)
{
	/* Release, for the second load in slot_resolve: whoever sees this sees the old entry dead.
	 */
	store_release(&slot->value, value);
}

/* Any thread may read a link, but it means something only if the slot is still on its list. */
HOT_PATH uint32_t slot_link(const struct slot *slot)
{
	return (uint32_t)load_relaxed(&slot->value);
}

/* FREE -> LIVE. */
HOT_PATH void slot_fill(struct slot *slot, uint32_t stamp, void *value)
{
	slot_set_value(slot, (uintptr_t)value);
	/* Release, for slot_resolve and slot_hold: whoever sees LIVE sees the value. */
	store_release(&slot->state, state_make(stamp, PHASE_LIVE));
}

/* The value, if it belongs to the entry with this stamp. Wait-free. */
HOT_PATH bool slot_resolve(const struct slot *slot, uint64_t stamp, void **value)
{
	if (!state_is_live(load_acquire(&slot->state), stamp))
		return false;
	*value = (void *)load_acquire(&slot->value);
	/* The slot may have been freed and refilled since the first look. */
	return state_is_live(load_relaxed(&slot->state), stamp);
}

/* LIVE, one more reference. */
HOT_PATH hantab_status slot_hold(struct slot *slot, uint64_t stamp)
{
	uint64_t state = load_relaxed(&slot->state);

	do {
		if (unlikely(!state_is_live(state, stamp)))
			return HANTAB_ESTALE;
		if (unlikely(state_references(state) == STATE_REFERENCES))
			return HANTAB_EBUSY;
		/* Acquire, for slot_fill. */
	} while (unlikely(!cas_acquire(&slot->state, &state, state + 1)));
	return HANTAB_OK;
}

/* LIVE or DEAD, one more reference, for a thread that has one. Which is why it orders nothing. */
static inline hantab_status slot_hold_again(struct slot *slot, uint64_t stamp)
{
	uint64_t state = load_relaxed(&slot->state);

	do {
		if (state_stamp(state) != stamp || state_references(state) == 0)
			return HANTAB_ESTALE;
		if (state_references(state) == STATE_REFERENCES)
			return HANTAB_EBUSY;
	} while (!cas_relaxed(&slot->state, &state, state + 1));
	return HANTAB_OK;
}

/* One reference less. False if there was none to drop. */
HOT_PATH bool slot_drop(struct slot *slot, uint64_t stamp, uint64_t *after)
{
	uint64_t state = load_relaxed(&slot->state);

	do {
		if (unlikely(state_stamp(state) != stamp || state_references(state) == 0))
			return false;
		*after = state - 1;
		/* Release and acquire: every holder's use of the value comes before the owner's. */
	} while (unlikely(!cas_acq_rel(&slot->state, &state, *after)));
	return true;
}

/* LIVE -> DEAD, keeping its holds. */
HOT_PATH hantab_status slot_kill(struct slot *slot, uint64_t stamp, uint64_t *after)
{
	uint64_t state = load_relaxed(&slot->state);

	do {
		if (unlikely(!state_is_live(state, stamp)))
			return HANTAB_ESTALE;
		*after = state_with_phase(state, PHASE_DEAD);
		/* As in slot_drop: the remover's use of the value comes before the owner's too. */
	} while (unlikely(!cas_acq_rel(&slot->state, &state, *after)));
	return HANTAB_OK;
}

/* DEAD -> FREE, by the owner. The free list publishes it. */
HOT_PATH void slot_vacate(struct slot *slot, uint32_t stamp)
{
	store_relaxed(&slot->state, state_make(stamp, PHASE_FREE));
}

#endif
