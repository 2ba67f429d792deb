/*
 * What wrong_handles.c and wrong_pointers.c use. They are valid C and C++ as they stand. With
 * -DMISTAKES each PICK takes its second, wrong, form, and compile.sh expects an error on its line.
 */
#ifndef TESTS_TYPED_MISTAKES_H
#define TESTS_TYPED_MISTAKES_H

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

#endif
