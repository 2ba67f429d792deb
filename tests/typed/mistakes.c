/*
 * Valid C and C++ as it stands. With -DMISTAKES each PICK takes its second, wrong, form, and
 * compile.sh expects an error on each such line.
 */
#include <hantab.h>

#ifdef MISTAKES
#define PICK(right, wrong) wrong
#else
#define PICK(right, wrong) right
#endif

struct texture;
struct sound;
struct point {
	int x, y;
};
struct size {
	int width, height;
};

HANTAB_TYPED(texture, struct texture);
HANTAB_TYPED(sound, struct sound);
HANTAB_TYPED(label, const char);
HANTAB_TYPED(token, void);
HANTAB_TYPED_VALUES(point, struct point);
HANTAB_TYPED_VALUES(size, struct size);
HANTAB_TYPED_VALUES(number, double);

texture_table textures;
texture_handle a_texture;
texture_ref texture_hold;
texture_key texture_owner;
texture_cursor texture_walk;
struct texture *image;

sound_table sounds;
sound_handle a_sound;
sound_ref sound_hold;
sound_key sound_owner;
sound_cursor sound_walk;
struct sound *noise;

point_table points;
point_handle a_point;
point_key point_owner;
struct point corner;
struct size extent;

void paint(struct texture *texture, void *arg);
void play(struct sound *sound, void *arg);
void paint_all(struct texture *const *all, void *arg);
void play_all(struct sound *const *all, void *arg);

void tables_and_handles(void)
{
	texture_create(NULL, PICK(&textures, &sounds));
	texture_count(PICK(textures, sounds));
	texture_count(PICK(textures, textures.raw));
	texture_get(textures, PICK(a_texture, a_sound));
	texture_get(textures, PICK(a_texture, a_texture.raw));
	texture_remove(textures, PICK(a_texture, a_point));
	hantab_remove(textures.raw, PICK(a_texture.raw, a_texture));
	texture_insert(textures, image, PICK(&a_texture, &a_sound));
	texture_insert_many(textures, &image, 1, PICK(&a_texture, &a_sound));
	texture_get_many(textures, PICK(&a_texture, &a_sound), 1, &image);
	texture_next(textures, PICK(&texture_walk, &sound_walk));
}

void pointers(void)
{
	texture_insert(textures, PICK(image, noise), &a_texture);
	texture_insert(textures, PICK(image, a_texture.raw), &a_texture);
	texture_insert_many(textures, PICK(&image, &noise), 1, &a_texture);
	texture_replace(textures, a_texture, PICK(image, noise));
	texture_take(textures, a_texture, PICK(&image, image));
	texture_get_many(textures, &a_texture, 1, PICK(&image, &noise));
	texture_modify(textures, a_texture, PICK(paint, play), NULL);
	PICK(image, noise) = texture_get(textures, a_texture);
}

void references_and_keys(void)
{
	texture_acquire(textures, a_texture, PICK(&texture_hold, &sound_hold));
	texture_publish(&texture_hold, PICK(image, noise));
	PICK(image, noise) = texture_hold.value;
	texture_release(PICK(&texture_hold, &texture_owner));
	texture_own(textures, a_texture, PICK(&texture_owner, &sound_owner));
	texture_key_remove(PICK(&texture_owner, &texture_hold));
}

void copies(void)
{
	point_insert(points, PICK(&corner, &extent), &a_point);
	point_insert_copy(points, PICK(&corner, &image), &a_point);
	point_insert_many(points, PICK(&corner, &extent), 1, &a_point);
	point_copy_out(points, a_point, PICK(&corner, &extent));
	point_detach(points, a_point, PICK(&corner, &extent));
	point_key_take(&point_owner, PICK(&corner, &extent));
}

void waits(void)
{
	texture_wait(PICK(textures, sounds), a_texture, 0);
	texture_wait(textures, PICK(a_texture, a_sound), 0);
	texture_wait(textures, PICK(a_texture, a_texture.raw), HANTAB_FOREVER);
	point_wait(points, PICK(a_point, a_texture), 0);
	texture_wait_all(PICK(textures, points), HANTAB_FOREVER);
	texture_describe_references(PICK(textures, sounds), NULL, 0);
}

void chosen_handles(void)
{
	texture_insert_at(textures, PICK(a_texture, a_sound), image, 0);
	texture_insert_at(textures, a_texture, PICK(image, &image), 0);
	point_insert_at(points, a_point, PICK(&corner, &extent), 0);
	texture_prepare_at(textures, a_texture, PICK(&texture_hold, &sound_hold), 0);
	texture_set_latest(textures, PICK(a_texture, a_texture.raw), 0);
	texture_start_issuing(PICK(textures, sounds));
	PICK(a_texture, a_sound) = texture_latest(textures, 0);
	texture_tag(textures, PICK(a_texture, a_sound));
}

void several_at_once(void)
{
	texture_modify_many(textures, PICK(&a_texture, &a_sound), 1, paint_all, NULL);
	texture_modify_many(textures, &a_texture, 1, PICK(paint_all, play_all), NULL);
}
