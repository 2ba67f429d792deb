"""Every mutant, and the check that catches it.

Each release and acquire in the source is a mutant, and must have a row in ORDERINGS. To find the
scenario for a new one, run make mutants MUTANTS_FLAGS='--search NAME'. If there is none, the
ordering is needless or untested: weaken it, or write the scenario.
"""

from dataclasses import dataclass
from typing import Union

from source import Edit


@dataclass(frozen=True)
class Scenario:
    """Of tests/races."""

    name: str
    is_quick: bool = False


@dataclass(frozen=True)
class Suite:
    """Of tests/api or tests/internals."""

    name: str
    is_quick = False


@dataclass(frozen=True)
class Survives:
    """The ordering is needed, but only for something that the explorer does not model."""

    reason: str
    is_quick = False


Check = Union[Scenario, Suite, Survives]


def quick(name: str) -> Scenario:
    return Scenario(name, is_quick=True)


WAITER = Survives("load buffering: a waiter could read the signal that it has yet to ask for")
CACHED_SLOT = Survives("modification order: the owner's FREE could land after the thief's LIVE")
REGISTRATION = Survives("liburcu's registration, where ThreadSanitizer sees the race")
FORK = Survives("fork")

# FUNCTION:OPERATION-WORD:HALF
ORDERINGS: dict[str, Check] = {
    "hantab_inline_locate:load-index_limit:acquire": quick("get-grow"),
    "hantab_inline_slot_in_pages:load-pages:acquire": Scenario("get-grow-third-page"),
    "hantab_inline_slot_in_pages:load-page:acquire": Scenario("get-regrow-two-pages"),
    "hantab_inline_state:load-state:acquire": quick("insert-get"),
    "hantab_inline_read_value:load-value:acquire": quick("get-reuse"),
    "extend_array:store-page_bases:release": quick("get-grow-exported"),
    "set_page_base:store-page_bases:release": Scenario("get-regrow-exported"),
    "directory_raise_limit:store-limit:release": Scenario("get-grow-exported"),
    "directory_raise_limit:store-inline_limit:release": Scenario("get-grow"),
    "directory_limit:load-limit:acquire": Scenario("get-grow-exported"),
    "view_up_to:load-page_bases:acquire": Scenario("get-grow-exported"),
    "view_slot:load-page_bases:acquire": Scenario("get-regrow-exported"),
    "dispose_later:store-heads:release": quick("collect-remove"),
    "dispose_later:cas-heads:release": Scenario("sharer-removes-collect"),
    "dead_head:load-heads:acquire": Scenario("collect-remove"),
    "growth_unlock:store-finished:release": Scenario("grow-reserve"),
    "grow_is_finished:load-finished:acquire": Scenario("grow-reserve"),
    "mutex_init:store-initialised_in:release": FORK,
    "renewed:load-initialised_in:acquire": FORK,
    "fork_block:add-word:acquire": FORK,
    "locks_before_fork:add-word:release": FORK,
    "take_place:cas-counter:acquire": REGISTRATION,
    "readers_set_counter:store-counter:release": REGISTRATION,
    "readers_remove:store-counter:release": REGISTRATION,
    "readers_visit:load-counter:acquire": REGISTRATION,
    "rcu_leave_slowly:add-all_readers:release": Scenario("exiting-get-take"),
    "late_sections_have_ended:load-late_sections:acquire": Scenario("exiting-get-take"),
    "wakeup_request:swap-is_requested:acquire": Scenario("lost-wakeup-after-collect"),
    "wakeup_request:swap-is_requested:release": Scenario("lost-wakeup-after-collect"),
    "wakeup_request:cas-requests:release": Scenario("lost-wakeup"),
    "wakeup_take_requests:swap-requests:acquire": Scenario("lost-wakeup"),
    "wakeup_answer:swap-is_requested:acquire": Scenario("lost-wakeup-after-collect"),
    "wakeup_answer:swap-is_requested:release": Scenario("lost-wakeup-after-collect"),
    "slot_state:load-state:acquire": Scenario("insert-get-exported"),
    "slot_value:load-value:acquire": Scenario("get-reuse-exported"),
    "slot_set_value:store-value:release": quick("get-reuse"),
    "slot_fill:store-state:release": quick("insert-get"),
    "slot_free:store-state:release": Scenario("retire-shrink-collect"),
    "slot_restore:store-state:release": Scenario("run-reopen-stale-claim"),
    "slot_publish:cas-state:release": Scenario("publish-get"),
    "slot_hold:cas-state:acquire": quick("insert-acquire"),
    "slot_drop_hold:cas-state:acquire": quick("at-once-two-releases"),
    "slot_drop_hold:cas-state:release": quick("acquire-detach-general"),
    "slot_kill:cas-state:acquire": Scenario("insert-remove"),
    "slot_kill:cas-state:release": Scenario("removes-in-order-general"),
    "slot_try_kill_idle:cas-state:acquire": quick("insert-remove-fast"),
    "slot_try_kill_idle:cas-state:release": Scenario("removes-in-order"),
    "slot_try_acquire_plain:cas-state:acquire": quick("insert-acquire-fast"),
    "slot_try_release_plain:cas-state:release": Scenario("acquire-detach"),
    "slot_detach:cas-state:acquire": Scenario("acquire-detach"),
    "slot_add_key:cas-state:acquire": Scenario("insert-own"),
    "stack_head:load-head:acquire": quick("push-pop"),
    "stack_push:cas-head:release": quick("push-pop"),
    "stack_try_pop:cas-head:release": Scenario("full-moving-slot"),
    "stack_pop_all:cas-head:acquire": Scenario("push-shrink"),
    "stack_pop_all:cas-head:release": Scenario("insert-at-limit-shrink"),
    "stripes_publish:store-count:release": Scenario("grow-grow-first-page"),
    "counter_sum:load-own_counts:acquire": Scenario("wait-all-counts"),
    "counter_sum:load-shared_counts:acquire": Scenario("full-during-sharer-collect"),
    "stripes_count:load-count:acquire": Scenario("grow-grow-first-page"),
    "counter_add:add-shared_counts:release": Scenario("full-during-sharer-collect"),
    "counter_add:store-own:release": Scenario("wait-all-counts"),
    "thread_return_number:store-number_taken:release": Scenario("thread-number-handover"),
    "thread_borrow_number:swap-number_taken:acquire": Scenario("thread-number-handover"),
    "count_reclaimed:load-destroyed:acquire": Scenario("wait-all-replace"),
    "old_value_free_spent:add-destroyed:release": Scenario("wait-all-replace"),
    "progress_watch:swap-has_waiters:acquire": Scenario("wait-all-release"),
    "progress_watch:swap-has_waiters:release": WAITER,
    "progress_notify:swap-has_waiters:acquire": WAITER,
    "progress_notify:swap-has_waiters:release": Scenario("wait-all-release"),
    "slot_request_release_signal:cas-state:release": WAITER,
    "slot_prepare:store-state:release": Scenario("wait-prepare"),
    "slot_mark:store-state:release": Scenario("wait-shrink"),
    "slot_try_claim:cas-state:acquire": quick("chosen-collect"),
    "slot_mark_vacant:cas-state:acquire": Scenario("chosen-shrink-collect"),
    "slot_hold_again:cas-state:acquire": Scenario("replace-copy-plain"),
    "slot_try_swap_value:cas-value:release": Scenario("replace-if-no-destructor"),
    "slot_begin_era:cas-state:release": Scenario("replace-release"),
    "slot_try_end_lone_era:cas-state:release": Scenario("replace-acquire"),
    "slot_try_end_lone_era:cas-state:acquire": Scenario("at-once-replace-release"),
    "record_load:load-allocated:acquire": Scenario("replace-heir-release"),
    "record_cas:cas-allocated:release": Scenario("replace-heir-release"),
    "record_load:load-spare_word:acquire": Scenario("heapless-replace-heir-release"),
    "record_cas:cas-spare_word:release": Scenario("heapless-replace-heir-release"),
    "load_latest:load-head:acquire": Scenario("replace-join"),
    "set_head:store-head:release": Scenario("replace-join"),
    "try_lock_head:cas-head:acquire": Scenario("replace-replace"),
    "old_value_submit:cas-newest:release": Scenario("replace-collect"),
    "old_value_gather:swap-newest:acquire": Scenario("replace-collect"),
    "free_used:add-borrowed:release": Scenario("heapless-full-during-collect"),
    "count_uncollected_slots:load-borrowed:acquire": Scenario("heapless-full-during-collect"),
    "directory_add_record_heads:store-heads:release": Scenario("replace-neighbours"),
    "directory_record_heads:load-published_array:acquire": Scenario("replace-neighbours"),
    "free_onto_stripe:store-freeing_steps:release": Scenario("wait-thread"),
    "wait_for_freeing:load-steps:acquire": Scenario("wait-thread"),
    "wait_for_freeing:load-steps-2:acquire": Scenario("wait-thread"),
    "event_read:load-word:acquire": Scenario("shared-grace-period-sleeper"),
    "event_signal:cas-word:release": Scenario("shared-grace-period-sleeper"),
    "grace_target:add-all_readers:release": Scenario("shared-grace-period"),
    "grace_has_passed:load-all_readers:acquire": Scenario("shared-grace-period"),
    "advance:cas-sequence:acquire": Scenario("shared-grace-period"),
    "advance:add-sequence:release": Scenario("shared-grace-period"),
    "hantab_inline_locate_any:load-any_layout_limit:acquire": Scenario("get-grow-narrow"),
    "directory_raise_limit:store-any_layout_limit:release": Scenario("get-grow-narrow"),
    "cache_accepts:cas-guard:acquire": Scenario("cache-spill-steal"),
    "cache_ring:load-ring:acquire": Scenario("cache-spill-steal"),
    "cache_has_slot:load-cells:acquire": Scenario("cache-shrink-insert"),
    "cache_steal:add-guard:acquire": Scenario("cache-two-thieves"),
    "cache_steal:or-guard:release": Scenario("cache-two-thieves"),
    "cache_steal:swap-cells:release": Scenario("cache-shrink-insert"),
    "cache_steal:add-guard:release": Scenario("cache-spill-steal"),
    "cache_take:store-ring:release": Scenario("cache-spill-steal"),
    "cache_take:swap-cells:release": Scenario("cache-spill-steal"),
    "cache_push:store-ring:release": CACHED_SLOT,
    "target_of_forgotten:load-count:acquire": Scenario("polled-wait-all-twice"),
    "target_of_forgotten:store-count:release": Scenario("polled-wait-all-twice"),
    "hantab_close:store-is_closed:release": Scenario("close-release"),
    "epilogue_visit_for:load-is_closed:acquire": Scenario("close-release"),
    "drain_and_leave:cas-visits:acquire": Scenario("closed-two-releases"),
    "drain_and_leave:cas-visits:release": Scenario("closed-two-releases"),
    "end_visit:cas-visits:acquire": Scenario("closed-two-releases"),
    "end_visit:cas-visits:release": Scenario("closed-two-releases"),
}


def no_grace(function: str) -> Edit:
    return Edit(function, "grace_wait();", ";")


def never(function: str, condition: str) -> Edit:
    return Edit(function, condition, "false")


def always(function: str, condition: str) -> Edit:
    return Edit(function, condition, "true")


FAULTS: dict[str, tuple[Edit, Check]] = {
    "no-aba-tag": (Edit("stack_try_pop", "head_tag(head) + 1", "head_tag(head)"), quick("pop-aba")),
    "no-second-look": (
        always("slot_resolve", "state_is_live(slot_peek(slot), stamp)"),
        quick("get-reuse-exported")),
    "no-second-look-inline": (
        always("hantab_inline_read_value",
               "__atomic_load_n(&slot->state, __ATOMIC_RELAXED) == state"),
        quick("get-reuse")),
    "no-grace-period": (Edit("synchronize", "rcu_synchronize();", ""), quick("get-collect")),
    "no-second-gather": (
        Edit("reclaim_catch_up", "true).target", "false).target"),
        quick("collect-behind-a-gather")),
    "promotes-before-grace-period": (
        always("advance_queue", "grace_has_passed(queue->target)"),
        Scenario("collect-collect-get")),
    "stale-grace-target": (Edit("gather", "grace_target()", "ONE_PERIOD"), quick("thread-get")),
    "no-grace-in-take": (no_grace("hand_over"), quick("get-take")),
    "no-grace-in-shrink": (no_grace("hantab_shrink"), Scenario("exiting-get-shrink")),
    "no-grace-in-destroy": (
        never("destroy_values", "reclaim_all(table)"), quick("destroy-release-tail")),
    "no-generation-floor": (
        Edit("directory_open_page", "generations_restore(", "(void)("),
        quick("floor-survives-regrow")),
    "floor-from-least-used-slot": (
        Edit("generations_save", ".floor = most", ".floor = fewest"),
        Scenario("floor-survives-regrow")),
    "single-pass-before-full": (
        never("confirm_full",
              "second.any_usable || second.any_resting || second.pops != first->pops"),
        quick("full-during-collect")),
    "second-pass-ignores-pops": (
        never("confirm_full", "second.pops != first->pops"), quick("full-during-turnover")),
    "collect-can-be-cancelled": (
        Edit("hantab_collect", "os_defer_cancel()", "0"), Scenario("cancel-in-collect")),
    "unlock-wakes-nobody": (
        Edit("unlock_entry", "slot), 1)", "slot), 0)"), Scenario("modify-sleeper")),
    "joins-running-grace-period": (
        Edit("grace_target", " + UNDER_WAY", ""), Scenario("shared-grace-period")),
    "sleeper-keeps-the-wakeup": (
        never("pass_wakeup_on", "state_references(slot_peek(slot)) > 1"),
        Scenario("modify-two-sleepers")),
    "sleeper-gives-up-silently": (
        Edit("pass_wakeup_on", "slot), 1)", "slot), 0)"), Scenario("modify-two-sleepers-remove")),
    "old-value-ignores-references": (
        Edit("displace", "(int32_t)state_holds(state) - 1", "0"),
        Scenario("replace-release-collect")),
    "old-value-ignores-the-lock": (
        Edit("displace", "state_holds(", "state_references("), Scenario("replace-modify")),
    "no-look-at-the-state-after-the-value": (
        never("hantab_acquire", "state_has(slot_peek(entry.at.slot), STATE_REPLACED)"),
        quick("replace-acquire-fast")),
    "joins-holders-of-another-value": (
        never("holders_join", "value == record_value(table, latest)"), Scenario("replace-acquire")),
    "joins-without-a-second-look-at-the-head": (
        always("holders_join", "load_latest(table, head) == latest"),
        Survives("the model: it matters only if a pointer comes back, as another value")),
    "joins-closed-holders": (never("add_holders", "!is_open(count)"), Scenario("replace-join")),
    "copy-joins-nothing": (
        Edit("hantab_ref_copy", "reserved, 1", "reserved, 0"), Scenario("replace-acquire-copy")),
    "replaces-share-no-lock": (
        never("try_lock_head", "(seen & HEAD_LOCK) == own_lock()"), Scenario("replace-replace")),
    "last-holder-clears-the-next-era": (
        always("holders_leave", "!state_has(slot_state(at.slot), STATE_REPLACED)"),
        Scenario("replace-heir-release")),
    "replace-forgets-the-last-era": (
        never("holders_replace", "latest != previous"), Scenario("replace-heir-release")),
    "record-is-freed-with-its-value": (
        Edit("end_uses", "if (end_use(table, id))", "if (true)"), Scenario("era-ends-in-drain")),
    "own-ignores-a-replace": (
        Edit("slot_add_key", " | STATE_REPLACED", ""), Scenario("replace-own")),
    "replace-if-compares-only-before-its-lock": (
        Edit("holders_replace", "*status = state_admits",
             "replacement->is_conditional = false; *status = state_admits"),
        Scenario("replace-if")),
    "reclaimed-before-deferred": (
        never("slot_kill", "state_is_held(state)"), Scenario("wait-all-counts")),
    "wait-ends-before-slot-is-listed": (
        Edit("wait_until_done", "wait_for_freeing(table, deadline)", ""), Scenario("wait-thread")),
    "release-wakes-no-waiter": (
        Edit("dispose_released", "progress_notify(table, mine.stripe);", ""),
        Scenario("wait-cancel")),
    "last-holder-wakes-no-waiter": (
        Edit("dispose_released", "event_signal(progress_of_release(table, at.index))", ""),
        Scenario("wait-release-thread")),
    "unlock-wakes-no-waiter": (
        Edit("dispose_released",
             "state_phase(change.before) == PHASE_DEAD)",
             "!state_has(change.before, STATE_LOCKED))"),
        Scenario("wait-modify-thread")),
    "standby-never-takes-over": (never("stand_by", "has_rivals(worker)"), Suite("trouble")),
    "old-thread-forgets-its-table": (
        Edit("visit_unlisted", "unfinished = true;", "unfinished = false;"), Suite("trouble")),
    "detach-wakes-no-waiter": (
        Edit("dispose_killed_quietly", "progress_notify(table, mine.stripe)", ""),
        Scenario("wait-detach")),
    "thief-runs-no-fence": (Edit("cache_steal", "heavy_fence()", "true"), quick("cache-pop-steal")),
    "cache-owner-runs-no-fence": (
        Edit("cache_take", "light_fence();", ""), Scenario("cache-pop-steal")),
    "cache-owner-ignores-thieves": (
        always("cache_take", "load_relaxed(&cache->guard) == 0"), Scenario("cache-pop-steal")),
    "cache-reopens-under-a-thief": (
        Edit("cache_accepts", "= FENCED", "= load_relaxed(&cache->guard)"),
        Scenario("cache-spill-steal")),
    "snapshot-ignores-caches": (
        never("free_list_snapshot", "table->caches_slots"), Scenario("cache-spill-steal")),
    "shrink-ignores-caches": (
        Edit("mark_cache", "cache_steal(cache)", "NO_INDEX"), Suite("rare_states")),
    "collect-passes-a-busy-stripe": (
        always("lock_queue", "deference != WAIT_FOR_INSERTS"), Scenario("turn-collect")),
    "worker-forgets-what-inserts-leave": (
        never("visit", "left.is_with_inserts"), Scenario("turn-worker")),
    "poll-runs-no-first-fence": (always("start", "heavy_fence()"), quick("polled-get-take-listed")),
    "poll-runs-no-second-fence": (
        always("sections_have_ended", "heavy_fence()"), Scenario("polled-get-take")),
    "poll-looks-at-nobody": (
        always("sections_have_ended", "readers_visit(has_left, NULL)"),
        Scenario("polled-get-take-x86")),
    "poll-ignores-unlisted-threads": (
        always("start", "!load_relaxed(&readers->is_incomplete)"), Scenario("get-take")),
    "poll-takes-nesting-for-a-later-section": (
        Edit("is_awaited", "(count ^ awaited) < HANTAB_ONE_SECTION_", "count == awaited"),
        Scenario("polled-nested-section")),
    "nested-section-counts-as-later": (
        Edit("hantab_inline_enter", "count++", "count += 1 + HANTAB_ONE_SECTION_"),
        Scenario("polled-nested-section")),
    "section-begins-without-a-fence": (
        Edit("hantab_inline_enter", "__atomic_signal_fence(__ATOMIC_SEQ_CST);", ""),
        Scenario("polled-get-take-listed")),
    "section-ends-without-a-fence": (
        Edit("hantab_inline_leave", "__atomic_signal_fence(__ATOMIC_SEQ_CST);", ""),
        Scenario("polled-get-take-listed")),
    "gathers-newest-first": (
        always("gather_slots", "table->inserts_per_turn"), Scenario("queue-order-collect")),
    "gather-trusts-an-old-bottom": (
        always("gather_slots", "dead_depth(stacks, false, bottom) == 1"),
        Scenario("turn-two-removes")),
    "sharer-pushes-as-the-own-thread": (
        Edit("dispose_later", "struct dead_stacks *stacks =",
             "mine.is_shared = false; struct dead_stacks *stacks ="),
        Scenario("sharer-remove-collect")),
    "sorter-mixes-distant-slots": (
        never("sorter_add", "sorter->word_numbers[cell] != index / 64"), Suite("destructors")),
    "looks-for-a-gather-after-the-push": (
        Edit("dispose_later", "!was_empty", "dead_depth(stacks, mine.is_shared, earlier)"),
        Scenario("sharer-remove-turn")),
    "worker-gathers-nothing-while-behind": (
        Edit("visit", "if (!round->may_gather", "if (is_behind || !round->may_gather"),
        Suite("collect_in_insert")),
    "turn-reuses-under-readers": (
        Edit("advance_in_insert",
             "advance_queue(table, stripe, false, true);",
             "advance_queue(table, stripe, false, true), stripe->dead.target = ONE_PERIOD;"),
        Scenario("turn-copies-get")),
    "reuse-wakes-no-waiter": (
        never("finish_reuse", "progress_is_watched(stripe)"), Scenario("turn-copies-wait")),
    "waiter-runs-no-fence": (
        always("sleep_until_done", "heavy_fence()"), Scenario("turn-copies-wait")),

    "claims-with-a-plain-store": (
        Edit("slot_try_claim", "return cas_acquire(",
             "vacant = slot_peek(slot); return cas_acquire("),
        Scenario("chosen-same-handle")),
    "late-handle-removes-a-newer-entry": (
        always("claim_in_page", "layout_may_follow(&table->layout, *latest, stamp)"),
        Scenario("chosen-out-of-order")),
    "claims-the-placeholder": (
        never("try_to_claim", "directory_is_placeholder(entry->at.slot)"),
        Scenario("chosen-shrink")),
    "shrink-drops-a-claimed-page": (
        Edit("drop_if_vacant", "marked < span.in_use ||", ""), Scenario("chosen-shrink")),
    "shrink-rounds-chosen-handles-up": (
        Edit("drop_page", "KEEP_EXACT", "MAY_ROUND_UP"), Scenario("chosen-shrink-latest")),
    "sleeps-on-a-claim": (
        never("look_at_slot", "state_is_claimed(state)"), Scenario("chosen-same-handle")),
    "sleeps-on-a-remove": (always("outlook_of", "table->defers_reuse"), Scenario("chosen-remove")),
    "starts-issuing-under-the-worker": (
        Edit("hantab_start_issuing", "mutex_lock(&table->reclaim.lock);",
             "mutex_lock(&table->reclaim.lock); mutex_unlock(&table->reclaim.lock);"
             "list_free_slots(table); mutex_lock(&table->reclaim.lock);"
             "table->handles_are_chosen = false; mutex_unlock(&table->reclaim.lock);"
             "return HANTAB_OK;"),
        Scenario("chosen-start-thread")),
    "publishes-into-a-cancelled-entry": (
        Edit("slot_publish", "uint64_t state =",
             "slot_set_value(slot, (uintptr_t)value); uint64_t state ="),
        Scenario("chosen-cancel-get")),
    "overtaken-publish-gives-its-value-back": (
        always("settle_overtaken_publish", "!table->handles_are_chosen"),
        Scenario("chosen-cancel-publish-get")),
    "locks-in-the-callers-order": (
        never("is_locked_before", "index_a != index_b ? index_a < index_b : a < b"),
        Scenario("modify-many-opposite")),
    "changes-an-entry-that-died-meanwhile": (
        always("hantab_modify_many", "are_all_live(members, count)"),
        Scenario("modify-many-remove")),

    "at-once-looks-without-the-lock": (
        never("begin_look", "table->destroys_at_once"), Scenario("at-once-replace-first-holder")),
    "at-once-destroy-waits-for-no-destructor": (
        never("reclaim_all", "table->destroys_at_once"), Scenario("at-once-destroy-release")),
    "at-once-destroy-trusts-the-backlog": (
        never("destroy_values", "count_uncollected(table) > 0"),
        Scenario("at-once-destroy-busy-destructor")),
    "at-once-remove-wakes-no-waiter": (
        never("destroy_at_once", "progress_is_watched(stripe)"), Scenario("at-once-wait-remove")),
    "at-once-waiter-runs-no-fence": (
        never("sleep_until_done", "table->destroys_at_once"), Scenario("at-once-wait-remove")),
    "at-once-release-wakes-no-waiter": (
        Edit("drain_first", "progress_notify(table, mine.stripe);", ""),
        Scenario("at-once-wait-release")),
    "at-once-remove-forgets-the-chain": (
        never("destroy_at_once", "more.slots.first"), Scenario("at-once-chain")),
    "at-once-acquire-leaves-the-old-value": (
        Edit("fill_ref", "reclaim_finish_call();", ""), Scenario("at-once-replace-acquire-keep")),
    "share-last-release-removes-nothing": (
        never("slot_drop_hold", "state_is_shared(state)"), Scenario("share-two-releases")),
    "share-any-release-removes": (
        always("slot_drop_hold", "state_references(state) == 1"),
        Scenario("share-release-keeps-entry")),
    "share-last-release-takes-the-fast-path": (
        Edit("slot_try_release_plain", "stamp, 2)", "stamp, 1)"), Scenario("share-two-releases")),
    "share-outlives-the-remove": (
        Edit("state_removed", " | STATE_SHARED", ""), Scenario("share-release-remove")),
    "share-lets-a-key-in": (Edit("slot_add_key", " | STATE_SHARED", ""), Scenario("share-own")),
    "close-waits-for-no-section": (no_grace("hantab_close"), Scenario("close-get")),
    "close-leaves-the-table-with-the-worker": (
        Edit("hantab_close", "stop_serving(table);", "mutex_unlock(&table->reclaim.lock);"),
        Scenario("close-release-thread")),
    "close-removes-keyed-entries": (
        Edit("remove_keyless", "ACCESS_HANDLE", "ACCESS_ANY"), Scenario("close-key-remove")),
    "close-looks-without-the-lock": (
        never("begin_look", "load_relaxed(&table->is_closed)"),
        Scenario("close-destructor-replaces")),
    "closed-release-makes-no-visit": (
        Edit("hold_drop", "epilogue_visit(table);", ""), Scenario("close-release")),
    "closed-key-remove-makes-no-visit": (
        Edit("end_entry", "epilogue_visit(table);", ""), Scenario("close-key-remove")),
    "closed-publish-makes-no-visit": (
        Edit("hantab_publish", "epilogue_visit(table);", ""), Scenario("close-publish")),
    "closed-drain-makes-no-visit": (
        Edit("drain_first", "epilogue_visit_for(work, table);", ""),
        Scenario("close-release-at-once")),
    "closed-visit-sets-no-dirty": (
        Edit("end_visit", "(seen | DIRTY)", "seen"), quick("closed-two-releases")),
    "closed-visitors-drain-together": (
        Edit("end_visit", "uint32_t next;", "uint32_t next; drain_closed(table);"),
        Scenario("closed-two-releases")),
    "closed-table-is-freed-under-a-visitor": (
        always("drain_and_leave", "next == 0"), Scenario("closed-two-releases-at-once")),

    "run-goes-with-its-first-dropped-page": (
        never("take_memory", "place_of_page(directory, number)"), Scenario("run-reopen-scan")),
    "run-keeps-the-marks-of-a-reopened-page": (
        Edit("slot_restore", "store_release(", "if (!slot_peek(slot)) store_release("),
        Scenario("run-reopen-shrink")),
    "run-is-claimed-before-lookups-find-the-page": (
        never("directory_open_page", "page->is_left_in_run && has_claims"),
        Scenario("run-reopen-stale-claim")),
    "run-is-claimed-before-walks-find-the-page": (
        Edit("directory_open_page", "set_flags(",
             "if (page->is_left_in_run) set_page_base(directory, number, page->slots),"
             "generations_restore(&page->saved, layout,"
             "directory_first_slot(directory, number), length),"
             "page->is_left_in_run = false, page->saved.floor = page->saved.bits = 0; set_flags("),
        Scenario("run-reopen-claim-scan")),
    "run-is-scanned-in-the-placeholder": (
        never("open_block_to_scan", "directory_is_placeholder(slot)"), quick("run-drop-scan")),
    "run-is-skipped-with-an-absent-page": (
        Edit("entry_skip_gap", "directory_page_end(", "directory_block_end("),
        Scenario("run-drop-scan")),
    "stripe-is-claimed-with-a-plain-store": (
        Edit("try_to_own", "cas_relaxed(&stripe->owner, &owner, number)",
             "(store_relaxed(&stripe->owner, number), true)"),
        Scenario("stripe-claim-claim")),
    "stripe-is-never-taken-over": (
        always("try_to_own", "!thread_borrow_number(owner)"), Scenario("stripe-takeover")),
    "stripe-takeover-does-not-hold-the-number": (
        Edit("try_to_own", "!thread_borrow_number(owner)",
             "!thread_borrow_number(owner) || (thread_return_number(owner), false)"),
        Scenario("stripe-takeover-heir")),
    "stripe-takeover-has-no-second-look": (
        always("try_to_own", "load_relaxed(&stripe->owner) == owner"),
        Scenario("stripe-takeover-twice")),
    "stripe-takeover-passes-own-dead-slots": (
        Edit("try_to_own", "> 0", "> UINT32_MAX"), Scenario("stripe-takeover-order")),
    "stripe-takeover-in-mid-gather": (
        Edit("gather", "dead_head(&stripe->newest, false)",
             "(last = gather_slots(table, &stripe->newest, true, shared),"
             "dead_head(&stripe->newest, false));"
             "dead_list_append(table, stripe, &queue->waiting,"
             "gather_slots(table, &stripe->newest, false, own));"
             "dead_list_append(table, stripe, &queue->waiting, last)"),
        Scenario("stripe-takeover-order")),
    "avoided-slot-goes-to-a-stripe": (
        always("free_slot", "dead.index < load_relaxed(&table->first_avoided)"),
        Scenario("avoided-renew")),
    "avoided-slot-is-listed-twice": (
        Edit("free_slot", "chain_of(dead));", "chain_of(dead)); return true;"),
        Scenario("avoided-push-pop")),
    "avoided-slots-return-to-a-stripe": (
        Edit("unmark_page", "is_avoided ? MARK_RESERVED : mark", "mark"),
        Scenario("avoided-free-slots")),
    "avoided-for-ever": (
        never("free_list_steal", "load_relaxed(&table->first_avoided) != NO_INDEX"),
        Scenario("avoided-until-needed")),
    "hungry-stripe-gets-no-batch": (
        Edit("add_batches", "load_relaxed(&stripe->steal.is_hungry)", "false"),
        Scenario("hungry-batches")),
    "hungry-for-ever": (
        Edit("add_batch", "is_hungry, false", "is_hungry, true"), Scenario("hungry-batches")),
    "hungry-stripes-grow-past-the-limit": (
        never("extend_chain", "!has_room(table)"), Scenario("hungry-last-slot")),

    "fast-path-null-table": (Edit("hantab_remove", "!table ||", ""), Suite("bad_input")),
    "fast-path-in-debug-mode": (
        Edit("apply_options", "debugging(table) || table->rotates", "table->rotates"),
        Suite("debug")),
    "fast-path-with-wrapping": (Edit("apply_options", " || table->rotates", ""), Suite("layouts")),
    "fast-path-on-shared-stripes": (
        Edit("fast_stripe", "find_owned_stripe(&table->stripes, mine)",
             "(find_owned_stripe(&table->stripes, mine) || stripes_count(&table->stripes))"),
        Scenario("sharer-push-pop")),
    "fast-path-returns-to-busy-victim": (
        Edit("fast_pop", "return POP_CONTENDED;", ";"), Suite("stealing")),
    "fast-path-stays-on-the-reserve": (
        never("fast_pop", "victim >= stripes_count(&table->stripes)"), Suite("stealing")),
    "shrink-reserves-freed-slots": (
        Edit("mark_free_slots", "MARK_USABLE", "MARK_RESERVED"), Suite("stealing")),
    "whole-step-for-one-thread": (
        Edit("add_batch", "LARGEST_BATCH", "UINT32_MAX"), Suite("stealing")),
    "fast-path-ignores-lost-pop": (
        Edit("fast_alloc", "== POP_DONE", "!= POP_EMPTY"), quick("pop-aba-fast")),
    "fast-path-pops-outside-section": (
        Edit("fast_alloc", "is_done = fast_pop", "rcu_leave_entered(section), is_done = fast_pop"),
        Scenario("pop-shrink-fast")),
    "fast-path-truncates-stamp": (
        always("fast_locate", "entry->stamp <= UINT32_MAX"), Scenario("forged-high-bit")),
    "reuses-last-generation": (
        never("free_slot", "layout_is_last(&table->layout, stamp)"), Scenario("retire-last-slot")),
    "fast-path-kills-held-entry": (
        Edit("slot_try_kill_idle", "slot_peek(slot) == idle",
             "state_is_live(idle = slot_peek(slot), stamp)"),
        quick("acquire-remove-fast")),
    "frees-under-readers": (
        never("must_be_queued", "table->defers_reuse"), Scenario("get-collect")),
    "fast-path-wakes-no-worker": (
        Edit("wake_worker", "wakeup_request(table);", ""), Scenario("lost-wakeup")),
    "fast-path-releases-dead-entry": (
        Edit("slot_try_release_plain", "(state, stamp, 1)",
             "(state_with_phase(state, PHASE_LIVE), stamp, 1)"),
        Scenario("remove-last-release-fast")),
    "fast-path-releases-no-reference": (
        Edit("slot_try_release_plain", "stamp, 1)", "stamp, 0)"), Suite("references")),
    "fast-path-overflows-references": (
        Edit("state_is_plain", "< STATE_COUNT", "<= STATE_COUNT"), Scenario("ref-saturation")),
    "fast-path-releases-replaced-entry": (
        Edit("state_is_plain", "~STATE_KEYED", "~(STATE_KEYED | STATE_REPLACED)"),
        Scenario("lost-wakeup-replace")),
}
