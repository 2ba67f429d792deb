/* The structural invariants of a table, checked through the library's private headers. */
#ifndef TESTS_INVARIANTS_H
#define TESTS_INVARIANTS_H

struct hantab;

/*
 * NULL, or the first invariant that does not hold. No call on the table may be in progress, but
 * references may be held and the library's thread may be at work. Changes and allocates nothing.
 */
const char *broken_invariant(struct hantab *table);

#endif
