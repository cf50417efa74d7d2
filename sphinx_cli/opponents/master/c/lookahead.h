/* The inside of a lookahead, which lookahead.c and lookahead_sample.c share. */
#ifndef MASTER_LOOKAHEAD_H
#define MASTER_LOOKAHEAD_H

#include "player.h"

/* A candidate's best way on after one colour. */
typedef struct {
    leaf_name name;
    float chance;  /* of the colour, which may be 0 */
    float value;   /* the network's */
    float certain; /* the part of that value that is the chance of a right guess */
    int place;     /* in the player's secrecy, or SPHINX_NONE */
} candidate_leaf;

typedef struct {
    int slot;                          /* of its look, or SPHINX_NONE */
    sphinx_state ends[SPHINX_COLOURS]; /* by the colour seen; without a look, only the first */
    int swaps[SPHINX_COLOURS];
    candidate_leaf leaves[SPHINX_COLOURS];
    float given_away[SPHINX_COLOURS][SPHINX_ARRANGEMENTS]; /* each is 0 until it is first needed */
    float value;                                           /* the network's */
    double total, total_squares; /* of its samples, each less that of the first candidate */
    int sample_count;
    bool dropped;
} candidate;

struct master_lookahead {
    master_player *player;
    sphinx_state root;
    master_belief belief;
    float promised;              /* the value that the turn had before this lookahead */
    double total, total_squares; /* of the first candidate's samples */
    float network_error;
    float margin;      /* for the searches within a sample */
    float drop_errors; /* a candidate is dropped when it is this many of its errors behind */
    int64_t work_left;
    int most_samples, sample_count, count, opponent_count;
    int arrangement; /* of the present sample */
    candidate candidates[MOST_CANDIDATES];
};

/* Plays the candidates that are not dropped in the present sample, and writes for each the seat's expected
 * points after its next roll. Returns false if a turn was too large. */
bool lookahead_play_sample(master_lookahead *lookahead, float *values);

#endif
