/* Answers at once, so that what is measured is the other end of the pipe.
 * As a Sphinx bot it plays a random legal action. Given the argument "uci" it is a chess engine
 * that moves its knights out and back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned long long random_state = 1;

static void say(const char *text) {
    if (write(1, text, strlen(text)) < 0) exit(1);
}

static unsigned next_random(void) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(random_state >> 33);
}

static int count_words(const char *text) {
    int words = 1;
    while ((text = strchr(text, ' '))) text++, words++;
    return words;
}

static void play_sphinx(char *line) {
    char answer[64] = "bestmove ";
    char *action = strstr(line, " legal ") + 7;
    for (int skip = next_random() % count_words(action); skip; skip--) action = strchr(action, ' ') + 1;
    strncat(answer, action, strcspn(action, " "));
    say(strcat(answer, "\n"));
}

static void on_sphinx_line(char *line) {
    if (line[0] == 'g' && line[2] == ' ')
        play_sphinx(line);
    else if (line[0] == 'n')
        random_state = strtoull(strrchr(line, ' '), NULL, 10);
    else if (line[0] == 'i')
        say("readyok\n");
    else if (line[0] == 's' && line[1] == 'p')
        say("sphinxok\n");
    else if (line[0] == 'q')
        exit(0);
}

static void on_uci_line(char *line) {
    static const char *moves[] = {"bestmove g1f3\n", "bestmove g8f6\n", "bestmove f3g1\n", "bestmove f6g8\n"};
    static int plies;
    if (!strncmp(line, "position", 8))
        plies = strstr(line, "moves") ? count_words(line) - 3 : 0;
    else if (!strncmp(line, "go", 2))
        say(moves[plies % 4]);
    else if (!strcmp(line, "uci"))
        say("uciok\n");
    else if (!strcmp(line, "isready"))
        say("readyok\n");
    else if (!strcmp(line, "quit"))
        exit(0);
}

int main(int argc, char **argv) {
    static char buffer[1 << 17];
    void (*on_line)(char *) = argc > 1 && !strcmp(argv[1], "uci") ? on_uci_line : on_sphinx_line;
    size_t held = 0;
    ssize_t got;
    while ((got = read(0, buffer + held, sizeof buffer - held)) > 0) {
        char *line = buffer, *end, *stop = buffer + held + got;
        for (; (end = memchr(line, '\n', stop - line)); line = end + 1) {
            *end = '\0';
            on_line(line);
        }
        held = stop - line;
        memmove(buffer, line, held);
    }
    return 0;
}
