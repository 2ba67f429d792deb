/* Tables and handles are structs, so no compiler accepts the wrong one. */
#include "mistakes.h"

void tables_and_handles(void)
{
	texture_count(PICK(textures, sounds));
	texture_count(PICK(textures, textures.raw));
	texture_get(textures, PICK(a_texture, a_sound));
	texture_get(textures, PICK(a_texture, a_texture.raw));
	texture_remove(textures, PICK(a_texture, a_point));
	hantab_remove(textures.raw, PICK(a_texture.raw, a_texture));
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
	texture_set_latest(textures, PICK(a_texture, a_texture.raw), 0);
	texture_start_issuing(PICK(textures, sounds));
	PICK(a_texture, a_sound) = texture_latest(textures, 0);
	texture_tag(textures, PICK(a_texture, a_sound));
}
