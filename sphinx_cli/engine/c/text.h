/* What the readers and writers of protocol text share. */
#ifndef SPHINX_TEXT_H
#define SPHINX_TEXT_H

#include "sphinx.h"

extern const char *const sphinx_colour_names[SPHINX_COLOURS];

#endif
