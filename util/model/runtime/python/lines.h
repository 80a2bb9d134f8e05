/* The tables that give the line of each instruction. Their form changed with 3.10 and 3.11. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct python_line {
	u32 end;  /* of the instructions, in bytes, that follow the previous entry's */
	u32 line; /* 0 if they have none */
};

typedef VEC(struct python_line) python_lines;

/* Appends what the table says. Unless it @is_whole, what lies beyond its bytes has no line. */
void python_lines__decode(python_lines *lines, unsigned int minor_version, s32 first_line,
			  struct cursor table, bool is_whole);
/* 0 if it has none. */
u32 python_lines__find(const python_lines *lines, u32 instruction);
