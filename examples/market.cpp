/*
 * A game's market, in C++. Traders on several threads pay each other by handle, while players log
 * off. A player's gold goes to the bank in its destructor, so none is ever lost.
 */
#include <atomic>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <hantab.hpp>

namespace ht = hantabxx;

namespace
{
constexpr int player_count = 100;
constexpr int starting_gold = 50;

std::atomic<int> bank;

struct player {
	explicit player(std::string given_name) : name(std::move(given_name))
	{
	}

	player(const player &) = delete;

	/* Runs once no thread can reach the player, so it needs no lock. */
	~player()
	{
		bank += gold;
	}

	const std::string name;	  /* never changes, so any reader may use it */
	int gold = starting_gold; /* only inside modify */
};

using roster = std::vector<ht::handle<player>>;

/* The roster is out of date as soon as somebody leaves. A trade with them just fails. */
void trade(ht::table<player> &players, const roster &known, unsigned seed)
{
	std::minstd_rand random(seed);

	for (int i = 0; i < 20000; i++) {
		ht::handle<player> buyer = known[random() % known.size()];
		ht::handle<player> seller = known[random() % known.size()];

		if (buyer == seller)
			continue;
		players.modify(buyer, seller, [](player &from, player &to) {
			int price = from.gold / 10;

			from.gold -= price;
			to.gold += price;
		});
	}
}

int count_online(const ht::table<player> &players, const roster &known)
{
	ht::section section;
	int online = 0;

	for (ht::handle<player> each : known)
		online += players.get(section, each) != nullptr;
	return online;
}

/* It reads without the locks, so nobody may be trading. */
int count_gold(const ht::table<player> &players)
{
	ht::section section;
	int gold = 0;

	for (auto [handle, each] : players.entries(section))
		gold += each.gold;
	return gold;
}

bool run()
{
	ht::table<player> players;
	std::vector<std::thread> traders;
	roster known(player_count);

	for (int i = 0; i < player_count; i++)
		known[i] = players.emplace("player " + std::to_string(i));
	for (unsigned seed = 1; seed <= 3; seed++)
		traders.emplace_back(trade, std::ref(players), std::cref(known), seed);

	/* A reference keeps a player who has left, for as long as a farewell takes. */
	ht::ref<const player> leaver = players.acquire(known[0]);

	for (int i = 0; i < player_count; i += 2)
		players.remove(known[i]);
	std::cout << "Goodbye, " << leaver->name << '\n';
	leaver.reset();

	for (std::thread &trader : traders)
		trader.join();
	players.wait_all();

	int online = count_online(players, known);
	int in_purses = count_gold(players);

	std::cout << online << " players have " << in_purses << " gold, and the bank " << bank
		  << '\n';
	return online == player_count / 2 && in_purses + bank == player_count * starting_gold;
}
} // namespace

int main()
{
	try {
		return run() ? 0 : 1;
	} catch (const std::exception &failure) {
		std::cerr << failure.what() << '\n';
		return 1;
	}
}
