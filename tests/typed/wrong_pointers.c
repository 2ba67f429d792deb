/* Pointers to the wrong type, for which a C compiler may only warn. */
#include "mistakes.h"

void pointers_to_tables_and_handles(void)
{
	texture_create(NULL, PICK(&textures, &sounds));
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
	texture_replace_if(textures, a_texture, PICK(image, noise), image);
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

void values_at_chosen_handles(void)
{
	texture_insert_at(textures, a_texture, PICK(image, &image), 0);
	point_insert_at(points, a_point, PICK(&corner, &extent), 0);
	texture_prepare_at(textures, a_texture, PICK(&texture_hold, &sound_hold), 0);
}

void several_at_once(void)
{
	texture_modify_many(textures, PICK(&a_texture, &a_sound), 1, paint_all, NULL);
	texture_modify_many(textures, &a_texture, 1, PICK(paint_all, play_all), NULL);
}
