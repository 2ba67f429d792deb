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
    """Of tests/interface."""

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


BELL = Survives("load buffering: the thread could read the new bell, miss the call, and sleep")
WAITER = Survives("load buffering: a waiter could read the ring that it has yet to ask for")
FORK = Survives("fork: only a child renews a mutex")

# FILE:FUNCTION:OPERATION-WORD:HALF
ORDERINGS: dict[str, Check] = {
    "hantab_inline:hantab_inline_locate:load-first_page_limit:acquire": Scenario("get-first-page"),
    "hantab_inline:hantab_inline_locate:load-first_page:acquire": Scenario("get-regrow"),
    "hantab_inline:hantab_inline_locate_in_pages:load-index_limit:acquire": quick("get-grow"),
    "hantab_inline:hantab_inline_locate_in_pages:load-pages:acquire":
        Scenario("get-grow-third-page"),
    "hantab_inline:hantab_inline_locate_in_pages:load-pages-2:acquire":
        Scenario("get-regrow-two-pages"),
    "hantab_inline:hantab_inline_get:load-state:acquire": quick("insert-get"),
    "hantab_inline:hantab_inline_get:load-value:acquire": quick("get-reuse"),
    "hantab_inline:hantab_inline_next:load-state:acquire": Scenario("walk-reuse"),
    "hantab_inline:hantab_inline_next:load-value:acquire": Scenario("walk-reuse"),
    "directory:double_array:store-entries:release": quick("get-grow-exported"),
    "directory:set_entry:store-entries:release": Scenario("get-regrow-exported"),
    "directory:set_entry:store-first_page:release": Scenario("get-regrow"),
    "directory:directory_raise_limit:store-limit:release": Scenario("get-grow-exported"),
    "directory:directory_raise_limit:store-inline_limit:release": Scenario("get-grow"),
    "directory:directory_raise_limit:store-first_page_limit:release": Scenario("get-first-page"),
    "directory:directory_limit:load-limit:acquire": Scenario("get-grow-exported"),
    "directory:view_up_to:load-entries:acquire": Scenario("get-grow-exported"),
    "directory:view_slot:load-entries:acquire": Scenario("get-regrow-exported"),
    "dead_queue:dead_queue_gather:swap-dead:acquire": Scenario("collect-remove"),
    "dead_queue:take_dead:swap-dead:acquire": Scenario("row-joined-get"),
    "dead_queue:take_dead:swap-dead:release": Scenario("row-restacked"),
    "dispose:push_dead:add-dead:acquire": Scenario("row-restacked"),
    "dispose:push_dead:add-dead:release": Scenario("row-joined-get"),
    "dispose:push_dead:cas-dead:release": quick("collect-remove"),
    "grow:growth_unlock:store-finished:release": Scenario("grow-reserve"),
    "grow:grow_is_finished:load-finished:acquire": Scenario("grow-reserve"),
    "old_value:old_value_add:cas-fresh:release": Scenario("replace-collect"),
    "old_value:old_value_gather:swap-fresh:acquire": Scenario("replace-collect"),
    "os:mutex_init:store-era:release": FORK,
    "os:renewed:load-era:acquire": FORK,
    "rcu:rcu_leave_slowly:add-late_sections:release": Scenario("exiting-get-take"),
    "rcu:rcu_wait_for_readers:load-late_sections:acquire": Scenario("exiting-get-take"),
    "reclaimer:ring_bell:add-bell:release": BELL,
    "reclaimer:reclaimer_call:swap-is_calling:acquire": Scenario("lost-wakeup-after-collect"),
    "reclaimer:reclaimer_call:swap-is_calling:release": Scenario("lost-wakeup-after-collect"),
    "reclaimer:reclaimer_call:cas-callers:release": Scenario("lost-wakeup"),
    "reclaimer:answer_calls:swap-callers:acquire": Scenario("lost-wakeup"),
    "reclaimer:answer_calls:swap-is_calling:acquire": Scenario("lost-wakeup-after-collect"),
    "reclaimer:answer_calls:swap-is_calling:release": Scenario("lost-wakeup-after-collect"),
    "reclaimer:serve:load-bell:acquire": BELL,
    "slot:slot_state:load-state:acquire": Scenario("insert-get-exported"),
    "slot:slot_value:load-value:acquire": Scenario("get-reuse-exported"),
    "slot:slot_set_value:store-value:release": quick("get-reuse"),
    "slot:slot_fill:store-state:release": quick("insert-get"),
    "slot:slot_vacate:store-state:release": Scenario("retire-shrink-collect"),
    "slot:slot_publish:cas-state:release": Scenario("publish-get"),
    "slot:slot_hold:cas-state:acquire": quick("insert-acquire"),
    "slot:slot_let_go:cas-state:acquire": WAITER,
    "slot:slot_let_go:cas-state:release": quick("acquire-detach-general"),
    "slot:slot_kill:cas-state:acquire": Scenario("insert-remove"),
    "slot:slot_kill:cas-state:release": Scenario("removes-in-order-general"),
    "slot:slot_try_kill_idle:cas-state:acquire": quick("insert-remove-express"),
    "slot:slot_try_kill_idle:cas-state:release": Scenario("removes-in-order"),
    "slot:slot_try_hold_plain:cas-state:acquire": quick("insert-acquire-express"),
    "slot:slot_try_let_go_plain:cas-state:release": Scenario("acquire-detach"),
    "slot:slot_seize:cas-state:acquire": Scenario("acquire-detach"),
    "slot:slot_own:cas-state:acquire": Scenario("insert-own"),
    "slot:slot_swap_value:swap-value:release": Scenario("replace-get"),
    "slot:slot_await_unlock:cas-state:release": WAITER,
    "stack:stack_head:load-head:acquire": quick("push-pop"),
    "stack:stack_push:cas-head:release": quick("push-pop"),
    "stack:stack_try_pop:cas-head:release": Scenario("full-moving-slot"),
    "stack:stack_pop_all:cas-head:acquire": Scenario("push-shrink"),
    "stack:stack_pop_all:cas-head:release": Scenario("insert-at-limit-shrink"),
    "stripe:stripes_allocate:store-count:release": Scenario("grow-grow-first-page"),
    "stripe:tally_sum:load-own_counts:acquire": Scenario("full-during-collect"),
    "stripe:tally_sum:load-guest_counts:acquire": Scenario("full-during-guest-collect"),
    "stripe:stripes_count:load-count:acquire": Scenario("grow-grow-first-page"),
    "stripe:tally_add:add-guest_counts:release": Scenario("full-during-guest-collect"),
    "stripe:tally_add:store-own:release": Scenario("full-during-collect"),
    "thread:give_number_back:store-taken:release": Scenario("thread-number-handover"),
    "thread:claim_number:swap-taken:acquire": Scenario("thread-number-handover"),
    "thread:claim_number:store-taken:release":
        Survives("pthread_setspecific failing: the number passes on its last holder's counts"),
}


def no_grace(file: str, function: str) -> Edit:
    return Edit(file, function, "rcu_wait_for_readers();", ";")


def never(file: str, function: str, condition: str) -> Edit:
    return Edit(file, function, condition, "false")


def always(file: str, function: str, condition: str) -> Edit:
    return Edit(file, function, condition, "true")


FAULTS: dict[str, tuple[Edit, Check]] = {
    "no-aba-tag": (
        Edit("src/stack.h", "stack_try_pop", "head_tag(head) + 1", "head_tag(head)"),
        quick("pop-aba")),
    "no-second-look": (
        always("src/slot.h", "slot_resolve", "state_is_live(slot_peek(slot), stamp)"),
        quick("get-reuse-exported")),
    "no-second-look-inline": (
        never("include/hantab_inline.h", "hantab_inline_get",
              "__atomic_load_n(&slot->state, __ATOMIC_RELAXED) != state"),
        quick("get-reuse")),
    "no-grace-in-collect": (
        Edit("src/reclaim.c", "reclaim_all", "rcu_wait_for_readers();\n\t/*", "/*"),
        quick("get-collect")),
    "no-second-gather": (
        never("src/reclaim.c", "reclaim_all", "reclaim_gather(table).any"),
        quick("collect-unstacked-row")),
    "no-grace-after-second-gather": (
        Edit("src/reclaim.c", "reclaim_all", ".any)", ".any && false)"),
        Scenario("collect-late-remove-get")),
    "no-grace-on-thread": (
        no_grace("src/reclaimer.c", "wait_for_next_round"),
        quick("thread-get")),
    "no-grace-in-take": (no_grace("src/remove.c", "take"), quick("get-take")),
    "no-grace-in-shrink": (no_grace("src/shrink.c", "hantab_shrink"), quick("walk-shrink")),
    "no-grace-in-destroy": (
        no_grace("src/destroy.c", "destroy_values"),
        quick("destroy-release-tail")),
    "no-generation-floor": (
        Edit("src/directory.c", "directory_restore_page", "ages_restore(", "(void)("),
        quick("floor-survives-regrow")),
    "floor-from-youngest-slot": (
        Edit("src/ages.c", "ages_record", ".floor = oldest", ".floor = youngest"),
        Scenario("floor-survives-regrow")),
    "single-pass-before-full": (
        never("src/claim.c", "confirm_full",
              "second.any_usable || second.any_resting || second.pops != first->pops"),
        quick("full-during-collect")),
    "second-pass-ignores-pops": (
        never("src/claim.c", "confirm_full", "second.pops != first->pops"),
        quick("full-during-turnover")),
    "collect-can-be-cancelled": (
        Edit("src/collect.c", "hantab_collect", "os_defer_cancel()", "0"),
        Scenario("cancel-in-collect")),
    "unlock-wakes-nobody": (
        Edit("src/modify.c", "unlock_entry", "os_wake(bell);", ""),
        Scenario("modify-sleeper")),
    "old-value-ignores-references": (
        never("src/old_value.c", "sort_out", "may_be_held(table, list)"),
        Scenario("replace-release-collect")),

    "express-null-table": (
        never("src/remove.c", "hantab_remove", "!table"),
        Suite("bad_input")),
    "express-in-debug-mode": (
        Edit("src/create.c", "apply_options", "is_express = !debugging(table)", "is_express = 1"),
        Suite("debug")),
    "express-with-wrapping": (
        always("src/create.c", "apply_options", "!table->takes_turns"),
        Suite("layouts")),
    "express-for-guests": (
        Edit("src/express.h", "express_seat", "this_thread()->number",
             "this_thread()->number % 2"),
        Scenario("guest-push-pop")),
    "express-returns-to-busy-lender": (
        Edit("src/express.h", "express_pop", "return POP_CONTENDED;",
             "lender &= ~LENDER_IS_BUSY;"),
        Suite("borrowing")),
    "express-stays-on-the-reserve": (
        never("src/express.h", "express_pop", "lender >= stripes_count(&table->stripes)"),
        Suite("borrowing")),
    "shrink-reserves-freed-slots": (
        Edit("src/shrink.c", "mark_free_slots", "MARK_USABLE", "MARK_RESERVED"),
        Suite("borrowing")),
    "whole-step-for-one-thread": (
        Edit("src/grow.c", "add_step", "min_u64(step, LARGEST_BATCH)", "step"),
        Suite("borrowing")),
    "express-ignores-lost-pop": (
        Edit("src/express.h", "express_claim", "== POP_DONE", "!= POP_EMPTY"),
        quick("pop-aba-express")),
    "express-pops-outside-section": (
        Edit("src/express.h", "express_claim", "is_done = ",
             "rcu_leave_entered(section); is_done = "),
        Scenario("pop-shrink-express")),
    "express-truncates-stamp": (
        always("src/express.h", "express_locate", "entry->stamp <= UINT32_MAX"),
        Scenario("forged-high-bit")),
    "express-reuses-last-generation": (
        never("src/remove.c", "express_kill",
              "layout_is_last(&table->layout, (uint32_t)entry->stamp)"),
        Scenario("retire-last-slot")),
    "express-kills-held-entry": (
        Edit("src/slot.h", "slot_try_kill_idle", "slot_peek(slot) == idle",
             "state_is_live(idle = slot_peek(slot), stamp)"),
        quick("acquire-remove-express")),
    "express-frees-under-readers": (
        never("src/remove.c", "hantab_remove", "table->defers_reuse"),
        Scenario("get-collect")),
    "express-calls-no-reclaimer": (
        Edit("src/remove.c", "call_reclaimer", "reclaimer_call(table);", ""),
        Scenario("lost-wakeup")),
    "express-releases-dead-entry": (
        Edit("src/slot.h", "slot_try_let_go_plain", "(state, stamp, 1)",
             "(state_with_phase(state, PHASE_LIVE), stamp, 1)"),
        Scenario("remove-last-release-express")),
    "express-releases-no-reference": (
        Edit("src/slot.h", "slot_try_let_go_plain", "stamp, 1)", "stamp, 0)"),
        Suite("references")),
    "express-overflows-references": (
        Edit("src/slot.h", "state_is_plain", "< STATE_REFERENCES", "<= STATE_REFERENCES"),
        Scenario("ref-saturation")),
    "express-releases-replaced-entry": (
        Edit("src/slot.h", "state_is_plain", "~STATE_OWNED", "~(STATE_OWNED | STATE_REPLACED)"),
        Scenario("lost-wakeup-replace")),
}
