/* HANTAB_DEBUG: remembering where entries came and went, and reporting misuse. */
#ifndef HANTAB_DEBUG_H
#define HANTAB_DEBUG_H

#include "../core/table.h"

/* Where the running public function was called from. */
#define CALLER __builtin_return_address(0)

HOT_PATH bool debugging(const hantab *table)
{
	return unlikely(table->report != NULL);
}

/* Takes the place of a report callback that the caller did not give. */
INTERNAL void debug_print(const char *message, void *context);

INTERNAL void debug_report_options(const hantab_options *options, const char *fault);

/* The rest is only for a table that is debugging. */

INTERNAL void debug_note_insert(hantab *table, struct slot_ref at, const void *caller);

/*
 * Hold the debug lock from before the step that kills the entry, so that the loser of a race finds
 * the winner's note. A null caller is the library; removing the entry again is then not reported.
 */
INTERNAL void debug_note_remove(const hantab *table, struct slot_ref at, uint32_t stamp,
				const void *caller);

INTERNAL void debug_report_double_remove(hantab *table, hantab_handle handle, const void *caller);
INTERNAL void debug_expect_section(const hantab *table, const char *call, const void *caller);
INTERNAL void debug_check_get(const hantab *table, const char *call, const void *caller);
INTERNAL void debug_report_live_entries(const hantab *table);
/* For a destroy that gets EBUSY, with the reclaim lock held. Only the first one reports. */
INTERNAL void debug_report_holds(hantab *table);

/* The watchdog reports stalls. If no thread can be started, the table works all the same, without
 * these reports. */
INTERNAL void watchdog_add_table(hantab *table);
/* For any table that is debugging, whether or not it was added. */
INTERNAL void watchdog_remove_table(hantab *table);

/* A forked child has no such thread until it calls this. */
INTERNAL void watchdog_resume(void);
INTERNAL void watchdog_after_fork_in_child(void);

#endif
