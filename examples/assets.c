/*
 * A texture cache. A request gives a handle at once, and the scene draws a placeholder until the
 * loader thread publishes the texture. A reload puts a new texture behind the same handle. Only the
 * render thread may touch the GPU, so destructors run there, a few in each frame.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <hantab.h>

#include "require.h"

enum {
	MAX_ASSETS = 8,
	LAST_VERSION = 5,
	DESTRUCTORS_PER_FRAME = 2,
	MAX_FRAMES = 60000
};

struct texture {
	int version;
	bool uploaded; /* the render thread's */
};

HANTAB_TYPED(texture, struct texture);

static texture_table textures;

static struct asset {
	const char *name;
	texture_handle handle;
	texture_ref loading; /* the loader's */
} assets[MAX_ASSETS];
static int asset_count;

static _Thread_local bool on_render_thread;
static int on_gpu;
static atomic_int in_memory;

static struct texture *read_texture(int version)
{
	struct texture *texture = malloc(sizeof *texture);

	require(texture, "out of memory");
	usleep(2000); /* stands for the disk */
	*texture = (struct texture){ .version = version };
	in_memory++;
	return texture;
}

static void free_texture(struct texture *texture)
{
	free(texture);
	in_memory--;
}

static void destroy_texture(void *value, hantab_handle handle, void *context)
{
	struct texture *texture = value;

	(void)handle;
	(void)context;
	require(on_render_thread, "a destructor ran on another thread");
	if (texture->uploaded)
		on_gpu--;
	free_texture(texture);
}

static texture_handle request(const char *name)
{
	struct asset *asset;

	for (int i = 0; i < asset_count; i++)
		if (!strcmp(assets[i].name, name))
			return assets[i].handle;
	require(asset_count < MAX_ASSETS, "too many assets");
	asset = &assets[asset_count++];
	check(texture_prepare(textures, &asset->loading));
	asset->name = name;
	asset->handle = asset->loading.handle;
	return asset->handle;
}

/* In both of these, an asset that was removed meanwhile leaves the texture with the loader. */
static void load(struct asset *asset)
{
	struct texture *texture = read_texture(1);

	if (texture_publish(&asset->loading, texture) != HANTAB_OK) {
		texture_release(&asset->loading);
		free_texture(texture);
	}
}

static void reload(const struct asset *asset, int version)
{
	struct texture *texture = read_texture(version);

	if (texture_replace(textures, asset->handle, texture) != HANTAB_OK)
		free_texture(texture);
}

/* Loads what was requested, then acts as if an artist kept saving the files. */
static void *run_loader(void *unused)
{
	for (int i = 0; i < asset_count; i++)
		load(&assets[i]);
	for (int version = 2; version <= LAST_VERSION; version++)
		for (int i = 0; i < asset_count; i++)
			reload(&assets[i], version);
	return unused;
}

/* Inside a section. Returns the version that it drew, or 0 for the placeholder. */
static int draw(texture_handle handle)
{
	struct texture *texture = texture_get(textures, handle);

	if (!texture)
		return 0;
	if (!texture->uploaded) {
		texture->uploaded = true;
		on_gpu++;
	}
	return texture->version;
}

/* Returns the oldest version on the screen. */
static int render_frame(texture_handle ground, texture_handle wall)
{
	hantab_read_lock();
	int ground_version = draw(ground);
	int wall_version = draw(wall);
	hantab_read_unlock();

	texture_poll(textures, DESTRUCTORS_PER_FRAME);
	usleep(1000); /* stands for the display */
	return ground_version < wall_version ? ground_version : wall_version;
}

int main(void)
{
	hantab_options options = { .destructor = destroy_texture, .flags = HANTAB_MANUAL_COLLECT };
	pthread_t loader;
	int frames = 1;

	on_render_thread = true;
	check(texture_create(&options, &textures));

	texture_handle grass = request("grass");
	texture_handle cloud = request("cloud");
	texture_handle brick = request("brick");

	require(request("grass").raw == grass.raw, "the cache missed");
	require(render_frame(grass, brick) == 0, "drew a texture before it was loaded");
	check(texture_remove(textures, cloud)); /* no longer wanted: cancels the load */

	/* Until the last versions are on the screen, and the frames have destroyed all others. */
	require(!pthread_create(&loader, NULL, run_loader, NULL), "no thread");
	while (render_frame(grass, brick) < LAST_VERSION || in_memory > 2)
		require(++frames < MAX_FRAMES, "the reloads never settled");
	pthread_join(loader, NULL);
	require(on_gpu == 2, "an old version is still on the GPU");
	require(!texture_contains(textures, cloud), "a cancelled load appeared");

	check(texture_destroy(textures));
	require(on_gpu == 0 && in_memory == 0, "a texture leaked");
	printf("2 textures loaded late and reloaded %d times in %d frames; 1 load cancelled\n",
	       LAST_VERSION - 1, frames);
	return EXIT_SUCCESS;
}
