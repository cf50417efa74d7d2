/* What the C tests share. Each test_*.c is a program that tests/engine/test_c.py runs under the sanitizers.
 */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sphinx.h"

#define CHECK(condition)                                                                                     \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                          \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

#define CLASSIC_BOARD_LINE                                                                                   \
    "board gate 77 die 1,2,3,4,snakes,snakes cards 3:red,10:orange,14:yellow,20:green,26:blue,30:purple,"    \
    "35:yellow,41:blue,48:red,54:orange,65:purple,69:green mummies 8,16,24,38,50,60 doors "                  \
    "5:36,11:40,18:45,22:49,28:53,33:56,43:64,47:66,51:68,58:73,62:75\n"

static inline void classic_board(sphinx_board *board) {
    sphinx_game game;
    memset(&game, 0, sizeof game);
    sphinx_game_read(&game, CLASSIC_BOARD_LINE);
    *board = game.board;
}

static inline int random_square(const sphinx_board *board, sphinx_random *random) {
    return (int)sphinx_random_below(random, (uint32_t)board->gate);
}

/* A board with a card of every colour, and more cards, mummy hands and doors at random. `gate` is at
 * least 12. */
static inline void random_board(sphinx_board *board, sphinx_random *random, int gate) {
    uint8_t faces[3] = {(uint8_t)(1 + sphinx_random_below(random, 12)), 2, SPHINX_SNAKES};
    CHECK(sphinx_board_init(board, gate, faces, 1 + (int)sphinx_random_below(random, 3)));
    for (int colour = 0; colour < SPHINX_COLOURS;)
        colour += sphinx_board_add_card(board, random_square(board, random), colour);
    for (int i = 0; i < gate / 10; i++) {
        sphinx_board_add_card(board, random_square(board, random), i % SPHINX_COLOURS);
        sphinx_board_add_mummy(board, random_square(board, random));
        int square = random_square(board, random);
        sphinx_board_add_door(board, square, random_square(board, random));
    }
}

#endif
