/* What a seat would lay out at the gate, by its belief, and whether that would be right, by all that any seat
 * has seen. The gap between the two decides many games. */
#ifndef LUCK_GUESS_H
#define LUCK_GUESS_H

#include "endgame.h"
#include "outlooks.h"

/* The chance of each order of three colours under the guards. */
typedef struct {
    float of[MASTER_GUARD_ORDERS];
} luck_orders;

/* The guesses with one set of three cards. */
typedef struct {
    int set, likeliest;    /* the numbers of the set and of its likeliest order */
    float believed, truly; /* the chance that the guards have these colours, in any order */
    float likeliest_believed, likeliest_truly;
    float odds, right_odds; /* that the seat picks one of its orders, and that it picks the right one */
} luck_card_set;

/* The sets that a seat holds possible. */
typedef struct {
    int count;
    luck_card_set sets[MASTER_GUARD_SETS];
} luck_guesses;

/* The chance that a seat's guess is right. */
typedef struct {
    float believed; /* as it believes of its best guess */
    float truly;
    float has_cards; /* the true chance that it has the right cards at all */
} luck_guess;

/* Return the orders by a belief after a swap, which may be SPHINX_NONE, and by an outlook. */
luck_orders luck_orders_of_belief(const master_knowledge *tables, const master_belief *belief, int swap);
luck_orders luck_orders_of_outlook(const master_outlooks *outlooks, int outlook);

void luck_list_guesses(luck_guesses *guesses, const master_knowledge *tables, const luck_orders *believed,
                       const luck_orders *truly);

/* Returns the guess of a seat that can bring any of these hands to the gate. */
luck_guess luck_guess_with(const luck_guesses *guesses, const master_knowledge *tables, hand_set hands);

/* Returns the true chance of a guess with one set of cards. */
float luck_chance_right(const luck_card_set *set);

/* Returns a hand with all its parts. */
hand_set luck_parts_of(unsigned hand);

#endif
