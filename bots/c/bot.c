/* A Sphinx bot. To make it stronger, improve `score`.
 *
 * It looks under the guards, fetches their cards and walks to the gate. Debug output goes to stderr.
 */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 16384, MAX_SQUARES = 1024, UNKNOWN = -1 };
static const char *const COLOURS[] = {"red", "orange", "yellow", "green", "blue", "purple"};

static struct {
    int gate;
    int mummies[MAX_SQUARES], mummy_count;
    int last_card[6];         /* by colour: its card nearest the gate */
    int landing[MAX_SQUARES]; /* by square: the other side of its door, or itself */
} board;

static struct {
    int square, to;
    bool hand[6]; /* by colour */
    int known[6]; /* under g1, g2, g3, e1, e2, e3: a colour, or UNKNOWN */
} view;

static bool starts(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

/* The colour whose name begins `text`. */
static int colour(const char *text) {
    for (int c = 0; c < 6; c++)
        if (starts(text, COLOURS[c])) return c;
    return UNKNOWN;
}

/* The square to head for: a mummy hand, then each missing card, then the gate. */
static int goal(void) {
    int target = board.gate;
    for (int guard = 0; guard < 3; guard++) {
        int c = view.known[guard];
        if (c == UNKNOWN && board.mummy_count > 0) {
            target = board.mummies[0];
            for (int i = 1; i < board.mummy_count; i++)
                if (abs(board.mummies[i] - view.square) < abs(target - view.square))
                    target = board.mummies[i];
            break;
        }
        if (c != UNKNOWN && !view.hand[c] && board.last_card[c] < target) target = board.last_card[c];
    }
    return target;
}

/* How good is this action? The legal action with the highest score is played. */
static int score(const char *action) {
    const char *detail = strchr(action, ':') ? strchr(action, ':') + 1 : "";
    if (starts(action, "move")) {
        int target = goal(), end = view.square + atoi(detail);
        bool reaches = (view.square < target && target <= end) || (end <= target && target < view.square);
        return (reaches ? 100 : 0) - abs(target - board.landing[end]);
    }
    if (starts(action, "enter")) return goal() == board.gate ? 1000 : -2000;
    if (starts(action, "take")) /* any other card would go back to the supply on the way to the gate */
        return view.square == board.last_card[colour(detail)] && view.to >= view.square ? 1 : -1;
    if (starts(action, "steal")) {
        int c = colour(detail);
        return c == view.known[0] || c == view.known[1] || c == view.known[2] ? 2 : 1;
    }
    if (starts(action, "peek")) {
        int slot = (detail[0] == 'e' ? 3 : 0) + detail[1] - '1';
        return view.known[slot] != UNKNOWN ? -1 : slot < 3 ? 2 : 1;
    }
    if (starts(action, "guess")) {
        int matches = 0;
        for (int guard = 0; guard < 3; guard++) {
            action = strchr(action, ':') + 1;
            matches += colour(action) == view.known[guard];
        }
        return matches;
    }
    if (starts(action, "swap") || starts(action, "pass"))
        return -1000; /* last of all, and any swap will do */
    return 0;
}

static char *words[MAX_LINE / 2 + 2]; /* the present line, ending in NULL */

/* The value of `key` in the present line. */
static const char *value(const char *key) {
    for (int i = 1; words[i] && words[i + 1]; i += 2)
        if (!strcmp(words[i], key)) return words[i + 1];
    return "-";
}

/* A list from its item `index` on, or NULL past its end. */
static const char *item(const char *list, int index) {
    if (!strcmp(list, "-")) return NULL;
    for (; list && index > 0; index--)
        if ((list = strchr(list, ','))) list++;
    return list;
}

static void read_board(void) {
    const char *text;
    board.gate = atoi(value("gate"));
    for (board.mummy_count = 0; (text = item(value("mummies"), board.mummy_count));)
        board.mummies[board.mummy_count++] = atoi(text);
    for (int i = 0; (text = item(value("cards"), i)); i++) /* listed from the start inward */
        board.last_card[colour(strchr(text, ':') + 1)] = atoi(text);
    for (int square = 0; square < MAX_SQUARES; square++) board.landing[square] = square;
    for (int i = 0; (text = item(value("doors"), i)); i++) {
        int one = atoi(text), other = atoi(strchr(text, ':') + 1);
        board.landing[one] = other;
        board.landing[other] = one;
    }
}

static void read_view(void) {
    int me = atoi(value("seat")) - 1;
    view.square = atoi(item(value("at"), me));
    view.to = strcmp(value("to"), "-") ? atoi(value("to")) : view.square;
    const char *hand = item(value("hands"), me);
    for (int i = 0; i < 6; i++) {
        const char *found = strstr(hand, COLOURS[i]);
        view.hand[i] = found && found < hand + strcspn(hand, ",");
        view.known[i] = colour(item(value("known"), i));
    }
}

static void answer(void) {
    char **action = words;
    while (strcmp(*action++, "legal")) {
    }
    const char *best = *action;
    for (int highest = INT_MIN; *action; action++) {
        int points = score(*action);
        if (points > highest) highest = points, best = *action;
    }
    printf("bestmove %s\n", best);
}

int main(void) {
    static char line[MAX_LINE + 2];
    while (fgets(line, sizeof line, stdin)) {
        for (int i = 0; (words[i] = strtok(i ? NULL : line, " \n")); i++) {
        }
        if (!words[0]) continue;
        if (!strcmp(words[0], "sphinx"))
            puts("sphinxok");
        else if (!strcmp(words[0], "isready"))
            puts("readyok");
        else if (!strcmp(words[0], "board"))
            read_board();
        else if (!strcmp(words[0], "view"))
            read_view();
        else if (!strcmp(words[0], "go"))
            answer();
        else if (!strcmp(words[0], "quit"))
            break;
        fflush(stdout);
    }
    return 0;
}
