/* Building a board. */
#include <string.h>

#include "sphinx.h"

static bool is_free(const sphinx_board *board, int square) {
    return square > 0 && square < board->gate && !board->card[square] && !board->mummy[square] &&
           !board->door[square];
}

bool sphinx_board_init(sphinx_board *board, int gate, const uint8_t *faces, int face_count) {
    if (gate < 1 || gate > SPHINX_MAX_GATE || face_count < 1 || face_count > SPHINX_MAX_FACES) return false;
    for (int i = 0; i < face_count; i++)
        if (faces[i] > SPHINX_MAX_DIE) return false;
    memset(board, 0, sizeof *board);
    board->gate = gate;
    board->face_count = face_count;
    memcpy(board->faces, faces, (size_t)face_count);
    return true;
}

bool sphinx_board_add_card(sphinx_board *board, int square, int colour) {
    if (!is_free(board, square) || colour < 0 || colour >= SPHINX_COLOURS) return false;
    board->card[square] = (uint8_t)(1 << colour);
    for (int before = 0; before < square; before++) board->cards_ahead[before] |= board->card[square];
    return true;
}

bool sphinx_board_add_mummy(sphinx_board *board, int square) {
    if (!is_free(board, square)) return false;
    board->mummy[square] = true;
    return true;
}

bool sphinx_board_add_door(sphinx_board *board, int square, int other_side) {
    if (square == other_side || !is_free(board, square) || !is_free(board, other_side)) return false;
    board->door[square] = (int16_t)other_side;
    board->door[other_side] = (int16_t)square;
    return true;
}
