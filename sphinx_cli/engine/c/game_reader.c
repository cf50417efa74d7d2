/* Follows a game from the referee's lines. protocol/README.md defines them. */
#include <stdlib.h>

#include "steps.h"
#include "text.h"

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static bool is_word(const char *text, const char *word) {
    return starts_with(text, word) && strcspn(text, " \t\r\n") == strlen(word);
}

static const char *next_word(const char *text) {
    text += strcspn(text, " \t\r\n");
    return text + strspn(text, " \t\r\n");
}

/* Returns the value of a key in a line of pairs, or "-" if the key is missing. */
static const char *value_of(const char *line, const char *key) {
    for (const char *word = next_word(line); *word; word = next_word(next_word(word)))
        if (is_word(word, key)) return next_word(word);
    return "-";
}

/* Returns the first item of a list, or NULL if the list is empty. */
static const char *first_item(const char *list) { return is_word(list, "-") ? NULL : list; }

/* Returns what follows the next separator within an item of a list, or NULL. */
static const char *after(const char *text, char separator) {
    while (*text && *text != separator && !strchr(", \t\r\n", *text)) text++;
    return *text == separator ? text + 1 : NULL;
}

/* Returns a number from 0 to 2^31 - 1, or SPHINX_NONE. */
static int number_at(const char *text) {
    if (!text || *text < '0' || *text > '9') return SPHINX_NONE;
    long long number = strtoll(text, NULL, 10);
    return number > INT32_MAX ? SPHINX_NONE : (int)number;
}

static int colour_at(const char *text) {
    for (int colour = 0; text && colour < SPHINX_COLOURS; colour++)
        if (starts_with(text, sphinx_colour_names[colour])) return colour;
    return SPHINX_UNKNOWN;
}

static void read_new_game(sphinx_game *game, const char *line) {
    memset(game, 0, sizeof *game);
    sphinx_state_init(&game->state, number_at(value_of(line, "players")), NULL,
                      number_at(value_of(line, "rounds")));
    sphinx_arrangements_init(&game->possible);
    game->seat = number_at(value_of(line, "seat")) - 1;
}

static void read_board(sphinx_board *board, const char *line) {
    uint8_t faces[SPHINX_MAX_FACES];
    int count = 0;
    const char *item;
    for (item = first_item(value_of(line, "die")); item && count < SPHINX_MAX_FACES; item = after(item, ','))
        faces[count++] = (uint8_t)(starts_with(item, "snakes") ? SPHINX_SNAKES : number_at(item));
    if (!sphinx_board_init(board, number_at(value_of(line, "gate")), faces, count)) return;
    for (item = first_item(value_of(line, "cards")); item; item = after(item, ','))
        sphinx_board_add_card(board, number_at(item), colour_at(after(item, ':')));
    for (item = first_item(value_of(line, "mummies")); item; item = after(item, ','))
        sphinx_board_add_mummy(board, number_at(item));
    for (item = first_item(value_of(line, "doors")); item; item = after(item, ','))
        sphinx_board_add_door(board, number_at(item), number_at(after(item, ':')));
}

/* The `view` line gives all but who has seen what, so only that is followed here. */
static void read_play(sphinx_game *game, const char *line) {
    int seat = number_at(next_word(line)) - 1;
    sphinx_action action = sphinx_action_parse(next_word(next_word(line)));
    if (seat < 0 || seat >= game->state.players || action == SPHINX_NONE) return;
    int kind = sphinx_action_kind(action);
    if (kind == SPHINX_PEEK) game->state.looked[seat] |= (uint8_t)(1 << (action - kind));
    if (kind == SPHINX_GUESS) game->state.looked[seat] |= GUARD_SLOTS;
    if (kind == SPHINX_SWAP) step_swap(&game->state, action - kind);
    sphinx_arrangements_follow(&game->possible, action);
}

static void read_dice(sphinx_state *state, const char *list) {
    int count = 0;
    for (const char *item = first_item(list); item && count < 3; item = after(item, ',')) {
        if (starts_with(item, "snakes")) {
            state->must_swap = true;
            continue;
        }
        int place = count++, die = number_at(item);
        for (; place > 0 && state->dice[place - 1] > die; place--)
            state->dice[place] = state->dice[place - 1];
        state->dice[place] = (uint8_t)die;
    }
}

static uint8_t hand_at(const char *text) {
    unsigned hand = 0;
    for (; text; text = after(text, '+')) hand |= 1u << colour_at(text);
    return hand % SPHINX_HANDS;
}

static void read_view(sphinx_game *game, const char *line) {
    sphinx_state *state = &game->state;
    step_end_turn(state);
    state->seat = (uint8_t)game->seat;
    state->round = number_at(value_of(line, "round"));
    state->to = (int16_t)number_at(value_of(line, "to"));
    state->peeked = is_word(value_of(line, "peeked"), "yes");
    read_dice(state, value_of(line, "dice"));
    const char *item = value_of(line, "at");
    for (int seat = 0; item && seat < state->players; seat++, item = after(item, ','))
        state->at[seat] = (int16_t)number_at(item);
    item = value_of(line, "hands");
    for (int seat = 0; item && seat < state->players; seat++, item = after(item, ','))
        state->hands[seat] = hand_at(item);
    item = value_of(line, "known");
    for (int slot = 0; item && slot < SPHINX_SLOTS; slot++, item = after(item, ','))
        state->sphinxes[slot] = (uint8_t)colour_at(item);
    for (item = first_item(value_of(line, "robbed")); item; item = after(item, ',')) {
        int seat = number_at(item) - 1;
        if (seat >= 0 && seat < state->players) state->robbed |= (uint8_t)(1 << seat);
    }
}

/* The protocol names the legal actions, not the phase. */
static bool read_go(sphinx_game *game, const char *line) {
    sphinx_action first = sphinx_action_parse(value_of(line, "legal"));
    switch (sphinx_action_kind(first)) {
    case SPHINX_STEAL: game->state.phase = SPHINX_PHASE_STEAL; break;
    case SPHINX_TAKE: game->state.phase = SPHINX_PHASE_TAKE; break;
    case SPHINX_PEEK: game->state.phase = SPHINX_PHASE_PEEK; break;
    case SPHINX_GUESS: game->state.phase = SPHINX_PHASE_GUESS; break;
    default: game->state.phase = SPHINX_PHASE_MOVE;
    }
    return first != SPHINX_NONE && sphinx_state_is_valid(&game->board, &game->state);
}

bool sphinx_game_read(sphinx_game *game, const char *line) {
    if (is_word(line, "newgame"))
        read_new_game(game, line);
    else if (is_word(line, "board"))
        read_board(&game->board, line);
    else if (is_word(line, "play"))
        read_play(game, line);
    else if (is_word(line, "view"))
        read_view(game, line);
    else if (is_word(line, "go"))
        return read_go(game, line);
    return false;
}
