/*
 * A client that keeps its copy of a server's units under the server's own handles. The network
 * between them loses some messages and delivers others late. The client never shows a unit under
 * the wrong handle or brings a dead one back, and one reliable snapshot at the end makes it exact.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <hantab.h>

#include "require.h"

enum {
	MOST_UNITS = 32,
	EVENTS = 3000,
	FIRST_GENERATION = 1 /* the two sides agree on this, and on the layout */
};

struct unit {
	uint64_t serial;
};

struct message {
	enum {
		SPAWN,
		DESPAWN
	} kind;
	hantab_handle handle;
	struct unit unit;
};

static int sockets[2]; /* the server's, and the client's */

/* ---- The server ---- */

static hantab *units;
static hantab_handle handle_of_serial[EVENTS]; /* only for checking the client */

static unsigned random_below(unsigned limit)
{
	static unsigned seed = 1;

	return (unsigned)rand_r(&seed) % limit;
}

static void send_reliably(struct message message)
{
	check_call((int)write(sockets[0], &message, sizeof message), "write");
}

/* One message in ten is lost, and another waits until the next that has to wait. */
static void send_unreliably(struct message message)
{
	static struct message delayed;
	unsigned fate = random_below(10);

	if (fate == 1) {
		if (delayed.handle)
			send_reliably(delayed);
		delayed = message;
	} else if (fate != 0) {
		send_reliably(message);
	}
}

static void send_snapshot(void)
{
	for (uint64_t index = 0; index < hantab_stat(units, HANTAB_STAT_INDEX_LIMIT); index++) {
		struct message message = { SPAWN, hantab_latest(units, index), { 0 } };

		if (hantab_copy_out(units, message.handle, &message.unit, sizeof message.unit) !=
		    HANTAB_OK)
			message.kind = DESPAWN;
		if (message.handle != HANTAB_NONE)
			send_reliably(message);
	}
}

static void *serve(void *unused)
{
	for (uint64_t serial = 0; serial < EVENTS; serial++) {
		struct message message = { DESPAWN,
					   hantab_at(units, random_below(MOST_UNITS)),
					   { serial } };

		if (message.handle != HANTAB_NONE) {
			check(hantab_take(units, message.handle, &message.unit,
					  sizeof message.unit));
		} else {
			message.kind = SPAWN;
			check(hantab_insert_copy(units, &message.unit, sizeof message.unit,
						 &message.handle));
			handle_of_serial[serial] = message.handle;
		}
		send_unreliably(message);
	}
	send_snapshot();
	check_call(close(sockets[0]), "close");
	return unused;
}

/* ---- The client ---- */

static hantab *mirror;
static int outdated, displaced;

static void apply(const struct message *message)
{
	uint32_t index = hantab_index(mirror, message->handle);
	hantab_handle occupant = hantab_at(mirror, index);
	hantab_status status;

	if (message->kind == DESPAWN) {
		/* Its spawn may be yet to come, so the slot must learn of the handle either way. */
		hantab_remove(mirror, message->handle);
		status = hantab_set_latest(mirror, message->handle, HANTAB_FOREVER);
	} else if (hantab_latest(mirror, index) == message->handle) {
		/* It is here already, or has despawned. An insert would undo that. */
		status = HANTAB_ESTALE;
	} else {
		/* If the slot's last despawn was lost, this removes that unit. */
		status = hantab_insert_at(mirror, message->handle, &message->unit,
					  sizeof message->unit, HANTAB_FOREVER);
		displaced += status == HANTAB_OK && occupant != HANTAB_NONE;
	}
	if (status == HANTAB_ESTALE)
		outdated++;
	else
		check(status); /* EUNKNOWN is for a handle that the server cannot have issued */
}

/* As a frame would draw them. */
static void check_units(void)
{
	static bool has_gone[EVENTS];
	static uint64_t shown[MOST_UNITS];
	static size_t count;

	for (size_t i = 0; i < count; i++)
		has_gone[shown[i]] = !hantab_contains(mirror, handle_of_serial[shown[i]]);
	count = 0;
	hantab_read_lock();
	for (hantab_scan scan = { 0 }; hantab_scan_next(mirror, &scan);) {
		uint64_t serial = ((const struct unit *)scan.value)->serial;

		require(handle_of_serial[serial] == scan.handle, "a unit has the wrong handle");
		require(!has_gone[serial], "a unit came back to life");
		shown[count++] = serial;
	}
	hantab_read_unlock();
}

int main(void)
{
	hantab_options options = { .value_size = sizeof(struct unit),
				   .max_capacity = MOST_UNITS,
				   .first_generation = FIRST_GENERATION };
	struct message message;
	pthread_t server;

	check(hantab_create(&options, &units));
	options.flags = HANTAB_CHOSEN_HANDLES;
	check(hantab_create(&options, &mirror));
	check_call(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "socketpair");
	require(pthread_create(&server, NULL, serve, NULL) == 0, "cannot start the server");

	while (check_call((int)read(sockets[1], &message, sizeof message), "read") > 0) {
		apply(&message);
		check_units();
	}
	pthread_join(server, NULL);
	for (uint64_t index = 0; index < MOST_UNITS; index++)
		require(hantab_at(mirror, index) == hantab_at(units, index), "the mirror is wrong");
	require(outdated > 0 && displaced > 0, "the network was too good");

	printf("%d messages were out of date, and %d units outlasted a lost despawn\n", outdated,
	       displaced);
	check(hantab_destroy(mirror));
	check(hantab_destroy(units));
	return EXIT_SUCCESS;
}
