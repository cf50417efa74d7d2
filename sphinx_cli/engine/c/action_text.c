/* Actions as the protocol's words. */
#include <stdio.h>

#include "steps.h"
#include "text.h"

const char *const sphinx_colour_names[SPHINX_COLOURS] = {"red",   "orange", "yellow",
                                                         "green", "blue",   "purple"};
static const char *const slot_names[SPHINX_SLOTS] = {"g1", "g2", "g3", "e1", "e2", "e3"};

static void write_guess(int guess, char *text) {
    uint8_t laid[SPHINX_GUARDS];
    guess_colours(guess, laid);
    if (laid[0] == laid[1] || laid[0] == laid[2] || laid[1] == laid[2]) return;
    snprintf(text, SPHINX_ACTION_TEXT, "guess:%s:%s:%s", sphinx_colour_names[laid[0]],
             sphinx_colour_names[laid[1]], sphinx_colour_names[laid[2]]);
}

const char *sphinx_action_text(sphinx_action action, char *text) {
    const size_t size = SPHINX_ACTION_TEXT;
    int kind = sphinx_action_kind(action), offset = action - kind;
    text[0] = '\0';
    if (action < 0 || action >= SPHINX_ACTIONS || (kind >= SPHINX_FORWARD && offset == 0)) return text;
    switch (kind) {
    case SPHINX_PASS: snprintf(text, size, "pass"); break;
    case SPHINX_SKIP: snprintf(text, size, "skip"); break;
    case SPHINX_SWAP:
        snprintf(text, size, "swap:%s:%s", slot_names[swap_guard(offset)], slot_names[swap_edge(offset)]);
        break;
    case SPHINX_PEEK: snprintf(text, size, "peek:%s", slot_names[offset]); break;
    case SPHINX_TAKE: snprintf(text, size, "take:%s", sphinx_colour_names[offset]); break;
    case SPHINX_STEAL: snprintf(text, size, "steal:%s", sphinx_colour_names[offset]); break;
    case SPHINX_GUESS: write_guess(offset, text); break;
    case SPHINX_FORWARD: snprintf(text, size, "move:+%d", offset); break;
    case SPHINX_BACK: snprintf(text, size, "move:-%d", offset); break;
    default: snprintf(text, size, "enter:%d", offset);
    }
    return text;
}

sphinx_action sphinx_action_parse(const char *word) {
    static const struct {
        const char *prefix;
        int first, last;
    } kinds[] = {
        {"move:+", SPHINX_FORWARD, SPHINX_BACK},  {"move:-", SPHINX_BACK, SPHINX_ENTER},
        {"enter:", SPHINX_ENTER, SPHINX_ACTIONS}, {"guess:", SPHINX_GUESS, SPHINX_FORWARD},
        {"", SPHINX_PASS, SPHINX_GUESS},
    };
    size_t length = strcspn(word, " \t\r\n"), kind = 0;
    while (strncmp(word, kinds[kind].prefix, strlen(kinds[kind].prefix)) != 0) kind++;
    for (int action = kinds[kind].first; action < kinds[kind].last && length; action++) {
        char text[SPHINX_ACTION_TEXT];
        sphinx_action_text((sphinx_action)action, text);
        if (strlen(text) == length && memcmp(text, word, length) == 0) return (sphinx_action)action;
    }
    return SPHINX_NONE;
}
